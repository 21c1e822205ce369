"""Applies the edit and commit rules to what git is about to commit."""

import os
from collections.abc import Callable, Sequence
from copy import copy

from hardwon.base import git, globs
from hardwon.base.commit_log import FileDiff, parse_raw_diff
from hardwon.base.errors import BadInput
from hardwon.base.files import text_or_empty
from hardwon.base.rule import ENFORCEMENTS, Rule
from hardwon.base.tool_call import ToolCall
from hardwon.base.workspace import FOLDER, Checkout
from hardwon.base.worktree import files_being_merged_in
from hardwon.guard.effects.call import ResolvedCall
from hardwon.guard.effects.changed_file import ChangedFile, skip_files_over_total_size
from hardwon.guard.effects.target import History, Target
from hardwon.guard.evaluation import evaluate
from hardwon.guard.judging import joined_file_names, judge_by_rules_only
from hardwon.guard.verdict import Match, Undecidable, Verdict
from hardwon.rules.rulebook import Rulebook
from hardwon.rules.scopes import WorkspaceRulebooks


class HistoryWithoutConversation(History):
    """The `History` for a commit hook or CI, where there is no conversation to say what was run or asked for."""

    def __init__(self, live: History, names: list[str]) -> None:
        self.live = live
        self.names = names

    def is_step_done(self, sort: str, values: list[str], counted: list[str], root: str) -> bool:
        if sort != "changed":
            raise Undecidable
        return any(globs.matches(values, name) for name in self.names) or self.live.is_step_done(
            sort, values, counted, root
        )

    def describe_removed_step(self, steps: list[tuple[str, list[str]]]) -> str:
        return self.live.describe_removed_step(steps)

    def was_asked_for(self, target: Target, phrases: list[str]) -> bool:
        raise Undecidable


def judge_diff(
    scopes: WorkspaceRulebooks, base: str = "", whole: Sequence[str] = (), also: dict[str, list[Rule]] | None = None
) -> Verdict:
    """Checks the staged changes against the rules, compared with HEAD or with the merge base of `base`.

    Paths are relative to the outermost workspace. Unchanged files listed in `whole` are judged as if they were new.
    `also` maps a workspace's root to extra rules.
    """
    top = scopes.book.workspace.outermost
    files, verdict = _changed_files(top.root, base), Verdict([])
    notices: list[Match] = []
    changed = {file.path for file in files}
    files += skip_files_over_total_size(
        [_as_new_file(top.relative(path), path) for path in whole if path not in changed]
    )
    files = [file for file in files if FOLDER not in file.names[0].split("/")]  # a rule quotes what it forbids
    for book, own in scopes.group_by_workspace(top, files):
        verdict = verdict.merged_with(
            judge_by_rules_only(book, _call_for_commit(scopes, book, book.workspace.root, own))
        )
        edited = [file for file in own if file.path in changed]
        notices += _matches_if_hand_edited(book, _call_for_commit(scopes, book, book.workspace.root, edited))
    for root, rules in (also or {}).items():
        prefix = top.relative(os.path.join(root, ""))
        own = [file.relative_to(prefix) for file in files if file.names[0].startswith(prefix)]
        found = evaluate(rules, _call_for_commit(scopes, scopes.book, root, own)).matches
        stricter = [one for one in found if not any(_is_as_strict(other, one) for other in verdict.matches)]
        kept = [one for one in verdict.matches if not any(_is_as_strict(other, one) for other in stricter)]
        verdict = verdict.with_matches(kept + stricter)
    matched = {match.rule.slug for match in verdict.matches}
    verdict.notices = [match for match in notices if match.rule.slug not in matched]
    for match in (*verdict.matches, *verdict.unknown, *verdict.notices):
        match.path = match.path and top.relative(os.path.join(match.root, match.path))
    return verdict


def _call_for_commit(scopes: WorkspaceRulebooks, book: Rulebook, root: str, files: list[ChangedFile]) -> ResolvedCall:
    call = scopes.resolve_call(book, ToolCall())
    call.root = call.cwd = root
    call.edits = call.staged = files
    call.history = HistoryWithoutConversation(call.history, [file.names[0] for file in files])
    return call


def _matches_if_hand_edited(book: Rulebook, call: ResolvedCall) -> list[Match]:
    """Tries a commit's files on the rules that ban direct edits but allow a generator to write.

    A commit does not show how a file was changed, so these matches are uncertain.
    """
    call.edits, call.staged = [copy(file) for file in call.edits if not file.is_merged], None
    for file in call.edits:
        file.paths_may_change = False
    rules = book.prefiltered("path", joined_file_names(call.edits))
    return evaluate(
        [rule for rule in rules if any(entry.stops_only_hand_edits for entry in rule.entries)], call
    ).matches


def _is_as_strict(match: Match, than: Match) -> bool:
    is_same = (match.rule.slug, match.root, match.path) == (than.rule.slug, than.root, than.path)
    return is_same and ENFORCEMENTS.index(match.enforce) <= ENFORCEMENTS.index(than.enforce)


def _as_new_file(name: str, path: str) -> ChangedFile:
    file = ChangedFile([name], lambda: ("", text_or_empty(path)))
    file.path, file.is_new, file.paths_may_change = path, True, True
    return file


def _changed_files(root: str, base: str) -> list[ChangedFile]:
    against = [(git.output(root, "merge-base", "--end-of-options", base, "HEAD") or "").strip()] if base else []
    merged, theirs = ("", set[str]()) if base else _merge_in_progress(root)
    options = ("--cached", "--raw", "-z", "-M", "--relative", "--no-abbrev")
    listing = git.run_and_list_names(root, "diff", *options, *against, *filter(None, [merged]))
    if listing is None or against == [""]:
        raise BadInput("no_diff", f"git cannot compare with {base!r}" if base else "--staged needs a git repository")
    blobs = git.BlobReader(root)
    files = [file for diff in parse_raw_diff(listing)[""] for file in files_from_diff(diff, blobs.text)]
    for file in files:
        file.path = os.path.join(root, file.names[0])
        file.is_merged = file.names[0] in theirs
    return skip_files_over_total_size([file for file in files if merged or not file.is_merged])


def _merge_in_progress(root: str) -> tuple[str, set[str]]:
    """During a merge, returns the tree of git's automatic merge result, and the files that the other side changed."""
    if not (theirs := files_being_merged_in(root, Checkout.find(root))):
        return "", set()
    merged = git.output(root, "merge-tree", "--write-tree", "HEAD", "MERGE_HEAD", codes=(0, 1)) or ""
    return merged.partition("\n")[0], theirs


def files_from_diff(diff: FileDiff, read: Callable[[str], str]) -> list[ChangedFile]:
    """Converts a git diff entry to `ChangedFile`s: one, or two for a rename. `read` loads a blob's text."""
    files = [file := ChangedFile(diff.names[-1:], lambda: (read(diff.old), read(diff.new)))]
    file.deletes, file.is_new = diff.status == "D", diff.status in "ARC"
    if diff.status == "R":
        files.append(renamed := ChangedFile(diff.names[:1]))
        renamed.deletes, renamed.moved_to, file.source = True, file.names, renamed.names
    for one in files:
        one.paths_may_change = True
    return files
