"""Finds a project's workspace and its private folder without running git.

Where `init` has not run, a `PersonalWorkspace` applies only the user's personal rules.
"""

from __future__ import annotations

import os

from hardwon.base import files
from hardwon.base.caching import cached_property
from hardwon.base.errors import BadInput
from hardwon.base.strings import checksum

FOLDER = ".hardwon"
EXCLUDE_NOTE = "# Hardwon's hook entries hold a path of this machine"
_SET_UP = "set-up"


class Checkout:
    """A git working tree: its top folder, its own git folder, and the one that it shares with other worktrees."""

    def __init__(self, top: str) -> None:
        self.top = top
        self.git = self.common = os.path.join(top, ".git")
        if os.path.isfile(self.git):
            self.git = self.common = _follow_pointer_file(self.git, top, "gitdir:")
            if os.path.isfile(shared := os.path.join(self.git, "commondir")):
                self.common = _follow_pointer_file(shared, self.git, "")

    @classmethod
    def find(cls, start: str) -> Checkout | None:
        return next((cls(folder) for folder in _folder_and_parents(start) if _is_repository_root(folder)), None)

    @property
    def branch(self) -> str:
        """Returns the current branch. Empty on a detached HEAD."""
        try:
            head = _first_line(os.path.join(self.git, "HEAD"))
        except OSError:
            return ""
        if head.endswith("/.invalid"):  # a reftable repository, which only git can read
            from hardwon.base import git

            return (git.output(self.top, "branch", "--show-current") or "").strip()
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else ""


class Workspace:
    """A project's Hardwon folders.

    `root` is what rules' paths are relative to, `folder` is `.hardwon`, and `private` is never committed.
    """

    captures = True  # whether hooks record what they see here
    is_global = False  # found by a hook that runs in every project, and so trusts only those where `init` has run

    def __init__(self, root: str, folder: str = "") -> None:
        self.root = root
        self.folder = folder or os.path.join(root, FOLDER)
        self.rules = os.path.join(self.folder, "rules")
        self.checkout = Checkout.find(root)
        if self.checkout is None:
            self.private = os.path.join(self.folder, "local")
        else:
            self.private = os.path.join(self.checkout.common, "hardwon")
            if root != self.checkout.top:  # one of several workspaces in a repository
                self.private += "-" + checksum(os.path.relpath(root, self.checkout.top))
            if not os.path.isdir(self.private):
                self._move_private_folder_to_git_dir()

    def _move_private_folder_to_git_dir(self) -> None:
        """Moves `.hardwon/local/` into git's folder after `git init`.

        Only a folder that was set up at this path is moved, so a clone cannot supply one.
        """
        old = os.path.join(self.folder, "local")
        if files.text_or_empty(os.path.join(old, _SET_UP)) == checksum(self.root) and not os.path.islink(old):
            import contextlib
            import shutil

            from hardwon.base import git

            if git.run_and_list_names(self.root, "ls-tree", "-z", "HEAD", "--", old) in (None, []):
                with contextlib.suppress(OSError):  # another process moved it, or the disk is read-only
                    shutil.move(old, self.private)

    @classmethod
    def find(cls, start: str) -> Workspace | None:
        for folder in _folder_and_parents(start):
            if os.path.isdir(os.path.join(folder, FOLDER)):
                return cls(folder)
            if os.path.isfile(os.path.join(folder, ".git")):
                # A linked worktree whose branch has no rules yet follows those of the main one.
                checkout = Checkout(folder)
                main = os.path.join(os.path.dirname(checkout.common), FOLDER)
                if checkout.common != checkout.git and os.path.isdir(main):
                    return cls(folder, main)
            elif os.path.isfile(os.path.join(folder, ".git", "hardwon", _SET_UP)):
                return cls(folder)  # its rules have gone, which the person must hear
        return None

    @classmethod
    def require(cls, start: str | os.PathLike[str]) -> Workspace:
        if not os.path.isdir(start):
            raise BadInput("no_such_folder", f"{os.fspath(start)} is not a folder")
        if workspace := cls.find(os.fspath(start)):
            return workspace
        raise BadInput("no_workspace", f"no Hardwon workspace at or above {os.path.abspath(start)}; run `hardwon init`")

    @cached_property
    def parent_workspaces(self) -> list[Workspace]:
        """Returns the parent workspaces in the same repository, nearest first. Their rules also apply to this one."""
        if self.checkout is None or self.root == self.checkout.top:
            return []
        if above := Workspace.find(os.path.dirname(self.root)):
            above.is_global = self.is_global
        is_ours = above is not None and above.checkout is not None and above.checkout.top == self.checkout.top
        return [above, *above.parent_workspaces] if above and is_ours else []

    def workspace_at(self, folder: str) -> Workspace | None:
        """Returns the workspace whose rules apply to a folder, for a call that starts in this workspace."""
        if not self.is_global:
            return Workspace.find(folder)
        return workspace_in_force(folder, self)

    def other_workspace_at(self, folder: str) -> Workspace | None:
        """Returns the workspace that contains a folder, or None if it is this workspace or there is none."""
        found = self.workspace_at(folder)
        return found if found and found.root != self.root else None

    def has_nested_workspaces(self) -> bool:
        """Returns whether Hardwon has been used in a workspace in a subfolder of this repository."""
        return self.checkout is not None and any(
            name.startswith("hardwon-") for name in os.listdir(self.checkout.common)
        )

    @property
    def outermost(self) -> Workspace:
        return [self, *self.parent_workspaces][-1]

    @property
    def is_set_up(self) -> bool:
        """Returns whether `init` has run here. For 0.1.0, the only sign of that is a comment in `.git/info/exclude`."""
        if self.checkout is None:  # the private folder may have come with a download
            return files.text_or_empty(os.path.join(self.private, _SET_UP)) == checksum(self.root)
        if any(os.path.exists(os.path.join(one.private, _SET_UP)) for one in (self, *self.parent_workspaces)):
            return True
        return EXCLUDE_NOTE in files.text_or_empty(os.path.join(self.checkout.common, "info", "exclude"))

    def mark_set_up(self) -> None:
        files.write_atomic(os.path.join(self.private_folder(), _SET_UP), checksum(self.root), follow=False)

    @property
    def approved_rules_path(self) -> str:
        """Returns the path of the file that holds the approved versions of rules."""
        return os.path.join(self.private, f"approved-{checksum(self.root)}.json")

    def unmark_set_up(self) -> None:
        files.remove(os.path.join(self.private, _SET_UP))

    @property
    def branch(self) -> str:
        return self.checkout.branch if self.checkout else ""

    def private_folder(self, name: str = "") -> str:
        """Returns the path of the uncommitted state folder, or of a subfolder of it, creating it if needed."""
        folder = os.path.join(self.private, name) if name else self.private
        if self.checkout is None and not files.is_within(folder, self.root):
            raise BadInput("outside_workspace", f"{folder} is a link that leads out of the project")
        if not os.path.isdir(folder):
            os.makedirs(self.private, files.PRIVATE, exist_ok=True)
            os.makedirs(folder, files.PRIVATE, exist_ok=True)
            if self.checkout is None:
                files.write_atomic(os.path.join(self.private, ".gitignore"), "*\n", follow=False)
        return folder

    def relative(self, path: str | os.PathLike[str]) -> str:
        """Formats a path for display: relative to the root and with forward slashes, or in full if it is outside."""
        return os.fspath(path).removeprefix(os.path.join(self.root, "")).replace(os.sep, "/")

    def worktrees(self) -> list[str]:
        """Returns this workspace's root in every worktree of its repository."""
        from hardwon.base import git

        if self.checkout is None:
            return [self.root]
        listing = git.output(self.root, "worktree", "list", "--porcelain") or ""
        tops = [line.removeprefix("worktree ") for line in listing.splitlines() if line.startswith("worktree ")]
        below = os.path.relpath(self.root, self.checkout.top)
        return list(dict.fromkeys([self.root, *(os.path.normpath(os.path.join(top, below)) for top in tops)]))


