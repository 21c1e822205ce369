"""What the hook remembers of a conversation. The keys are those of 0.1.0, so an upgrade loses nothing."""

from __future__ import annotations

import os

from hardwon.disk import files
from hardwon.disk.workspace import Workspace
from hardwon.state.memory import Memory, State, Table, Value


class Conversation(State):
    """Shared by the agent and its subagents. Times are nanoseconds on the file system's clock."""

    id = Value("id", "")
    client = Value("client", "")
    began = Value("began", 0)
    greeted = Value("greeted", False)
    nudges = Value("nudges", 0)
    told = Table("told", False)  # notices that the person has had, by a key that the sender picks
    warned = Table("warned", False)  # by rule; a second warning is a violation
    held = Table("held", list[str]())  # by call: the rules that stopped it, or asked about it
    runs = Table("runs", 0)  # by call, where the client gives calls no id

    turn_began = Value("turn began", 0)
    turn_held = Value("turn held", False)
    fired = Value("fired", "")  # the last rule that matched in this turn

    @classmethod
    def load(cls, workspace: Workspace, name: str) -> Conversation:
        return cls(Memory(workspace, "conversations", name))

    def agent(self, subagent: str = "") -> Agent:
        return Agent(self.memory, f" {subagent}")


class Agent(State):
    """What one agent has seen and done: a subagent has a context of its own."""

    context = Value("context", 1)  # rises each time that the context is dropped
    # Each holds the context in which it last happened.
    shown = Table("shown", 0)  # by rule
    left_out = Table("left out", 0)  # by rule
    fix_offered = Table("fix", 0)  # by error
    notes_shown = Value("notes", 0)

    reminded = Table("reminded", False)  # by rule
    warned = Table("warned", list[float]())  # by rule and file: the context and the time
    undelivered = Value("undelivered", "")
    last = Value("last", "")  # "start", "acted", "failed" or "rejected"
    failure = Value("failure", dict[str, object]())
    call_began = Value("call began", 0)


def latest(workspace: Workspace) -> str | None:
    """The id of the conversation that was last active."""
    folder = os.path.join(workspace.private, "conversations")
    paths = [os.path.join(folder, name) for name in files.listing(folder, ".jsonl")]
    lines = files.read_objects(max(paths, key=os.path.getmtime)) if paths else []
    return next((line["id"] for line in lines if "id" in line), None)
