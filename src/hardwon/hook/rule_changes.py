"""After a call during which rule files changed: keeps what the person approved or git brought in."""

from __future__ import annotations

import os

from hardwon.disk import files, git, reflog
from hardwon.disk.worktree import incoming
from hardwon.model.hook_event import MARK
from hardwon.model.strings import one_line
from hardwon.rules import approved

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.disk.workspace import Workspace
    from hardwon.hook.context import HookContext

_BRINGING = ("checkout", "pull", "merge", "rebase", "cherry-pick", "commit (merge")


def keep_approved(hook: HookContext, began: int, mark: int) -> None:
    """The person hears of it with the rulebook's other problems."""
    names: list[str] = []
    for workspace in (book.workspace for book in hook.every_book()):
        if weakened := approved.weakened_since(workspace, began):
            brought = _brought_by_git(workspace, list(weakened), mark)
            texts = {path: text for path, text in weakened.items() if path not in brought}
            texts = {path: text for path, text in texts.items() if files.text_of(path) != text}
            approved.hold(workspace, approved.held(workspace) | texts)
            # The person's own command may have made the change, and accepted it just now.
            approved.accept(workspace, accepted := texts.keys() - approved.weakened_since(workspace, began).keys())
            names += map(workspace.relative, sorted(texts.keys() - accepted))
    if names:
        hook.reload_rules()
        listed = one_line(", ".join(names), 300)
        hook.tell(f"{MARK} That changed {listed}. The version that the person approved still holds.")


def _brought_by_git(workspace: Workspace, paths: list[str], mark: int) -> set[str]:
    """Returns those that a pull, a merge or a switch changed, and that are as it left them."""
    root = workspace.root
    if workspace.checkout is None:
        return set()
    found = {os.path.join(root, name) for name in incoming(root, workspace.checkout)}
    for old, new, what in reflog.moves(workspace.checkout, mark):
        is_forward = what.startswith("reset") and git.output(root, "merge-base", "--is-ancestor", new, old) is None
        if old and (what.startswith(_BRINGING) or is_forward):
            for name in git.names(root, "diff", "-z", "--name-only", "--no-renames", "--relative", old, new) or ():
                path = os.path.join(root, name)
                if path in paths and git.text(root, f"{new}:./{name}") == files.text_of(path):
                    found.add(path)
    return found
