"""`doctor`: what is damaged, broken, missing or unused, each with a command to copy."""

import os
import re
import shlex
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from hardwon import clients
from hardwon.clients import coverage, installation, probe, switched_off
from hardwon.curate import unused
from hardwon.db import backups, brains, database, failed_jobs, marks, search
from hardwon.db.database import Store
from hardwon.disk.workspace import Workspace
from hardwon.guard import examples
from hardwon.inbox import following, instruction_lines
from hardwon.inbox.capture import messages
from hardwon.inbox.drafting.similarity import Similarity
from hardwon.model import clock
from hardwon.model.errors import BadInput, Corrupt
from hardwon.model.rule import Rule
from hardwon.model.strings import one_line
from hardwon.recall import choosing
from hardwon.rules import configfile
from hardwon.rules.rulebook import Rulebook
from hardwon.state import faults
from hardwon.workflows import opening, redacting, setup

FIX = "hardwon doctor --fix"


@dataclass
class Finding:
    item: str
    text: str
    command: str = ""


@dataclass
class Check:
    """Only damaged data has the severity "error"."""

    id: str
    title: str
    findings: list[Finding]
    severity: str = "warning"
    skipped: bool = False

    def as_json(self) -> dict[str, Any]:
        hint = next((one.command for one in self.findings if one.command), "")
        return asdict(self) | {"ok": not self.findings, "items": [one.item for one in self.findings], "hint": hint}


def examine(workspace: Workspace) -> dict[str, Any]:
    """The report. It can be made whatever state the database is in."""
    checks = _of_database(workspace)
    with closing(Rulebook(workspace)) as book:
        checks += _of_rules(book)
        checks += _of_clients(workspace, book.all())
    checks += _of_setup(workspace)
    failed = [check for check in checks if check.findings]
    sound = all(check.severity != "error" for check in failed)
    return {"ok": sound, "failedCount": len(failed), "checks": [check.as_json() for check in checks]}


def fix(workspace: Workspace) -> list[str]:
    """Mends what is safe to mend, and says what it did. It never changes a rule, or adds hooks that were removed."""
    done = [f"made {name}" for name in configfile.create_missing(workspace)]
    with closing(Rulebook(workspace)) as book:
        if not book.held:  # only the cache has a broken file's last good version
            shutil.rmtree(Path(workspace.private, "cache"), ignore_errors=True)
    if any(one.command == FIX for one in _of_database(workspace)[0].findings):
        source, aside = backups.restore(workspace)
        restored = (
            f"restored the database from {source}" if source else "started a new database, having no sound backup"
        )
        done.append(f"{restored}; the damaged one is {aside}")
        with opening.opened(workspace) as store, store.transaction():
            marks.put(store, "restored", clock.today())
    with suppress(Corrupt), opening.opened(workspace) as store:  # a newer format is left untouched
        search.rebuild(store)
        done.append("rebuilt the search index")
        for path in backups.replace_damaged(store):
            done.append(f"deleted the damaged backup {workspace.relative(path)}; today's is sound")
            failed_jobs.keep_only(store, [job for job, _, _ in failed_jobs.list_all(store) if job != "backup"])
    for name in clients.NAMES:
        if clients.setup(name).health(Path(workspace.root)).moved:
            clients.setup(name).install(Path(workspace.root), setup.hook_program())
            done.append(f"pointed the hooks of {name} at this installation")
        if installation.global_health(name, Path(workspace.root)).moved:
            installation.install_global(name, setup.hook_program())
            done.append(f"pointed the global hooks of {name} at this installation")
    if faults.read(workspace):
        faults.clear(workspace)
        done.append(f"moved the logged faults to {faults.path(workspace)}.old")
    return done


