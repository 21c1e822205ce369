"""Stores decisions about instruction lines and review comments in git, so that colleagues need not repeat them.

Each line of a file in `.hardwon/decisions/` has an id and, for the reader, the start of the text. A committed file is
never added to, so two branches cannot conflict.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from hardwon.base import files, git
from hardwon.base.strings import checksum, one_line, printable
from hardwon.base.workspace import Workspace
from hardwon.inbox.documents import instruction_files
from hardwon.store.items import Evidence, line_without_code_block
from hardwon.store.proposals import Proposal

_OWN_DRAFTS = ("instructions", "stale", "retirement")  # every clone makes the same, so the draft is what was decided


def read_decision_ids(workspace: Workspace) -> set[str]:
    return {
        line.split()[0]
        for path in _decision_files(workspace)
        for line in files.text_or_empty(path).split("\n")
        if line.strip()
    }


def decision_id(text: str) -> str:
    """Returns the id under which a decision is stored: a hash of the line, the comment's URL or the draft's key."""
    return checksum(instruction_files.normalise_for_comparison(text))


def decisions_for_evidence(workspace: Workspace, evidence: list[Evidence]) -> dict[str, str]:
    """Returns the evidence that may be committed, by decision id: review comments and lines of tracked files."""
    found = {decision_id(piece["url"]): piece["url"] for piece in evidence if piece.get("url")}
    lines = [
        (piece["source"].rpartition(":")[0], line_without_code_block(piece["text"]))
        for piece in evidence
        if "source" in piece
    ]
    tracked = instruction_files.tracked_files(workspace.root, (file for file, _ in lines))
    return found | {decision_id(text): text for file, text in lines if file in tracked}


def decisions_for_proposal(workspace: Workspace, proposal: Proposal, is_accepted: bool) -> dict[str, str]:
    """Returns the decisions to commit for a proposal. An accepted line needs no entry, since its rule quotes it."""
    if is_accepted:
        return decisions_for_evidence(
            workspace, [piece for piece in proposal.evidence if "url" in piece and not proposal.personal]
        )
    found = decisions_for_evidence(workspace, proposal.evidence)
    if proposal.origin not in _OWN_DRAFTS:
        return found
    return {decision_id(proposal.key): f"rejected: {proposal.rule.title}"} if found or proposal.amends else {}


def add_decisions(workspace: Workspace, decided: dict[str, str]) -> None:
    known = read_decision_ids(workspace) if decided else set()
    lines = [f"{name} {printable(one_line(text, 100))}\n" for name, text in decided.items() if name not in known]
    if lines and files.is_within(folder := _decisions_folder(workspace), workspace.root):
        untracked = git.run_and_list_names(workspace.folder, "ls-files", "-z", "--others", "--", "decisions/*.txt")
        path = os.path.join(workspace.folder, untracked[0]) if untracked else f"{folder}/{os.urandom(6).hex()}.txt"
        os.makedirs(folder, exist_ok=True)
        files.write_atomic(path, files.text_or_empty(path) + "".join(lines), follow=False)


def remove_decisions(workspace: Workspace, names: Iterable[str]) -> None:
    unwanted = tuple(names)
    for path in _decision_files(workspace) if unwanted else ():
        lines = files.text_or_empty(path).splitlines(keepends=True)
        if not (kept := [line for line in lines if not line.startswith(unwanted)]):
            files.remove(path)
        elif kept != lines:
            files.write_atomic(path, "".join(kept), follow=False)


def _decisions_folder(workspace: Workspace) -> str:
    return os.path.join(workspace.folder, "decisions")


def _decision_files(workspace: Workspace) -> list[str]:
    found = sorted(Path(_decisions_folder(workspace)).glob("*.txt"))
    return [str(path) for path in found if path.is_file() and files.is_within(path, workspace.root)]
