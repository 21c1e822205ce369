"""Defines `teach`, `propose` and `guide`."""

from typing import Any

import click

from hardwon.base.errors import BadInput
from hardwon.base.strings import estimate_tokens, one_line
from hardwon.cli import frame, output
from hardwon.cli.proofs import show_draft
from hardwon.inbox import proposing, teaching
from hardwon.inbox.drafting import guide as guiding
from hardwon.inbox.drafting.draft import MAX_BYTES
from hardwon.inbox.proof import accepted
from hardwon.inbox.queue import SubmitResult
from hardwon.store.database import Store

_METAVARS = {"words": "WORD", "globs": "GLOB", "patterns": "PATTERN", "regexes": "REGEX", "yaml": "YAML"}


@frame.command("guide", details="It needs no workspace.")
def guide() -> None:
    text = guiding.guide_text_for_agent()
    output.print_result({"text": text, "tokens": estimate_tokens(text)}, text)


@frame.command(
    "propose",
    details="Each FILE is a rule file, and - is stdin; `hardwon guide` says how to write one. An amendment holds only "
    "the fields that change. If a draft is unproven the exit code is 1, and without --keep-going nothing is "
    "queued.",
)
@click.argument("names", metavar="FILE...", nargs=-1, required=True, type=click.Path(allow_dash=True))
@click.option("--amend", default="", metavar="SLUG", shell_complete=frame.complete_rule_ids, help="Change this rule.")
@click.option(
    "--item", "item_ids", multiple=True, metavar="ID", help="The pending item that it settles; can be repeated."
)
@click.option("--keep-going", is_flag=True, help="Queue the drafts that pass, and print a line for each.")
@frame.dry_run
def propose(names: tuple[str, ...], amend: str, item_ids: tuple[str, ...], keep_going: bool, dry_run: bool) -> None:
    files = [_read_draft(name) for name in dict.fromkeys(names)]
    if not keep_going and (unread := [text for _, text in files if isinstance(text, BadInput)]):
        raise unread[0]
    with frame.open_current_store() as store:
        found = proposing.propose(store, files, amend, item_ids, dry_run, keep_going)
    data = proposing.submit_results_as_json(found, dry_run)

    def print_result() -> None:
        for name, one in found.items():
            output.print_line(f"{name}: {one.proof.draft.rule.title}".rstrip(": "), "bold")
            show_draft(one.proof)
            if line := proposing.next_step_message(one):
                output.print_line(line, "warn" if one.proof.fixable_dispute_reasons else "good")
        if "reason" in data:
            output.print_line(f"hardwon: {data['message']}", "bad", err=True)
        elif dry_run:
            output.print_line("Nothing was queued, since this is a dry run.")

    output.print_result(data, (lambda: _print_results(found)) if keep_going else print_result)
    if "reason" in data:
        click.get_current_context().exit(1)


def _print_results(found: dict[str, SubmitResult]) -> None:
    for name, one in found.items():
        if not one.proof.ok:
            output.print_line(
                f"refused  {one_line('; '.join(proposing.problems_with_file_name(name, one)), 2000)}", "bad"
            )
            continue
        state = f"queued as {one.proposal.id}" if one.proposal else one.status.replace("file", "left to the file")
        proof = " ".join(line for kind, line in one.proof.report_lines(samples=0) if kind != "sample")
        output.print_line(f"{state}  {name}: {one_line(one.proof.draft.rule.title)}. {proof}")
        for line in one.proof.history.sample_lines(accepted.SAMPLES) if one.proof.fixable_dispute_reasons else ():
            output.print_line(f"    {one_line(line, 200)}", "dim")
    if any(one.proof.ok and one.proof.fixable_dispute_reasons for one in found.values()):
        output.print_line(
            "Narrow each disputed draft from its samples, as the guide says, and propose it again.", "warn"
        )
    if any(one.status in ("queued", "outbox") for one in found.values()):
        output.print_line("Nothing is in force until the person approves it: hardwon review", "good")


def _read_draft(name: str) -> proposing.File:
    """Reads a draft file or stdin, and returns its name and its text or an error. Reading stops just past the limit."""
    shown = "stdin" if name == "-" else name
    try:
        with click.open_file(name, "rb") as file:
            data = file.read(MAX_BYTES + 1)
        return shown, data.decode(errors="replace" if len(data) > MAX_BYTES else "strict")
    except OSError as error:
        return shown, BadInput.in_file("not_found", shown, 0, str(error.strerror))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        return shown, BadInput.in_file("bad_encoding", shown, line, "this is not UTF-8; save the file as UTF-8")


