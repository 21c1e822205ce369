"""Finds the paths, package scripts and make targets that a project once had and has no more."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from hardwon.disk import git
from hardwon.disk.commit_log import parse_raw
from hardwon.disk.files import text_of

_RUNNERS = ("npm", "pnpm", "yarn", "bun")
_BUILT_IN = ("install", "add", "remove", "exec", "dlx", "publish", "version", "update", "link", "pack")
_MANIFESTS = {"script": ("package.json",), "target": ("Makefile", "GNUmakefile", "makefile", "*.mk")}
_NAME = re.compile(r"[A-Za-z][\w:.-]*")
_MAX_RENAMES, _MAX_ASKED = 5, 300
_SECONDS = 5  # for a search of the history


class Leftovers:
    """With `committed`, something counts as gone only once HEAD lacks it too."""

    def __init__(self, root: str, committed: bool = False) -> None:
        self.root, self.committed = root, committed
        self._tasks: dict[tuple[str, str], bool] = {}

    @cached_property
    def files(self) -> set[str]:
        listed = git.names(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard") or ()
        if self.committed:
            return {*listed, *(git.names(self.root, "ls-tree", "-rz", "--name-only", "HEAD") or ())}
        return set(listed) - set(git.names(self.root, "ls-files", "-z", "--deleted") or ())

    @cached_property
    def _present(self) -> set[str]:
        """Returns each file and folder, in lower case."""
        found = {name.lower() for name in self.files}
        level = found
        while level := {posixpath.dirname(name) for name in level} - found - {""}:
            found |= level
        return found

    @cached_property
    def _listing(self) -> str:
        return "".join(f"/{name}\n" for name in self._present)

    def has(self, path: str) -> bool:
        return path.lower() in self._present or (os.path.lexists(os.path.join(self.root, path)) and self._is_kept(path))

    def has_below(self, path: str) -> bool:
        """Whether some folder has this path, as `tools/auth` may stand for `src/tools/auth`."""
        return f"/{path.lower()}\n" in self._listing

    def gone(self, paths: Iterable[str]) -> dict[str, str]:
        """Returns those of the files and folders that are gone, each with its new name, or empty if it has none."""
        missing = [path for path in dict.fromkeys(paths) if not self.has(path)][:_MAX_ASKED]
        asked = "".join(f"{path}\0{path}/x\0" for path in missing)
        ignored = (missing and git.output(self.root, "check-ignore", "-z", "--stdin", stdin=asked)) or ""
        missing = [path for path in missing if {path, f"{path}/x"}.isdisjoint(ignored.split("\0"))]
        return {path: self._renamed(path, commit) for path, commit in self._removals(missing).items()}

    def gone_task(self, words: Sequence[str]) -> str:
        """Returns the package script or make target that a command runs, in words, if it is gone."""
        kind, name = task_of(words)
        if kind and (kind, name) not in self._tasks:
            self._tasks[kind, name] = self._is_gone(kind, name)
        return f"the {kind} `{name}`" if kind and self._tasks[kind, name] else ""

    def _is_kept(self, path: str) -> bool:
        """Whether a path counts as still there.

        A folder that was moved often stays behind, with nothing in it but caches.
        """
        return not os.path.isdir(os.path.join(self.root, path)) or os.path.islink(os.path.join(self.root, path))

    def _is_gone(self, kind: str, name: str) -> bool:
        escaped, specs = name.replace(".", r"\."), [f":(glob)**/{one}" for one in _MANIFESTS[kind]]
        pattern = f'"{escaped}" *:' if kind == "script" else f"^([^#:=]* )?{escaped}( [^:=]*)?:"
        for place in ["--untracked", "HEAD"] if self.committed else ["--untracked"]:
            if git.output(self.root, "grep", "-qE", "-e", pattern, place, "--", *specs) is not None:
                return False
        manifests = [one for one in self.files if posixpath.basename(one) in _MANIFESTS["target"]]
        if kind == "target" and any(re.search(r"(?m)^%:", text_of(f"{self.root}/{one}")) for one in manifests):
            return False
        return bool(git.output(self.root, "log", "-1", "--format=%h", f"-G{pattern}", "--", *specs, timeout=_SECONDS))

    def _removals(self, paths: list[str]) -> dict[str, str]:
        """Returns, for each path that git had, the commit that removed the last of it. Empty if that is uncommitted."""
        if not paths:
            return {}
        specs = [f":(literal){path}" for path in paths]
        options = ("--raw", "-z", "--no-renames", "--diff-filter=D", "--relative")
        listed = git.names(self.root, "diff", *options, "HEAD", "--", *specs) or []
        log = git.output(self.root, "log", *options, "--format=%H", "--", *specs, timeout=_SECONDS) or ""
        found: dict[str, str] = {}
        for commit, diffs in parse_raw([*listed, *(one.lstrip("\n") for one in log.split("\0")[:-1])]).items():
            names = "".join(f"\n{diff.names[0]}/" for diff in diffs)
            found |= {path: commit for path in paths if path not in found and f"\n{path}/" in names}
        return found

    def _renamed(self, path: str, commit: str) -> str:
        for _ in range(_MAX_RENAMES):
            between = [f"{commit}^", commit] if commit else ["HEAD"]
            diffs = parse_raw(git.names(self.root, "diff", "--raw", "-z", "-M", "--relative", *between) or [])[""]
            own = [one for one in diffs if f"{one.names[0]}/".startswith(f"{path}/") and one.status in "RD"]
            moves = [(one.names[-1], one.names[0].removeprefix(path)) for one in own if one.status == "R"]
            places = Counter(new.removesuffix(rest) for new, rest in moves if new.endswith(rest))
            if not places or 2 * places.most_common(1)[0][1] < len(own):
                break
            if self.has(path := places.most_common(1)[0][0]):
                return path
            if (later := self._removals([path]).get(path)) is None:
                break
            commit = later
        return ""


def task_of(words: Sequence[str]) -> tuple[str, str]:
    """Returns "script" or "target" and the name that a command runs, or two empty strings."""
    program, rest = "".join(words[:1]), list(words[1:])
    if program in _RUNNERS and rest[:1] in (["run"], ["run-script"]):
        rest = rest[1:]
    elif program != "make":
        is_script = rest[:1] in (["test"], ["start"]) if program == "npm" else "".join(rest[:1]) not in _BUILT_IN
        rest = rest if program in _RUNNERS and is_script else []
    if not (rest and _NAME.fullmatch(rest[0])):
        return "", ""
    return "target" if program == "make" else "script", rest[0]


def named_path(glob: str) -> str:
    """Returns the file or folder from the root that a glob is limited to, or empty."""
    bare = glob.removeprefix("./")
    if glob.startswith(("!", "~")) or ("/" not in bare.rstrip("/") and not bare.endswith("/")):
        return ""
    parts = bare.strip("/").split("/")
    plain = next((at for at, part in enumerate(parts) if re.search(r"[*?\[{\\]", part)), len(parts))
    return "/".join(parts[:plain])
