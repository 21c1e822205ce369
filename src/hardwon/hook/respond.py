"""Finds the workspace that a moment belongs to, and hands the moment to its handler."""

from __future__ import annotations

import os

from hardwon.disk.workspace import Workspace
from hardwon.hook.context import HookContext
from hardwon.model.hook_event import HookEvent, Reply


def respond(moment: HookEvent, written_for: str = "", flag: str = "") -> Reply:
    """Handles an event in its workspace.

    `flag` marks an entry that runs in every project, and `written_for` is the client that it names.
    """
    if flag:
        from hardwon.hook import everywhere

        workspace = everywhere.workspace_of(moment, _folders(moment), written_for, flag)
    else:
        workspace = next(filter(None, map(Workspace.find, dict.fromkeys(_folders(moment)))), None)
    if workspace is None:
        return Reply()
    hook = HookContext(workspace, moment)
    hook.conversation.by_global_entry = bool(flag)
    try:
        if hook.conversation.announced and moment.kind in ("after", "prompt", "stop"):
            hook.attempt(_withdraw_commands)
        if moment.kind == "start" and not workspace.captures:
            hook.attempt(everywhere.mention_rules)
        # Each kind has a module of its name, so that a call imports only its own.
        kind = "start" if moment.kind == "compacted" else moment.kind
        hook.attempt(__import__(f"hardwon.hook.{kind}", fromlist=["handle"]).handle)
        hook.attempt(_announce_faults)
        return hook.finish()
    finally:
        hook.scopes.close()
        hook.book.close()


def _withdraw_commands(hook: HookContext) -> None:
    from hardwon.state import agent_commands

    hook.conversation.announced = False
    agent_commands.withdraw(hook.workspace)


def _announce_faults(hook: HookContext) -> None:
    for book in map(hook.scopes.book_at, hook.scopes.roots()):
        if hook.conversation.faults_as_of[book.workspace.root] != (book.stamp if book.broken or book.warnings else ""):
            from hardwon.hook import lapses

            lapses.announce(hook, book)


def _folders(moment: HookEvent) -> list[str]:
    action = moment.action
    cwd = (action.cwd if action else "") or moment.cwd
    files = [*(change.path for change in action.changes), *action.reads] if action else []
    targets = [os.path.dirname(os.path.join(cwd, os.path.expanduser(path))) for path in files[:1]]
    return [folder for folder in (*targets, cwd, moment.cwd, moment.origin) if folder and "\0" not in folder]
