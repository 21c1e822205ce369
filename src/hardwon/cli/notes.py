"""`note`."""

import click

from hardwon.cli import frame, output
from hardwon.db import notes
from hardwon.db.database import Store
from hardwon.model import clock
from hardwon.model.errors import BadInput
from hardwon.model.strings import plural
from hardwon.state import outbox
from hardwon.workflows import sandbox_queue


@frame.command("note")
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option("--type", "kind", default="fact", metavar="|".join(notes.KINDS), help="By default, fact.")
@click.option("--list", "listing", is_flag=True, help="List the notes that stand.")
@click.option("--clear", is_flag=False, flag_value="all", metavar="[ID]", help="Clear one note, or all.")
def note(words: tuple[str, ...], kind: str, listing: bool, clear: str | None) -> None:
    """It also comes back after a compaction, until it is cleared."""
    if bool(words) + listing + (clear is not None) > 1:
        raise BadInput("bad_arguments", "give only one of TEXT, --list and --clear")
    with frame.store() as store:
        if clear is not None:
            _clear(store, clear)
        elif listing:
            items = [one | {"type": one["kind"]} for one in notes.standing(store)]
            rows = [(one["id"], clock.local_day(one["at"]), one["kind"], one["text"]) for one in items]
            output.emit(
                {"items": items}, (lambda: output.table(["id", "day", "type", "note"], rows)) if rows else "No notes."
            )
        else:
            done = sandbox_queue.submit(store, "note", {"text": " ".join(words), "type": kind})
            output.emit(done, outbox.WAITING if done["queued"] else f"Kept note {done['id']}.")


def _clear(store: Store, name: str) -> None:
    number = name.strip().lower().removeprefix("note:")
    if number != "all" and number not in [str(one["id"]) for one in notes.standing(store)]:
        raise BadInput("not_found", f"no note {name!r} stands; `hardwon note --list` shows those that do")
    count = notes.clear(store, None if number == "all" else int(number))
    output.emit({"cleared": count}, f"Cleared {plural(count, 'note')}.")
