"""Reads daily logs, the free-form Markdown files that some agents keep as memory/YYYY-MM-DD.md."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

from markdown_it import MarkdownIt

from hardwon.base import clock, dates, files
from hardwon.base.errors import BadInput
from hardwon.base.text import word_lists
from hardwon.base.text.word_lists import fold_text
from hardwon.guard.secrets import redact

FOLDER = "memory"
MAX_BYTES = 1_000_000
MAX_TEXT = 1000  # characters kept of a passage
_WRAPPED = 60  # a shorter line was ended on purpose
_DAYS_AGO = {"today": 0, "yesterday": 1}
_DATED = re.compile(r"(\d{4})[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)")
_HIDDEN = re.compile(
    r"\A---[ \t]*\n(?:[\w-]+:.*\n|[ \t-].*\n)+?---[ \t]*$|<!--(?s:.*?)(?:-->|\Z)|\x1b\[[\d;]*m", re.MULTILINE
)
_MARKER = re.compile(r"(?:[\s>]|[-*+•]\s|\d+[.)]\s|\[[ xX]\]\s|#+\s)*")
_OPENING = re.compile(r"(?:\[?\d\d?:\d\d(?::\d\d)?\s?(?:[ap]m\b)?\]?|[^\w`\"'“(./~$@])*", re.IGNORECASE)
_LABELLED = re.compile(r"([^:：`\"]{1,40}?)\s*(?::(?=\s|$)|：|\s[-–—]\s)\s*(.*)")
_RULER = re.compile(r"[\s|:=*_-]*")


def _word_pattern(pattern: str) -> re.Pattern[str]:
    """Compiles a regex that matches only whole words, except in scripts that are written without spaces."""
    pattern = re.sub(r"\n\s*", "", fold_text(pattern))
    return re.compile(rf"(?:(?<![a-z0-9_/-])|(?![a-z]))(?:{pattern})(?:(?![a-z0-9_/-])|(?<![a-z]))")


_CUES = {name: _word_pattern(pattern) for name, pattern in word_lists.read("daily-logs").items()}
_LABELS, _PHRASES = (
    {name.removeprefix(start): cue for name, cue in _CUES.items() if name.startswith(start)}
    for start in ("label ", "phrase ")
)
_ORDER, _NO_ORDER, _NOTHING = _CUES["order"], _CUES["no order"], _CUES["nothing"]
# For a line or heading that opens with one, and whose words say nothing.
_EMOJI = {"💡": "lesson", "🎓": "lesson", "🧠": "lesson", "🐛": "debugging", "🐞": "debugging", "🩹": "debugging"}


@dataclass(frozen=True)
class Passage:
    """A passage of a daily log that was recognised as worth keeping.

    `kind` is "rule", "lesson", "debugging", "feedback" or "capability". `said` is the text without its label.
    `is_stated` is set if it is phrased as a rule or labelled as a lesson, rather than just mentioning one.
    """

    line: int
    kind: str
    text: str
    said: str
    is_stated: bool


def parse_day(typed_date: str) -> date:
    """Parses a typed date. "today" is the local date, since logs are named by that."""
    if (ago := _DAYS_AGO.get(typed_date.strip().lower())) is not None:
        return datetime.fromtimestamp(clock.now()).date() - timedelta(days=ago)
    typed_date = Path(typed_date).stem if typed_date.lower().endswith(".md") else typed_date
    try:
        numbers = re.match(r"\s*(\d{4})\W?(\d\d)\W?(\d\d)(?!\d)|\s*(\d{4})年(\d\d?)月(\d\d?)", typed_date)
        written = "-".join(filter(None, numbers.groups())) if numbers else typed_date
        return date.fromisoformat(clock.iso_timestamp(dates.parse(written))[:10])
    except ValueError as error:
        raise BadInput("bad_date", str(error)) from None


def logs_of_day(root: Path, day: date) -> list[Path]:
    dated = ((path, _DATED.match(path.name)) for path in _markdown_files(root))
    return [path for path, found in dated if found and "-".join(found.groups()) == day.isoformat()]


def find_daily_logs(root: Path) -> list[Path]:
    return [path for path in _markdown_files(root) if is_log(path)]


def is_log(path: Path) -> bool:
    named = bool(_DATED.match(path.name)) or path.absolute().parent.name == FOLDER
    return named and path.suffix.lower() == ".md"


def read_log_passages(path: Path) -> list[Passage]:
    """Reads a daily log's passages. Raises BadInput."""
    text = files.read_text(path, MAX_BYTES, "a daily log")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise BadInput.in_file("bad_encoding", path, line, "a NUL character is here; save the file as UTF-8 text")
    return list(split_into_passages(text))


