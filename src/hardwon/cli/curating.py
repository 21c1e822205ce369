"""`archive`, `restore`, `confirm` and `notify`."""

import click

from hardwon.cli import frame, output
from hardwon.curate import rule_feedback
from hardwon.db import archiving, notices
from hardwon.model import clock

_feature = click.option("--feature", default="", help="The feature that this belongs to.")


@frame.command("archive")
@click.argument("name", metavar="ID", shell_complete=frame.rule_ids)
@click.option("--reason", default="", help="Why, for the history. Required.")
@_feature
@frame.dry_run
def archive(name: str, reason: str, feature: str, dry_run: bool) -> None:
    """Nothing is deleted: `restore` brings it back."""
    with frame.store() as store:
        _tell(archiving.archive(store, name, reason, feature, dry_run), "archive", dry_run, "is archived already")


@frame.command("restore")
@click.argument("name", metavar="[ID]", default="")
@click.option("--reason", default="", help="Why, for the history.")
@_feature
@frame.dry_run
def restore(name: str, reason: str, feature: str, dry_run: bool) -> None:
    """With no ID, it puts back each rule file that an agent's command has changed."""
    with frame.store() as store:
        if name:
            _tell(archiving.restore(store, name, reason, feature, dry_run), "restore", dry_run, "is not archived")
            return
        if not (names := archiving.held_rules(store)):
            raise click.UsageError("no agent's command has changed a rule file; give the ID of what is archived.")
        for one in names:
            archiving.restore(store, one, reason, feature, dry_run)
    output.emit(
        {"restored": names, "dry_run": dry_run}, f"{output.would(dry_run, 'Restored', 'restore')} {', '.join(names)}"
    )


def _tell(move: archiving.Move, verb: str, dry_run: bool, needless: str) -> None:
    data = move.as_json(f"{verb}d") | {"dry_run": dry_run}
    told = f"{output.would(dry_run, f'{verb.title()}d', verb)} {data['id']}" + f" to {move.dest_path}" * bool(
        move.dest_path
    )
    output.emit(data, told if move.changed else f"{data['id']} {needless}.")


@frame.command("confirm")
@click.argument("name", metavar="ID", shell_complete=frame.rule_ids)
@frame.dry_run
def confirm(name: str, dry_run: bool) -> None:
    """This restores its confidence, and keeps a change that an agent's command made to its file."""
    with frame.store() as store:
        confirmed = rule_feedback.confirm(store, name, dry_run)
    output.emit({"id": confirmed, "dry_run": dry_run}, f"{output.would(dry_run, 'Confirmed', 'confirm')} {confirmed}.")


@frame.command("notify")
@click.option("--level", default="info", type=click.Choice(["info", "warn"], case_sensitive=False))
@click.option("--topic", default="hardwon")
@click.option("--message", help="Without one, the latest notices are listed.")
def notify(level: str, topic: str, message: str | None) -> None:
    """It goes to stderr, and is stored."""
    with frame.store() as store:
        if message:
            notices.give(store, level, topic, message[:2000])
        latest = notices.latest(store, 1 if message else 20)
    if message:
        output.emit(latest[0])
    else:
        lines = [f"{clock.local(one['at'])} [{one['level']}] {one['topic']}: {one['message']}" for one in latest]
        output.emit({"items": latest}, "\n".join(lines) or "No notices yet.")
