"""`guide` and `propose`."""

import click

from hardwon.cli import frame, output
from hardwon.cli.reviewing import show_proof
from hardwon.inbox import proposing
from hardwon.inbox.drafting import guide as guiding
from hardwon.inbox.drafting.draft import MAX_BYTES
from hardwon.model.errors import BadInput
from hardwon.model.strings import tokens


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
@frame.dry_run
def propose(names: tuple[str, ...], amend: str, item_ids: tuple[str, ...], dry_run: bool) -> None:
    """Each FILE is a rule file, and - is stdin; `hardwon guide` says how to write one. An amendment holds only the
    fields that change. If a draft is unproven, nothing is queued and the exit code is 1.
    """
    files = [_read(name) for name in dict.fromkeys(names)]
    with frame.store() as store:
        found = proposing.propose(store, files, amend, item_ids, dry_run)
    data = proposing.as_json(found, dry_run)

    def tell() -> None:
        for one in found:
            output.say(f"{one.name}: {one.proof.draft.rule.title}".rstrip(": "), "bold")
            show_proof(one.proof)
            if line := proposing.next_step(one):
                output.say(line, "good")
        if "reason" in data:
            output.say(f"hardwon: {data['message']}", "bad", err=True)
        elif dry_run:
            output.say("Proven. Nothing was queued, since this is a dry run.")

    output.emit(data, tell)
    if "reason" in data:
        click.get_current_context().exit(1)


def _read(name: str) -> tuple[str, str]:
    """One byte more than a draft may have is enough to refuse it."""
    shown = "stdin" if name == "-" else name
    try:
        with click.open_file(name, "rb") as file:
            data = file.read(MAX_BYTES + 1)
        return shown, data.decode(errors="replace" if len(data) > MAX_BYTES else "strict")
    except OSError as error:
        raise BadInput("not_found", f"{shown}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput("bad_encoding", f"{shown}:{line}: this is not UTF-8; save the file as UTF-8") from None
