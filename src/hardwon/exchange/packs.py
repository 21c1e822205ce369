"""Reads and verifies what `import` is given: an export, an array, a pack, a folder of rule files or a repository.

A repository is read from its objects. With no checkout, no hook, filter, link or submodule acts.
"""

import io
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

from hardwon.base.errors import BadInput, CorruptData
from hardwon.base.listing import ARCHIVE
from hardwon.base.rule import Rule
from hardwon.base.strings import one_line, printable
from hardwon.exchange import lenient_json, records
from hardwon.exchange.records import ImportedRule
from hardwon.guard.secrets import redact
from hardwon.rules import rulefile

MAX_RULES = 10_000
MAX_FILES = 20_000  # of any kind, in a folder
_RULE_FOLDERS = (".hardwon/rules/", "rules/", "")
_NO_RULES = ("CHANGELOG", "LICENSE", "CONTRIBUTING", "CODE_OF_CONDUCT", "SECURITY", "AGENTS", "CLAUDE", "GEMINI")
_NOT_FOLLOWED = "a link or a submodule is not followed"
TIME_LIMIT = 60.0  # seconds for each call of git
MAX_OUTPUT = 32 * 1024 * 1024
_HOST = r"(?:[^/@\s-][^/@\s]*@)?[A-Za-z0-9\[][^/@\s]*"
_REMOTE = re.compile(rf"(?:https|ssh)://{_HOST}/.+|(?:\w[\w.-]*@)?[A-Za-z0-9][\w.-]+:(?![-:]|//).+")
_REF = re.compile(r"\w[\w./+@-]*")
# Set while git runs a hook, these would point our calls at the user's own repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE", "GIT_NAMESPACE")


@dataclass
class Pack:
    """A set of rules to import.

    `origin` identifies their source across versions, and contains no local path or password.
    """

    origin: str
    entries: list[ImportedRule] = field(default_factory=list)
    skipped: list[dict[str, Any]] = field(default_factory=list)
    has_manifest: bool = False
    is_filtered: bool = False
    commit: str = ""

    @property
    def trust_score(self) -> float:
        rules = [entry.rule for entry in self.entries]
        categories = len({(rule.category or records.NO_CATEGORY).casefold() for rule in rules})
        bonuses = (len(rules) >= 10, len(rules) >= 20, categories >= 3, categories >= 5, self.has_manifest)
        return round(0.5 + 0.2 * fmean([rule.confidence for rule in rules] or [0]) + 0.05 * sum(bonuses), 2)

    def skip(self, file: str, line: int, reason: str) -> None:
        self.skipped.append({"file": printable(file), "line": line, "reason": redact(reason)})


def read(source: str, ref: str = "") -> Pack:
    """Reads a pack of rules from a file, a folder or a git URL.

    Raises CorruptData for what is not JSON, fails a hash or holds no readable rule.
    """
    if source == "-":
        pack = _from_json(lenient_json.JsonFile(sys.stdin.buffer, "stdin"), "stdin", "stdin")
    elif ref or is_git_url_or_bare_repo(source):
        with fetch_repository(source, ref) as tree:
            pack = _from_files(Pack(tree.origin, commit=tree.commit), tree.sizes, tree.contents)
    elif os.path.isdir(source):
        if len(sizes := dict(islice(_list_files(Path(source)), MAX_FILES + 1))) > MAX_FILES:
            raise BadInput("too_large", f"{source} holds more than {MAX_FILES:,} files; name the folder of rules")
        pack = _from_files(
            Pack(_pack_name(source)), sizes, lambda names: [Path(source, one).read_bytes() for one in names]
        )
    elif os.path.exists(source):
        pack = _from_json(lenient_json.JsonFile.read(source, source), source, _pack_name(source))
    else:
        raise BadInput("not_found", f"{redact(source)} is no file, folder or git URL")
    if pack.skipped and not pack.entries:
        raise CorruptData("bad_rules", "{file}:{line}: {reason}; no rule could be read".format(**pack.skipped[0]))
    pack.origin = one_line(redact(printable(pack.origin)), 200)
    return pack


def _from_json(document: lenient_json.JsonFile, file: str, name: str) -> Pack:
    if (entries := document.entries("rules")) is None:
        raise CorruptData("bad_rules", f"{file}:1: expected a list of rules, or an object with one under `rules`")
    _check_size(file, len(entries), 0)
    listed, top = document.entries_with_line_numbers("rules"), lenient_json.with_snake_keys(document.value)
    metadata = lenient_json.with_snake_keys(top.get("metadata"))
    for line, record in listed:
        if (
            isinstance(record, dict)
            and record.get("_hash") is not None
            and record["_hash"] != records.record_hash(record)
        ):
            which = one_line(str(record.get("id", "")), 60)
            raise CorruptData("bad_hash", f"{file}:{line}: rule {which} has changed since its export; nothing imported")
    stated = metadata.get("manifest_hash")
    if stated and stated != records.manifest_hash(top["metadata"], entries):
        raise CorruptData("bad_hash", f"{file}: the manifest's hash does not match its content; nothing imported")
    workspace = re.split(r"[/\\]", lenient_json.text_field(metadata, "source_workspace").rstrip("/\\."))[-1]
    exporter = "/".join(filter(None, (lenient_json.text_field(metadata, "agent_handle"), workspace)))
    pack = Pack(
        lenient_json.text_field(lenient_json.with_snake_keys(top.get("pack")), "name") or exporter or name,
        has_manifest=bool(stated),
    )
    pack.is_filtered = lenient_json.parse_bool(metadata.get("filter_applied"))
    for line, record in listed:
        try:
            pack.entries.append(entry := records.rule_from_record(record, file, line))
        except BadInput as error:
            pack.skip(file, line, error.message)
            continue
        for problem in entry.unread:
            pack.skip(file, line, f"a field of {entry.rule.slug}, which is taken without it: {problem}")
    return pack


