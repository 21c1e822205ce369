"""Finds a ban on editing a folder that the project never had, which is mostly a misread example."""

import os
import re

from hardwon.db import proof_cache
from hardwon.db.database import Store
from hardwon.disk import git
from hardwon.disk.commit_log import CommitLog
from hardwon.inbox.proof.cache_keys import key_of
from hardwon.model import globs
from hardwon.model.entry import Entry
from hardwon.model.rule import Rule

_FOLDER = re.compile(r"(\*\*/|/)?((?:[^*?\[/]+/)+)(?:[^/]*\*.*)?")


def never_there(store: Store, log: CommitLog, rule: Rule, only_cached: bool) -> str:
    """Returns one of the rule's folders if it guards only such ones, or else empty."""
    if not rule.entries or not all(map(_bans_editing, rule.entries)) or log.cut_off:
        return ""
    wanted = [one for glob in rule.values("paths") if glob[0] != "!" for one in globs.choices(glob)]
    named = [_FOLDER.fullmatch(glob) for glob in wanted if not glob.startswith("~")]
    folders = [_pathspec(found) for found in named if found]
    if not folders or len(folders) < len(wanted) or not log.commits:
        return ""
    if any(os.path.lexists(os.path.join(log.root, one.removeprefix("**/"))) for one in folders):
        return ""
    key = key_of(store, "folders", [folders, log.commits[0].id])
    if (was_there := proof_cache.get(store, [key]).get(key)) is None and not only_cached:
        specs = [f":(glob,icase){folder}/**" for folder in folders]
        was_there = git.output(log.root, "log", "-1", "--all", "--format=%h", "--", *specs) != ""
        proof_cache.put(store, {key: was_there})
    return "" if was_there is not False or _is_untracked(log.root, folders) else folders[0].removeprefix("**/")


def _bans_editing(entry: Entry) -> bool:
    is_plain = entry.fields.keys() <= {"when", "paths", "unless_asked", "branches"}
    return is_plain and "paths" in entry.fields and "modify" in entry.kinds and "read" not in entry.kinds


def _pathspec(found: re.Match[str]) -> str:
    """Turns a folder's name into a git pathspec. As in .gitignore, a name with no slash inside is in any folder."""
    folder = found[2].rstrip("/")
    is_anywhere = found[1] == "**/" or (not found[1] and found[0] == f"{folder}/" and "/" not in folder)
    return f"**/{folder}" if is_anywhere else folder


def _is_untracked(root: str, folders: list[str]) -> bool:
    inside = "".join(f"{folder.removeprefix('**/')}/x\0" for folder in folders)
    if git.output(root, "check-ignore", "-z", "--stdin", stdin=inside):
        return True
    anywhere = [folder for folder in folders if folder.startswith("**/")]
    others = git.names(root, "ls-files", "-z", "--cached", "--others", "--directory") if anywhere else []
    return any(globs.matches([f"{folder}/" for folder in anywhere], name) for name in others or ())
