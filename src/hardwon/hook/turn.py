"""The start of a turn: a prompt that a person typed."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.hook.context import HookContext


def begin(hook: HookContext) -> None:
    conversation = hook.conversation
    conversation.turn_began, conversation.turn_held, conversation.fired = hook.file_time, False, ""
    conversation.began = conversation.began or hook.file_time
    hook.agent.last = "acted"
    conversation.memory.compact()
