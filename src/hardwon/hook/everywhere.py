"""An entry in the user's settings, or the plugin's, runs in every project. This finds what it should do in one."""

from __future__ import annotations

import os
import time

from hardwon.clients import registered
from hardwon.disk import personal
from hardwon.disk.personal import PersonalWorkspace
from hardwon.disk.workspace import Workspace
from hardwon.state import memory
from hardwon.state.conversation import Conversation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext
    from hardwon.model.hook_event import HookEvent

_KEPT_SECONDS = 30 * 24 * 3600


def workspace_of(moment: HookEvent, folders: list[str], written_for: str, flag: str) -> Workspace | None:
    """Finds the workspace for a global entry's event.

    None if another entry brings the same event. `folders` are those that the event concerns, nearest first.
    """
    if not folders or registered.outranks(moment.client, written_for, flag):
        return None
    home = PersonalWorkspace(folders[-1])
    if moment.kind == "start":
        memory.expire(home, time.time() - _KEPT_SECONDS)
    if _project_answers(moment, folders[-1], home):
        return None
    found = [one for folder in dict.fromkeys(folders) if (one := personal.in_force(folder))]
    return next((one for one in found if one.captures), found[0] if found else home)


def _project_answers(moment: HookEvent, origin: str, home: Workspace) -> bool:
    """Whether the project's own entries handle this event.

    Its entries may be there and not run: unapproved, untrusted or moved. That shows by the first tool call.
    """
    project = Workspace.find(origin)
    if project is None or not registered.in_project(moment.client, origin):
        return False
    ours, theirs = (Conversation.load(one, moment.conversation) for one in (home, project))
    if theirs.id and not theirs.by_global_entry:
        return True
    if moment.kind == "start" and not ours.taken_over:
        ours.left_to_project = True
    elif ours.left_to_project and moment.kind != "prompt":  # Copilot runs a prompt's hooks beside the start's
        ours.taken_over = True
    ours.memory.save()
    return not ours.taken_over


def mention_rules(hook: HookContext) -> None:
    """Tells the person, once, that the project has rules that do not apply."""
    found = Workspace.find(hook.moment.cwd or hook.workspace.root)
    if found is None or found.is_set_up:
        return
    told = memory.Memory(hook.workspace, "notices", "rules")
    names = (name.lower() for _, _, listed in os.walk(found.rules) for name in listed)
    if not told.get(hook.moment.client, False) and any(name.endswith(".md") and name != "readme.md" for name in names):
        told.set(hook.moment.client, True)
        told.save()
        hook.notify([f"this project has rules in {found.rules}, which do not apply until you run `hardwon init`"])
