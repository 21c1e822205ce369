"""Defines an event of a conversation, as a hook or a transcript reports it, and the hook's reply."""

from __future__ import annotations

from hardwon.base.record import Record
from hardwon.base.tool_call import ToolCall, ToolResult

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence


class HookEvent(Record):
    """An event in a conversation.

    `kind` is one of:

    start      a conversation or a subagent begins or resumes; `fresh` if it holds nothing that was shown before
    compacted  the context was dropped, at an event whose reply cannot carry text
    prompt     `text` is what the person typed, less anything the client added; empty if no person typed it
    scripted   in a transcript: `text` came through the SDK, from a script or from an app that a person uses
    before     `action` is about to run
    after      `action` ran, or was refused, with `result`
    reply      `text` is a message of the agent, in a client whose "stop" comes without one
    stop       the agent ends its turn; `text` is its last message, and `again` is set if a hook already held it back

    `origin` is the folder where the conversation began, and `transcript` its file, if the client tells. Transcripts
    give only "prompt", "scripted" and "after", with `at` in seconds since the epoch, the `place` at which to read it
    again and, where a row keeps its identity in a forked copy, an `id`.
    """

    transcript = ""
    place = 0
    request = ""  # of a prompt: a slash command, in words. It begins a turn, but is no message to learn from
    ended_tasks: Mapping[str, int] = {}  # of a prompt: the exit code of each background task that it reports
    running_tasks: Sequence[str] = ()  # at a stop
    scheduled: Sequence[str] = ()  # at a stop: prompts that will arrive as if the person had typed them
    answers: Sequence[str] = ()  # what the person chose in the agent's question dialog

    def __init__(
        self,
        kind: str,
        client: str,
        conversation: str,
        *,
        cwd: str = "",
        origin: str = "",
        subagent: str = "",
        text: str = "",
        action: ToolCall | None = None,
        result: ToolResult | None = None,
        fresh: bool = False,
        again: bool = False,
        at: float | None = None,
        branch: str = "",
        id: str = "",
    ) -> None:
        self.kind = kind
        self.client = client
        self.conversation = conversation
        self.cwd = cwd
        self.origin = origin
        self.subagent = subagent
        self.text = text
        self.action = action
        self.result = result
        self.fresh = fresh
        self.again = again
        self.at = at
        self.branch = branch
        self.id = id


class HookReply(Record):
    """The hook's answer to an event.

    `decision` is "deny" (at "stop": keep working), "ask" or empty, and `reason` explains it.

    `context` is for the model and `notice` is for the person. There is no "allow": it would skip the client's own
    permission prompt.
    """

    def __init__(self, decision: str = "", reason: str = "", context: str = "", notice: str = "") -> None:
        self.decision = decision
        self.reason = reason
        self.context = context
        self.notice = notice


# Starts every text that Hardwon gives a model, so that it is never mistaken for the person's words.
MARK = "[Hardwon]"
