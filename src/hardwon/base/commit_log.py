"""Reads git's history: the commits that maintainers accepted, and the paths, scripts and targets that are gone."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from hardwon.base import clock, git
from hardwon.base.files import text_or_empty
from hardwon.base.workspace import Workspace

LATEST = 300
_LOOKED_AT = 3000  # commits, since most of the latest can be a bot's
_BOT = re.compile(r"(?i)\[bot\]|(?:^|[ ._<-])bot\b|dependabot|renovate|github-actions|actions@github|pre-commit-ci")
_RUNNERS = ("npm", "pnpm", "yarn", "bun")
_BUILT_IN = ("install", "add", "remove", "exec", "dlx", "publish", "version", "update", "link", "pack")
_MANIFESTS = {"script": ("package.json",), "target": ("Makefile", "GNUmakefile", "makefile", "*.mk")}
_NAME = re.compile(r"[A-Za-z][\w:.-]*")
_MAX_RENAMES, _MAX_ASKED = 5, 300
_SECONDS = 5  # for a search of the history


@dataclass
class Commit:
    id: str
    at: str
    message: str


@dataclass
class FileDiff:
    """One file's change in a commit.

    `old` and `new` are git blob ids, empty for an added or deleted file. `names` has the old name first if the file was
    renamed.
    """

    old: str
    new: str
    status: str
    names: list[str]


class CommitLog:
    def __init__(self, workspace: Workspace) -> None:
        self.root, self.checkout = workspace.root, workspace.checkout
        # The first commits of a shallow clone seem to add every file.
        self.cut_off = text_or_empty(os.path.join(self.checkout.common, "shallow")).split() if self.checkout else []

    @cached_property
    def commits(self) -> list[Commit]:
        """Returns the default branch's latest commits, newest first, without merges and bots' commits."""
        if self.checkout is None:
            return []
        inside = ["."] if self.root != self.checkout.top else []
        options = ["-z", "--no-merges", "--no-show-signature", f"-{_LOOKED_AT}", "--format=%H%n%ct%n%an <%ae>%n%B"]
        found = []
        for entry in (
            git.run_and_list_names(self.root, "log", *options, *self._default_branch_refs(), "--", *inside) or ()
        ):
            name, seconds, author, message = entry.split("\n", 3)
            if not _BOT.search(author) and name not in self.cut_off:
                found.append(Commit(name, clock.iso_timestamp(int(seconds)), message.strip()))
        return found[:LATEST]

    @cached_property
    def is_partial_clone(self) -> bool:
        return bool(git.output(self.root, "config", "--get-regexp", r"^remote\..*\.promisor$|partialclone$"))

    def diffs(self, commits: Sequence[Commit]) -> list[tuple[Commit, list[FileDiff] | None]]:
        """Returns the changed files of each commit, or None for a commit whose objects the clone lacks."""
        renames = "-M100%" if self.is_partial_clone else "-M"  # which needs no blob
        options = ["--stdin", "--always", "--root", "-r", "--raw", "-z", renames, "-l200", "--relative", "--no-abbrev"]
        listing = git.output(self.root, "diff-tree", *options, stdin="".join(f"{one.id}\n" for one in commits))
        found = parse_raw_diff((listing or "").split("\0")[:-1])
        return [(commit, found.get(commit.id)) for commit in commits]

    @cached_property
    def missing_blobs(self) -> set[str]:
        """Returns the ids of the blobs that the commits refer to but a partial clone has not downloaded."""
        if not self.is_partial_clone:
            return set()
        asked = "".join(f"{one.id}\n{one.id}^@\n" for one in self.commits)
        options = ("--objects", "--missing=print", "--no-walk", "--quiet", "--stdin")
        return set(re.findall(r"(?m)^\?(\w+)", git.output(self.root, "rev-list", *options, stdin=asked) or ""))

    def _default_branch_refs(self) -> list[str]:
        listing = (
            git.output(self.root, "for-each-ref", "--format=%(refname) %(symref)", "refs/heads", "refs/remotes/origin")
            or ""
        )
        refs = dict(line.partition(" ")[::2] for line in listing.splitlines())
        default = refs.get("refs/remotes/origin/HEAD", "").removeprefix("refs/remotes/origin/")
        for name in filter(None, [default, "main", "master", "trunk"]):
            if tips := [ref for ref in (f"refs/remotes/origin/{name}", f"refs/heads/{name}") if ref in refs]:
                return tips
        return ["HEAD"]


def parse_raw_diff(entries: list[str]) -> dict[str, list[FileDiff]]:
    """Parses git's `--raw -z` output into changed files by commit id. Files outside any commit go under ""."""
    found: dict[str, list[FileDiff]] = {"": []}
    files, parts = found[""], iter(entries)
    for part in parts:
        if not part.startswith(":"):
            files = found.setdefault(part.strip(), [])
            continue
        _, _, old, new, status = part.split()
        names = [next(parts) for _ in range(2 if status[0] in "RC" else 1)]
        files.append(FileDiff(old if old.strip("0") else "", new if new.strip("0") else "", status[0], names))
    return found


