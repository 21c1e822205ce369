"""Defines `lesson`, `promote`, `merge`, `feature`, `distill`, `note`, `extract`."""

import shlex
from dataclasses import asdict
from typing import Any

import click

from hardwon.base import clock, spool
from hardwon.base.errors import BadInput
from hardwon.base.strings import one_line, plural
from hardwon.cli import frame, output
from hardwon.loop import extracting, features, merging, promotion
from hardwon.store import notes
from hardwon.store.database import Store
from hardwon.store.features import list_all
from hardwon.store.lessons import LESSON_TYPES
from hardwon.upkeep import sandbox_queue

lesson = frame.group("lesson")
_feature = click.option("--feature", default="", help="By default the one that was started, or else the git branch.")
feature = frame.group("feature")
_SHOWN_PAIRS = 10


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
def add_lesson(words: tuple[str, ...], tags: str, **given: Any) -> None:
    """Add a lesson. One that is known, in the same or close words, counts as seen again."""
    with frame.open_current_store() as store:
        done = sandbox_queue.submit(store, "lesson add", given | {"title": " ".join(words), "tags": tags.split(",")})
        _print_lesson_result(
            done,
            "" if done["queued"] else _describe_added_lesson(done, given["review"]),
            store.config.promote_threshold,
        )


@frame.command("apply", lesson)
@click.argument("id")
@_feature
def apply_lesson(**given: str) -> None:
    """Say that a lesson was put to use."""
    with frame.open_current_store() as store:
        done = sandbox_queue.submit(store, "lesson apply", given)
        _print_lesson_result(
            done, f"{done['id']} was applied {plural(done['applied'], 'time')}.", store.config.promote_threshold
        )


def _describe_added_lesson(done: dict[str, Any], review: bool) -> str:
    told = f"Added {done['id']}." if done["new"] else f"{done['id']} was seen {done['seen']} times: {done['title']}"
    if done["proposal"]:
        return f"{told}\nProposal {done['proposal']} waits for the person: `hardwon review`."
    return told + "\nIts rule was proposed before, and rejected." * (review and done["status"] == "active")


def _print_lesson_result(done: dict[str, Any], told: str, threshold: int) -> None:
    if done["queued"]:
        told = spool.WAITING
    elif done["status"] == "promoted":
        told += f"\nIts rule is rule:{done['rule']}."
    elif done["status"] == "archived":
        told += f"\nIt is archived; a person can bring it back with `hardwon restore {shlex.quote(done['id'])}`."
    elif max(done["seen"], done["applied"]) >= threshold and "\n" not in told:
        told += "\nIt is ready for `hardwon promote`, which also runs when a feature passes."
    output.print_result(done, told)


@frame.command(
    "promote",
    details="Domain and preference lessons, those from tool output and those that contradict a rule go to review.",
)
@click.option("--threshold", type=int, help="Times seen, or applied. By default the config's, 3.")
@click.option("--feature", default="", help="Leave out lessons that belong only to other features.")
@frame.dry_run
def promote(threshold: int | None, feature: str, dry_run: bool) -> None:
    with frame.open_current_store() as store:
        done = promotion.promote(store, threshold=threshold, feature=feature.strip(), dry_run=dry_run)
    lines = promotion_lines(done, dry_run)
    lines += [f"{one['id']} still waits for `hardwon review`." for one in done["waiting"]]
    lines += [f"{one['id']} is not proven: {one['reason']}" for one in done["unproven"]]
    nothing = f"Nothing to promote: a lesson must be seen, or applied, {plural(done['threshold'], 'time')}."
    output.print_result(done, "\n".join(lines) or nothing)


@frame.command(
    "merge",
    details="The first takes in the second, with its counts and history. Without ids, the candidates are listed.",
)
@click.argument("names", metavar="[ID ID]", nargs=-1, shell_complete=frame.complete_rule_ids)
@frame.dry_run
def merge(names: tuple[str, ...], dry_run: bool) -> None:
    if len(names) not in (0, 2):
        raise BadInput("bad_arguments", "give two ids: the one to keep, then the one to merge into it")
    with frame.open_current_store() as store:
        if not names:
            pairs = list(merging.find_candidates(store))
            output.print_result(
                {"candidates": pairs}, "\n".join(merge_suggestion_lines(pairs)) or "No two are near enough to merge."
            )
            return
        done = merging.merge(store, names[0], names[1], dry_run)
    verb = output.dry_run_verb(dry_run, "Merged", "merge") if done["changed"] else "Already merged"
    taken = (
        f", with its {' and '.join(f'`{name}`' for name in done['changed_fields'])}" if done["changed_fields"] else ""
    )
    output.print_result(done, f"{verb} {done['merged']} into {done['id']}{taken}.")


def promotion_lines(done: dict[str, Any], dry_run: bool = False) -> list[str]:
    promoted, linked = (
        output.dry_run_verb(dry_run, "Promoted", "promote"),
        output.dry_run_verb(dry_run, "Linked", "link"),
    )
    queued = output.dry_run_verb(dry_run, "Queued", "queue")
    lines = [f"{promoted} {one['id']} to {one['path']}" for one in done["promoted"]]
    lines += [f"{linked} {one['id']} to rule:{one['rule']}, which covers it." for one in done["linked"]]
    for one in done["review"]:
        lines.append(
            f"{queued} {one['id']} for `hardwon review`" + (f": {one['reason']}" if one["reason"] else "") + "."
        )
    return lines


def merge_suggestion_lines(pairs: list[dict[str, Any]]) -> list[str]:
    return [
        f"{shlex.join(['hardwon', 'merge', *pair['ids']])}  # {' / '.join(one_line(one, 50) for one in pair['titles'])}"
        for pair in pairs
    ]


