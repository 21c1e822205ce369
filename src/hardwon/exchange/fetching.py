"""One commit of a git repository, read from its objects. With no checkout, no hook, filter, link or submodule acts."""

import io
import os
import re
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from hardwon.model.errors import BadInput
from hardwon.model.redaction import redact
from hardwon.model.strings import one_line

TIME_LIMIT = 60.0  # seconds for each call of git
MAX_OUTPUT = 32 * 1024 * 1024
_HOST = r"(?:[^/@\s-][^/@\s]*@)?[A-Za-z0-9\[][^/@\s]*"
_REMOTE = re.compile(rf"(?:https|ssh)://{_HOST}/.+|(?:\w[\w.-]*@)?[A-Za-z0-9][\w.-]+:(?![-:]|//).+")
_REF = re.compile(r"\w[\w./+@-]*")
# Set while git runs a hook, these would point our calls at the user's own repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE", "GIT_NAMESPACE")


class Tree:
    """`sizes` has each path in the commit; None for a link or a submodule."""

    def __init__(self, folder: str, url: str, ref: str, origin: str) -> None:
        self.origin = origin
        self._folder = folder
        self._git("init", "--bare", "--template=")
        self._git(
            "fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--", url, ref
        )
        self.commit = self._git("rev-parse", "--verify", "FETCH_HEAD^{commit}").decode().strip()
        self.sizes: dict[str, int | None] = {}
        self._objects: dict[str, str] = {}
        for row in self._git("ls-tree", "-r", "-l", "-z", self.commit).decode(errors="replace").split("\0")[:-1]:
            facts, _, path = row.partition("\t")
            mode, _, self._objects[path], size = facts.split()
            self.sizes[path] = int(size) if mode.startswith("100") else None

    def contents(self, paths: list[str]) -> list[bytes]:
        asked = "".join(f"{self._objects[path]}\n" for path in paths)
        stream = io.BytesIO(self._git("cat-file", "--batch", stdin=asked))
        return [stream.read(int(stream.readline().split()[2]) + 1)[:-1] for _ in paths]

    def _git(self, *args: str, stdin: str = "") -> bytes:
        environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        environment |= {"GIT_ALLOW_PROTOCOL": "https:ssh:file", "GIT_TERMINAL_PROMPT": "0"}
        command = ["git", f"--git-dir={self._folder}", "-c", f"core.hooksPath={os.devnull}", *args]
        with tempfile.TemporaryFile() as asked, tempfile.TemporaryFile() as said:
            asked.write(stdin.encode())
            asked.seek(0)
            with subprocess.Popen(command, stdin=asked, stdout=subprocess.PIPE, stderr=said, env=environment) as git:
                assert git.stdout
                late = threading.Event()
                timer = threading.Timer(TIME_LIMIT, _stop, (git, late))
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


def is_repository(source: str) -> bool:
    if os.path.exists(source):
        return all(os.path.exists(os.path.join(source, name)) for name in ("HEAD", "objects", "refs"))
    return bool(re.match(r"[^/]{2,}:", source)) or os.path.isdir(source.rpartition("#")[0])


@contextmanager
def fetched(source: str, ref: str = "") -> Iterator[Tree]:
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
        yield Tree(folder, url, ref, origin.removesuffix(".git"))


def _stop(git: "subprocess.Popen[bytes]", late: threading.Event) -> None:
    late.set()
    git.terminate()  # unlike a kill, this lets it end its own helpers