class RemovedPathsAndTasks:
    """Finds the paths, scripts and make targets that a project once had and no longer has.

    With `committed`, something counts as gone only once HEAD lacks it too.
    """

    def __init__(self, root: str, committed: bool = False) -> None:
        self.root, self.committed = root, committed
        self._gone: dict[str, str | None] = {}  # None for a path that git never had
        self._texts: dict[str, str] = {}

    @cached_property
    def project_files(self) -> set[str]:
        listed = git.run_and_list_names(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard") or ()
        if self.committed:
            return {*listed, *(git.run_and_list_names(self.root, "ls-tree", "-rz", "--name-only", "HEAD") or ())}
        return set(listed) - set(git.run_and_list_names(self.root, "ls-files", "-z", "--deleted") or ())

    @cached_property
    def _present_paths(self) -> set[str]:
        """Returns the lower-cased path of every file and folder in the project."""
        found = {name.lower() for name in self.project_files}
        level = found
        while level := {posixpath.dirname(name) for name in level} - found - {""}:
            found |= level
        return found

    @cached_property
    def _present_paths_as_text(self) -> str:
        return "".join(f"/{name}\n" for name in self._present_paths)

    def path_exists(self, path: str) -> bool:
        return path.lower() in self._present_paths or (
            os.path.lexists(os.path.join(self.root, path)) and self._is_file_or_link(path)
        )

    def exists_in_any_folder(self, path: str) -> bool:
        """Returns whether the path exists below any folder: a document may write `tools/auth` for `src/tools/auth`."""
        return f"/{path.lower()}\n" in self._present_paths_as_text

    def removed_paths(self, paths: Iterable[str]) -> dict[str, str]:
        """Maps each of the given paths that was deleted or renamed to its new name, or to "" if it was deleted."""
        paths = list(dict.fromkeys(paths))
        missing = [path for path in paths if path not in self._gone and not self.path_exists(path)][:_MAX_ASKED]
        self._gone |= dict.fromkeys(missing)
        asked = "".join(f"{path}\0{path}/x\0" for path in missing)
        ignored = (missing and git.output(self.root, "check-ignore", "-z", "--stdin", stdin=asked)) or ""
        missing = [path for path in missing if {path, f"{path}/x"}.isdisjoint(ignored.split("\0"))]
        self._gone |= {
            path: self._follow_renames(path, commit) for path, commit in self._commits_that_removed(missing).items()
        }
        return {path: name for path in paths if (name := self._gone.get(path)) is not None}

    def describe_removed_task(self, words: Sequence[str]) -> str:
        """Names the package script or make target that a command runs, if the project no longer has it."""
        kind, name = task_run_by_command(words)
        return f"the {kind} `{name}`" if kind and self._task_was_removed(kind, name) else ""

    def _is_file_or_link(self, path: str) -> bool:
        """Returns whether a path on disk is a file or a link.

        A folder does not count, since a moved folder often stays behind with nothing in it but caches.
        """
        return not os.path.isdir(os.path.join(self.root, path)) or os.path.islink(os.path.join(self.root, path))

    def _task_was_removed(self, kind: str, name: str) -> bool:
        escaped = re.escape(name)
        pattern = re.compile(f'"{escaped}" *:' if kind == "script" else rf"(?m)^([^#:=\n]* )?{escaped}( [^:=\n]*)?:")
        now = self._manifest_texts(kind)
        if pattern.search(now) or (kind == "target" and re.search(r"(?m)^%:", now)):
            return False
        return bool(pattern.search(self._past_manifest_lines(kind)))

    def _manifest_texts(self, kind: str) -> str:
        """Returns the joined text of every package.json (kind "script") or Makefile (kind "target")."""
        if kind not in self._texts:
            places = ["--untracked", "HEAD"] if self.committed else ["--untracked"]
            found = (
                git.output(self.root, "grep", "-h", "-e", ":", one, "--", *_manifest_pathspecs(kind)) for one in places
            )
            self._texts[kind] = "".join(filter(None, found))
        return self._texts[kind]

    def _past_manifest_lines(self, kind: str) -> str:
        """Returns every line ever committed to a package.json (kind "script") or a Makefile (kind "target")."""
        if (key := f"past {kind}") not in self._texts:
            options = ("-p", "-U0", "--format=", "--no-ext-diff", "--no-textconv", "--no-color")
            log = git.output(self.root, "log", *options, "--", *_manifest_pathspecs(kind), timeout=_SECONDS) or ""
            self._texts[key] = "\n".join(re.findall(r"(?m)^\+(.*)", log))
        return self._texts[key]

    def _commits_that_removed(self, paths: list[str]) -> dict[str, str]:
        """Maps each deleted path to the commit that removed it, or to "" if the deletion is not committed yet."""
        if not paths:
            return {}
        specs = [f":(literal){path}" for path in paths]
        options = ("--raw", "-z", "--no-renames", "--diff-filter=D", "--relative")
        listed = git.run_and_list_names(self.root, "diff", *options, "HEAD", "--", *specs) or []
        log = git.output(self.root, "log", *options, "--format=%H", "--", *specs, timeout=_SECONDS) or ""
        found: dict[str, str] = {}
        for commit, diffs in parse_raw_diff([*listed, *(one.lstrip("\n") for one in log.split("\0")[:-1])]).items():
            names = "".join(f"\n{diff.names[0]}/" for diff in diffs)
            found |= {path: commit for path in paths if path not in found and f"\n{path}/" in names}
        return found

    def _follow_renames(self, path: str, commit: str) -> str:
        for _ in range(_MAX_RENAMES):
            between = [f"{commit}^", commit] if commit else ["HEAD"]
            diffs = parse_raw_diff(
                git.run_and_list_names(self.root, "diff", "--raw", "-z", "-M", "--relative", *between) or []
            )[""]
            own = [one for one in diffs if f"{one.names[0]}/".startswith(f"{path}/") and one.status in "RD"]
            moves = [(one.names[-1], one.names[0].removeprefix(path)) for one in own if one.status == "R"]
            places = Counter(new.removesuffix(rest) for new, rest in moves if new.endswith(rest))
            if not places or 2 * places.most_common(1)[0][1] < len(own):
                break
            if self.path_exists(path := places.most_common(1)[0][0]):
                return path
            if (later := self._commits_that_removed([path]).get(path)) is None:
                break
            commit = later
        return ""


def _manifest_pathspecs(kind: str) -> list[str]:
    return [f":(glob)**/{name}" for name in _MANIFESTS[kind]]


def task_run_by_command(words: Sequence[str]) -> tuple[str, str]:
    """Returns ("script", name) for `npm run name`, ("target", name) for `make name`, and otherwise ("", "")."""
    program, rest = "".join(words[:1]), list(words[1:])
    if program in _RUNNERS and rest[:1] in (["run"], ["run-script"]):
        rest = rest[1:]
    elif program != "make":
        is_script = rest[:1] in (["test"], ["start"]) if program == "npm" else "".join(rest[:1]) not in _BUILT_IN
        rest = rest if program in _RUNNERS and is_script else []
    if not (rest and _NAME.fullmatch(rest[0])):
        return "", ""
    return "target" if program == "make" else "script", rest[0]


def path_named_by_glob(glob: str) -> str:
    """Returns the fixed path at the start of a glob, such as `src/api` for `src/api/**/*.py`, or empty."""
    bare = glob.removeprefix("./")
    if glob.startswith(("!", "~")) or ("/" not in bare.rstrip("/") and not bare.endswith("/")):
        return ""
    parts = bare.strip("/").split("/")
    plain = next((at for at, part in enumerate(parts) if re.search(r"[*?\[{\\]", part)), len(parts))
    return "/".join(parts[:plain])
