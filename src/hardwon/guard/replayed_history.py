"""What a recorded conversation shows of the time before each of its calls. The rest is unknown."""

from typing import Any

from hardwon.effects.call import ResolvedCall
from hardwon.effects.changed_file import ChangedFile, changed_lines
from hardwon.effects.commands import running
from hardwon.effects.commits import fits
from hardwon.effects.history import History
from hardwon.effects.target import Target
from hardwon.guard import runs
from hardwon.guard.index import Index
from hardwon.guard.prefiltering import for_reads, for_runs
from hardwon.matchers import paths, requires, tool
from hardwon.model import globs
from hardwon.model.rule import Rule
from hardwon.model.secret_cues import HIDDEN
from hardwon.model.verdict import Unknown
from hardwon.shell import git_commands

_FLAGS = ("makes_folder", "may_be_folder", "source", "moved_to", "place", "undoes", "lost_before", "lost_after")
_MAX_EDITS = 200  # of a turn, to look for moved code in
_MAX_TEXT = 20_000  # characters of a file's changed lines


class ReplayedHistory(History):
    """It takes the conversation to begin on a clean tree, on a branch with no changes of its own."""

    knows_reads = False  # format 1 leaves reads out

    def __init__(self, index: Index) -> None:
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

    def met(self, sort: str, values: list[str], counted: list[str], root: str) -> bool:
        step = (sort, *values)
        if sort in ("ran", "read") and (step in self.succeeded or sort == "ran" or self.knows_reads):
            return step in self.succeeded
        if sort == "changed":
            return bool(self._last_edit(values)) or any(globs.matches(values, name) for name in self.added)
        if sort in ("command", "tool"):
            edited = self._last_edit(counted)
            if step in self.succeeded:
                return self.succeeded[step] >= edited
            if edited or counted:
                return not edited
        raise Unknown  # it depends on an earlier conversation

    def asked(self, target: Target, phrases: list[str]) -> bool:
        raise Unknown  # prompts are not kept

    def changed_in_turn(self) -> list[ChangedFile]:
        return self.edits[self.turn_began :][-_MAX_EDITS:]

    def made(self, file: ChangedFile) -> bool:
        if file.names[0] in self.created and file.was_made is None:
            raise Unknown  # it may have been committed since
        return bool(file.was_made)

    def undoes(self, file: ChangedFile) -> bool:
        return bool(file.undoes) or (file.deletes and not file.moved_to and self.made(file))

    def is_affected_by(self, call: ResolvedCall) -> bool:
        watches_edits = (
            any(map(self.index.has, ("tree", "finish", "requires", "requires tool"))) or self.index.watches_commits
        )
        is_git = (
            self.index.watches_commits and "git" in call.line and any(verb in call.line for verb in ("add", "commit"))
        )
        return bool(is_git or self._requiring(call) or (watches_edits and call.edits))

    def follow(self, call: ResolvedCall, status: str) -> bool:
        """Takes in a call that ran. Whether it changed a file."""
        edits = [edit for edit in call.edits if edit.names and not edit.makes_folder]
        self.edits += edits
        self.last_edit |= {edit.names[0]: len(self.edits) for edit in edits}
        _merge(self.uncommitted, edits)
        if self.index.watches_commits and "git" in call.line and status != "failed":
            self.staged, committed = self._staging(call, self.uncommitted)
            self.uncommitted = {name: file for name, file in self.uncommitted.items() if name not in committed}
        self.created.update(edit.names[0] for edit in edits if edit.is_new)
        for entry in (entry for rule in self._requiring(call) for entry in rule.entries):
            for sort, values in requires.steps(entry.values("requires")):
                self._follow_step(call, status, sort, values, entry.values("paths"))
        return bool(edits)

    def note_added(self, line: str) -> None:
        if "git add " in line:
            self.added.update(line.partition("git add ")[2].partition("&&")[0].split()[:100])

    def end_turn(self) -> list[ChangedFile]:
        """Returns each file that the turn changed, and begins the next."""
        files = _merge({}, self.edits[self.turn_began :])
        self.turn_began = len(self.edits)
        return list(files.values())

    def would_commit(self, call: ResolvedCall) -> list[ChangedFile] | None:
        """Returns the files that a line's commit takes in, as far as the calls show them. None if they show none."""
        files = _merge(dict(self.uncommitted), [edit for edit in call.edits if edit.names and not edit.makes_folder])
        return [files.get(name) or _unseen([name]) for name in sorted(self._staging(call, files)[1])] or None

    def _staging(self, call: ResolvedCall, changed: dict[str, ChangedFile]) -> tuple[set[str], set[str]]:
        """Returns the names that stay staged once the line has run, and those that it commits."""
        added, committed = set(self.staged), set[str]()
        for place, command in enumerate(call.commands):
            verb, given = git_commands.parse(command)
            if verb in ("add", "commit"):
                specs = [call.name(call.resolved(f"{call.folder(place) or '.'}/{word}")) for word in given.operands]
                is_all = "." in specs or (not specs and given.has("-A", "-a", "--all", "-u", "--update"))
                takes_new = verb == "add" and not given.has("-u", "--update")
                named = {name for name in changed if is_all or fits(name, specs)}
                added |= {name for name in named if takes_new or not changed[name].is_new}
                added |= {spec for spec in specs if "." in spec[1:].rpartition("/")[2] and "*" not in spec}
            if verb == "commit":
                added, committed = set(), committed | added
        return added, committed

    def _follow_step(self, call: ResolvedCall, status: str, sort: str, values: list[str], counted: list[str]) -> None:
        step, is_done = (sort, *values), False
        if sort == "read":
            is_done = any(globs.matches(values, name) for _, names in call.reads for name in names)
        elif sort == "ran":
            is_done = bool(running(values, call, through_runners=True))
        elif sort == "tool":
            is_done = status == "ok" and tool.is_named(values, call.action.tools)
        elif sort == "command" and status == "failed" and (place := runs.failing(values[0], call)) is not None:
            self.succeeded[step] = -1
            self.failed[step] = runs.widest(runs.selection(call.commands[place]), self.failed.get(step))
        elif sort == "command" and status == "ok" and (place := runs.proving(values[0], counted, call)) is not None:
            is_done = step not in self.failed or not runs.is_narrower(
                runs.selection(call.commands[place]), self.failed[step]
            )
        if is_done:
            self.succeeded[step] = len(self.edits)
            self.failed.pop(step, None)

    def _requiring(self, call: ResolvedCall) -> list[Rule]:
        return for_runs(self.index, call) + for_reads(self.index, "requires read", call)

    def _last_edit(self, counted: list[str]) -> int:
        return next((at for at in range(len(self.edits), 0, -1) if paths.covers(counted, self.edits[at - 1])), 0)


