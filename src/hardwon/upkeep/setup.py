"""Runs `init` and `uninstall`, and reports a project's status and its next step."""

import json
import os
import re
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hardwon import clients
from hardwon.base import files, git
from hardwon.base.errors import BadInput, HardwonError
from hardwon.base.workspace import EXCLUDE_NOTE, FOLDER, Checkout, Workspace
from hardwon.clients import installation
from hardwon.exchange import migration
from hardwon.rules import configfile
from hardwon.store import calls, faults, items, outcomes, proposals
from hardwon.store.database import Store
from hardwon.upkeep import background, opening


@dataclass
class InstalledClient:
    client: str
    title: str
    files: list[str]
    warnings: list[str]
    skill: str = ""


@dataclass
class SetupResult:
    workspace: Workspace
    created: list[str]
    installed: list[InstalledClient] = field(default_factory=list)
    proposals: int = 0
    transcripts: int = 0
    sources: list[str] = field(default_factory=list)  # other tools' folders, for `migrate`


def init(
    start: str,
    agents: Sequence[str] = (),
    *,
    exactly_here: bool = False,
    shared: bool = False,
    starter: bool = False,
    mcp: bool = False,
) -> SetupResult:
    """Sets up a workspace at the top of the repository around `start`.

    It creates what is missing and overwrites nothing.
    """
    # These bring the drafter, which the status line and the audit do not need.
    from hardwon.inbox import learning
    from hardwon.inbox.queue import Inbox
    from hardwon.inbox.sources.starter import StarterSource

    workspace = _choose_workspace(start, exactly_here)
    done = SetupResult(workspace, configfile.create_missing(workspace))
    workspace.mark_set_up()
    root = Path(workspace.root)
    refused: list[HardwonError] = []
    for name in agents or _clients_in_use(root):
        setup, program = clients.setup_module(name), hook_executable_path()
        try:
            paths = setup.install(root, program, shared=shared, mcp=mcp)
        except HardwonError as error:  # one client's broken settings do not cost the others their hooks
            refused.append(error)
            continue
        try:
            skill, no_skill = installation.install_skill(root, installation.skill_file(name)), []
        except HardwonError as error:  # the hooks do not need it
            skill, no_skill = [], [f"The skill was not installed: {error.message}"]
        if shared:
            _remove_git_excludes(workspace, paths + skill)
        tracked = [] if shared else _add_git_excludes(workspace, paths + skill)
        warnings = [
            f"git tracks {workspace.relative(path)}, which now names a path of this machine. "
            f"Before you commit it, run `hardwon init --agent {name} --shared`."
            for path in tracked
            if json.dumps(os.path.dirname(hook_executable_path()), ensure_ascii=False)[1:-1]
            in path.read_text("utf-8-sig")
        ]
        warnings += installation.project_health(name, root).problems or filter(None, [setup.NEXT_STEP])
        warnings += filter(None, no_skill)
        written = [workspace.relative(one) for one in paths]
        done.installed.append(
            InstalledClient(name, setup.TITLE, written, warnings, installation.skill_file(name) if skill else "")
        )
    with opening.open_store(workspace) as store:
        if done.created:
            background.claim_todays_maintenance(workspace)  # a new workspace has nothing to maintain
        if starter:
            Inbox(store).read_source(StarterSource(), latest=0)
        done.proposals = proposals.count_pending(store)
        done.sources = migration.unmigrated_source_paths(store)
    _raise_if_install_failed(refused, done.installed)
    done.transcripts = len(learning.project_transcripts(workspace))
    return done


def init_global(agents: Sequence[str] = ()) -> list[InstalledClient]:
    """Registers the hook in the user settings of the clients named, or of those that the user has."""
    installed, refused = [], []
    for name in agents or list(filter(installation.is_client_installed, clients.NAMES)) or [clients.DEFAULT]:
        try:
            paths = installation.install_global(name, hook_executable_path())
        except HardwonError as error:
            refused.append(error)
            continue
        warnings = installation.global_health(name, Path.home()).problems
        installed.append(InstalledClient(name, clients.setup_module(name).TITLE, list(map(str, paths)), warnings))
    _raise_if_install_failed(refused, installed)
    return installed


def uninstall_global(agents: Sequence[str] = ()) -> list[str]:
    return [str(path) for name in agents or clients.NAMES for path in installation.uninstall_global(name)]


def uninstall(workspace: Workspace, agents: Sequence[str] = ()) -> list[str]:
    """Removes the hook entries, and returns the settings files that changed. Rules and history stay."""
    root = Path(workspace.root)
    changed = [path for name in agents or clients.NAMES for path in clients.setup_module(name).uninstall(root)]
    in_use = {
        installation.skill_file(name) for name in clients.NAMES if installation.project_health(name, root).installed
    }
    for skill in sorted(set(map(installation.skill_file, agents or clients.NAMES)) - in_use):
        changed += installation.uninstall_skill(root, skill)
    _remove_git_excludes(workspace, [path for path in changed if not path.exists()])
    if not (agents or os.path.isdir(workspace.folder)):
        workspace.unmark_set_up()
    return [workspace.relative(path) for path in changed]