def _of_database(workspace: Workspace) -> list[Check]:
    integrity = Check("database:integrity", "The database is sound", [], "error")
    try:
        with opening.opened(workspace) as store:
            integrity.findings = [Finding(text, text, FIX) for text in backups.damage(store)]
            return [integrity] if integrity.findings else [integrity, *_of_contents(store)]
    except (sqlite3.Error, Corrupt, UnicodeDecodeError) as error:
        explained = database.explain(error)
        if explained and not isinstance(explained, Corrupt):
            raise
        newer = explained is not None and explained.reason == "newer_format"
        integrity.findings = [Finding(str(error), str(error), "" if newer else FIX)]
        return [integrity]


def _of_contents(store: Store) -> Iterator[Check]:
    index = [] if search.is_sound(store) else [Finding("search index", "the search index is damaged", FIX)]
    yield Check("search:index", "The search index is sound", index, "error")
    names = map(store.workspace.relative, backups.damaged(store.workspace))
    yield Check("database:backups", "Every backup is sound", [Finding(one, f"{one} is damaged", FIX) for one in names])
    jobs = [
        Finding(job, f"{clock.local(at)} the job `{job}` failed: {message}", "hardwon maintain")
        for job, at, message in failed_jobs.list_all(store)
    ]
    yield Check("maintain:jobs", "No job of `maintain` is failing", jobs)
    yield Check("brains:files", "Every brain can be read", [Finding(text, text) for text in brains.problems(store)])
    left = "an earlier version stored what looks like a secret"
    secrets = [Finding("secrets", left, "hardwon doctor --redact")] if redacting.may_hold_secrets(store) else []
    yield Check("database:secrets", "No secret is stored", secrets)
    store.config = store.rulebook.config  # a bad setting is a finding here, not a reason to stop
    lines = instruction_lines.lines_of(store)
    drifted = [Finding(one.rule.slug, one.text, "hardwon review") for one in following.propose_changes(store)]
    yield Check("rules:stale", "Rules fit their lines and the code", drifted)
    named = [
        (f"{file}:{one.line}", one.words) for file, one in instruction_lines.stale_mentions(store.workspace.root, lines)
    ]
    gone = [Finding(place, f"{place}: {words}", "hardwon list instructions") for place, words in named]
    yield Check("instructions:stale", "Instruction files name what is there", gone)
    curating = not unused.is_exempt(store)
    window = f"unused in the last {unused.window(store)} features"
    idle = f"unused in {unused.IDLE_DAYS} days of work"
    checks = [
        Check("living-memory:rule_staleness", "Rules are in use", _to_archive(unused.stale(store), window)),
        Check("rules:idle", "No rule has lain idle", _to_archive(unused.idle(store), idle)),
        Check(
            "living-memory:learning_orphans",
            "Promoted lessons reach an agent",
            [
                Finding(one.rule, f"rule:{one.rule}, from {one.target}, has not been used since", _on("why", one.rule))
                for one in unused.orphans(store)
            ],
        ),
        Check(
            "living-memory:distillation_lag",
            "Closed features are distilled",
            [
                Finding(one.slug, f"{one.slug} was never distilled", "hardwon distill")
                for one in unused.undistilled(store)
            ],
        ),
    ]
    yield from checks if curating else (Check(check.id, check.title, [], skipped=True) for check in checks)


def _of_rules(book: Rulebook) -> Iterator[Check]:
    problems = [*book.broken, *book.warnings]
    try:
        messages.own_phrases(book.workspace)
    except BadInput as error:
        problems.append(error.message)
    yield Check("rules:files", "Rule files and settings can be read", [Finding(text, text) for text in problems])
    rules = book.all()
    long = [
        Finding(rule.slug, text, _on("show", rule.slug))
        for rule in rules
        if (text := choosing.too_long(rule, book.config.budget))
    ]
    yield Check("rules:length", "Every rule fits the budget", long)
    failing = [
        Finding(rule.slug, f"rule:{rule.slug} should {side} {one_line(str(case))}", _on("show", rule.slug))
        for rule in rules
        for side, case in examples.failing(rule, book.config.wrappers)
    ]
    yield Check("rules:examples", "Rules hold to their examples", failing)
    similar = Similarity((rule.slug, rule) for rule in rules)
    pairs = sorted({tuple(sorted((r.slug, other))) for r in rules for other in similar.conflicts(r) if other != r.slug})
    opposed = [
        Finding(
            f"{a} {b}", f"rule:{a} contradicts rule:{b}; archive one", _on("archive", b, "--reason", f"contradicts {a}")
        )
        for a, b in pairs
    ]
    yield Check("rules:conflicts", "No two rules contradict each other", opposed)