def personal_rules_folder() -> str:
    """Returns the folder of the rules that hold in all of this user's projects."""
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.join(config, "hardwon", "rules")


def _folder_and_parents(start: str) -> list[str]:
    folders = [os.path.realpath(start)]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def _is_repository_root(folder: str) -> bool:
    git = os.path.join(folder, ".git")
    return os.path.isfile(os.path.join(git, "HEAD")) or (
        os.path.isfile(git) and os.path.isfile(os.path.join(Checkout(folder).git, "HEAD"))
    )


def _first_line(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.readline(4096)).strip()


def _follow_pointer_file(pointer: str, base: str, prefix: str) -> str:
    return os.path.realpath(os.path.join(base, _first_line(pointer).removeprefix(prefix).strip()))


class PersonalWorkspace(Workspace):
    """The workspace used in a project where `init` has not run, so that personal rules still apply.

    It has no rules or settings of its own, and all that it writes goes to the user's state folder.
    """

    captures = False
    is_global = True

    def __init__(self, folder: str) -> None:
        checkout = Checkout.find(folder)
        root = checkout.top if checkout else os.path.realpath(folder)
        private = os.path.join(user_state_folder(), "projects", checksum(root))
        super().__init__(root, os.path.join(private, "workspace"))
        self.private, self.parent_workspaces = private, []

    def has_nested_workspaces(self) -> bool:
        return False

    def private_folder(self, name: str = "") -> str:
        folder = os.path.join(self.private, name) if name else self.private
        if not os.path.isdir(folder):
            for one in (user_state_folder(), self.private, folder):
                os.makedirs(one, files.PRIVATE, exist_ok=True)
        return folder


def user_state_folder() -> str:
    return os.path.join(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "hardwon")


def workspace_in_force(folder: str, start: Workspace | None = None) -> Workspace | None:
    """Returns a folder's workspace if `init` has run there, and otherwise a personal one for its repository."""
    if found := Workspace.find(folder):
        found.is_global = True
        if found.is_set_up:
            return found
    if Checkout.find(folder):
        return PersonalWorkspace(folder)
    return start if start and files.is_within(folder, start.root) else None