def hook_executable_path() -> str:
    """Returns the absolute path of hardwon-hook, since a client's PATH is not the user's."""
    # Under `python -c` there is no script, and the working folder, which a clone fills, must not stand in for its own.
    beside = [os.path.dirname(os.path.abspath(sys.argv[0]))] if os.path.isfile(sys.argv[0]) else []
    for folder in (*beside, sysconfig.get_path("scripts")):
        for name in ("hardwon-hook", "hardwon-hook.exe"):
            if os.path.isfile(path := os.path.join(folder, name)):
                return path
    raise BadInput("not_installed", "cannot find the hardwon-hook program; install Hardwon with pip, pipx or uv")


def _raise_if_install_failed(refused: list[HardwonError], installed: list[InstalledClient]) -> None:
    if refused:
        rest = [" ".join([f"Set up all the same: {one.title}.", *one.warnings]) for one in installed]
        raise type(refused[0])(refused[0].reason, "\n".join([*(error.message for error in refused), *rest]))


def _choose_workspace(start: str, exactly_here: bool) -> Workspace:
    if os.path.lexists(start) and not os.path.isdir(start):
        raise BadInput("no_such_folder", f"{start} is not a folder")
    here = os.path.realpath(start)
    checkout, found = Checkout.find(here), Workspace.find(here)
    if exactly_here or (checkout is None and found is None):
        return Workspace(here, os.path.join(here, FOLDER))
    if found and (checkout is None or files.is_within(found.root, checkout.top)):
        return found
    return Workspace(checkout.top if checkout else here)


def _clients_in_use(root: Path) -> list[str]:
    return [name for name in clients.NAMES if clients.setup_module(name).is_client_in_use(root)] or [clients.DEFAULT]


def _add_git_excludes(workspace: Workspace, paths: list[Path]) -> list[Path]:
    """Adds files to `.git/info/exclude`, so that git ignores them in this clone. Returns those already tracked."""
    path, lines = _read_git_excludes(workspace)
    tracked = []
    for file, line in _exclude_patterns(workspace, paths):
        if git.output(workspace.root, "ls-files", "--", f":(literal){file}"):
            tracked.append(file)
        elif line not in lines:
            lines += [EXCLUDE_NOTE, line]
            files.write_atomic(path, "\n".join([*lines, ""]))
    return tracked


def _remove_git_excludes(workspace: Workspace, paths: list[Path]) -> None:
    path, lines = _read_git_excludes(workspace)
    for _, line in _exclude_patterns(workspace, paths):
        if line in lines[1:] and lines[(at := lines.index(line, 1)) - 1] == EXCLUDE_NOTE:
            del lines[at - 1 : at + 1]
            files.write_atomic(path, "\n".join([*lines, ""]))


def _read_git_excludes(workspace: Workspace) -> tuple[Path, list[str]]:
    path = Path(workspace.checkout.common if workspace.checkout else workspace.private, "info", "exclude")
    return path, path.read_text(encoding="utf-8", errors="replace").splitlines() if path.exists() else []


def _exclude_patterns(workspace: Workspace, paths: list[Path]) -> list[tuple[Path, str]]:
    if workspace.checkout is None:
        return []
    inside = [path for path in paths if path.is_relative_to(workspace.checkout.top)]
    names = [path.relative_to(workspace.checkout.top).as_posix() for path in inside]
    return [(path, "/" + re.sub(r"([*?\[\\])", r"\\\1", name)) for path, name in zip(inside, names, strict=True)]


def status(store: Store) -> dict[str, Any]:
    book, root = store.rulebook, Path(store.workspace.root)
    health = {name: installation.combined_health(name, root) for name in clients.NAMES}
    hooked = [name for name, found in health.items() if found.installed]
    own = any(installation.project_health(name, root).installed for name in hooked)
    waiting, pending = proposals.count_pending(store), items.count_pending(store)
    problems = (
        len(book.broken)
        + len(faults.read(store.workspace))
        + sum(len(health[n].problems + health[n].outdated) for n in hooked)
    )
    steps = [
        (not hooked or not (own or store.workspace.is_set_up), "hardwon init", "connect your agent client"),
        (problems, "hardwon doctor", "something needs attention"),
        (waiting, "hardwon review", "accept or reject the waiting proposals"),
        (pending, "hardwon learn --pending", "see what repeats, and what no rule has been drafted for yet"),
        (not book.size and not calls.count(store), "hardwon learn", "find rules in your past conversations"),
        (not book.size, 'hardwon teach "never use npm, use pnpm"', "or just correct your agent"),
        (True, "hardwon ui", "see what each rule has stopped"),
    ]
    command, why = next((command, why) for due, command, why in steps if due)
    saves = sum(outcome.count("save") for outcome in outcomes.list_all(store).values())
    counts = {"rules": book.size, "broken": len(book.broken), "proposals": waiting, "pending": pending, "saves": saves}
    return {"root": store.workspace.root, "clients": hooked, **counts, "next": {"command": command, "why": why}}