def _merge(files: dict[str, ChangedFile], edits: list[ChangedFile]) -> dict[str, ChangedFile]:
    """Adds edits to the files, by name. Of a file that is edited again, the changed lines are joined."""
    for edit in edits:
        first = files.setdefault(edit.names[0], edit)
        if first.is_new and edit.deletes:
            del files[edit.names[0]]
        elif first is not edit:
            files[edit.names[0]] = _joined(first, edit)
    return files


def _joined(first: ChangedFile, then: ChangedFile) -> ChangedFile:
    before, after = (f"{one}\n{other}"[-_MAX_TEXT:] for one, other in zip(first.texts, then.texts, strict=True))
    file = ChangedFile(then.names, lambda: changed_lines(before, after))
    file.is_new, file.deletes = first.is_new, then.deletes
    file.whole, file.is_excerpt, file.is_recorded = False, True, True
    file.lost_before = first.lost_before or then.lost_before or len(before) == _MAX_TEXT
    file.lost_after = first.lost_after or then.lost_after or len(after) == _MAX_TEXT
    return file


def _unseen(names: list[str]) -> ChangedFile:
    file = ChangedFile(names)
    file.lost_before = file.lost_after = file.is_recorded = True
    return file


def files_of(stored: list[dict[str, Any]], call: ResolvedCall) -> list[ChangedFile]:
    """Rebuilds a recorded call's changed files from what `capture.changes` keeps."""
    return [_file(one, call) for one in stored]


def _file(stored: dict[str, Any], call: ResolvedCall) -> ChangedFile:
    path = call.resolved(f"{call.root}/{stored['path']}" if stored["path"][:1] not in ("/", "~") else stored["path"])
    file = ChangedFile(call.names(path), lambda: (stored["before"], stored["after"]))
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
