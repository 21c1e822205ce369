"""Defines `wrong`, `archive`, `restore`, `confirm`, `forget` and `notify`."""

import re
import shlex
from typing import Any

import click

from hardwon.base import clock
from hardwon.base.errors import BadInput
from hardwon.base.strings import plural
from hardwon.cli import frame, output
from hardwon.inbox.repeats.history import read_messages
from hardwon.store import archiving, comments, forgetting, history, items
from hardwon.upkeep import rule_feedback

_feature = click.option("--feature", default="", help="The feature that this belongs to.")


@frame.command("archive", details="Nothing is deleted: `restore` brings it back.")
@click.argument("name", metavar="ID", shell_complete=frame.complete_rule_ids)
@click.option("--reason", default="", help="Why, for the history. Required.")
@_feature
@frame.dry_run
def archive(name: str, reason: str, feature: str, dry_run: bool) -> None:
    with frame.open_current_store() as store:
        _print_archive_or_restore(
            archiving.archive(store, name, reason, feature, dry_run), "archive", dry_run, "is archived already"
        )


@frame.command(
    "restore", details="With no ID, it puts back each rule or settings file that an agent's command has changed."
)
@click.argument("name", metavar="[ID]", default="")
@click.option("--reason", default="", help="Why, for the history.")
@_feature
@frame.dry_run
def restore(name: str, reason: str, feature: str, dry_run: bool) -> None:
    with frame.open_current_store() as store:
        if name:
            _print_archive_or_restore(
                archiving.restore(store, name, reason, feature, dry_run), "restore", dry_run, "is not archived"
            )
            return
        if not (names := archiving.restore_approved_versions(store, reason, feature, dry_run)):
            raise click.UsageError("no agent's command has changed a rule file; give the ID of what is archived.")
    output.print_result(
        {"restored": names, "dry_run": dry_run},
        f"{output.dry_run_verb(dry_run, 'Restored', 'restore')} {', '.join(names)}",
    )


def _print_archive_or_restore(move: archiving.ArchiveMove, verb: str, dry_run: bool, needless: str) -> None:
    data = move.as_json(f"{verb}d") | {"dry_run": dry_run}
    told = f"{output.dry_run_verb(dry_run, f'{verb.title()}d', verb)} {data['id']}" + (
        f" to {move.dest_path}" if move.dest_path else ""
    )
    output.print_result(data, told if move.changed else f"{data['id']} {needless}.")


@frame.command(
    "confirm", details="This restores its confidence, and keeps a change that an agent's command made to its file."
)
@click.argument("name", metavar="ID", shell_complete=frame.complete_rule_ids)
@frame.dry_run
def confirm(name: str, dry_run: bool) -> None:
    with frame.open_current_store() as store:
        confirmed = rule_feedback.confirm(store, name, dry_run)
    output.print_result(
        {"id": confirmed, "dry_run": dry_run},
        f"{output.dry_run_verb(dry_run, 'Confirmed', 'confirm')} {confirmed}.",
    )


@frame.command("notify", details="It goes to stderr, and is stored.")
@click.option("--level", default="info", type=click.Choice(["info", "warn"], case_sensitive=False))
@click.option("--topic", default="hardwon")
@click.option("--message", help="Without one, the latest notices are listed.")
def notify(level: str, topic: str, message: str | None) -> None:
    with frame.open_current_store() as store:
        if message:
            history.add_notice(store, level, topic, message[:2000])
        latest = history.latest_notices(store, 1 if message else 20)
    if message:
        output.print_result(latest[0])
    else:
        lines = [f"{clock.format_local(one['at'])} [{one['level']}] {one['topic']}: {one['message']}" for one in latest]
        output.print_result({"items": latest}, "\n".join(lines) or "No notices yet.")


