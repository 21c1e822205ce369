"""Replays rules over the recorded calls. Each call is read once, for all of them."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import lru_cache
from itertools import groupby

from hardwon.db import calls, messages
from hardwon.db.calls import RecordedCall
from hardwon.db.database import Store
from hardwon.effects.call import ResolvedCall
from hardwon.guard.evaluation import evaluate
from hardwon.guard.index import Index
from hardwon.guard.prefiltering import candidates
from hardwon.guard.replayed_history import ReplayedHistory, files_of
from hardwon.matchers import paths
from hardwon.model import globs
from hardwon.model.entry import Entry
from hardwon.model.field_table import WRITES
from hardwon.model.rule import Rule
from hardwon.model.tool_call import ToolCall

Outcome = tuple[int, RecordedCall, bool]
Outcomes = tuple[tuple[int, bool], ...]  # the place of each rule that fires, and whether that is in doubt
_REMEMBERED = 100_000  # lines; agents run the same few over and over
_PARSED = 4000  # lines
_FEW_PARTS = 50


def replay(store: Store, rules: Sequence[Rule], past: Iterable[RecordedCall] | None = None) -> Iterator[Outcome]:
    """Yields, for each rule and call that it fires on, the rule's place, the call, and whether that cannot be told.

    `past` is in order within each conversation; by default, all the calls. What a rule says at the end of a turn is
    put down to the turn's last edit, and a reply, which is never kept, to the conversation's last call.
    """
    if any(rule.entries for rule in rules):
        player = _Player(store, rules)
        for name, conversation in groupby(calls.replay(store) if past is None else past, lambda one: one.conversation):
            yield from player.play(conversation, messages.turns(store, name) if player.has_turns else [])


class _Player:
    def __init__(self, store: Store, rules: Sequence[Rule]) -> None:
        self.root, self.wrappers = store.workspace.root, store.config.wrappers
        self.index = Index(Rule(rule.slug, rule.title, fields=rule.fields) for rule in rules)  # each its own object
        self.places = {id(rule): at for at, rule in enumerate(self.index.rules)}
        self.in_order = {id(rule) for rule in self.index.rules if any(map(_needs_history, rule.entries))}
        self.replies = [self.places[id(rule)] for rule in self.index.prefiltered("reply", None)]
        self.path_parts = _path_parts(self.index.rules)
        self.has_turns = self.index.has("finish") or self.index.has("tree")
        self.alike = _alike_but_for_code(self.index.rules)
        self.of_line = lru_cache(maxsize=_REMEMBERED)(self._of_line)
        self.read_line = lru_cache(maxsize=_PARSED)(self._read_line)

    def play(self, conversation: Iterable[RecordedCall], turns: list[tuple[str, int, int]]) -> Iterator[Outcome]:
        """Replays one conversation. `turns` holds the start of each, as `messages.turns` gives it."""
        history = ReplayedHistory(self.index)
        past = last_edit = None
        for past in conversation:
            while turns and (past.at, past.id) > turns[0][:2]:
                yield from self._end_turn(history, last_edit)
                turns, last_edit = turns[1:], None
            action, call = past.action, None
            is_named = action.tools and self.index.prefiltered("tool", "\n".join(action.tools).casefold())
            if action.command and not (past.files or is_named or action.is_powershell):
                line = (action.command, action.cwd, past.branch, past.is_resolved)
                outcomes, rules, needs_history = self.of_line(*line)
                call = self.read_line(*line) if needs_history else None
            else:
                call, outcomes = self._read(past), ()
                rules = candidates(self.index, call)
            history.note_added(action.command)
            if call:
                call.history, history.knows_reads = history, past.is_resolved or bool(action.tools)
                if self.index.watches_commits and "commit" in call.line:
                    call = copy(call)  # a line's reading is shared by all its runs, and what it commits is not
                    call.staged = history.would_commit(call)
                outcomes += self._outcomes(rules, call)
                if past.ran and history.follow(call, past.status):
                    last_edit = past
            if past.has_more:
                unkept = {self.places[id(rule)]: True for rule in self.index.prefiltered("tree", None)}
                outcomes = tuple((unkept | dict(outcomes)).items())
            yield from ((at, past, in_doubt) for at, in_doubt in outcomes)
        yield from self._end_turn(history, last_edit)
        if past:
            yield from ((at, past, True) for at in self.replies)

    def _end_turn(self, history: ReplayedHistory, last_edit: RecordedCall | None) -> Iterator[Outcome]:
        finished = history.end_turn()
        if last_edit and self.index.has("finish"):
            end = ResolvedCall(ToolCall(), self.root, branch=last_edit.branch)
            end.finished, end.history = finished, history
            yield from ((at, last_edit, doubt) for at, doubt in self._outcomes(candidates(self.index, end), end))

    def _of_line(self, line: str, cwd: str, branch: str, is_resolved: bool) -> tuple[Outcomes, list[Rule], bool]:
        """The outcomes that depend on no earlier call, the rules whose outcomes do, and whether history matters."""
        call = self.read_line(line, cwd, branch, is_resolved)
        rules = candidates(self.index, call)
        call.history = history = ReplayedHistory(self.index)
        is_followed = history.is_affected_by(call)
        later = [rule for rule in rules if id(rule) in self.in_order or _watches_edits(rule, call)]
        waiting = {id(rule) for rule in later}
        outcomes = self._outcomes([rule for rule in rules if id(rule) not in waiting], call)
        return outcomes, later, bool(later) or is_followed

    def _read_line(self, line: str, cwd: str, branch: str, is_resolved: bool) -> ResolvedCall:
        call = ResolvedCall(ToolCall(line, cwd=cwd), self.root, self.wrappers, branch)
        if is_resolved or not self._may_concern_files(call):
            call.edits = []
        return call

    def _may_concern_files(self, call: ResolvedCall) -> bool:
        """Cheap check: whether a recorded line may touch a watched file.

        With no disk to ask, a file's name comes from the line and its folder alone. This spares parsing it.
        """
        text = f"{call.cwd}/{call.prefilter_text}".casefold() if self.path_parts else ""
        return self.path_parts is None or any(part in text for part in self.path_parts)

    def _read(self, past: RecordedCall) -> ResolvedCall:
        call = ResolvedCall(past.action, self.root, self.wrappers, past.branch, past.created)
        if past.is_resolved or past.files:
            call.edits = files_of(past.files, call)
        if not past.has_input:
            call.input_text = None
        return call

    def _outcomes(self, rules: list[Rule], call: ResolvedCall) -> Outcomes:
        if not rules:
            return ()
        # No `code` can be tested on a part of a file, so there one rule answers for all that differ only in it.
        alike = self.alike if self.alike and not any(edit.whole for edit in call.edits) else {}
        tested = [alike.get(id(rule), rule) for rule in rules]
        verdict = evaluate({id(rule): rule for rule in tested}.values(), call)
        in_doubt = {id(match.rule): False for match in verdict.matches}
        in_doubt |= {id(match.rule): True for match in verdict.unknown}
        pairs = zip(rules, tested, strict=True)
        return tuple((self.places[id(rule)], in_doubt[id(one)]) for rule, one in pairs if id(one) in in_doubt)


def _alike_but_for_code(rules: list[Rule]) -> dict[int, Rule]:
    """Returns, by a rule's id, an earlier rule that watches the same writes, with other `code`."""
    firsts: dict[str, Rule] = {}
    alike = {}
    for rule in rules:
        if rule.values("code") and all(set(entry.kinds) <= set(WRITES) for entry in rule.entries):
            key = repr([entry.fields | {"code": "code" in entry.fields} for entry in rule.entries])
            if (first := firsts.setdefault(key, rule)) is not rule:
                alike[id(rule)] = first
    return alike


