"""Writes the project's rules into a marked block of an instruction file, and checks where a command may write."""

import codecs
import os
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

from hardwon import clients
from hardwon.base import files, system
from hardwon.base.errors import BadInput
from hardwon.base.rule import TYPES, Rule
from hardwon.base.strings import printable
from hardwon.base.workspace import Workspace, personal_rules_folder
from hardwon.rules.known_text import InstructionTextIndex
from hardwon.rules.rulebook import Rulebook
from hardwon.rules.rulefile import without_secrets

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
# How each kind of file begins, in this version and those before it. A formatter may have changed the spacing.
_OPENINGS = {
    "export": re.compile(rb'\A\W*\{\s*"metadata"\s*:\s*\{.*"export_version"', re.S),
    "report": re.compile(rb"(?i)\A\W*<!doctype html>.*<title>[^<]*Hardwon\s+report", re.S),
}
_OPENING_BYTES = 4096


@dataclass
class SyncResult:
    path: str
    rules: list[str]
    changed: bool


def sync(book: Rulebook, named: str = "", write: bool = True) -> SyncResult:
    """Writes the rules into an instruction file. `named` is a file that the user chose, which may lie anywhere."""
    workspace = book.workspace
    path = Path(named or os.path.join(workspace.root, DEFAULT_FILE))
    name = workspace.relative(path)
    check_destination(workspace, path)
    own = sorted(book.project_rules(), key=lambda rule: (TYPES.index(rule.type), -rule.priority, rule.slug))
    old = _read_instruction_file(path, name)
    written = InstructionTextIndex({os.path.realpath(path): without_sync_block(old.decode("utf-8-sig", "replace"))})
    own = [rule for rule in own if not _is_rule_already_stated(rule, written, workspace.root)]
    new = _with_sync_block(old, "\n".join([_HEAD, "", *map(_format_rule, own)]), name)
    if write and new != old:
        files.write_atomic(path, new)
    return SyncResult(name, [rule.slug for rule in own], new != old)


def _is_rule_already_stated(rule: Rule, written: InstructionTextIndex, root: str) -> bool:
    """Returns whether the instruction file already states the rule, so that `sync` need not add it."""
    return written.has_quote(os.path.join(root, rule.source), rule.quote) if rule.quote else written.has_rule(rule)


def without_sync_block(text: str) -> str:
    return re.sub(f"(?s){BEGIN.decode()}.*?(?:{END.decode()}|$)", "", text)


def _read_instruction_file(path: Path, name: str) -> bytes:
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


def _with_sync_block(old: bytes, text: str, name: str) -> bytes:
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


def _format_rule(rule: Rule) -> str:
    rule = without_secrets(rule)
    limits = {"files": rule.scope, "branches": rule.branches, "agents": [one for one in rule.agents if one != "all"]}
    only = "".join(f"; {kind} `{'`, `'.join(values)}`" for kind, values in limits.items() if values)
    label = f"**{rule.type}:** " if rule.type_prefix else ""
    text = printable(f"{label}{rule.title} (rule:{rule.slug}{only}){rule.prohibition_suffix}\n{rule.body}").rstrip()
    text = re.sub(r"<(!--\s*hardwon:)", r"&lt;\1", text, flags=re.IGNORECASE)
    item = "- " + textwrap.indent(text, "  ")[2:]
    return _IMPORT.sub(r"\\@", item) if "@" in item and _has_import(item) else item


def _has_import(markdown: str) -> bool:
    """Returns whether a client could read part of the Markdown as an `@` import. Clients skip code spans."""
    tokens = [one for token in _MARKDOWN.parse(markdown) for one in token.children or [token]]
    return any(_IMPORT.search(token.content) for token in tokens if token.type not in ("code_inline", "fence"))


def check_destination(workspace: Workspace, path: Path) -> None:
    """Raises an error if an output path is one of Hardwon's own files, or a link out of the project.

    An agent may run the commands that write files without asking the person.
    """
    own = (workspace.rules, os.path.join(workspace.folder, "config.toml"), workspace.private, personal_rules_folder())
    hooks = (os.path.join(workspace.root, os.path.expanduser(name)) for name in clients.HOOK_FILES)
    if any(files.is_within(path, place) for place in (*own, *hooks)):
        said = f"{workspace.relative(path)} is among Hardwon's rules, settings or data"
        raise BadInput("protected_path", f"{said}; name another place")
    for part in (path.absolute(), *path.absolute().parents):
        if part.is_symlink() and files.is_within(part.parent, workspace.root):
            steps = system.relative(os.path.realpath(part), workspace.root).lower().split("/")
            if {"..", ".git"} & set(steps):
                said = f"{workspace.relative(part)} is a link that leads out of the project"
                raise BadInput("outside_workspace", f"{said}; name its target to write there")


def check_safe_to_overwrite(workspace: Workspace, path: Path, kind: str) -> None:
    """Checks that an export or a report may be written to this path.

    Beyond `check_destination`, it may replace only an empty file or an earlier one of its kind.
    """
    check_destination(workspace, path)
    if not path.is_file():
        return
    with path.open("rb") as file:
        opening = file.read(_OPENING_BYTES)
    if opening.strip() and not _OPENINGS[kind].match(opening):
        said = f"{workspace.relative(path)} exists and is not an earlier {kind}"
        raise BadInput("file_exists", f"{said}; name another file, or delete that one first")