@frame.command("start", feature)
@click.argument("slug")
@click.option("--classification", default="", help="Its size. A MICRO feature is not distilled.")
def start_feature(slug: str, classification: str) -> None:
    """File loads and lessons under this feature from now on."""
    with frame.open_current_store() as store:
        started = features.start(store, slug, classification)
    output.print_result(asdict(started), f"Started {started.slug}.")


@frame.command("close", feature)
@click.argument("slug")
@click.option("--verdict", required=True, metavar="|".join(features.STATUSES))
@click.option("--no-distill", is_flag=True, help="Leave the distillation for `hardwon distill`.")
def close_feature(slug: str, verdict: str, no_distill: bool) -> None:
    """Close a feature. If it passed, promote its lessons and list those that could be merged."""
    with frame.open_current_store() as store:
        done = features.close(store, slug, verdict, distill=not no_distill)
    output.print_result(done, _describe_distillation(done, f"Closed {done['slug']} as {done['verdict']}."))


@frame.command("list", feature)
def list_features() -> None:
    """List the features, with how their distillation went."""
    with frame.open_current_store() as store:
        items = [
            asdict(one) | {"distillation": features.distillation_state(store, one) or None} for one in list_all(store)
        ]
    headings = ["slug", "status", "classification", "branch", "started_at", "closed_at", "distillation"]
    rows = [[str(one[name] or "-")[: 10 if name.endswith("_at") else None] for name in headings] for one in items]
    shown = [name.removesuffix("_at") for name in headings]
    output.print_result({"items": items}, (lambda: output.print_table(shown, rows)) if rows else "No features yet.")


@frame.command("distill", details="With SLUG, that one is distilled even if it was before.")
@click.argument("slug", default="")
def distill(slug: str) -> None:
    with frame.open_current_store() as store:
        done = features.distill_overdue_features(store, slug)
    told = [_describe_distillation(one, f"{one['slug']}: distillation {one['distillation']['state']}.") for one in done]
    output.print_result({"items": done}, "\n".join(told) or "No feature has missed its distillation.")


def _describe_distillation(done: dict[str, Any], headline: str) -> str:
    result = done["distillation"]
    if result["state"] == "in_progress":
        return f"The distillation of {done['slug']} is already in progress."
    pairs = result["merge_candidates"]
    more = [f"(`hardwon merge` lists all {len(pairs):,})"] if len(pairs) > _SHOWN_PAIRS else []
    return "\n".join([headline, *promotion_lines(result), *merge_suggestion_lines(pairs[:_SHOWN_PAIRS]), *more])


@frame.command("note", details="A note is shown again after a compaction, until it is cleared.")
@click.argument("words", metavar="[TEXT]", nargs=-1)
@click.option("--type", "kind", default="fact", metavar="|".join(notes.KINDS), help="By default, fact.")
@click.option("--list", "listing", is_flag=True, help="List the notes that stand.")
@click.option("--clear", is_flag=False, flag_value="all", metavar="[ID]", help="Clear one note, or all.")
def note(words: tuple[str, ...], kind: str, listing: bool, clear: str | None) -> None:
    if bool(words) + listing + (clear is not None) > 1:
        raise BadInput("bad_arguments", "give only one of TEXT, --list and --clear")
    with frame.open_current_store() as store:
        if clear is not None:
            _clear_notes(store, clear)
        elif listing:
            items = [one | {"type": one["kind"]} for one in notes.uncleared_notes(store)]
            rows = [(one["id"], clock.local_day(one["at"]), one["kind"], one["text"]) for one in items]
            output.print_result(
                {"items": items},
                (lambda: output.print_table(["id", "day", "type", "note"], rows)) if rows else "No notes.",
            )
        else:
            done = sandbox_queue.submit(store, "note", {"text": " ".join(words), "type": kind})
            output.print_result(done, spool.WAITING if done["queued"] else f"Kept note {done['id']}.")


def _clear_notes(store: Store, name: str) -> None:
    number = name.strip().lower().removeprefix("note:")
    if number != "all" and number not in [str(one["id"]) for one in notes.uncleared_notes(store)]:
        raise BadInput("not_found", f"no note {name!r} stands; `hardwon note --list` shows those that do")
    count = notes.clear(store, None if number == "all" else int(number))
    output.print_result({"cleared": count}, f"Cleared {plural(count, 'note')}.")


@frame.command("extract", details="It reads memory/DATE.md, by default yesterday's, and records nothing.")
@click.argument("day", metavar="[DATE]", default="yesterday")
def list_uncaptured_in_daily_log(day: str) -> None:
    with frame.open_current_store() as store:
        found = extracting.extract_from_daily_log(store, day)
    output.print_skipped(found["skipped"])
    lines = [f"{one['file']}:{one['line']}: {one['kind']}: {one['text']}" for one in found["signals"]]
    known = f" ({found['captured']:,} captured already)" if found["captured"] else ""
    if not found["files"]:
        message = f"There is no daily log for {found['date']}: it would be memory/{found['date']}.md."
    elif lines:
        ways = "Keep them with `hardwon record` or `hardwon lesson add`; `hardwon learn` proposes the stated rules."
        message = f"{plural(len(lines), 'passage')} not yet captured{known}.\n{ways}"
    elif known:
        message = f"Nothing new in the log for {found['date']}{known}."
    else:
        message = f"Found no debugging, lesson, feedback or new capability in {', '.join(found['files'])}."
    output.print_result(found | {"message": message}, "\n".join([*lines, message]))
