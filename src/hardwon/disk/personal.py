"""Where only the personal rules hold: a project in which `init` has not run."""

from __future__ import annotations

import os

from hardwon.disk import files
from hardwon.disk.workspace import Checkout, Workspace
from hardwon.model.strings import checksum


class PersonalWorkspace(Workspace):
    """It has no rules or settings of its own, and all that it writes goes to the user's state folder."""

    captures = False
    is_global = True

    def __init__(self, folder: str) -> None:
        checkout = Checkout.find(folder)
        root = checkout.top if checkout else os.path.realpath(folder)
        private = os.path.join(state_folder(), "projects", checksum(root))
        super().__init__(root, os.path.join(private, "workspace"))
        self.private, self.enclosing = private, []

    def has_neighbours(self) -> bool:
        return False

    def private_folder(self, name: str = "") -> str:
        folder = os.path.join(self.private, name) if name else self.private
        if not os.path.isdir(folder):
            for one in (state_folder(), self.private, folder):
                os.makedirs(one, files.PRIVATE, exist_ok=True)
        return folder


def state_folder() -> str:
    return os.path.join(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "hardwon")


def in_force(folder: str, start: Workspace | None = None) -> Workspace | None:
    """The folder's workspace if it is set up, or else the personal one of its repository, or `start` if it holds it."""
    if found := Workspace.find(folder):
        found.is_global = True
        if found.is_set_up:
            return found
    if Checkout.find(folder):
        return PersonalWorkspace(folder)
    return start if start and files.is_within(folder, start.root) else None