def _of_clients(workspace: Workspace, rules: list[Rule]) -> Iterator[Check]:
    root = Path(workspace.root)
    health = {name: installation.health(name, root) for name in clients.NAMES}
    hooked = [name for name, found in health.items() if found.installed]
    hooks = [_of_client(name, problem) for name, found in health.items() for problem in found.problems]
    if not hooked:
        text = "no agent client has Hardwon's hooks, so no rule is shown or enforced"
        hooks.append(Finding("none", text, "hardwon init"))
    elif workspace.captures and not workspace.is_set_up:
        text = "the global hooks apply a project's rules only after `init` has run in it"
        only_global = not all(clients.setup(name).health(root).installed for name in hooked)
        hooks += [Finding("not set up", text, "hardwon init")] * only_global
    hooks += [Finding("HARDWON_OFF", text) for text in switched_off.reasons(workspace.root, in_environment=True)]
    yield Check("hooks:installed", "Hooks are installed and can run", hooks)
    guards = [(name, guard) for name in hooked for guard in dict.fromkeys(health[name].guards)]
    probed = [(name, probe.problem(name, guard, setup.hook_program())) for name, guard in guards]
    failed = [_of_client(name, problem) for name, problem in probed if problem]
    yield Check("hooks:probe", "Each registered guard denies a probe", failed, skipped=not guards)
    outdated = [_of_client(name, text) for name in hooked for text in health[name].outdated]
    yield Check("hooks:current", "The entries are those that `init` writes", outdated)
    gaps = [
        Finding(f"{name} {rule.slug}", f"{clients.setup(name).TITLE} cannot enforce all of rule:{rule.slug}: {gap}")
        for name in hooked
        for rule in rules
        if rule.applies_to(name)
        for gap in coverage.gaps(name, rule)
    ]
    yield Check("hooks:coverage", "Each client can enforce each rule", gaps)


def _of_client(name: str, problem: str) -> Finding:
    command = re.search(r"`(hardwon init[^`]*)`\.$", problem)
    return Finding(name, f"{clients.setup(name).TITLE}: {problem}", command[1] if command else "")


def _of_setup(workspace: Workspace) -> Iterator[Check]:
    latest = {f"{one.get('where')}: {one.get('message')}": one.get("at", "") for one in faults.read(workspace)}
    log = faults.path(workspace)
    logged = [Finding(text, f"{clock.local(at)} {text} (in {log})", FIX) for text, at in list(latest.items())[-10:]]
    if os.path.isdir(workspace.private) and not os.access(workspace.private, os.W_OK):
        logged.append(Finding("read-only", f"{workspace.private} is read-only, so the hooks can record nothing"))
    yield Check("hooks:faults", "No fault has been logged", logged)
    missing = [
        Finding(name, f".hardwon/{name} is missing", "hardwon init") for name in configfile.missing_files(workspace)
    ]
    yield Check("workspace:drift", "The workspace has all that `init` makes", missing)


def _to_archive(rules: list[Rule], reason: str) -> list[Finding]:
    return [
        Finding(one.slug, f"rule:{one.slug} is {reason}", _on("archive", one.slug, "--reason", reason)) for one in rules
    ]


def _on(command: str, slug: str, *more: str) -> str:
    return shlex.join(["hardwon", command, f"rule:{slug}", *more])
