"""Lists the commits that a project's maintainers accepted, with their changed files."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from hardwon.disk import git
from hardwon.disk.files import text_of
from hardwon.disk.workspace import Workspace
from hardwon.model import clock

LATEST = 300
_LOOKED_AT = 3000  # commits, since most of the latest can be a bot's
_BOT = re.compile(r"(?i)\[bot\]|(?:^|[ ._<-])bot\b|dependabot|renovate|github-actions|actions@github|pre-commit-ci")


@dataclass
class Commit:
    id: str
    at: str
    message: str


@dataclass
class FileDiff:
    """`old` and `new` are blobs, or empty. `names` has the old name first if the file was renamed."""

    old: str
    new: str
    status: str
    names: list[str]


class CommitLog:
    def __init__(self, workspace: Workspace) -> None:
        self.root, self.checkout = workspace.root, workspace.checkout
        # The first commits of a shallow clone seem to add every file.
        self.cut_off = text_of(os.path.join(self.checkout.common, "shallow")).split() if self.checkout else []

    @cached_property
    def commits(self) -> list[Commit]:
        """Returns the latest of the default branch, newest first, without merges and bots."""
        if self.checkout is None:
            return []
        inside = ["."] if self.root != self.checkout.top else []
        options = ["-z", "--no-merges", "--no-show-signature", f"-{_LOOKED_AT}", "--format=%H%n%ct%n%an <%ae>%n%B"]
        found = []
        for entry in git.names(self.root, "log", *options, *self._tips(), "--", *inside) or ():
            name, seconds, author, message = entry.split("\n", 3)
            if not _BOT.search(author) and name not in self.cut_off:
                found.append(Commit(name, clock.stamp(int(seconds)), message.strip()))
        return found[:LATEST]

    @cached_property
    def is_partial(self) -> bool:
        return bool(git.output(self.root, "config", "--get-regexp", r"^remote\..*\.promisor$|partialclone$"))

    def diffs(self, commits: Sequence[Commit]) -> list[tuple[Commit, list[FileDiff] | None]]:
        """Returns each commit with its files, or with None if the clone lacks them."""
        renames = "-M100%" if self.is_partial else "-M"  # which needs no blob
        options = ["--stdin", "--always", "--root", "-r", "--raw", "-z", renames, "-l200", "--relative", "--no-abbrev"]
        listing = git.output(self.root, "diff-tree", *options, stdin="".join(f"{one.id}\n" for one in commits))
        found = parse_raw((listing or "").split("\0")[:-1])
        return [(commit, found.get(commit.id)) for commit in commits]

    @cached_property
    def missing(self) -> set[str]:
        """Returns the blobs that a partial clone lacks, of those that the commits may need."""
        if not self.is_partial:
            return set()
        asked = "".join(f"{one.id}\n{one.id}^@\n" for one in self.commits)
        options = ("--objects", "--missing=print", "--no-walk", "--quiet", "--stdin")
        return set(re.findall(r"(?m)^\?(\w+)", git.output(self.root, "rev-list", *options, stdin=asked) or ""))

    def _tips(self) -> list[str]:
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


def parse_raw(entries: list[str]) -> dict[str, list[FileDiff]]:
    """Parses git's `--raw -z` output. The files are by commit, or under an empty name if it names none."""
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
