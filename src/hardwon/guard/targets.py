"""What each kind of entry looks at in a call."""

from __future__ import annotations

from hardwon.effects.commands import pattern, running
from hardwon.effects.target import Target

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hardwon.effects.call import ResolvedCall
    from hardwon.effects.changed_file import ChangedFile
    from hardwon.model.entry import Entry
    from hardwon.model.rule import Rule


def targets(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    if entry.watches_writes:
        yield from _writes(rule, entry, call)
    for kind in entry.kinds:
        if kind in _BY_KIND:
            yield from _BY_KIND[kind](rule, entry, call)


def _commands(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    places: list[int | None] = [None] * bool(call.line)
    if "command" in entry.fields:
        places = list(running(entry.fields["command"], call))
    elif call.line and ("folder" in entry.fields or call.is_visiting):
        places = [
            n for n, command in enumerate(call.commands) if command.program not in ("cd", "pushd") and not command.route
        ]
    for place in filter(call.runs_here, places):
        route = call.commands[place].route if place is not None else ()
        if route and place is not None and "requires" not in entry.fields:
            from hardwon.guard.routes import is_recommended

            if is_recommended(rule, list(map(pattern, entry.fields["command"])), call, place):
                continue
        if not entry.tests_files:
            target = Target(rule, entry, call, "command", place)
            if route and place is not None and call.commands[route[0]].task:
                script, inner = (" ".join(call.commands[n].words[:6]) for n in (route[0], place))
                target.note = f"`{script}` runs `{inner}`."
            yield target
            continue
        for file in _files(entry, call):
            yield Target(rule, entry, call, "command", _place(file, call) if place is None else place, file)


def _writes(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    for file in _files(entry, call):
        if not (file.paths_may_change and entry.guards_hand_edits):
            target = Target(rule, entry, call, "write", _place(file, call), file)
            target.beside = call.edits
            yield target


def _files(entry: Entry, call: ResolvedCall) -> Iterator[ChangedFile]:
    for edit in call.edits:
        if edit.names and (not edit.names[0].startswith("~/") or "paths" in entry.fields):
            yield edit
            yield from edit.within


def _place(file: ChangedFile, call: ResolvedCall) -> int | None:
    return min(file.place, len(call.commands) - 1) if file.place >= 0 and call.commands else None


def _reads(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    for place, names in call.reads:
        yield Target(rule, entry, call, "read", place if place >= 0 else None, names=names)


def _commits(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    for place, files in call.commits if call.line else [(None, call.staged or ())]:
        if files is None or (call.line and not entry.tests_files):
            if call.runs_here(place) and call.root_at(place):
                yield Target(rule, entry, call, "commit", place, is_in_doubt=entry.tests_files)
            continue
        # Taking a file out of the repository is how a rule against committing it is met.
        for file in (one for one in files if not one.deletes or entry.fields.keys() & {"removes", "requires"}):
            target = Target(rule, entry, call, "commit", place, file)
            target.beside = files
            yield target


def _messages(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    for place in filter(call.runs_here, running(entry.fields.get("command", ["git commit"]), call)):
        if not call.commands[place].where and (found := call.message(place)):
            target = Target(rule, entry, call, "message", place, text=found[0])
            target.is_body_only = found[1]
            target.is_in_doubt = found[0] is None
            target.is_partial = any(word in (found[0] or "") for word in call.reading.unresolved)
            yield target


def _tools(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    if call.action.tools and not call.is_visiting:
        yield Target(rule, entry, call, "tool", text=call.input_text)


def _reply(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    if call.reply:
        yield Target(rule, entry, call, "reply", text=call.reply)


def _finish(rule: Rule, entry: Entry, call: ResolvedCall) -> Iterator[Target]:
    for file in call.finished:
        target = Target(rule, entry, call, "finish", file=file)
        target.beside = call.finished
        yield target


_BY_KIND = {
    "command": _commands,
    "read": _reads,
    "commit": _commits,
    "message": _messages,
    "tool": _tools,
    "reply": _reply,
    "finish": _finish,
}