def _needs_history(entry: Entry) -> bool:
    return "requires" in entry.fields or entry.kinds == ("commit",)


def _watches_edits(rule: Rule, call: ResolvedCall) -> bool:
    """Whether the rule looks at files that the call changes.

    If so, it matters whether the conversation made those files.
    """
    watched = [entry.values("paths") for entry in rule.entries if entry.watches_writes]
    return any(paths.covers(wanted, edit) for wanted in watched for edit in call.edits)


def _path_parts(rules: list[Rule]) -> set[str] | None:
    """Words, one of which is in each line that writes a file that these rules watch. None if any line might."""
    entries = [entry for rule in rules for entry in rule.entries if entry.kinds not in (("read",), ("tool",))]
    if any("requires" in entry.fields or entry.kinds in (("message",), ("commit",)) for entry in entries):
        return None
    watching = [one for one in entries if one.tests_files or "line" in one.fields or one.kinds != ("command",)]
    wanted = [glob for entry in watching for glob in entry.values("paths") or ["*"] if glob[0] != "!"]
    # The first part is for a line that deletes a folder above the file.
    parts = {max(globs.prefilter_word(glob).split("/"), key=len) for glob in wanted}
    parts |= {glob.lstrip("./").partition("/")[0].casefold() for glob in wanted if "/" in glob}
    return parts if len(parts) <= _FEW_PARTS and "" not in parts else None
