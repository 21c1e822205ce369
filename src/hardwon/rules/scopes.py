"""Finds the workspaces whose rules apply to a call: its own, those above it, and any that it reaches into."""

from __future__ import annotations

import os

from hardwon.base.workspace import Workspace
from hardwon.rules.rulebook import Rulebook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.base.conversation import Conversation
    from hardwon.base.tool_call import ToolCall
    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.guard.effects.changed_file import ChangedFile
    from hardwon.guard.effects.target import History
    from hardwon.guard.verdict import Verdict

    Views = list[tuple[Rulebook, ResolvedCall]]

_MAX_WORDS = 40  # of a line, to look up as paths
_ENTERING = ("cd", "pushd", "-C", "--prefix", "--dir", "--cwd", "--directory")
_BREAKS = str.maketrans(dict.fromkeys(";&|()<>='\"", " "))


class WorkspaceRulebooks:
    """Opens the rulebooks that a call needs, each only once. `close` closes those that it opened."""

    def __init__(self, book: Rulebook, conversation: Conversation | None = None, deadline: float = 0) -> None:
        self.deadline = deadline
        self.book = book
        self.conversation = conversation
        self._books = {book.workspace.root: book}

    def close(self) -> None:
        for book in self._books.values():
            if book is not self.book:
                book.close()

    def open_rulebook(self, workspace: Workspace) -> Rulebook:
        if workspace.root not in self._books:
            self._books[workspace.root] = Rulebook(workspace, self.book.seconds)
        return self._books[workspace.root]

    def roots(self) -> list[str]:
        return list(self._books)

    def rulebook_at(self, root: str) -> Rulebook:
        """Returns the open rulebook of the workspace with this root, or this workspace's own if there is none."""
        return self._books.get(root, self.book)

    def own_and_parent_rulebooks(self, workspace: Workspace | None = None) -> list[Rulebook]:
        """Returns a workspace's rulebook, followed by those of its parent workspaces."""
        workspace = workspace or self.book.workspace
        return [self.open_rulebook(one) for one in (workspace, *workspace.parent_workspaces)]

    def rulebooks_for_file(self, top: Workspace, path: str) -> list[Rulebook]:
        """Returns the rulebooks that apply to a file: that of its nearest workspace below `top`, and those above it."""
        return self.own_and_parent_rulebooks(top.other_workspace_at(os.path.dirname(path)) or top)

    def group_by_workspace(self, top: Workspace, files: list[ChangedFile]) -> list[tuple[Rulebook, list[ChangedFile]]]:
        """Groups changed files by the workspaces whose rules apply to them, with paths relative to each workspace."""
        found: dict[str, tuple[Rulebook, list[ChangedFile]]] = {}
        for file in files:
            for book in self.rulebooks_for_file(top, file.path):
                prefix = top.relative(os.path.join(book.workspace.root, ""))
                found.setdefault(book.workspace.root, (book, []))[1].append(file.relative_to(prefix))
        return list(found.values())

    def resolve_in_each_workspace(self, action: ToolCall) -> Views:
        """Resolves an action against each workspace that it concerns, this one first."""
        found = {
            book.workspace.root: (book, self.resolve_call(book, action)) for book in self.own_and_parent_rulebooks()
        }
        first = found[self.book.workspace.root][1]
        for workspace in filter(None, map(self.book.workspace.other_workspace_at, _folders_call_may_reach(first))):
            for book in self.own_and_parent_rulebooks(workspace):
                if book.workspace.root not in found:
                    call = self.resolve_call(book, action)
                    call.is_visiting = not call.relative_path(call.resolved_path("."))
                    found[book.workspace.root] = book, call
        return list(found.values())

    def set_aside_overruled_matches(self, verdict: Verdict) -> Verdict:
        """Moves the matches of personal rules that a project overrules to `overruled`, with the reason as a note."""
        personal = (
            self.book.personal_slugs() if any(book.overruled for book in self.own_and_parent_rulebooks()) else set()
        )
        winners = {
            slug: by
            for book in self.own_and_parent_rulebooks()
            for slug, by in book.overruled.items()
            if slug in personal
        }
        if not winners:
            return verdict
        kept = verdict.with_matches([match for match in verdict.matches if match.rule.slug not in winners])
        kept.overruled = [match for match in verdict.matches if match.rule.slug in winners]
        for match in kept.overruled:
            match.note = f"It seems to contradict the project's rule:{winners[match.rule.slug]}."
        return kept

    def resolve_call(self, book: Rulebook, action: ToolCall) -> ResolvedCall:
        from hardwon.guard.effects.call import ResolvedCall  # a prompt has no call

        call = ResolvedCall(action, book.workspace.root, book.config.wrappers)

        def make_history() -> History:
            from hardwon.guard.live_history import LiveHistory

            return LiveHistory(book.workspace, call, self.conversation)

        call.find_history, call.deadline = make_history, self.deadline
        return call


def _folders_call_may_reach(call: ResolvedCall) -> list[str]:
    """Returns the folders that a call may touch or enter.

    The line is parsed only if it changes folder twice or more.
    """
    action = call.action
    paths = [*(change.path for change in action.changes), *action.reads]
    if "/" in call.line or any(word in call.line for word in _ENTERING):
        words = call.line[:4000].translate(_BREAKS).split()
        entered = [word for before, word in zip(words, words[1:], strict=False) if before in _ENTERING]  # noqa: RUF007
        named = [word for word in words if "/" in word and "://" not in word and not word.startswith("/dev/")]
        paths += [*entered, *named, *(os.path.join(entered[0], word) for word in named if entered)]
        if len(entered) > 1:
            paths += [command.cwd for command in call.commands]
    folders = (call.absolute_path(path) for path in list(dict.fromkeys(paths))[:_MAX_WORDS])
    return list(dict.fromkeys(path if os.path.isdir(path) else os.path.dirname(path) for path in folders))
