"""Defines `export`, `import`, `sync`, `migrate` and `team`."""

from __future__ import annotations

import json
import os
import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hardwon.base import clock
from hardwon.base.errors import BadInput
from hardwon.base.strings import one_line, plural
from hardwon.cli import frame, output
from hardwon.exchange.migration import sources, storing
from hardwon.guard.secrets import redact
from hardwon.loop import team as sharing

if TYPE_CHECKING:
    from hardwon.exchange.importing import ImportResult
    from hardwon.rules.rulebook import Rulebook


_LISTED = 20
_NOUNS = {"archived_rules": "archived rule", "history": "history record", "checks": "logged check"}
team = frame.group("team")


@frame.command("export", details="The learning-loop skill can import it too. Personal and archived rules are left out.")
@click.option("--output", "-o", "file", default="-", metavar="FILE", help="Write it here, not to stdout.")
@click.option("--category", default="", help="Only the rules of this category.")
def export(file: str, category: str) -> None:
    from hardwon.base import files
    from hardwon.exchange import records, syncing

    with frame.open_current_store() as store:
        document = records.export(store, category)
        _print_broken_rules(store.rulebook)
        if file != "-":
            syncing.check_safe_to_overwrite(store.workspace, Path(file), "export")
    text = json.dumps(document, indent=2)
    if file == "-":
        output.print_result(document, text)
        return
    if os.path.exists(file) and not os.path.isfile(file):  # a pipe or a device is written to, never replaced
        Path(file).write_text(text + "\n", encoding="utf-8")
    else:
        files.write_atomic(file, text + "\n")
    count = len(document["rules"])
    output.print_result({"path": file, "exported": count}, f"Wrote {plural(count, 'rule')} to {file}.")


@frame.command(
    "import",
    details="SOURCE is a JSON file (- for stdin), a folder of rule files, or a git URL such as URL#v2.\n\n"
    "Duplicates and contradictions wait for review. Unless you confirm it, a rule only warns.",
)
@click.argument("source")
@click.option("--trust", default=0.5, show_default=True, help="Below this score, every rule waits for review.")
@click.option("--ref", default="", help="The branch, tag or full commit id of a git SOURCE.")
@click.option("--yes", "-y", is_flag=True, help="Keep each rule's level, and apply updates, without asking.")
@frame.dry_run
def import_(source: str, trust: float, ref: str, yes: bool, dry_run: bool) -> None:
    from hardwon.exchange import importing, packs

    if not 0 <= trust <= 1:
        raise BadInput("bad_arguments", f"--trust is {trust}, but must be from 0 to 1")
    with frame.open_current_store() as store:
        pack = packs.read(source, ref)
        if not (yes or dry_run) and output.is_interactive():
            planned = importing.import_pack(store, pack, trust, confirmed=False, dry_run=True)
            _show_updates(planned)
            print_enforcement_levels(planned.lowered)
            asked = (["apply these updates"] if planned.updates else []) + (
                ["keep these levels"] if planned.lowered else []
            )
            yes = bool(asked) and click.confirm(f"{' and '.join(asked).capitalize()}?")
        done = importing.import_pack(store, pack, trust, yes, dry_run)
    output.print_skipped(done.skipped)
    again = ["import", redact(source), *(["--ref", ref] if ref else [])]
    output.print_result(
        vars(done) | {"dry_run": dry_run} | restore_levels_hint(done.lowered, again),
        lambda: _print_import(done, again, dry_run),
    )


@frame.command("sync", details="FILE is AGENTS.md unless named. Only the block between Hardwon's markers changes.")
@click.argument("file", default="")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the file is out of date.")
@frame.dry_run
def sync(file: str, check: bool, dry_run: bool) -> None:
    from hardwon.exchange import syncing

    with frame.open_rulebook() as book:
        done = syncing.sync(book, file and os.path.join(frame.cwd(), file), write=not (check or dry_run))
        _print_broken_rules(book)
    if check and done.changed:
        command = shlex.join(["hardwon", "sync", *([file] if file else [])])
        raise BadInput("out_of_date", f"{done.path} is out of date; run: {command}")
    wrote = f"{output.dry_run_verb(dry_run, 'Wrote', 'write')} {plural(len(done.rules), 'rule')} to {done.path}."
    output.print_result(vars(done) | {"dry_run": dry_run}, wrote if done.changed else f"{done.path} is up to date.")


def print_enforcement_levels(lowered: list[dict[str, Any]]) -> None:
    for one in lowered:
        output.print_line(f"  {one['enforce']:6}  rule:{one['rule']}  {one_line(one['title'], 70)}")


def restore_levels_hint(lowered: list[dict[str, Any]], arguments: list[str]) -> dict[str, str]:
    """Returns a `hint` with the command that restores the enforcement level of imported rules that now only warn."""
    folder = output.invocation().folder
    return (
        {"hint": shlex.join(["hardwon", *(["-C", folder] if folder != "." else []), *arguments, "--yes"])}
        if lowered
        else {}
    )


