"""`sync`: the project's rules in a marked block of an instruction file, for agents without hooks."""

import codecs
import os
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

from hardwon.db import rule_changes
from hardwon.disk import files
from hardwon.exchange import destinations
from hardwon.exchange.existing_rules import project_rules
from hardwon.model.errors import BadInput
from hardwon.model.rule import TYPES, Rule
from hardwon.model.strings import printable
from hardwon.recall.known_text import KnownText
from hardwon.rules.rulebook import Rulebook

DEFAULT_FILE = "AGENTS.md"
MAX_BYTES = 16 * 1024 * 1024
BEGIN, END = b"<!-- hardwon:begin -->", b"<!-- hardwon:end -->"
_HEAD = "## Rules of this project\n\nWritten by `hardwon sync` from `.hardwon/rules/`. Change them there, not here."
# A marker that is quoted as code is none. Every line of a rule is indented, so no rule opens such a fence.
_MARKERS = re.compile(
    rb"(?ms)^(`{3,}+(?![^\n`]*`)|~{3,}+).*?^\1"
    rb"|`<!-- hardwon:[^`\n]{0,80}`|<!--[ \t]*hardwon:(?P<edge>begin|end)[ \t]*-->"
)
_IMPORT = re.compile(r"(?<![^\W_])(?<![/\\])@(?=\S)")
_MARKDOWN = MarkdownIt("commonmark").enable("table")


@dataclass
class Synced:
    path: str
    rules: list[str]
    changed: bool


def sync(book: Rulebook, named: str = "", write: bool = True) -> Synced:
    """Writes the rules into an instruction file. `named` is a file that the user chose, which may lie anywhere."""
    workspace = book.workspace
    path = Path(named or os.path.join(workspace.root, DEFAULT_FILE))
    name = workspace.relative(path)
    destinations.check(workspace, path)
    own = sorted(project_rules(book), key=lambda rule: (TYPES.index(rule.type), -rule.priority, rule.slug))
    old = _read(path, name)
    written = KnownText({os.path.realpath(path): without_block(old.decode("utf-8-sig", "replace"))})
    own = [rule for rule in own if not _is_there(rule, written, workspace.root)]
    new = _with_block(old, "\n".join([_HEAD, "", *map(_item, own)]), name)
    if write and new != old:
        files.write_atomic(path, new)
    return Synced(name, [rule.slug for rule in own], new != old)


def _is_there(rule: Rule, written: KnownText, root: str) -> bool:
    """Whether the file's own lines say the rule already."""
    return written.has_quote(os.path.join(root, rule.source), rule.quote) if rule.quote else written.has_rule(rule)


def without_block(text: str) -> str:
    return re.sub(f"(?s){BEGIN.decode()}.*?(?:{END.decode()}|$)", "", text)


def _read(path: Path, name: str) -> bytes:
    try:
        size = path.stat().st_size
    except FileNotFoundError:
        return b""
    if not path.is_file() or size > MAX_BYTES:
        raise BadInput("bad_file", f"{name} is not a file of {MAX_BYTES >> 20} MB or less")
    data = path.read_bytes()
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise BadInput("bad_encoding", f"{name} is UTF-16; save it as UTF-8")
    return data


def _with_block(old: bytes, text: str, name: str) -> bytes:
    markers = [found for found in _MARKERS.finditer(old) if found["edge"]]
    newline = b"\r\n" if old.partition(b"\n")[0].endswith(b"\r") else b"\n"
    inside = f"\n{text.rstrip()}\n\n".encode().replace(b"\n", newline)
    if not markers:
        ended = old.endswith(b"\n")
        gap = newline * (2 - ended) if old.removeprefix(codecs.BOM_UTF8) else b""
        return old + gap + BEGIN + inside + END + newline
    if [found["edge"] for found in markers] != [b"begin", b"end"]:
        odd = next((one for one, edge in zip(markers, (b"begin", b"end"), strict=False) if one["edge"] != edge), None)
        line = old.count(b"\n", 0, (odd or markers[-1]).start()) + 1
        raise BadInput("bad_markers", f"{name}:{line}: expected one {BEGIN.decode()} and then one {END.decode()}")
    return old[: markers[0].end()] + inside + old[markers[1].start() :]


def _item(rule: Rule) -> str:
    rule = rule_changes.without_secrets(rule)
    limits = {"files": rule.scope, "branches": rule.branches, "agents": [one for one in rule.agents if one != "all"]}
    only = "".join(f"; {kind} `{'`, `'.join(values)}`" for kind, values in limits.items() if values)
    label = f"**{rule.type}:** " if rule.label else ""
    text = printable(f"{label}{rule.title} (rule:{rule.slug}{only}){rule.ban_note}\n{rule.body}").rstrip()
    text = re.sub(r"<(!--\s*hardwon:)", r"&lt;\1", text, flags=re.IGNORECASE)
    item = "- " + textwrap.indent(text, "  ")[2:]
    return _IMPORT.sub(r"\\@", item) if "@" in item and _imports(item) else item


def _imports(markdown: str) -> bool:
    """Whether a client could take some of it for a file to load. None looks inside code."""
    tokens = [one for token in _MARKDOWN.parse(markdown) for one in token.children or [token]]
    return any(_IMPORT.search(token.content) for token in tokens if token.type not in ("code_inline", "fence"))