def add_rule_field_options(function: frame.Function) -> frame.Function:
    for name, field in reversed(teaching.FIELDS.items()):
        how: dict[str, Any] = {"metavar": _METAVARS.get(field.shape), "multiple": field.shape in _METAVARS}
        if field.shape == "flag":
            how = {"flag_value": "true", "default": None}
        elif field.choices:
            how = {"type": click.Choice(field.choices, case_sensitive=False)}
        function = click.option(f"--{name}", help=f"{field.help[0].upper()}{field.help[1:]}.", **how)(function)
    return function


@frame.command(
    "teach",
    details="It shows the draft and its proof, then asks. With nobody to ask, it queues a proposal.\n\n"
    "A matcher that you give takes the place of the drafted one: --match '{when: read, paths: .env}'",
)
@click.argument("sentence", nargs=-1, required=True)
@click.option("--yes", "-y", is_flag=True, help="Put it in force without asking.")
@click.option("--global", "personal", is_flag=True, help="For all your projects, in your config folder.")
@click.option("--replace", is_flag=True, help="Archive the rules that it contradicts.")
@click.option("--model", metavar="NAME", help="Have it drafted by claude, codex or command.")
@add_rule_field_options
@frame.dry_run
def teach(
    sentence: tuple[str, ...], yes: bool, personal: bool, replace: bool, model: str | None, dry_run: bool, **given: Any
) -> None:
    words = " ".join(sentence)
    fields = {name: [value] if isinstance(value, str) else value for name, value in given.items() if value}
    with frame.open_current_store() as store:
        if model is None:
            drafts = [teaching.draft_and_prove(store, words, fields, personal)]
        else:
            from hardwon.inbox.model.calling import Model

            drafts = teaching.draft_and_prove_with_model(
                store, words, Model.from_option(model), fields, personal, output.print_progress
            )
        first, *more = (_confirm_or_queue(store, taught, yes, replace, dry_run) for taught in drafts)
    output.print_result(first | ({"more": more} if model else {}))


def _confirm_or_queue(
    store: Store, taught: teaching.TaughtRule, yes: bool, replace: bool, dry_run: bool
) -> dict[str, Any]:
    if not output.invocation().json:
        show_draft(taught.proof)
    if taught.note:
        _print_unless_json(f"  {taught.note}", "warn")
    opposed = any(other.startswith("rule:") for other in taught.proof.conflicts)
    if yes or dry_run or not taught.proof.ok:
        return _put_in_force(store, taught, replace, dry_run, anyway=dry_run and not yes)
    if not output.is_interactive():
        return _queue_proposal(store, taught, replace)
    if click.confirm("Archive that, and put this in force?" if opposed else "Put it in force?", True):
        return _put_in_force(store, taught, replace, False, anyway=True)
    return {}


def _put_in_force(
    store: Store, taught: teaching.TaughtRule, replace: bool, dry_run: bool, anyway: bool
) -> dict[str, Any]:
    data = teaching.put_in_force(store, taught, replace or anyway, dry_run).as_json(store)
    notes = _explain_not_replaced(taught) if replace else []
    for slug in taught.replaced:
        _print_unless_json(f"{output.dry_run_verb(dry_run, 'Archived', 'archive')} rule:{slug}")
    done, planned = ("Confirmed", "confirm") if data["known"] else ("Wrote", "write")
    _print_unless_json(f"{output.dry_run_verb(dry_run, done, planned)} {data['path']}", "good")
    for note in notes:
        _print_unless_json(note, "warn")
    return data | {"notes": notes, "dry_run": dry_run}


def _queue_proposal(store: Store, taught: teaching.TaughtRule, replace: bool) -> dict[str, Any]:
    if proposal := teaching.queue_for_review(store, taught):
        _print_unless_json(
            f"Not in force yet. Add --yes, or run: hardwon review --accept {proposal.id}"
            + (" --replace" if replace else "")
        )
    else:
        _print_unless_json("It is in force already.")
    return taught.as_json(store) | {"proposal": proposal and proposal.id, "dry_run": False}


def _print_unless_json(text: str, style: str = "") -> None:
    if not output.invocation().json:
        output.print_line(text, style)


def _explain_not_replaced(taught: teaching.TaughtRule) -> list[str]:
    notes = [
        f"rule:{slug} was not replaced, because it agrees with this rule and may stop more."
        f" To retire it: hardwon archive {slug}"
        for slug in taught.proof.covered_by
        if slug not in taught.replaced
    ]
    return notes or (
        ["Nothing was replaced, because no rule in force contradicts this one."] if not taught.replaced else []
    )
