"""`lesson`, `promote` and `merge`."""

import shlex
from typing import Any

import click

from hardwon.cli import frame, output
from hardwon.curate import merging
from hardwon.loop import candidates, promotion
from hardwon.model.errors import BadInput
from hardwon.model.lesson import LESSON_TYPES
from hardwon.model.strings import one_line, plural
from hardwon.state import outbox
from hardwon.workflows import sandbox_queue

lesson = frame.group("lesson")
_feature = click.option("--feature", default="", help="By default the one that was started, or else the git branch.")


@frame.command("add", lesson)
@click.argument("words", metavar="TITLE", nargs=-1)
@click.option("--type", default="process", metavar="|".join(LESSON_TYPES), help="By default, process.")
@click.option("--category", default="")
@click.option("--evidence", default="", help="What showed it.")
@click.option("--tags", default="", metavar="A,B")
@_feature
@click.option("--command", multiple=True, metavar="PATTERN", help="A command that its rule would match.")
@click.option("--paths", multiple=True, metavar="GLOB", help="Files whose change its rule would match.")
@click.option("--content", multiple=True, metavar="REGEX", help="Added text that its rule would match.")
@click.option("--review", is_flag=True, help="Propose a rule to the person at once.")
def add(words: tuple[str, ...], tags: str, **given: Any) -> None:
    """Add a lesson. One that is known, in the same or close words, counts as seen again."""
    with frame.store() as store:
        done = sandbox_queue.submit(store, "lesson add", given | {"title": " ".join(words), "tags": tags.split(",")})
        _tell(done, "" if done["queued"] else _added(done, given["review"]), store.config.promote_threshold)


@frame.command("apply", lesson)
@click.argument("id")
@_feature
def apply(**given: str) -> None:
    """Say that a lesson was put to use."""
    with frame.store() as store:
        done = sandbox_queue.submit(store, "lesson apply", given)
        _tell(done, f"{done['id']} was applied {plural(done['applied'], 'time')}.", store.config.promote_threshold)


def _added(done: dict[str, Any], review: bool) -> str:
    told = f"Added {done['id']}." if done["new"] else f"{done['id']} was seen {done['seen']} times: {done['title']}"
    if done["proposal"]:
        return f"{told}\nProposal {done['proposal']} waits for the person: `hardwon review`."
    return told + "\nIts rule was proposed before, and rejected." * (review and done["status"] == "active")


def _tell(done: dict[str, Any], told: str, threshold: int) -> None:
    if done["queued"]:
        told = outbox.WAITING
    elif done["status"] == "promoted":
        told += f"\nIts rule is rule:{done['rule']}."
    elif done["status"] == "archived":
        told += f"\nIt is archived; a person can bring it back with `hardwon restore {shlex.quote(done['id'])}`."
    elif max(done["seen"], done["applied"]) >= threshold and "\n" not in told:
        told += "\nIt is ready for `hardwon promote`, which also runs when a feature passes."
    output.emit(done, told)


@frame.command("promote")
@click.option("--threshold", type=int, help="Times seen, or applied. By default the config's, 3.")
@click.option("--feature", default="", help="Leave out lessons that belong only to other features.")
@frame.dry_run
def promote(threshold: int | None, feature: str, dry_run: bool) -> None:
    """Domain and preference lessons, those from tool output and those that contradict a rule go to review."""
    with frame.store() as store:
        done = promotion.promote(store, threshold=threshold, feature=feature.strip(), dry_run=dry_run)
    lines = promotion_lines(done, dry_run)
    lines += [f"{one['id']} still waits for `hardwon review`." for one in done["waiting"]]
    lines += [f"{one['id']} is not proven: {one['reason']}" for one in done["unproven"]]
    nothing = f"Nothing to promote: a lesson must be seen, or applied, {plural(done['threshold'], 'time')}."
    output.emit(done, "\n".join(lines) or nothing)


@frame.command("merge")
@click.argument("names", metavar="[ID ID]", nargs=-1, shell_complete=frame.rule_ids)
@frame.dry_run
def merge(names: tuple[str, ...], dry_run: bool) -> None:
    """The first takes in the second, with its counts and history. Without ids, the candidates are listed."""
    if len(names) not in (0, 2):
        raise BadInput("bad_arguments", "give two ids: the one to keep, then the one to merge into it")
    with frame.store() as store:
        if not names:
            pairs = list(candidates.find(store))
            output.emit({"candidates": pairs}, "\n".join(merge_lines(pairs)) or "No two are near enough to merge.")
            return
        done = merging.merge(store, names[0], names[1], dry_run)
    verb = output.would(dry_run, "Merged", "merge") if done["changed"] else "Already merged"
    taken = f", with its {' and '.join(f'`{name}`' for name in done['changed_fields'])}" * bool(done["changed_fields"])
    output.emit(done, f"{verb} {done['merged']} into {done['id']}{taken}.")


def promotion_lines(done: dict[str, Any], dry_run: bool = False) -> list[str]:
    promoted, linked = output.would(dry_run, "Promoted", "promote"), output.would(dry_run, "Linked", "link")
    queued = output.would(dry_run, "Queued", "queue")
    lines = [f"{promoted} {one['id']} to {one['path']}" for one in done["promoted"]]
    lines += [f"{linked} {one['id']} to rule:{one['rule']}, which covers it." for one in done["linked"]]
    for one in done["review"]:
        lines.append(f"{queued} {one['id']} for `hardwon review`" + f": {one['reason']}" * bool(one["reason"]) + ".")
    return lines


def merge_lines(pairs: list[dict[str, Any]]) -> list[str]:
    return [
        f"{shlex.join(['hardwon', 'merge', *pair['ids']])}  # {' / '.join(one_line(one, 50) for one in pair['titles'])}"
        for pair in pairs
    ]
