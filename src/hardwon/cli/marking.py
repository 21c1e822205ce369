"""`wrong`."""

import shlex
from typing import Any

import click

from hardwon.cli import frame, output
from hardwon.curate import rule_feedback
from hardwon.model.errors import BadInput


@frame.command("wrong")
@click.argument("name", metavar="RULE", shell_complete=frame.rule_ids)
@click.option("--firing", type=click.IntRange(1), help="Its number, from `hardwon show`; by default the latest.")
@click.option("--narrow", is_flag=True, help="Also change the rule, so that the call passes.")
@click.option("--choice", type=click.IntRange(1), help="Narrow in this one of the ways offered; by default the first.")
@click.option("--reply", default="", metavar="TEXT", help="For a firing on a reply: the line that should pass.")
@click.option("--undo", is_flag=True, help="Take a mark back, with its example and its narrowing.")
@frame.dry_run
def wrong(
    name: str, firing: int | None, narrow: bool, choice: int | None, reply: str, undo: bool, dry_run: bool
) -> None:
    """The call becomes a `pass` example, which `doctor` holds the rule to."""
    if undo and (narrow or choice or reply):
        raise BadInput("bad_arguments", "--undo goes only with --firing")
    with frame.store() as store:
        store.may_wait = True
        if undo:
            done = rule_feedback.undo_wrong(store, name, firing, dry_run)
        else:
            done = rule_feedback.mark_wrong(store, name, firing, dry_run, narrow=choice or narrow, reply=reply)
    output.emit(done | {"dry_run": dry_run}, lambda: _show_mark(done, reply, dry_run))


def _show_mark(done: dict[str, Any], reply: str, dry_run: bool) -> None:
    output.diff(done["diff"])
    firing = f"firing {done['firing']} of rule:{done['rule']}"
    again = shlex.join(["hardwon", "wrong", done["rule"], "--firing", str(done["firing"])])
    if "undone" in done:
        output.say(f"{output.would(dry_run, 'Took', 'take')} back the mark on {firing}.", "good")
        for name in done["kept"]:
            output.say(f"`{name}` was changed again since, so its narrowing stays.", "warn")
        return
    output.say(
        f"{output.would(dry_run, 'Marked', 'mark')} {firing} as wrong." + f" Undo: {again} --undo" * (not dry_run)
    )
    if not done["still_fires"]:
        output.say("The call passes" + (f". The narrowing: {done['narrowed']}." if done["narrowed"] else "."), "good")
        if done["verdict_in_words"]:
            output.say(done["verdict_in_words"])
    elif done["narrowings"]:
        output.say("The rule still matches that call. It can be narrowed:", "warn")
        for number, words in enumerate(done["narrowings"], 1):
            output.say(f"  {number}. {words}")
        other = ", or add --choice N" * (len(done["narrowings"]) > 1)
        output.say(f"Run: {again}{f' --reply {shlex.quote(reply)}' * bool(reply)} --narrow{other}")
    else:
        output.say(f"The rule still matches that call: {done['hint']}.", "warn")
