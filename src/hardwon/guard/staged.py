"""The edit rules, applied to what git is about to commit."""

import os

from hardwon.disk import git
from hardwon.disk.workspace import FOLDER
from hardwon.effects.call import ResolvedCall
from hardwon.guard.judging import candidates
from hardwon.guard.matching import match
from hardwon.model.errors import BadInput
from hardwon.model.tool_call import FileChange, ToolCall
from hardwon.model.verdict import Verdict
from hardwon.rules.rulebook import Rulebook

_NO_BLOB = "0" * 7


def judge_diff(book: Rulebook, base: str = "") -> Verdict:
    """The index against HEAD, or against where it parted from `base`. A renamed file adds no text."""
    root = book.workspace.root
    against = [(git.output(root, "merge-base", "--end-of-options", base, "HEAD") or "").strip()] if base else []
    listing = git.names(root, "diff", "--cached", "--raw", "-z", "-M", "--relative", "--no-abbrev", *against)
    if listing is None or against == [""]:
        raise BadInput("no_diff", f"git cannot compare with {base!r}" if base else "--staged needs a git repository")
    matches = []
    entries = iter(listing)
    for entry in entries:
        _, _, old, new, status = entry.split()
        names = [next(entries) for _ in range(2 if status[0] in "RC" else 1)]
        if names[-1].startswith(FOLDER + "/"):
            continue  # a rule quotes what it forbids
        before, after = (_text(root, blob) for blob in (old, new))
        changes = [FileChange(os.path.join(root, names[-1]), "delete" if status == "D" else "edit", after, before)]
        changes += [FileChange(os.path.join(root, name), "delete") for name in names[:-1] if status[0] == "R"]
        created = names[-1:] if status[0] in "ARC" else []
        call = ResolvedCall(ToolCall(changes=changes), root, branch=book.workspace.branch, created=created)
        matches += [found for rule in candidates(book, call) if (found := match(rule, call, lambda _: []))]
    return Verdict(matches)


def _text(root: str, blob: str) -> str:
    return "" if blob.startswith(_NO_BLOB) else git.output(root, "cat-file", "blob", blob) or ""
