"""Tells the agent to propose a rule when it is corrected: once at the start, and when a message calls for it."""

from __future__ import annotations

import os
import sys

from hardwon.model.hook_event import MARK
from hardwon.model.strings import shell_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext

MAX_NUDGES = 3  # in a conversation


def at_start(hook: HookContext) -> None:
    """Tells the agent how to propose a rule. A subagent is not corrected by the person."""
    if hook.book.config.nudge and not hook.moment.subagent and hook.agent.briefed != hook.agent.context:
        hook.agent.briefed = hook.agent.context
        hook.tell(
            f"{MARK} When the person corrects you in a way that should last, propose a rule for them to approve:\n"
            f"{_how('')}."
        )


def to_draft(hook: HookContext) -> None:
    _nudge(hook, f"If this should hold beyond the present task, propose it as a rule: {_how('')}.")


def to_strengthen(hook: HookContext, slug: str) -> None:
    _nudge(hook, f"If a matcher could have stopped this, propose that change to rule:{slug}: {_how(slug)}.")


def to_narrow(hook: HookContext, slug: str) -> None:
    retire = f"If it no longer holds at all, run `{_program()} archive {shell_word(slug)}`, which they must approve."
    _nudge(hook, f"If the person means that rule:{slug} stops too much, propose a narrower one: {_how(slug)}. {retire}")


def _nudge(hook: HookContext, text: str) -> None:
    if hook.book.config.nudge and hook.conversation.nudges < MAX_NUDGES:
        hook.conversation.nudges += 1
        hook.tell(f"{MARK} {text}")


def _how(amended: str) -> str:
    program = _program()
    what, how = ("the fields that change", f" --amend {shell_word(amended)}") if amended else ("the rule file", "")
    return f"read `{program} guide`, then pass {what} to `{program} propose -{how}`"


def _program() -> str:
    """Returns the command for Hardwon: its full path where the agent's shell may not find it."""
    beside = os.path.join(os.path.dirname(sys.executable), "hardwon")
    folders = os.environ.get("PATH", "").split(os.pathsep)
    on_path = any(os.access(os.path.join(folder, "hardwon"), os.X_OK) for folder in folders)
    return "hardwon" if on_path or not os.path.exists(beside) else shell_word(beside)
