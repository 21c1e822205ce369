"""`guide` and `propose`."""

import click

from hardwon.cli import frame, output
from hardwon.cli.proofs import show_draft
from hardwon.inbox import proposing
from hardwon.inbox.drafting import guide as guiding
from hardwon.inbox.drafting.draft import MAX_BYTES
from hardwon.inbox.proof import accepted
from hardwon.inbox.queue import Submitted
from hardwon.model.errors import BadInput
from hardwon.model.strings import one_line, tokens


@frame.command("guide")
def guide() -> None:
    """It needs no workspace."""
    text = guiding.for_agent()
    output.emit({"text": text, "tokens": tokens(text)}, text)


@frame.command("propose")
@click.argument("names", metavar="FILE...", nargs=-1, required=True, type=click.Path(allow_dash=True))
@click.option("--amend", default="", metavar="SLUG", shell_complete=frame.rule_ids, help="Change this rule.")
@click.option(
    "--item", "item_ids", multiple=True, metavar="ID", help="The pending item that it settles; can be repeated."
)
@click.option("--keep-going", is_flag=True, help="Queue the drafts that pass, and print a line for each.")
@frame.dry_run
def propose(names: tuple[str, ...], amend: str, item_ids: tuple[str, ...], keep_going: bool, dry_run: bool) -> None:
    """Each FILE is a rule file, and - is stdin; `hardwon guide` says how to write one. An amendment holds only the
    fields that change. If a draft is unproven the exit code is 1, and without --keep-going nothing is queued.
    """
    files = [_read(name) for name in dict.fromkeys(names)]
    if not keep_going and (unread := [text for _, text in files if isinstance(text, BadInput)]):
        raise unread[0]
    with frame.store() as store:
        found = proposing.propose(store, files, amend, item_ids, dry_run, keep_going)
    data = proposing.as_json(found, dry_run)

    def tell() -> None:
        for name, one in found.items():
            output.say(f"{name}: {one.proof.draft.rule.title}".rstrip(": "), "bold")
            show_draft(one.proof)
            if line := proposing.next_step(one):
                output.say(line, "warn" if one.proof.objections else "good")
        if "reason" in data:
            output.say(f"hardwon: {data['message']}", "bad", err=True)
        elif dry_run:
            output.say("Nothing was queued, since this is a dry run.")

    output.emit(data, (lambda: _tell_lines(found)) if keep_going else tell)
    if "reason" in data:
        click.get_current_context().exit(1)


def _tell_lines(found: dict[str, Submitted]) -> None:
    for name, one in found.items():
        if not one.proof.ok:
            output.say(f"refused  {one_line('; '.join(proposing.problems(name, one)), 2000)}", "bad")
            continue
        state = f"queued as {one.proposal.id}" if one.proposal else one.status.replace("file", "left to the file")
        proof = " ".join(line for kind, line in one.proof.lines(samples=0) if kind != "sample")
        output.say(f"{state}  {name}: {one_line(one.proof.draft.rule.title)}. {proof}")
        for line in one.proof.history.sample_lines(accepted.SAMPLES) if one.proof.objections else ():
            output.say(f"    {one_line(line, 200)}", "dim")
    if any(one.proof.ok and one.proof.objections for one in found.values()):
        output.say("Narrow each disputed draft from its samples, as the guide says, and propose it again.", "warn")
    if any(one.status in ("queued", "outbox") for one in found.values()):
        output.say("Nothing is in force until the person approves it: hardwon review", "good")


def _read(name: str) -> proposing.File:
    """Reads one byte more than a draft may have, which is enough to refuse it."""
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
