"""What `import` is given, read and verified: an export, an array, a pack, a folder of rule files or a repository."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

from hardwon.exchange import fetching, lenient_json, records
from hardwon.exchange.records import Entry
from hardwon.model.errors import BadInput, Corrupt
from hardwon.model.redaction import redact
from hardwon.model.rule import Rule
from hardwon.model.strings import one_line, printable
from hardwon.rules import rulefile
from hardwon.rules.listing import ARCHIVE

MAX_RULES = 10_000
MAX_FILES = 20_000  # of any kind, in a folder
_RULE_FOLDERS = (".hardwon/rules/", "rules/", "")
_NO_RULES = ("CHANGELOG", "LICENSE", "CONTRIBUTING", "CODE_OF_CONDUCT", "SECURITY", "AGENTS", "CLAUDE", "GEMINI")
_NOT_FOLLOWED = "a link or a submodule is not followed"


@dataclass
class Pack:
    """`origin` is the same for each edition from one place, and holds no local path or password."""

    origin: str
    entries: list[Entry] = field(default_factory=list)
    skipped: list[dict[str, Any]] = field(default_factory=list)
    has_manifest: bool = False
    is_filtered: bool = False
    commit: str = ""

    @property
    def trust(self) -> float:
        rules = [entry.rule for entry in self.entries]
        categories = len({(rule.category or records.NO_CATEGORY).casefold() for rule in rules})
        bonuses = (len(rules) >= 10, len(rules) >= 20, categories >= 3, categories >= 5, self.has_manifest)
        return round(0.5 + 0.2 * fmean([rule.confidence for rule in rules] or [0]) + 0.05 * sum(bonuses), 2)

    def skip(self, file: str, line: int, reason: str) -> None:
        self.skipped.append({"file": printable(file), "line": line, "reason": redact(reason)})


def read(source: str, ref: str = "") -> Pack:
    """Reads a pack of rules from a file, a folder or a git URL.

    Raises Corrupt for what is not JSON, fails a hash or holds no readable rule.
    """
    if source == "-":
        pack = _from_json(lenient_json.Document(sys.stdin.buffer, "stdin"), "stdin", "stdin")
    elif ref or fetching.is_repository(source):
        with fetching.fetched(source, ref) as tree:
            pack = _from_files(Pack(tree.origin, commit=tree.commit), tree.sizes, tree.contents)
    elif os.path.isdir(source):
        if len(sizes := dict(islice(_listing(Path(source)), MAX_FILES + 1))) > MAX_FILES:
            raise BadInput("too_large", f"{source} holds more than {MAX_FILES:,} files; name the folder of rules")
        pack = _from_files(Pack(_name(source)), sizes, lambda names: [Path(source, one).read_bytes() for one in names])
    elif os.path.exists(source):
        pack = _from_json(lenient_json.Document.read(source, source), source, _name(source))
    else:
        raise BadInput("not_found", f"{redact(source)} is no file, folder or git URL")
    if pack.skipped and not pack.entries:
        raise Corrupt("bad_rules", "{file}:{line}: {reason}; no rule could be read".format(**pack.skipped[0]))
    pack.origin = one_line(redact(printable(pack.origin)), 200)
    return pack


def _from_json(document: lenient_json.Document, file: str, name: str) -> Pack:
    if (entries := document.entries("rules")) is None:
        raise Corrupt("bad_rules", f"{file}:1: expected a list of rules, or an object with one under `rules`")
    _check_size(file, len(entries), 0)
    listed, top = document.numbered("rules"), lenient_json.keyed(document.value)
    metadata = lenient_json.keyed(top.get("metadata"))
    for line, record in listed:
        if isinstance(record, dict) and record.get("_hash") is not None and record["_hash"] != records.hash_of(record):
            which = one_line(str(record.get("id", "")), 60)
            raise Corrupt("bad_hash", f"{file}:{line}: rule {which} has changed since its export; nothing imported")
    stated = metadata.get("manifest_hash")
    if stated and stated != records.manifest_hash(top["metadata"], entries):
        raise Corrupt("bad_hash", f"{file}: the manifest's hash does not match its content; nothing imported")
    workspace = re.split(r"[/\\]", lenient_json.text(metadata, "source_workspace").rstrip("/\\."))[-1]
    exporter = "/".join(filter(None, (lenient_json.text(metadata, "agent_handle"), workspace)))
    pack = Pack(
        lenient_json.text(lenient_json.keyed(top.get("pack")), "name") or exporter or name, has_manifest=bool(stated)
    )
    pack.is_filtered = lenient_json.flag(metadata.get("filter_applied"))
    for line, record in listed:
        try:
            pack.entries.append(entry := records.entry_of(record, file, line))
        except BadInput as error:
            pack.skip(file, line, error.message)
            continue
        for problem in entry.unread:
            pack.skip(file, line, f"a field of {entry.rule.slug}, which is taken without it: {problem}")
    return pack


def _from_files(pack: Pack, sizes: dict[str, int | None], contents: Callable[[list[str]], list[bytes]]) -> Pack:
    """Fills a pack from rule files. A size of None stands for anything but a plain file."""
    folder = next((one for one in _RULE_FOLDERS if any(name.startswith(one) for name in sizes)), "")
    wanted = {}
    for name, size in sorted(sizes.items()):
        *folders, last = name.removeprefix(folder).split("/")
        if not name.startswith(folder) or any(part[:1] == "." or part == ARCHIVE for part in (*folders, last)):
            continue
        if size is None:
            pack.skip(name, 1, _NOT_FOLLOWED)
        elif last.lower().endswith(".md") and last.lower() != "readme.md" and name[:-3] not in _NO_RULES:
            if size > rulefile.MAX_BYTES:
                pack.skip(name, 1, f"larger than {rulefile.MAX_BYTES // 1024} KB")
            else:
                wanted[name] = size
    if not (wanted or pack.skipped):
        raise BadInput("no_rules", f"{pack.origin} holds no rule file (*.md); for another tool's, use `migrate`")
    _check_size(pack.origin, len(wanted), sum(wanted.values()))
    for name, data in zip(wanted, contents(list(wanted)), strict=True):
        slug = printable(name.removeprefix(folder)[:-3].lower())
        try:
            rule = rulefile.parse(data.decode("utf-8-sig"), slug, "")[0]
        except UnicodeDecodeError as error:
            pack.skip(name, data.count(b"\n", 0, error.start) + 1, "not UTF-8; save the file as UTF-8")
        except BadInput as error:
            pack.skip(name, error.line, error.problem)
        else:
            pack.entries.append(Entry(Rule(slug, printable(rule.title), printable(rule.body), rule.fields), slug, name))
    return pack


def _listing(top: Path) -> Iterator[tuple[str, int | None]]:
    ours = (top / one for one in _RULE_FOLDERS if (top / one).is_dir())
    start = next(folder for folder in ours if folder.resolve() == top.resolve() / folder.relative_to(top))
    for folder, folders, names in os.walk(start):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        for path in (Path(folder, name) for name in (*folders, *names)):
            if path.is_symlink() or not path.is_dir():
                plain = path.is_file() and not path.is_symlink()
                yield path.relative_to(top).as_posix(), path.stat().st_size if plain else None


def _check_size(name: str, rules: int, size: int) -> None:
    if rules > MAX_RULES or size > lenient_json.MAX_BYTES:
        raise BadInput(
            "too_large", f"{name}: an import takes {MAX_RULES:,} rules and {lenient_json.MAX_BYTES >> 20} MB at most"
        )


def _name(source: str) -> str:
    """The end of the path, from the first part that says more than "rules"."""
    parts = Path(os.path.abspath(source)).parts[1:]
    plain = ("rules", "rules.json", ".hardwon", "memory", "learning")
    return "/".join(parts[max((n for n, part in enumerate(parts) if part not in plain), default=0) :])