@frame.command("wrong", details="The call becomes a `pass` example, which `doctor` holds the rule to.")
@click.argument("name", metavar="RULE", shell_complete=frame.complete_rule_ids)
@click.option("--firing", type=click.IntRange(1), help="Its number, from `hardwon show`; by default the latest.")
@click.option("--narrow", is_flag=True, help="Also change the rule, so that the call passes.")
@click.option("--choice", type=click.IntRange(1), help="Narrow in this one of the ways offered; by default the first.")
@click.option("--reply", default="", metavar="TEXT", help="For a firing on a reply: the line that should pass.")
@click.option("--undo", is_flag=True, help="Take a mark back, with its example and its narrowing.")
@frame.dry_run
def mark_firing_wrong(
    name: str, firing: int | None, narrow: bool, choice: int | None, reply: str, undo: bool, dry_run: bool
) -> None:
    if undo and (narrow or choice or reply):
        raise BadInput("bad_arguments", "--undo goes only with --firing")
    with frame.open_current_store() as store:
        store.may_wait = True
        if undo:
            done = rule_feedback.undo_mark_wrong(store, name, firing, dry_run)
        else:
            done = rule_feedback.mark_wrong(store, name, firing, dry_run, narrow=choice or narrow, reply=reply)
    output.print_result(done | {"dry_run": dry_run}, lambda: _print_mark_wrong_result(done, reply, dry_run))


def _print_mark_wrong_result(done: dict[str, Any], reply: str, dry_run: bool) -> None:
    output.print_diff(done["diff"])
    firing = f"firing {done['firing']} of rule:{done['rule']}"
    again = shlex.join(["hardwon", "wrong", done["rule"], "--firing", str(done["firing"])])
    if "undone" in done:
        output.print_line(f"{output.dry_run_verb(dry_run, 'Took', 'take')} back the mark on {firing}.", "good")
        for name in done["kept"]:
            output.print_line(f"`{name}` was changed again since, so its narrowing stays.", "warn")
        return
    output.print_line(
        f"{output.dry_run_verb(dry_run, 'Marked', 'mark')} {firing} as wrong."
        + (f" Undo: {again} --undo" if not dry_run else "")
    )
    if not done["still_fires"]:
        output.print_line(
            "The call passes" + (f". The narrowing: {done['narrowed']}." if done["narrowed"] else "."), "good"
        )
        if done["verdict_in_words"]:
            output.print_line(done["verdict_in_words"])
    elif done["narrowings"]:
        output.print_line("The rule still matches that call. It can be narrowed:", "warn")
        for number, words in enumerate(done["narrowings"], 1):
            output.print_line(f"  {number}. {words}")
        other = ", or add --choice N" if len(done["narrowings"]) > 1 else ""
        output.print_line(f"Run: {again}{f' --reply {shlex.quote(reply)}' if reply else ''} --narrow{other}")
    else:
        output.print_line(f"The rule still matches that call: {done['hint']}.", "warn")


@frame.command(
    "forget",
    details="ID is event:N from `hardwon list events`, message:N or comment:N from `learn --digest`, or item:N for all "
    "of an item's evidence. Backups and archives lose the text too; rule files are left to you.",
)
@click.argument("name", metavar="ID")
@frame.dry_run
def forget(name: str, dry_run: bool) -> None:
    if not (found := re.fullmatch(r"(?:(event|message|comment|item):)?(\d{1,18})", name.strip().lower())):
        raise BadInput("invalid_id", f"{name!r} is not an id such as event:12, message:12 or item:3")
    kind, number = found[1] or "event", int(found[2])
    with frame.open_current_store() as store:
        if kind == "event":
            event = forgetting.forget_event(store, number, dry_run)
            what = f"a {event.type} on {clock.local_day(event.at)}"
        else:
            if kind == "item":
                pieces = items.require_item(store, number).evidence
            else:
                find = read_messages if kind == "message" else comments.get_many
                pieces = [one.as_evidence for one in find(store, [number])]
            if not pieces:
                raise BadInput("not_found", f"{kind}:{number} has no quoted text that Hardwon can read")
            if not dry_run and "url" in pieces[0]:
                forgetting.forget_comments(store, [piece["url"] for piece in pieces])
            elif not dry_run:
                forgetting.forget_evidence(store, pieces)
            what = plural(len(pieces), "quotation")
    told = f"{output.dry_run_verb(dry_run, 'Forgot', 'forget')} the text of {kind}:{number}, {what}."
    output.print_result({"id": f"{kind}:{number}", "dry_run": dry_run}, told)
