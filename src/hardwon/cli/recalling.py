"""`context`, `list`, `show`, `history` and `why`."""

from typing import Any

import click

from hardwon.cli import frame, output
from hardwon.db import lookup
from hardwon.model import clock
from hardwon.model.errors import BadInput
from hardwon.model.strings import one_line, plural
from hardwon.rules import changes, frontmatter
from hardwon.workflows import checking, describing, explaining


@frame.command("context")
@click.option("--prompt", default="", help="What the agent is asked to do.")
@click.option("--path", "paths", multiple=True, help="A file that it works on; can be repeated.")
@click.option("--agent", default="", help="Only the rules for this agent.")
@click.option("--budget", type=click.IntRange(0), metavar="TOKENS")
@click.option("--all", "everything", is_flag=True, help="Every rule, grouped by type, with no budget.")
@click.option("--category", default="", metavar="A,B", help="With --all: only these categories.")
def context(
    prompt: str, paths: tuple[str, ...], agent: str, budget: int | None, everything: bool, category: str
) -> None:
    with frame.rulebook() as book:
        if everything or category:
            found = checking.every_rule(book, category.split(","), agent)
        else:
            found = checking.context(book, frame.cwd(), prompt, paths, agent, budget)
    output.emit(found, found["text"])


@frame.command("list")
@click.argument(
    "what", default="rules", type=click.Choice(["rules", "instructions", "lessons", "events"], case_sensitive=False)
)
@click.option("--all", "everything", is_flag=True, help="Hide nothing: archived items, loads and firings too.")
@click.option("--limit", type=click.IntRange(1), help="At most this many.")
def list_(what: str, everything: bool, limit: int | None) -> None:
    with frame.store() as store:
        if what == "instructions":
            from hardwon.cli.instructions import list_instructions

            list_instructions(store, limit)
            return
        problems = [*store.rulebook.broken, *store.rulebook.warnings] if what == "rules" else []
        if what == "events":
            items = describing.event_list(store, everything, limit)
        else:
            items = (describing.rules if what == "rules" else describing.lesson_list)(store, everything)[:limit]

    def tell() -> None:
        if items:
            headings, row = _TABLES[what]
            output.table(headings, map(row, items))
        else:
            output.say(f"No {what} yet.")
        for problem in problems:
            output.say(problem, "warn")

    output.emit({"items": items, "problems": problems}, tell)


_TABLES: dict[str, tuple[list[str], Any]] = {
    "rules": (
        ["rule", "does", "loads", "saves", "title"],
        lambda one: [
            one["rule"],
            (one["enforce"] or "advice") if one["status"] == "active" else one["status"],
            *(one[name] for name in ("loads", "saves")),
            one_line(one["title"], 80) + " (personal)" * one["personal"] + " (overruled)" * bool(one["overruled_by"]),
        ],
    ),
    "lessons": (
        ["id", "status", "type", "seen", "applied", "title"],
        lambda one: [*(one[name] for name in ("id", "status", "type", "seen", "applied")), one_line(one["title"], 90)],
    ),
    "events": (
        ["id", "when", "type", "what"],
        lambda one: [
            f"event:{one['id']}",
            clock.local(one["at"]),
            one["type"],
            one_line(f"{one['target']} {one['problem'] or one['solution']}", 100),
        ],
    ),
}


@frame.command("show")
@click.argument("name", metavar="ID", shell_complete=frame.rule_ids)
def show(name: str) -> None:
    with frame.store() as store:
        found = describing.show(store, name)

    def tell() -> None:
        output.say(f"{found.get('title', found['id'])}", "bold")
        output.say(f"{found['id']}, {found['status']}" + (f", in {found['path']}" if "path" in found else ""), "dim")
        if found.get("repeats"):
            output.say()
            output.repeats(found["repeats"])
        for text in (found.get("body"), found.get("evidence")):
            if text:
                output.say(f"\n{text}")
        if fields := found.get("fields") or found.get("draft"):
            output.say("\n" + frontmatter.dump(fields).rstrip(), "dim")
        for watched in found.get("watches", []):
            output.say(f"It watches {watched}.")
        if found.get("overruled_by"):
            output.say(f"It is not enforced here: it seems to contradict rule:{found['overruled_by']}.", "warn")
        for problem in filter(None, [found.get("held"), *found.get("cautions", [])]):
            output.say(problem, "warn")
        if origin := found.get("origin"):
            output.say(f"\nOrigin: {origin['source']}, {clock.local_day(origin['created'])}")
            for piece in origin["evidence"][:5]:
                output.say(f'  "{one_line(piece["text"], 300)}"')
        output.say("\n" + _counts(found))
        for firing in found.get("firings", [])[:5]:
            mark = " (marked wrong" + "; the rule still matches it" * bool(firing["still_fires"]) + ")"
            when = clock.local(firing["at"])
            line = f"  firing {firing['id']}  {when}  {firing['type']}  {one_line(firing['text'], 70)}"
            output.say(line + mark * firing["wrong"], "warn" * bool(firing["still_fires"]))

    output.emit(found, (lambda: _show_event(found)) if found["kind"] == "event" else tell)


def _show_event(event: dict[str, Any]) -> None:
    output.say(f"{event['id']}, {event['type']}, {clock.local(event['at'])}", "bold")
    for name in ("problem", "solution", "target", "category", "tags", "feature", "agent", "conversation", "source"):
        if value := event[name]:
            output.say(f"{name}: {', '.join(map(str, value)) if isinstance(value, list) else value}")


def _counts(found: dict[str, Any]) -> str:
    if found["kind"] == "lesson":
        counts = [f"seen {plural(found['seen'], 'time')}", f"applied {plural(found['applied'], 'time')}"]
    else:
        names = ("load", "save", "warning", "override", "violation") if found["kind"] == "rule" else ("load",)
        counts = [plural(found[name + "s"], name) for name in names]
        counts += [f"{found['wrong']} marked wrong"] * bool(found["wrong"])
    if found.get("stale"):
        counts.append(f"stale (confidence {found['confidence']:.2f})")
    return ", ".join(counts) + " (with the team's counts)" * bool(found["team"])


@frame.command("history")
@click.argument("name", metavar="[ID]", default="", shell_complete=frame.rule_ids)
def history(name: str) -> None:
    with frame.store() as store:
        # What has a history needs no file: it may be a feature, or a rule that was deleted by hand.
        entries = describing.story(store, name)
        try:
            entries = entries or (describing.story(store, lookup.find(store, name).id) if name else [])
        except BadInput as error:
            if error.reason != "not_found" or not (entries := describing.story(store, f"rule:{name.lower()}")):
                raise
    rows = [
        (clock.local(one["start_at"]), one["target"], one["event_type"].replace("_", " "), _until(one), _why(one))
        for one in entries
    ]
    headings = ["when", "what", "happened", "ended", "why"]
    output.emit({"entries": entries}, (lambda: output.table(headings, rows)) if rows else "No history yet.")


@frame.command("why")
@click.argument("name", metavar="ID", shell_complete=frame.rule_ids)
def why(name: str) -> None:
    with frame.store() as store:
        found = explaining.why(store, name)
    output.emit(found, "\n".join([f"{found['id']}, in the last conversation:", *(f"  {r}" for r in found["reasons"])]))


def _why(entry: dict[str, Any]) -> str:
    return "\n".join(filter(None, [entry["reason"], *changes.in_words(entry["data"].get("changes", {}))]))


def _until(entry: dict[str, Any]) -> str:
    if entry["end_at"] is None:
        return "not yet"
    return clock.local(entry["end_at"]) if entry["state"] == "superseded" else str(entry["state"])
