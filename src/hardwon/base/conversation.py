"""Defines what the hook remembers of a conversation and of its turn: hashes, counts and times, never contents."""

from __future__ import annotations

import os

from hardwon.base import files
from hardwon.base.memory import LogBackedDict, StoredState, StoredTable, StoredValue
from hardwon.base.strings import checksum
from hardwon.base.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]
else:
    Json = dict


class Conversation(StoredState):
    """Holds what the hook remembers of one conversation.

    Shared by the agent and its subagents. Times are nanoseconds on the file system's clock.
    """

    id = StoredValue("id", "")
    client = StoredValue("client", "")
    began = StoredValue("began", 0)
    greeted = StoredValue("greeted", False)
    by_global_entry = StoredValue("global", False)  # the last event came by the user's entry, not by the project's
    left_to_project = StoredValue("left to project", False)  # the user's entry stood back at the start
    taken_over = StoredValue("taken over", False)  # and then found that the project's do not run
    awaits_repeats = StoredValue("awaits repeats", False)  # upkeep is looking for them
    announced = StoredValue("announced", False)  # whether a `hardwon` command was noted in the spool as the agent's
    nudges = StoredValue("nudges", 0)
    last_stop = StoredValue("last stop", list[str]())  # the rule and the call, redacted
    told = StoredTable("told", False)  # notices that the person has had, by a key that the sender picks
    faults_told = StoredTable(
        "faults told", list[str]()
    )  # by workspace: checksums of the broken files that were announced
    faults_as_of = StoredTable("faults as of", "")  # by workspace: the rulebook's stamp at that time
    warned = StoredTable("warned", False)  # by rule; a second warning is a violation
    held = StoredTable("held", list[str]())  # by call: the rules that stopped it, or asked about it
    runs = StoredTable("runs", 0)  # by call, where the client gives calls no id
    roots = StoredValue("roots", list[str]())  # of the other workspaces that its calls have reached
    marks = StoredTable("mark", -1)  # by checkout: the reflog's mark when the conversation first met it
    made = StoredTable("made", False)  # by the checksum of a path: files that it made
    disputed = StoredValue("disputed", list[str]())  # files that it was held for, and that may hold another's work
    done = StoredTable("done", False)  # by step of `requires`: what it has read or run
    failed = StoredTable("failed", list[str]())  # by required command: the run that failed, then what that took in

    background_runs = StoredTable("background", Json())  # by task: a required command that is still running
    scheduled = StoredValue("scheduled", list[str]())  # checksums of the prompts that the agent has scheduled

    turn_began = StoredValue("turn began", 0)
    ignored = StoredTable("ignored", "")  # by the checksum of a file: "yes" or "no", as git said in this turn
    holds = StoredValue("holds", list[list[str]]())  # for each time that the turn's end was held: what for
    fired = StoredValue("fired", "")  # the last rule that matched in this turn
    # How the latest message matched, in a client that reports it apart from the turn's end. The text is not kept.
    replied = StoredValue("replied", list[dict[str, object]]())
    turn_marks = StoredTable("turn mark", -1)
    changed_roots = StoredValue(
        "changed roots", list[str]()
    )  # of the worktrees in which the turn may have changed files
    may_have_changed = StoredValue("may have changed", False)  # by a call whose writes could not be seen
    is_unchecked = StoredValue("unchecked", False)  # it has changed files since the last end of a turn
    stashed_roots = StoredValue("stashed roots", list[str]())  # where such a change is stashed, and so still unjudged
    calls_began = StoredTable(
        "call", list[int]()
    )  # by running call that could change rules: the time, the reflog's mark
    asked = StoredValue(
        "asked", dict[str, list[dict[str, object]]]()
    )  # by phrase of `unless_asked`; see `guard.permission`
    stopped = StoredValue("stopped", list[str]())  # each rule with `unless_asked` that stopped a call, with the act
    confirmed = StoredValue("confirmed", list[str]())  # those of the last turn, if this one began with a yes
    refused = StoredValue("refused", list[str]())  # calls that the client could not ask about
    approved = StoredValue("approved", list[str]())  # those of the last turn, if this one began with a yes

    @classmethod
    def load(cls, workspace: Workspace, name: str) -> Conversation:
        """Loads a conversation's saved state.

        The state is stored in the outermost workspace, since an agent moves between a project and its packages.
        """
        return cls(LogBackedDict(workspace.outermost, "conversations", name))

    def begin_turn(self, at: int) -> None:
        """Resets the per-turn state when a new turn begins.

        If the last turn was interrupted, its file changes were never checked, so they count towards the new turn.
        """
        self.began, self.fired, self.asked, self.holds, self.replied = self.began or at, "", {}, [], []
        self.stopped = self.confirmed = self.refused = self.approved = []
        self.ignored.clear()
        if not self.is_unchecked:
            self.turn_began, self.changed_roots = at, self.stashed_roots
            self.may_have_changed = bool(self.stashed_roots)
            self.turn_marks.clear()
            self.calls_began.clear()

    def agent(self, subagent: str = "") -> AgentState:
        return AgentState(self.memory, f" {subagent}")