def _from_files(pack: Pack, sizes: dict[str, int | None], contents: Callable[[list[str]], list[bytes]]) -> Pack:
    """Reads rule files into a pack. In `sizes`, None marks a link or another entry that is not a regular file."""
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
            pack.entries.append(
                ImportedRule(Rule(slug, printable(rule.title), printable(rule.body), rule.fields), slug, name)
            )
    return pack


def _list_files(top: Path) -> Iterator[tuple[str, int | None]]:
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


def _pack_name(source: str) -> str:
    """Derives a pack's name from its path, starting at the last part that is more specific than "rules"."""
    parts = Path(os.path.abspath(source)).parts[1:]
    plain = ("rules", "rules.json", ".hardwon", "memory", "learning")
    return "/".join(parts[max((n for n, part in enumerate(parts) if part not in plain), default=0) :])


class FetchedTree:
    """Gives access to the files of one fetched git commit.

    `sizes` maps each path to its size, or to None for a link or a submodule.
    """

    def __init__(self, folder: str, url: str, ref: str, origin: str) -> None:
        self.origin = origin
        self._folder = folder
        self._run_git("init", "--bare", "--template=")
        self._run_git(
            "fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--", url, ref
        )
        self.commit = self._run_git("rev-parse", "--verify", "FETCH_HEAD^{commit}").decode().strip()
        self.sizes: dict[str, int | None] = {}
        self._objects: dict[str, str] = {}
        for row in self._run_git("ls-tree", "-r", "-l", "-z", self.commit).decode(errors="replace").split("\0")[:-1]:
            facts, _, path = row.partition("\t")
            mode, _, self._objects[path], size = facts.split()
            self.sizes[path] = int(size) if mode.startswith("100") else None

    def contents(self, paths: list[str]) -> list[bytes]:
        asked = "".join(f"{self._objects[path]}\n" for path in paths)
        stream = io.BytesIO(self._run_git("cat-file", "--batch", stdin=asked))
        return [stream.read(int(stream.readline().split()[2]) + 1)[:-1] for _ in paths]

    def _run_git(self, *args: str, stdin: str = "") -> bytes:
        environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        environment |= {"GIT_ALLOW_PROTOCOL": "https:ssh:file", "GIT_TERMINAL_PROMPT": "0"}
        command = ["git", f"--git-dir={self._folder}", "-c", f"core.hooksPath={os.devnull}", *args]
        with tempfile.TemporaryFile() as asked, tempfile.TemporaryFile() as said:
            asked.write(stdin.encode())
            asked.seek(0)
            with subprocess.Popen(command, stdin=asked, stdout=subprocess.PIPE, stderr=said, env=environment) as git:
                assert git.stdout
                late = threading.Event()
                timer = threading.Timer(TIME_LIMIT, _terminate_git, (git, late))
                timer.start()
                try:
                    if len(printed := git.stdout.read(MAX_OUTPUT + 1)) > MAX_OUTPUT:
                        raise BadInput("too_large", f"{self.origin} holds too many files")
                    git.wait()
                finally:
                    timer.cancel()
                    git.kill()
            if git.returncode:
                said.seek(0)
                cause = f"no answer in {TIME_LIMIT:g} s" if late.is_set() else said.read(4000).decode(errors="replace")
                raise BadInput("fetch_failed", f"cannot fetch {self.origin}: {one_line(redact(cause), 400)}")
        return printed


def is_git_url_or_bare_repo(source: str) -> bool:
    if os.path.exists(source):
        return all(os.path.exists(os.path.join(source, name)) for name in ("HEAD", "objects", "refs"))
    return bool(re.match(r"[^/]{2,}:", source)) or os.path.isdir(source.rpartition("#")[0])


@contextmanager
def fetch_repository(source: str, ref: str = "") -> Iterator[FetchedTree]:
    """Fetches a git repository's files. `source` is URL or URL#ref."""
    url, _, named = (source, "", "") if os.path.isdir(source) or "#" not in source else source.rpartition("#")
    if named and ref and named != ref:
        raise BadInput("bad_arguments", f"the URL names the ref {named!r}, and --ref names {ref!r}")
    ref = ref or named or "HEAD"
    if not _REF.fullmatch(ref) or ".." in ref:
        raise BadInput("bad_ref", f"{ref!r} is not the name of a branch, a tag or a commit")
    if os.path.isdir(url) or url.startswith("file:///"):
        url = os.path.abspath(url) if os.path.isdir(url) else url
        origin = os.path.basename(url.rstrip("/").removesuffix("/.git"))
    elif _REMOTE.fullmatch(url) and url.isprintable():
        origin = re.sub(r"^(?:\w+://)?(?:[^/@]*@)?", "", url).rstrip("/").replace(":", "/", 1)
    else:
        raise BadInput("bad_url", f"{redact(url)!r} is not a local repository, or an https, ssh or file URL")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield FetchedTree(folder, url, ref, origin.removesuffix(".git"))


def _terminate_git(git: "subprocess.Popen[bytes]", late: threading.Event) -> None:
    late.set()
    git.terminate()  # unlike a kill, this lets it end its own helpers
