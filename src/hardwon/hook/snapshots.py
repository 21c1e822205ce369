"""Takes snapshots of the working tree, to tell the changes of the agent's scripts from anyone else's.

A snapshot is taken before and after each call that may change files indirectly. A file that differs between two
snapshots gets a baseline: its state without the agent's change. When someone else changes that file, the baseline is
updated. A state has the file's `hash` and its match `counts`, or else its git `blob`.
"""

from __future__ import annotations

import os
import time
from itertools import zip_longest

from hardwon.base import git, reflog, system
from hardwon.base.files import TruncatedText, changed_at, text_or_empty
from hardwon.base.strings import checksum
from hardwon.base.worktree import Worktree
from hardwon.guard import matchers
from hardwon.guard.effects.changed_file import ChangedFile, is_generated_by_tools
from hardwon.guard.matchers import counting, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.base.conversation import Json, Turn
    from hardwon.base.workspace import Workspace
    from hardwon.rules.rulebook import Rulebook
    from hardwon.rules.scopes import WorkspaceRulebooks

    Counted = dict[str, list[int] | None]  # by `counting.key_for_field_counts`; None where a file is past a limit

# Seconds for counting in the files of others, which a later change is compared with, and in the agent's own.
_FOR_OTHERS, _FOR_OWN = 3.0, 0.3


