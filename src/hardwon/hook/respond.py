"""Finds the workspace that an event belongs to, also for a user-level entry, and calls the event's handler."""

from __future__ import annotations

import os
import time

from hardwon.base import memory, workspace
from hardwon.base.conversation import Conversation
from hardwon.base.hook_event import HookEvent, HookReply
from hardwon.base.workspace import PersonalWorkspace, Workspace
from hardwon.hook.context import HookContext

_KEPT_SECONDS = 30 * 24 * 3600


def respond(event: HookEvent, written_for: str = "", flag: str = "") -> HookReply:
    """Finds an event's workspace, runs the event's handler there, and returns the reply.

    `flag` is set if the hook is a global one, which runs in every project. `written_for` is the client that the hook's
    command names.
    """
    if flag:
        workspace = workspace_for_global_hook(event, _folders_of_event(event), written_for, flag)
    else:
        workspace = next(filter(None, map(Workspace.find, dict.fromkeys(_folders_of_event(event)))), None)
    if workspace is None:
        return HookReply()
    hook = HookContext(workspace, event)
    hook.conversation.by_global_entry = bool(flag)
    try:
        if hook.conversation.announced and event.kind in ("after", "prompt", "stop"):
            hook.run_logging_errors(_clear_agent_started_markers)
        if event.kind == "start" and not workspace.captures:
            hook.run_logging_errors(mention_inactive_rules)
        # Each kind has a module of its name, so that a call imports only its own.
        kind = "start" if event.kind == "compacted" else event.kind
        hook.run_logging_errors(__import__(f"hardwon.hook.{kind}", fromlist=["handle"]).handle)
        hook.run_logging_errors(_report_invalid_rule_files)
        return hook.save_state_and_build_reply()
    finally:
        hook.scopes.close()
        hook.book.close()


def _clear_agent_started_markers(hook: HookContext) -> None:
    from hardwon.base import spool

    hook.conversation.announced = False
    spool.clear_agent_started_command(hook.workspace)


def _report_invalid_rule_files(hook: HookContext) -> None:
    for book in map(hook.scopes.rulebook_at, hook.scopes.roots()):
        if hook.conversation.faults_as_of[book.workspace.root] != (book.stamp if book.broken or book.warnings else ""):
            from hardwon.hook import lapses

            lapses.report_invalid_rules(hook, book)


def _folders_of_event(event: HookEvent) -> list[str]:
    action = event.action
    cwd = (action.cwd if action else "") or event.cwd
    files = [*(change.path for change in action.changes), *action.reads] if action else []
    targets = [os.path.dirname(os.path.join(cwd, os.path.expanduser(path))) for path in files[:1]]
    return [folder for folder in (*targets, cwd, event.cwd, event.origin) if folder and "\0" not in folder]


def workspace_for_global_hook(event: HookEvent, folders: list[str], written_for: str, flag: str) -> Workspace | None:
    """Finds the workspace for an event from a global hook, or returns None if another hook will handle it.

    `folders` are those that the event concerns, nearest first.
    """
    from hardwon.clients import registered

    if not folders or registered.is_handled_by_other_hook(event.client, written_for, flag):
        return None
    home = PersonalWorkspace(folders[-1])
    if event.kind == "start":
        memory.remove_old_state(home, time.time() - _KEPT_SECONDS)
    if _is_handled_by_project(event, folders[-1], home):
        return None
    found = [one for folder in dict.fromkeys(folders) if (one := workspace.workspace_in_force(folder))]
    return next((one for one in found if one.captures), found[0] if found else home)


def _is_handled_by_project(event: HookEvent, origin: str, home: Workspace) -> bool:
    """Returns whether the project's own hooks handle this event, so that the global hook should not.

    Project hooks can be installed but not run, if they are unapproved, untrusted or moved. That becomes clear by the
    first tool call.
    """
    from hardwon.clients import registered

    project = Workspace.find(origin)
    if project is None or not registered.runs_project_hooks(event.client, origin):
        return False
    ours, theirs = (Conversation.load(one, event.conversation) for one in (home, project))
    if theirs.id and not theirs.by_global_entry:
        return True
    if event.kind == "start" and not ours.taken_over:
        ours.left_to_project = True
    elif ours.left_to_project and event.kind != "prompt":  # Copilot runs a prompt's hooks beside the start's
        ours.taken_over = True
    ours.memory.save()
    return not ours.taken_over


def mention_inactive_rules(hook: HookContext) -> None:
    """Tells the person, once, that the project has rule files which do not apply until `hardwon init` is run."""
    found = Workspace.find(hook.event.cwd or hook.workspace.root)
    if found is None or found.is_set_up:
        return
    told = memory.LogBackedDict(hook.workspace, "notices", "rules")
    names = (name.lower() for _, _, listed in os.walk(found.rules) for name in listed)
    if not told.get(hook.event.client, False) and any(name.endswith(".md") and name != "readme.md" for name in names):
        told.set(hook.event.client, True)
        told.save()
        hook.notify_person(
            [f"this project has rules in {found.rules}, which do not apply until you run `hardwon init`"]
        )
