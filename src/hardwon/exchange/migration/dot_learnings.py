"""Converts each entry in the self-improving-agent skill's `.learnings/` folder to a lesson with the same id."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

from hardwon.base.event import Event
from hardwon.base.strings import one_line, printable
from hardwon.exchange import lenient_json
from hardwon.exchange.migration.source_data import SourceData, SourceLesson
from hardwon.store.lessons import Lesson

_ENTRY = re.compile(r"(?i)\[?(?P<id>(?P<kind>LRN|ERR|FEAT)-[\w-]+)\]?:?\s*(?P<name>.*)")
_FACT = re.compile(r"(?m)^(?:[-*] +)?(?:\*\*)?([A-Za-z][A-Za-z -]{1,30})(?:\*\*:|:\*\*|:)[ \t]*(.*)$")
_RETIRED = ("wont_fix", "won't_fix", "obsolete", "superseded", "archived", "rejected")


def read(root: Path, files: Iterable[Path]) -> SourceData:
    found = SourceData("learnings", root)
    for file in files:
        for line, heading, text in _split_sections(
            printable(found.read_text(file, lenient_json.MAX_BYTES) or ""), (1, 2)
        ):
            entry = _ENTRY.match(heading)
            if entry and re.search("YYYY|XXX", entry["id"]):
                continue  # the template
            if entry and entry["kind"].upper() != "FEAT":
                found.lessons.append(_read_lesson(found, file, line, entry, text))
            elif entry:
                found.skip(file, line, f"{entry['id']} is a feature request, which is no lesson")
            elif line > 1 and text.strip("- \n"):
                found.skip(
                    file, line, f"{one_line(heading, 60)!r} is no entry: it has no id such as [LRN-20260101-001]"
                )
    return found


def _read_lesson(found: SourceData, file: Path, line: int, entry: re.Match[str], text: str) -> SourceLesson:
    parts = {heading: body.strip().removesuffix("---").strip() for _, heading, body in _split_sections(text, (3,))}
    summary, metadata = (
        parts.pop(next((one for one in parts if one.lower() == name), ""), "") for name in ("summary", "metadata")
    )
    opening = re.split(r"(?m)^###", text)[0]
    facts = lenient_json.with_snake_keys(dict(_FACT.findall(f"{opening}\n{metadata}")))
    first, _, rest = summary.partition("\n\n")
    details = [
        _FACT.sub("", opening).strip("- \n"),
        rest,
        *(f"{name}:\n{body}" for name, body in parts.items() if body),
    ]
    details += [f"Related files: {facts['related_files']}"] if "related_files" in facts else []
    created = found.parse_value_or_skip(file, line, lenient_json.timestamp_field, facts, "logged", "first_seen") or ""
    lesson = Lesson(
        " ".join(first.split()) or entry["name"] or entry["id"],
        category=lenient_json.text_field(facts, "area").lower(),
        evidence="\n\n".join(filter(None, details)),
        tags=lenient_json.string_list(facts.get("tags")),
        source="failure" if entry["kind"].upper() == "ERR" else found.tool,
        status="archived" if lenient_json.snake_case(facts.get("status")) in _RETIRED else "active",
        created_at=created,
        id=entry["id"],
    )
    seen = found.parse_value_or_skip(file, line, lenient_json.count_field, facts, "recurrence_count") or 1
    at = found.parse_value_or_skip(file, line, lenient_json.timestamp_field, facts, "last_seen") or created
    return SourceLesson(lesson, file, line, [Event("lesson_seen", at=at, count=seen)])


def _split_sections(markdown: str, levels: tuple[int, ...]) -> Iterator[tuple[int, str, str]]:
    """Splits Markdown at its headings, and yields (line number, heading, text).

    A `#` line inside code is no heading.
    """
    tokens, lines = MarkdownIt("commonmark").disable("lheading").parse(markdown), markdown.split("\n")
    headings = [
        (opening.map[0], inline.content)
        for opening, inline in pairwise(tokens)
        if opening.type == "heading_open" and opening.map
        if int(opening.tag[1]) in levels or _ENTRY.match(inline.content)
    ]
    for (start, heading), (end, _) in zip(headings, [*headings[1:], (len(lines), "")], strict=False):
        yield start + 1, heading, "\n".join(lines[start + 1 : end])