class Snapshots:
    def __init__(self, scopes: WorkspaceRulebooks, top: Workspace, turn: Turn) -> None:
        self.scopes, self.top, self.turn = scopes, top, turn
        self.trees: list[Worktree] = []
        self.made: list[str] = []  # by the agent's calls, since the last snapshot
        self._blobs: dict[str, git.BlobReader] = {}

    def take(self, tree: Worktree | None = None) -> None:
        """Records the state of the working tree. Raises OSError if git cannot tell."""
        turn, now = self.turn, system.now_on_file_clock()
        self.trees = (tree or Worktree(self.top.root)).with_submodules()
        for one in self.trees:
            self._compare_with_last(one)
        for name in turn.windows.names():
            turn.windows[name] = {} if turn.windows[name]["end"] else turn.windows[name]
        turn.taken = now
        self._recount_matches_if_rules_changed()
        turn.memory.save()

    def hash_and_count_matches(
        self, path: str, text: str | None = None, kinds: tuple[str, ...] = ("tree", "finish")
    ) -> Json:
        """Returns a file's hash and its match count for each rule of the given kinds. `text` replaces its content."""
        if text is None and not os.path.lexists(path):
            return {"hash": "", "counts": {}}
        text, tests = text_or_empty(path) if text is None else text, dict[str, tuple[str, object]]()
        books = self.scopes.rulebooks_for_file(self.top, path)
        for book in books:
            file = ChangedFile([book.workspace.relative(path)])
            rules = [rule for kind in kinds for rule in book.prefiltered(kind, f"{file.names[0]}/".casefold())]
            covering = (
                entry for rule in rules for entry in rule.entries if paths.globs_cover_file(entry.values("paths"), file)
            )
            fields = (field for entry in covering for field in entry.fields.items())
            tests |= {
                counting.key_for_field_counts(name, value): (name, value)
                for name, value in fields
                if _matcher_counts_occurrences(name)
            }
        counted = counting.counts_for_fields(tests, path, text)
        return {"hash": file_hash(path, text), "rules": _rules_checksum(books)} | self._pack_match_counts(counted)

    def unpack_match_counts(self, state: Json, path: str) -> Counted:
        """Returns how often each rule's patterns matched in a snapshot of a file. Rules added since are left out."""
        if "blob" in state:
            state = self.hash_and_count_matches(path, self.blob_reader(state["root"]).lazy_text(state["blob"])())
        counted: Counted = {key: [] for key in self.turn.key_sets[state.get("keys", "")]}
        counted.update(state.get("counts", {}))
        return counted

    def blob_reader(self, root: str) -> git.BlobReader:
        return self._blobs.get(root) or self._blobs.setdefault(root, git.BlobReader(root))

    def _compare_with_last(self, tree: Worktree) -> None:
        turn = self.turn
        mark, stashes = turn.trees[tree.root] or (-1, tree.stashes)
        moves = reflog.head_moves_since(tree.checkout, mark)
        by_git = stashes != tree.stashes or not all(map(reflog.is_commit, moves))
        windows = [turn.windows[name] for name in turn.windows.names()] if turn.trees[tree.root] else []
        heads = {
            _absolute_path(tree, name): status.head
            for name, status in tree.status.items()
            if not is_generated_by_tools(name)
        }
        # What a call committed is no longer among git's changes, but is still the call's.
        committed: dict[str, tuple[str, str]] = {}
        for run in reflog.consecutive_commit_ranges(moves) if windows else ():
            for name, (old, new) in tree.files_committed_since(*run).items():
                committed[_absolute_path(tree, name)] = (committed.get(_absolute_path(tree, name), (old,))[0], new)
        incoming = {_absolute_path(tree, name) for name in tree.paths_being_merged_in()} if windows else set()
        known = [path for path in turn.seen.names() if turn.seen[path]["root"] == tree.root]
        for path in dict.fromkeys([*heads, *known, *committed]):
            earlier, signature = turn.seen[path], _stat_signature(path)
            if os.path.isdir(path) or is_generated_by_tools(self.top.relative(path)):
                continue
            now = {"root": tree.root, "signature": signature, "head": heads.get(path)}
            if earlier.get("signature") != signature:
                now["hash"] = file_hash(path) if signature else ""
            if earlier.get("hash") == now.get("hash", earlier.get("hash")):
                turn.seen[path] = earlier | now if path in heads else {}
                continue
            blob = committed[path][0] if path in committed else heads.get(path, "")
            before = earlier or ({"root": tree.root, "blob": blob} if blob else {"hash": "", "counts": {}})
            is_replaced = by_git and earlier and earlier["head"] != heads.get(path) and path not in committed
            window = None if is_replaced or path in incoming else self._call_running_at_change(path, windows)
            turn.seen[path] = now if path in heads else {}
            if window:
                self._record_change_by_agent(path, before, window)
                if by_git and path in committed:  # then a pull or a rebase may have added to it
                    self._record_change_by_others(path, {"root": tree.root, "blob": committed[path][1]}, by_git)
            elif turn.baselines[path]:
                self._record_change_by_others(path, before, by_git)
        turn.trees[tree.root] = [reflog.current_position(tree.checkout) if tree.checkout else -1, tree.stashes]

    def _call_running_at_change(self, path: str, windows: list[Json]) -> Json | None:
        """Returns the tool call during which a file changed, if any.

        File times are used only to tell overlapping calls apart.
        """
        if not windows or self.turn.is_unchanged_since_judged(path):
            return None
        at, name = changed_at(path), self.top.relative(path)
        begun = [one for one in windows if one["start"] <= max(at, self.turn.taken) and name not in one["brings"]]
        holding = [one for one in begun if one.get("has_just_ended") or at <= (one["end"] or at)]
        return max(holding, key=lambda one: one["is_direct"], default=None)

    def _record_change_by_agent(self, path: str, before: Json, window: Json) -> None:
        earlier, now, self.turn.is_unchecked = self.turn.baselines[path], window["start"], True
        is_named = checksum(os.path.basename(path))[:8] in window["names"]
        if is_new := not earlier and before.get("hash") == "" and "signature" not in before:
            self.made.append(path)
        # Uncommitted work that was there before, or a save during the call, may be the person's.
        is_own = is_named or (is_new and window["is_direct"])
        is_shared = earlier.get("is_shared") or not is_own or (not earlier and "signature" in before)
        facts = {"is_direct": earlier.get("is_direct") or window["is_direct"] or is_named, "is_shared": is_shared}
        self.turn.baselines[path] = (earlier or before) | facts | {"is_stashed": False, "share": None, "at": now}

    def _record_change_by_others(self, path: str, before: Json, by_git: bool) -> None:
        """Records a change that someone else made, so that it is not blamed on the agent.

        A change by git, such as a stash, is treated as temporary.
        """
        baseline, turn = self.turn.baselines[path], self.turn
        if baseline.get("is_copy"):
            return
        now = self.hash_and_count_matches(path)
        if turn.seen[path]:
            turn.seen[path] = turn.seen[path] | now
        zeros: list[int] = []  # which is what a missing file has for every key
        states = [
            (self.unpack_match_counts(one, path), zeros if one.get("hash") == "" else None)
            for one in (baseline, before, now)
        ]
        shares, moved = dict(baseline.get("share") or {}), dict(states[0][0])
        for key in {key for counted, _ in states for key in counted}:
            base, old, new = (counted.get(key, otherwise) for counted, otherwise in states)
            if base is not None and old is not None and new is not None:
                own = shares.get(key) or [last - first for first, last in zip_longest(base, old, fillvalue=0)]
                rows = list(zip_longest(base, new, own, fillvalue=0))
                left = [sorted((0, count - first, most))[1] for first, count, most in rows]
                moved[key] = [count - part for (_, count, _), part in zip(rows, left, strict=True)]
                shares[key] = (own if by_git else left) or [0]
        is_stashed = by_git and "signature" in before and not turn.seen[path]
        is_shared = baseline["is_shared"] or not (by_git or turn.is_unchanged_since_judged(path))
        facts: Json = {"share": shares, "is_stashed": is_stashed, "is_shared": is_shared}
        if "blob" in baseline:
            facts["hash"] = checksum(self.blob_reader(baseline["root"]).lazy_text(baseline["blob"])())
        kept = {name: value for name, value in baseline.items() if name != "blob"}
        turn.baselines[path] = kept | facts | self._pack_match_counts(moved)

    def _recount_matches_if_rules_changed(self) -> None:
        turn, start = self.turn, time.monotonic()
        for path in sorted(turn.seen.names(), key=lambda path: bool(turn.baselines[path])):
            if time.monotonic() - start > (_FOR_OWN if turn.baselines[path] else _FOR_OTHERS):
                break
            state = turn.seen[path]
            if state["hash"] and state.get("rules") != _rules_checksum(self.scopes.rulebooks_for_file(self.top, path)):
                turn.seen[path] = state | self.hash_and_count_matches(path)

    def _pack_match_counts(self, counted: Counted) -> Json:
        """Packs a file's counts for storing. Most counts are 0, and most files have the same keys."""
        name = checksum(keys := sorted(counted))
        self.turn.key_sets[name] = keys
        return {"keys": name, "counts": {key: one for key, one in counted.items() if one is None or any(one)}}


def file_hash(path: str, text: str | None = None) -> str:
    text = text_or_empty(path) if text is None else text
    return (
        checksum(text, *_stat_signature(path)[:2])
        if isinstance(text, TruncatedText) or "\0" in text
        else checksum(text)
    )


def _matcher_counts_occurrences(field: str) -> bool:
    return "counts_in_text" in vars(matchers.load_matcher(field))


def _rules_checksum(books: list[Rulebook]) -> str:
    return checksum([book.stamp for book in books])[:8]


def _absolute_path(tree: Worktree, name: str) -> str:
    return os.path.join(tree.root, name)


def _stat_signature(path: str) -> list[int]:
    try:
        stat = os.lstat(path)
    except OSError:
        return []
    return [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
