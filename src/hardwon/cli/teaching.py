"""`teach`."""

from typing import Any

import click

from hardwon.cli import frame, output
from hardwon.cli.proofs import show_draft
from hardwon.db.database import Store
from hardwon.inbox import teaching

_METAVARS = {"words": "WORD", "globs": "GLOB", "patterns": "PATTERN", "regexes": "REGEX", "yaml": "YAML"}


def field_options(function: frame.Function) -> frame.Function:
    for name, field in reversed(teaching.FIELDS.items()):
        how: dict[str, Any] = {"metavar": _METAVARS.get(field.shape), "multiple": field.shape in _METAVARS}
        if field.shape == "flag":
            how = {"flag_value": "true", "default": None}
        elif field.choices:
            how = {"type": click.Choice(field.choices, case_sensitive=False)}
        function = click.option(f"--{name}", help=f"{field.help[0].upper()}{field.help[1:]}.", **how)(function)
    return function


@frame.command("teach")
@click.argument("sentence", nargs=-1, required=True)
@click.option("--yes", "-y", is_flag=True, help="Put it in force without asking.")
@click.option("--global", "personal", is_flag=True, help="For all your projects, in your config folder.")
@click.option("--replace", is_flag=True, help="Archive the rules that it contradicts.")
@click.option("--model", metavar="NAME", help="Have it drafted by claude, codex or command.")
@field_options
@frame.dry_run
def teach(
    sentence: tuple[str, ...], yes: bool, personal: bool, replace: bool, model: str | None, dry_run: bool, **given: Any
) -> None:
    """It shows the draft and its proof, then asks. With nobody to ask, it queues a proposal.

    A matcher that you give takes the place of the drafted one: --match '{when: read, paths: .env}'
    """
    words = " ".join(sentence)
    fields = {name: [value] if isinstance(value, str) else value for name, value in given.items() if value}
    with frame.store() as store:
        if model is None:
            drafts = [teaching.prepare(store, words, fields, personal)]
        else:
            from hardwon.inbox.model.calling import Model

            drafts = teaching.prepare_by_model(store, words, Model.named(model), fields, personal, output.progress)
        first, *more = (_decide(store, taught, yes, replace, dry_run) for taught in drafts)
    output.emit(first | ({"more": more} if model else {}))


def _decide(store: Store, taught: teaching.Taught, yes: bool, replace: bool, dry_run: bool) -> dict[str, Any]:
    if not output.invocation().json:
        show_draft(taught.proof)
    if taught.note:
        _tell(f"  {taught.note}", "warn")
    opposed = any(other.startswith("rule:") for other in taught.proof.conflicts)
    if yes or dry_run or not taught.proof.ok:
        return _put(store, taught, replace, dry_run, anyway=dry_run and not yes)
    if not output.is_interactive():
        return _queue(store, taught, replace)
    if click.confirm("Archive that, and put this in force?" if opposed else "Put it in force?", True):
        return _put(store, taught, replace, False, anyway=True)
    return {}


def _put(store: Store, taught: teaching.Taught, replace: bool, dry_run: bool, anyway: bool) -> dict[str, Any]:
    data = teaching.put_in_force(store, taught, replace or anyway, dry_run).as_json(store)
    notes = _not_replaced(taught) if replace else []
    for slug in taught.replaced:
        _tell(f"{output.would(dry_run, 'Archived', 'archive')} rule:{slug}")
    done, planned = ("Confirmed", "confirm") if data["known"] else ("Wrote", "write")
    _tell(f"{output.would(dry_run, done, planned)} {data['path']}", "good")
    for note in notes:
        _tell(note, "warn")
    return data | {"notes": notes, "dry_run": dry_run}


def _queue(store: Store, taught: teaching.Taught, replace: bool) -> dict[str, Any]:
    if proposal := teaching.queue(store, taught):
        _tell(f"Not in force yet. Add --yes, or run: hardwon review --accept {proposal.id}" + " --replace" * replace)
    else:
        _tell("It is in force already.")
    return taught.as_json(store) | {"proposal": proposal and proposal.id, "dry_run": False}


def _tell(text: str, style: str = "") -> None:
    if not output.invocation().json:
        output.say(text, style)


def _not_replaced(taught: teaching.Taught) -> list[str]:
    notes = [
        f"rule:{slug} was not replaced, because it agrees with this rule and may stop more."
        f" To retire it: hardwon archive {slug}"
        for slug in taught.proof.covered_by
        if slug not in taught.replaced
    ]
    return notes or ["Nothing was replaced, because no rule in force contradicts this one."] * (not taught.replaced)
