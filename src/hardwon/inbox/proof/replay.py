"""Replays rules over the recorded calls. A result is unknown if it depends on something that was not recorded."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import lru_cache
from itertools import groupby
from typing import Any

from hardwon.base import globs, parallel
from hardwon.base.field_table import WRITES
from hardwon.base.rule import Entry, Rule
from hardwon.base.tool_call import ToolCall
from hardwon.guard import requirements
from hardwon.guard.effects.call import ResolvedCall
from hardwon.guard.effects.changed_file import ChangedFile, changed_lines
from hardwon.guard.effects.commands import matching_commands
from hardwon.guard.effects.commits import matches_pathspec
from hardwon.guard.effects.target import History, Target
from hardwon.guard.evaluation import evaluate
from hardwon.guard.index import RuleIndex
from hardwon.guard.judging import candidate_rules, rules_requiring_this_call, rules_watching_reads
from hardwon.guard.matchers import paths, requires, tool
from hardwon.guard.secrets.cues import HIDDEN
from hardwon.guard.shell import arguments
from hardwon.guard.verdict import Undecidable
from hardwon.store import calls, messages
from hardwon.store.calls import RecordedCall
from hardwon.store.database import Store

Outcome = tuple[int, RecordedCall, bool]
Outcomes = tuple[tuple[int, bool], ...]  # the place of each rule that fires, and whether that is in doubt
Recording = tuple[list[RecordedCall], list[tuple[str, int, int]]]  # a conversation's calls, and its turns
_PARTS, _PART_CALLS = 40, 500  # are held in memory, and given to a process, at a time
_REMEMBERED = 100_000  # lines; agents run the same few over and over
_PARSED = 4000  # lines
_FEW_PARTS = 50
_FLAGS = ("makes_folder", "may_be_folder", "source", "moved_to", "place", "undoes", "lost_before", "lost_after")
_MAX_EDITS = 200  # of a turn, to look for moved code in
_MAX_TEXT = 20_000  # characters of a file's changed lines


def replay(store: Store, rules: Sequence[Rule], past: Iterable[RecordedCall] | None = None) -> Iterator[Outcome]:
    """Replays rules over calls, and yields (rule's index, call, whether the result is uncertain) for each match.

    `past` is in order within each conversation; by default it is all the calls. A match at the end of a turn is
    attributed to the turn's last edit. A reply is never stored, so its result goes to the conversation's last call.
    """
    if not any(rule.entries for rule in rules):
        return
    player = _Replayer(store, rules)
    conversations = (
        (list(made), messages.turn_starts(store, name) if player.has_turns else [])
        for name, made in groupby(calls.calls_for_replay(store) if past is None else past, lambda one: one.conversation)
    )

    def play(part: list[Recording]) -> list[tuple[int, int, bool]]:
        return [(at, call.id, in_doubt) for one in part for at, call, in_doubt in player.play(*one)]

    while parts := [part for _ in range(_PARTS) if (part := _take_conversations(conversations, _PART_CALLS))]:
        by_id = {call.id: call for part in parts for made, _ in part for call in made}
        for found in parallel.parallel_map(play, parts):
            yield from ((at, by_id[number], in_doubt) for at, number, in_doubt in found)


def _take_conversations(conversations: Iterator[Recording], size: int) -> list[Recording]:
    """Takes whole conversations from an iterator until they add up to `size` calls."""
    part: list[Recording] = []
    while size > 0 and (recording := next(conversations, None)):
        part.append(recording)
        size -= len(recording[0])
    return part


class ReplayedHistory(History):
    """Tracks what a replayed conversation has done so far. It assumes a clean tree and branch at the start."""

    knows_reads = False  # format 1 leaves reads out

    def __init__(self, index: RuleIndex) -> None:
        self.index = index
        self.edits: list[ChangedFile] = []
        self.turn_began = 0  # how many edits there were by then
        self.uncommitted: dict[str, ChangedFile] = {}
        self.staged: set[str] = set()  # since the last commit
        self.added: set[str] = set()  # the words of each `git add`, which show files that a script made
        self.last_edit: dict[str, int] = {}  # by file: how many edits there were by then
        self.created: set[str] = set()
        self.succeeded: dict[tuple[str, ...], int] = {}  # by step: how many edits there were by then
        self.failed: dict[tuple[str, ...], list[str]] = {}  # by step: what the run took in

    def is_step_done(self, sort: str, values: list[str], counted: list[str], root: str) -> bool:
        step = (sort, *values)
        if sort in ("ran", "read") and (step in self.succeeded or sort == "ran" or self.knows_reads):
            return step in self.succeeded
        if sort == "changed":
            return bool(self._index_of_last_edit(values)) or any(globs.matches(values, name) for name in self.added)
        if sort in ("command", "tool"):
            edited = self._index_of_last_edit(counted)
            if step in self.succeeded:
                return self.succeeded[step] >= edited
            if edited or counted:
                return not edited
        raise Undecidable  # it depends on an earlier conversation

    def was_asked_for(self, target: Target, phrases: list[str]) -> bool:
        raise Undecidable  # prompts are not kept

    def files_changed_in_turn(self) -> list[ChangedFile]:
        return self.edits[self.turn_began :][-_MAX_EDITS:]

    def was_created_in_conversation(self, file: ChangedFile) -> bool:
        if file.names[0] in self.created and file.was_made is None:
            raise Undecidable  # it may have been committed since
        return bool(file.was_made)

    def undoes_change(self, file: ChangedFile) -> bool:
        return bool(file.undoes) or (file.deletes and not file.moved_to and self.was_created_in_conversation(file))

    def is_affected_by(self, call: ResolvedCall) -> bool:
        watches_edits = (
            any(map(self.index.has_rules_of_kind, ("tree", "finish", "requires", "requires tool")))
            or self.index.watches_commits
        )
        is_git = (
            self.index.watches_commits and "git" in call.line and any(verb in call.line for verb in ("add", "commit"))
        )
        return bool(is_git or self._rules_requiring_call(call) or (watches_edits and call.edits))

    def record_call(self, call: ResolvedCall, status: str) -> bool:
        """Records a call that ran, and returns whether it changed a file."""
        edits = [edit for edit in call.edits if edit.names and not edit.makes_folder]
        self.edits += edits
        self.last_edit |= {edit.names[0]: len(self.edits) for edit in edits}
        _merge_edits(self.uncommitted, edits)
        if self.index.watches_commits and "git" in call.line and status != "failed":
            self.staged, committed = self._staged_and_committed(call, self.uncommitted)
            self.uncommitted = {name: file for name, file in self.uncommitted.items() if name not in committed}
        self.created.update(edit.names[0] for edit in edits if edit.is_new)
        for entry in (entry for rule in self._rules_requiring_call(call) for entry in rule.entries):
            for sort, values in requires.required_steps(entry.values("requires")):
                self._record_required_step(call, status, sort, values, entry.values("paths"))
        return bool(edits)

    def record_git_add(self, line: str) -> None:
        if "git add " in line:
            self.added.update(line.partition("git add ")[2].partition("&&")[0].split()[:100])

    def end_turn(self) -> list[ChangedFile]:
        """Returns each file that the turn changed, and begins the next."""
        files = _merge_edits({}, self.edits[self.turn_began :])
        self.turn_began = len(self.edits)
        return list(files.values())

    def committed_files(self, call: ResolvedCall) -> list[ChangedFile] | None:
        """Returns the files that a recorded `git commit` included, as inferred from earlier calls, or None."""
        files = _merge_edits(
            dict(self.uncommitted), [edit for edit in call.edits if edit.names and not edit.makes_folder]
        )
        return [
            files.get(name) or _edit_with_unknown_text([name])
            for name in sorted(self._staged_and_committed(call, files)[1])
        ] or None

    def _staged_and_committed(self, call: ResolvedCall, changed: dict[str, ChangedFile]) -> tuple[set[str], set[str]]:
        """Returns the names that stay staged once the line has run, and those that it commits."""
        added, committed = set(self.staged), set[str]()
        for place, command in enumerate(call.commands):
            verb, given = arguments.parse_git(command)
            if verb in ("add", "commit"):
                specs = [
                    call.relative_path(call.resolved_path(f"{call.folder_of_command(place) or '.'}/{word}"))
                    for word in given.operands
                ]
                is_all = "." in specs or (not specs and given.has_option("-A", "-a", "--all", "-u", "--update"))
                takes_new = verb == "add" and not given.has_option("-u", "--update")
                named = {name for name in changed if is_all or matches_pathspec(name, specs)}
                added |= {name for name in named if takes_new or not changed[name].is_new}
                added |= {spec for spec in specs if "." in spec[1:].rpartition("/")[2] and "*" not in spec}
            if verb == "commit":
                added, committed = set(), committed | added
        return added, committed

    def _record_required_step(
        self, call: ResolvedCall, status: str, sort: str, values: list[str], counted: list[str]
    ) -> None:
        step, is_done = (sort, *values), False
        if sort == "read":
            is_done = any(globs.matches(values, name) for _, names in call.reads for name in names)
        elif sort == "ran":
            is_done = bool(matching_commands(values, call, through_runners=True))
        elif sort == "tool":
            is_done = status == "ok" and tool.matches_tool_name(values, call.action.tools)
        elif (
            sort == "command"
            and status == "failed"
            and (place := requirements.index_of_failed_run(values[0], call)) is not None
        ):
            self.succeeded[step] = -1
            self.failed[step] = requirements.wider_test_selection(
                requirements.selected_tests(call.commands[place]), self.failed.get(step)
            )
        elif (
            sort == "command"
            and status == "ok"
            and (place := requirements.index_of_successful_run(values[0], counted, call)) is not None
        ):
            is_done = step not in self.failed or not requirements.runs_fewer_tests(
                requirements.selected_tests(call.commands[place]), self.failed[step]
            )
        if is_done:
            self.succeeded[step] = len(self.edits)
            self.failed.pop(step, None)

    def _rules_requiring_call(self, call: ResolvedCall) -> list[Rule]:
        return rules_requiring_this_call(self.index, call) + rules_watching_reads(self.index, "requires read", call)

    def _index_of_last_edit(self, counted: list[str]) -> int:
        return next(
            (at for at in range(len(self.edits), 0, -1) if paths.globs_cover_file(counted, self.edits[at - 1])), 0
        )


class _Replayer:
    def __init__(self, store: Store, rules: Sequence[Rule]) -> None:
        self.root, self.wrappers = store.workspace.root, store.config.wrappers
        self.index = RuleIndex(Rule(rule.slug, rule.title, fields=rule.fields) for rule in rules)  # each its own object
        self.places = {id(rule): at for at, rule in enumerate(self.index.rules)}
        self.in_order = {id(rule) for rule in self.index.rules if any(map(_needs_history, rule.entries))}
        self.replies = [self.places[id(rule)] for rule in self.index.prefiltered("reply", None)]
        self.path_parts = _watched_path_words(self.index.rules)
        self.has_turns = self.index.has_rules_of_kind("finish") or self.index.has_rules_of_kind("tree")
        entries = [entry for rule in rules for entry in rule.entries]
        self.needs_line = all(one.kinds in (("command",), ("message",)) and not _needs_history(one) for one in entries)
        self.needs_line = self.needs_line and not any(one.tests_files for one in entries)
        self.alike = _earlier_rules_same_except_code(self.index.rules)
        self.of_line = lru_cache(maxsize=_REMEMBERED)(self._judge_line_without_history)
        self.read_line = lru_cache(maxsize=_PARSED)(self._resolve_command_line)

    def play(self, conversation: Iterable[RecordedCall], turns: list[tuple[str, int, int]]) -> Iterator[Outcome]:
        """Replays one conversation. `turns` holds the start of each turn, as `messages.turn_starts` gives it."""
        history = ReplayedHistory(self.index)
        past = last_edit = None
        for past in conversation:
            if self.needs_line and not past.action.command:
                continue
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
                call, outcomes = self._resolve_recorded_call(past), ()
                rules = candidate_rules(self.index, call)
            history.record_git_add(action.command)
            if call:
                call.history, history.knows_reads = history, past.is_resolved or bool(action.tools)
                if self.index.watches_commits and "commit" in call.line:
                    call = copy(call)  # a line's reading is shared by all its runs, and what it commits is not
                    call.staged = history.committed_files(call)
                outcomes += self._judge_call(rules, call)
                if past.ran and history.record_call(call, past.status):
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
        if last_edit and self.index.has_rules_of_kind("finish"):
            end = ResolvedCall(ToolCall(), self.root, branch=last_edit.branch)
            end.finished, end.history = finished, history
            yield from ((at, last_edit, doubt) for at, doubt in self._judge_call(candidate_rules(self.index, end), end))

    def _judge_line_without_history(
        self, line: str, cwd: str, branch: str, is_resolved: bool
    ) -> tuple[Outcomes, list[Rule], bool]:
        """Evaluates a shell line against the rules that do not depend on earlier calls, so the result can be cached.

        Returns their outcomes, the rules to evaluate again on each run, and whether the line needs or changes the
        history.
        """
        call = self.read_line(line, cwd, branch, is_resolved)
        rules = candidate_rules(self.index, call)
        call.history = history = ReplayedHistory(self.index)
        is_followed = history.is_affected_by(call)
        later = [rule for rule in rules if id(rule) in self.in_order or _watches_edits(rule, call)]
        waiting = {id(rule) for rule in later}
        outcomes = self._judge_call([rule for rule in rules if id(rule) not in waiting], call)
        return outcomes, later, bool(later) or is_followed

    def _resolve_command_line(self, line: str, cwd: str, branch: str, is_resolved: bool) -> ResolvedCall:
        call = ResolvedCall(ToolCall(line, cwd=cwd), self.root, self.wrappers, branch)
        if is_resolved or not self._may_touch_watched_files(call):
            call.edits = []
        return call

    def _may_touch_watched_files(self, call: ResolvedCall) -> bool:
        """Cheap check: False means that a recorded line names no file that a rule watches, and needs no parsing.

        A replay does not read the disk, so a file's name can come only from the line and its folder.
        """
        text = f"{call.cwd}/{call.prefilter_text}".casefold() if self.path_parts else ""
        return self.path_parts is None or any(part in text for part in self.path_parts)

    def _resolve_recorded_call(self, past: RecordedCall) -> ResolvedCall:
        call = ResolvedCall(past.action, self.root, self.wrappers, past.branch, past.created)
        if past.is_resolved or past.files:
            call.edits = rebuild_files(past.files, call)
        if not past.has_input:
            call.input_text = None
        return call

    def _judge_call(self, rules: list[Rule], call: ResolvedCall) -> Outcomes:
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


def _earlier_rules_same_except_code(rules: list[Rule]) -> dict[int, Rule]:
    """Maps each `code` rule's id to an earlier rule that is identical except for its `code` patterns."""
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
    """Returns whether the rule looks at files that the call changes.

    If so, it matters whether the conversation made those files.
    """
    watched = [entry.values("paths") for entry in rule.entries if entry.watches_writes]
    return any(paths.globs_cover_file(wanted, edit) for wanted in watched for edit in call.edits)


def _watched_path_words(rules: list[Rule]) -> set[str] | None:
    """Returns words of which a command must contain one to write a watched file, or None if there are no such words."""
    entries = [entry for rule in rules for entry in rule.entries if entry.kinds not in (("read",), ("tool",))]
    if any("requires" in entry.fields or entry.kinds in (("message",), ("commit",)) for entry in entries):
        return None
    watching = [one for one in entries if one.tests_files or "line" in one.fields or one.kinds != ("command",)]
    wanted = [glob for entry in watching for glob in entry.values("paths") or ["*"] if glob[0] != "!"]
    # The first part is for a line that deletes a folder above the file.
    parts = {max(globs.prefilter_word(glob).split("/"), key=len) for glob in wanted}
    parts |= {glob.lstrip("./").partition("/")[0].casefold() for glob in wanted if "/" in glob}
    return parts if len(parts) <= _FEW_PARTS and "" not in parts else None


def _merge_edits(files: dict[str, ChangedFile], edits: list[ChangedFile]) -> dict[str, ChangedFile]:
    """Merges edits into a mapping by file name, combining several edits of one file into one."""
    for edit in edits:
        first = files.setdefault(edit.names[0], edit)
        if first.is_new and edit.deletes:
            del files[edit.names[0]]
        elif first is not edit:
            files[edit.names[0]] = _join_edits(first, edit)
    return files


def _join_edits(first: ChangedFile, then: ChangedFile) -> ChangedFile:
    before, after = (f"{one}\n{other}"[-_MAX_TEXT:] for one, other in zip(first.texts, then.texts, strict=True))
    file = ChangedFile(then.names, lambda: changed_lines(before, after))
    file.is_new, file.deletes = first.is_new, then.deletes
    file.whole, file.is_excerpt, file.is_recorded = False, True, True
    file.lost_before = first.lost_before or then.lost_before or len(before) == _MAX_TEXT
    file.lost_after = first.lost_after or then.lost_after or len(after) == _MAX_TEXT
    return file


def _edit_with_unknown_text(names: list[str]) -> ChangedFile:
    file = ChangedFile(names)
    file.lost_before = file.lost_after = file.is_recorded = True
    return file


def rebuild_files(stored: list[dict[str, Any]], call: ResolvedCall) -> list[ChangedFile]:
    """Rebuilds a recorded call's changed files from what was stored of them."""
    return [_rebuild_file(one, call) for one in stored]


def _rebuild_file(stored: dict[str, Any], call: ResolvedCall) -> ChangedFile:
    path = call.resolved_path(
        f"{call.root}/{stored['path']}" if stored["path"][:1] not in ("/", "~") else stored["path"]
    )
    file = ChangedFile(call.matchable_paths(path), lambda: (stored["before"], stored["after"]))
    file.path, file.is_recorded = path, True
    file.deletes, file.is_new = stored["kind"] == "delete", stored["new"]
    file.was_made = stored.get("was_made")
    if "place" in stored:
        vars(file).update({name: stored[name] for name in _FLAGS if name in stored})
    else:  # as the client gave it, with no look at the file
        file.lost_before = stored["kind"] != "edit" and not file.is_new
        file.lost_after = len(stored["after"]) >= 4000 or HIDDEN in stored["after"]
        file.may_be_folder = file.deletes
    file.whole = file.is_new and not file.source and stored.get("whole", True)
    file.is_excerpt = not file.whole
    return file