class AgentState(StoredState):
    """Remembers which rules one agent was shown and what it ran. Each subagent has a record of its own."""

    context = StoredValue("context", 1)  # rises each time that the context is dropped
    # Each holds the context in which it last happened.
    shown = StoredTable("shown", 0)  # by rule
    left_out = StoredTable("left out", 0)  # by rule
    fix_offered = StoredTable("fix", 0)  # by error
    named = StoredTable("named", 0)  # by rule: shown as a title and a path, being too long for the budget
    notes_shown = StoredValue("notes", 0)
    briefed = StoredValue("briefed", 0)  # on how to propose a rule

    # Nanoseconds on the file system's clock.
    context_began = StoredValue("context began", 0)  # when the client read its instruction files
    titles_listed = StoredValue("titles listed", 0)

    reminded = StoredTable("reminded", False)  # by rule
    warned = StoredTable("warned", list[float]())  # by rule and file: the context and the time
    undelivered = StoredValue("undelivered", "")
    last = StoredValue("last", "")  # "start", "acted", "failed" or "rejected"
    failure = StoredValue("failure", dict[str, object]())
    holds = StoredValue("own holds", list[list[str]]())  # of a subagent, as `Conversation.holds`
    has_edited = StoredValue("edited", False)
    just_stopped = StoredValue("just stopped", list[str]())  # as `Conversation.stopped`, for its latest call only
    call_began = StoredValue("call began", 0)
    running = StoredValue("running", "")  # the call whose window is open; see `Turn.windows`


def latest_conversation_id(workspace: Workspace) -> str | None:
    """Returns the id of the conversation that was last active."""
    folder = os.path.join(workspace.outermost.private, "conversations")
    paths = [os.path.join(folder, name) for name in files.list_folder(folder, ".jsonl")]
    lines = files.read_json_lines(max(paths, key=os.path.getmtime)) if paths else []
    return next((line["id"] for line in lines if "id" in line), None)


class Turn(StoredState):
    """Holds what the hook remembers of the working tree during a turn.

    One for each conversation and worktree. Files go by their absolute paths. See `hook.snapshots`.
    """

    # As of the last snapshot.
    taken = StoredValue("taken", 0)  # on the file system's clock; 0 before the first
    trees = StoredTable("tree", list[int]())  # by root: the reflog's mark, and the number of stashes
    seen = StoredTable("seen", Json())  # the state of each uncommitted file
    key_sets = StoredTable("keys", list[str]())  # the keys of the counts that a state was measured for

    # By call that may change files unseen: its `start` and `end`, whether it `is_direct`, and so on.
    windows = StoredTable("window", Json())
    baselines = StoredTable("baseline", Json())  # each file that such a call changed, as it would be without that

    is_unchecked = StoredValue("unchecked", False)  # a baseline is newer than the last end of a turn

    began = StoredValue("began", 0)  # the turn's start, which tells that the rest is of an earlier turn
    edited = StoredTable("edited", Json())  # each file that a judged write changed, as it was before
    judged = StoredTable("judged", "?")  # by file: its hash as a judged write leaves it; empty if that deletes it
    passed = StoredTable("passed", False)  # by rule and file: the guard saw the write, and it was let through
    awaiting = StoredTable("awaiting", Json())  # by call: its `judged` and `passed`, while the person is asked about it
    held = StoredTable("held", False)  # by rule and file: a commit was held for it

    @classmethod
    def load(cls, workspace: Workspace, conversation: str) -> Turn:
        outermost = workspace.outermost
        return cls(LogBackedDict(outermost, "turns", f"{conversation} {outermost.root}"))

    def other_active_turns(self, since: int) -> list[Turn]:
        """Returns the turns of other conversations that have been active since the given file timestamp."""
        folder = os.path.dirname(self.memory.path)
        paths = (os.path.join(folder, name) for name in files.list_folder(folder, ".jsonl"))
        recent = [path for path in paths if path != self.memory.path and files.changed_at(path) >= since]
        return [Turn(self.memory.open_sibling(path)) for path in recent]

    def begin(self, at: int) -> None:
        """Starts a turn and forgets the last one's file changes.

        Stashed changes are kept, since they were never checked.
        """
        self.began = at
        for path in self.baselines.names():
            self.baselines[path] = self.baselines[path] if self.baselines[path].get("is_stashed") else {}
        for table in (self.windows, self.edited, self.judged, self.passed, self.awaiting, self.held):
            table.clear()
        self.memory.save()
        self.memory.compact()

    def mark_calls_ended(self, at: int, call: str = "") -> None:
        """Marks one tool call as ended, or every open call that is not in the background."""
        for name in [call] if call else self.windows.names():
            if (window := self.windows[name]) and (call or not window["end"]) and not window["in_background"]:
                was_refused = call and self.awaiting[call]  # the person was asked, and it was never reported as run
                self.windows[name] = {} if was_refused else window | {"end": at}
        self.memory.save()

    def record_allowed_write(self, call: Json) -> None:
        for path, expected in call.get("judged", {}).items():
            self.judged[path] = expected
        for key in call.get("passed", []):
            self.passed[key] = True

    def is_unchanged_since_judged(self, path: str) -> bool:
        """Returns whether a file still has the content of the last write that the guard checked."""
        if (expected := self.judged[path]) == "?":
            return False
        return expected == (checksum(files.text_or_empty(path)) if os.path.lexists(path) else "")

    def earlier_hashes(self, path: str) -> list[str]:
        """Returns hashes of the contents that the file had before this turn changed it."""
        return [before["hash"] for before in (self.edited[path], self.baselines[path]) if before.get("hash")]
