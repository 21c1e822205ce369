"""What a recorded conversation shows of the time before each of its calls. The rest is unknown."""

from typing import Any

from hardwon.effects.call import ResolvedCall
from hardwon.effects.changed_file import ChangedFile
from hardwon.effects.commands import running
from hardwon.effects.history import History
from hardwon.guard import runs
from hardwon.guard.index import Index
from hardwon.guard.prefiltering import for_reads, for_runs
from hardwon.matchers import paths, requires, tool
from hardwon.model import globs
from hardwon.model.redaction import HIDDEN
from hardwon.model.rule import Rule
from hardwon.model.verdict import Unknown

_FLAGS = ("makes_folder", "may_be_folder", "source", "moved_to", "place", "undoes", "lost_before", "lost_after")


class ReplayedHistory(History):
    knows_reads = False  # format 1 and transcripts leave reads out

    def __init__(self, index: Index) -> None:
        self.index = index
        self.edits: list[ChangedFile] = []
        self.last_edit: dict[str, int] = {}  # by file: how many edits there were by then
        self.created: set[str] = set()
        self.succeeded: dict[tuple[str, ...], int] = {}  # by step: how many edits there were by then
        self.failed: dict[tuple[str, ...], list[str]] = {}  # by step: what the run took in

    def met(self, sort: str, values: list[str], counted: list[str], root: str) -> bool:
        step = (sort, *values)
        if sort in ("ran", "read") and (step in self.succeeded or sort == "ran" or self.knows_reads):
            return step in self.succeeded
        if sort == "changed" and self._last_edit(values):
            return True
        if sort in ("command", "tool"):
            since = self.succeeded.get(step, 0)
            if step in self.succeeded and since >= self._last_edit(counted):
                return True
            if since < 0 or self._surely_differs(since, counted):
                return False
        raise Unknown  # it depends on the tree that the conversation began with

    def asked(self, rule: Rule, phrases: list[str]) -> bool:
        raise Unknown  # prompts are not kept

    def made(self, file: ChangedFile) -> bool:
        if file.names[0] in self.created and file.was_made is None:
            raise Unknown  # it may have been committed since
        return bool(file.was_made)

    def undoes(self, file: ChangedFile) -> bool:
        return bool(file.undoes) or (file.deletes and not file.moved_to and self.made(file))

    def is_affected_by(self, call: ResolvedCall) -> bool:
        watches_edits = any(map(self.index.has, ("tree", "finish", "requires", "requires tool")))
        return bool(self._requiring(call) or (watches_edits and call.edits))

    def follow(self, call: ResolvedCall, status: str) -> bool:
        """Takes in a call that ran. Whether it changed a file."""
        edits = [edit for edit in call.edits if edit.names and not edit.makes_folder]
        self.edits += edits
        self.last_edit |= {edit.names[0]: len(self.edits) for edit in edits}
        self.created.update(edit.names[0] for edit in edits if edit.is_new)
        for entry in (entry for rule in self._requiring(call) for entry in rule.entries):
            for sort, values in requires.steps(entry.values("requires")):
                self._follow_step(call, status, sort, values, entry.values("paths"))
        return bool(edits)

    def changed(self) -> list[ChangedFile]:
        """Each file that the conversation changed. The text of one that it changed again is not known."""
        files: dict[str, ChangedFile] = {}
        for edit in self.edits:
            if (first := files.setdefault(edit.names[0], edit)) is not edit:
                file = files[edit.names[0]] = ChangedFile(edit.names)
                file.is_new, file.deletes = first.is_new and not edit.deletes, edit.deletes
                file.lost_before = file.lost_after = True
        return list(files.values())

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

    def _surely_differs(self, since: int, counted: list[str]) -> bool:
        """Deleting or renaming a file may only put the tree back as it was."""
        edits = (self.edits[at - 1] for at in self.last_edit.values() if at > since)
        return any(not (edit.deletes or edit.source) and paths.covers(counted, edit) for edit in edits)

    def _last_edit(self, counted: list[str]) -> int:
        return next((at for at in range(len(self.edits), 0, -1) if paths.covers(counted, self.edits[at - 1])), 0)


def files_of(stored: list[dict[str, Any]], call: ResolvedCall) -> list[ChangedFile]:
    """From what `capture.changes` keeps."""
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