def print_level_changes(lowered: list[dict[str, Any]], restored: list[str], arguments: list[str]) -> None:
    if restored:
        output.print_line(f"{plural(len(restored), 'rule')} back at the original level.", "good")
    if lowered:
        output.print_line(
            f"{plural(len(lowered), 'rule')} will only warn until you confirm the original level:", "warn"
        )
        print_enforcement_levels(lowered[:_LISTED])
        output.print_line(f"To confirm, run: {restore_levels_hint(lowered, arguments)['hint']}")


def _print_import(done: ImportResult, again: list[str], dry_run: bool) -> None:
    counts = [plural(done.imported, "rule"), f"{done.queued:,} for review", f"{done.unchanged:,} known already"]
    verb = output.dry_run_verb(dry_run, "Imported", "import")
    output.print_line(f"{verb} from {done.origin} (trust {done.trust}): {', '.join(counts)}.", "good")
    held = [
        (verb, one) for verb, found in (("contradicts", done.conflicts), ("repeats", done.duplicates)) for one in found
    ]
    for verb, one in [pair for pair in held if pair[1]["proposal"]][:_LISTED]:
        output.print_line(f'  "{one_line(one["title"], 70)}" {verb} rule:{one["rules"][0]}', "warn")
    _show_updates(done)
    for slug in done.dropped[:_LISTED]:
        output.print_line(f"rule:{slug} is no longer in the source, and stays in force until you archive it.")
    print_level_changes(done.lowered, done.restored, again)
    if not dry_run and (done.queued or any(one["proposal"] for one in (*done.updates, *done.conflicts))):
        output.print_line("Next: hardwon review")


def _show_updates(done: ImportResult) -> None:
    for one in done.updates:
        output.print_line(f"An update of rule:{one['rule']}{'' if one['applied'] else ', not applied'}:")
        for line in one["diff"]:
            output.print_line(f"  {line}", "good" if line.startswith("+") else "bad")


def _print_broken_rules(book: Rulebook) -> None:
    for problem in book.broken:
        output.print_line(f"skipped {problem}", "warn", err=True)


@frame.command(
    "migrate",
    details="DIR is a project, by default this one, or a folder or file of AIOSON, learning-loop, Cursor, Claude Code, "
    "hookify or .learnings. It is never changed, and a second run takes only what is new.",
)
@click.argument("place", metavar="[DIR]", default="")
@click.option("--yes", "-y", is_flag=True, help="Keep blocking rules blocking, without asking.")
@frame.dry_run
def migrate(place: str, yes: bool, dry_run: bool) -> None:
    with frame.open_current_store() as store:
        found = sources.read(os.path.expanduser(place) or store.workspace.root, is_project=not place)
        if not (yes or dry_run) and output.is_interactive():
            blocking = storing.rules_needing_confirmation(store, found)
            print_enforcement_levels(blocking)
            yes = bool(blocking) and click.confirm("Keep these rules blocking?", default=True)
        done = storing.migrate(store, found, yes, dry_run)
    again = ["migrate", *([place] if place else [])]
    output.print_skipped(done.skipped)

    def print_result() -> None:
        took = _format_counts(done.counts) or "nothing new"
        output.print_line(
            f"{output.dry_run_verb(dry_run, 'Took', 'take')} from {', '.join(done.sources)}: {took}.", "good"
        )
        if done.known:
            output.print_line(f"Here already: {_format_counts(done.known)}.")
        for one in done.warnings:
            output.print_line(f"{one['file']}:{one['line'] or 1}: {one['reason']}", "dim")
        print_level_changes(done.lowered, done.restored, again)

    output.print_result(vars(done) | {"dry_run": dry_run} | restore_levels_hint(done.lowered, again), print_result)


def _format_counts(counts: Counter[str]) -> str:
    return ", ".join(plural(counts[kind], _NOUNS.get(kind, kind[:-1])) for kind in storing.KINDS if counts[kind])


@frame.command("sync", team)
def team_sync() -> None:
    """Send this machine's daily counts, and fetch the team's. No prompt, command or path is sent."""
    with frame.open_current_store() as store:
        done = sharing.sync(store)
    told = (
        f"Sent {plural(done['sent'], 'changed count')}. {done['project']} is on {plural(done['machines'], 'machine')}."
    )
    output.print_result(done, told)


@frame.command("status", team)
def team_status() -> None:
    """Say when the counts were last synced."""
    with frame.open_current_store() as store:
        found = sharing.status(store)
    told = f"Never synced. Set {sharing.URL_VARIABLE}, then run `hardwon team sync`."
    if found["synced_at"]:
        machines = plural(found["machines"], "machine")
        told = f"{found['project']}: {machines}, last synced {clock.format_local(found['synced_at'])}."
    output.print_result(found, told)