def split_into_passages(markdown: str) -> Iterator[Passage]:
    """Splits a log into passages. Code blocks, comments, colour codes and front matter are left out."""
    sections: dict[int, str] = {}  # the kind that each open heading gives, by level
    lead_in = (0, "")  # the indent that its items exceed, and their kind
    for number, level, indent, text in _parse_markdown_lines(markdown):
        plain = _OPENING.sub("", text, count=1)
        labelled = _LABELLED.fullmatch(plain)
        label = _passage_kind(_LABELS, labelled[1]) if labelled and len(labelled[1].split()) <= 4 else ""
        pictured = _EMOJI.get(text[0], "")
        said = labelled[2] if labelled and label else plain
        if level:
            sections = {above: kind for above, kind in sections.items() if above < level}
            sections[level], lead_in = label or _passage_kind(_LABELS, plain[:80]) or pictured, (0, "")
        elif plain.endswith((":", "：")) and len(plain.split()) <= 5:
            lead_in = (indent, _passage_kind(_LABELS, plain))
            continue
        elif indent <= lead_in[0]:
            lead_in = (0, "")
        inherited = lead_in[1] or next(filter(None, reversed(sections.values())), "")
        is_title = level and not (labelled and label) and len(plain.split()) < 5
        if not is_title and (
            passage := _make_passage(number, text, said, label or pictured, "" if level else inherited)
        ):
            yield passage


def _make_passage(number: int, text: str, said: str, label: str, inherited: str) -> Passage | None:
    folded = fold_text(said).strip(" .!。\"'“”")
    if not any(map(str.isalpha, folded)) or _NOTHING.fullmatch(folded):
        return None
    is_order = bool(_ORDER.match(folded)) and not _NO_ORDER.match(folded) and not folded.endswith(("?", "？"))
    told = _passage_kind(_PHRASES, re.sub("`[^`]*`", " ", said))
    kind = label or inherited or ("rule" if is_order else told)
    is_stated = is_order or (label or inherited) in ("rule", "lesson")
    return Passage(number, kind, redact(text)[:MAX_TEXT], redact(said)[:MAX_TEXT], is_stated) if kind else None


def _passage_kind(cues: Mapping[str, re.Pattern[str]], text: str) -> str:
    folded = fold_text(text)
    return next((kind for kind, pattern in cues.items() if pattern.search(folded)), "")


def _parse_markdown_lines(markdown: str) -> list[tuple[int, int, int, str]]:
    """Splits Markdown into lines, each with its number, heading level, indent and text.

    A line that was only wrapped is joined to the one before.
    """
    markdown = _HIDDEN.sub(lambda found: "\n" * found[0].count("\n"), markdown)
    blocks = [token for token in MarkdownIt("commonmark").disable("inline").parse(markdown) if token.map]
    code = {at for token in blocks if token.type in ("fence", "code_block") for at in range(*token.map or (0, 0))}
    levels = {token.map[0]: int(token.tag[1]) for token in blocks if token.type == "heading_open" and token.map}
    lines: list[tuple[int, int, int, str]] = []
    previous = ""
    for at, raw in enumerate(markdown.split("\n")):
        marker = (_MARKER.match(raw) or [""])[0]
        text = " ".join(raw[len(marker) :].replace("**", "").strip().strip("|").split())
        if at in code or _RULER.fullmatch(raw) or not text:
            previous = ""
            continue
        if len(previous) >= _WRAPPED and previous[-1] not in ".!?:" and not marker.strip("> \t") and text[0].islower():
            lines[-1] = (*lines[-1][:3], f"{lines[-1][3]} {text}"[: 2 * MAX_TEXT])
        else:
            is_bold = re.fullmatch(r"\*\*[^*]{1,40}\*\*", raw.strip()) and len(text.split()) <= 3
            lines.append((at + 1, levels.get(at, 7 if is_bold else 0), len(marker), text[: 2 * MAX_TEXT]))
        previous = "" if at in levels else raw.rstrip()
    return lines


def _markdown_files(root: Path) -> list[Path]:
    found = (path for path in sorted((root / FOLDER).rglob("*")) if path.suffix.lower() == ".md")
    return [path for path in found if path.is_file() and files.is_within(path, root)]
