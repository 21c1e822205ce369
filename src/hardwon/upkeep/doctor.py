"""Implements `doctor`: reports what is damaged, broken, missing or unused, each with a command that fixes it."""

import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from hardwon import clients
from hardwon.base import clock, system
from hardwon.base.errors import BadInput, CorruptData
from hardwon.base.rule import Rule
from hardwon.base.strings import one_line
from hardwon.base.workspace import Workspace
from hardwon.clients import installation
from hardwon.clients.health import FixableProblem, PreToolHookEntry, reasons_hardwon_is_off
from hardwon.clients.settings.command import popen_arguments, resolve_program
from hardwon.clients.settings.entries import TIMEOUT_SECONDS
from hardwon.guard import examples
from hardwon.inbox import following, instruction_lines
from hardwon.inbox.capture import messages
from hardwon.inbox.drafting.similarity import SimilarityIndex
from hardwon.rules import configfile, recall
from hardwon.rules.rulebook import Rulebook
from hardwon.store import backups, brains, database, faults, marks, search
from hardwon.store.database import Store
from hardwon.upkeep import metrics, opening, redacting, setup

FIX = "hardwon doctor --fix"
_LINE = "true && doctor-probe run"  # it takes the shell reader to find the command
_TITLE = "The probe is denied"
_RULE = f"---\nenforce: deny\ncommand: doctor-probe run\n---\n# {_TITLE}\n"


@dataclass
class Finding:
    item: str
    text: str
    command: str = ""


@dataclass
class Check:
    """One of `doctor`'s checks, with its findings.

    Only damaged data has the severity "error".
    """

    id: str
    title: str
    findings: list[Finding]
    severity: str = "warning"
    skipped: bool = False

    def as_json(self) -> dict[str, Any]:
        hint = next((one.command for one in self.findings if one.command), "")
        return asdict(self) | {"ok": not self.findings, "items": [one.item for one in self.findings], "hint": hint}


def run_all_checks(workspace: Workspace) -> dict[str, Any]:
    """Runs every check, and returns the report. It works whatever state the database is in."""
    checks = _check_database(workspace)
    with closing(Rulebook(workspace)) as book:
        checks += _check_rules(book)
        checks += _check_clients(workspace, book.all())
    checks += _check_setup(workspace)
    failed = [check for check in checks if check.findings]
    sound = all(check.severity != "error" for check in failed)
    return {"ok": sound, "failedCount": len(failed), "checks": [check.as_json() for check in checks]}


def fix(workspace: Workspace) -> list[str]:
    """Fixes what is safe to fix, and says what it did. It never changes a rule, or adds hooks that were removed."""
    done = [f"made {name}" for name in configfile.create_missing(workspace)]
    with closing(Rulebook(workspace)) as book:
        if not book.held:  # only the cache has a broken file's last good version
            shutil.rmtree(Path(workspace.private, "cache"), ignore_errors=True)
    if any(one.command == FIX for one in _check_database(workspace)[0].findings):
        source, aside = backups.restore(workspace)
        restored = (
            f"restored the database from {source}" if source else "started a new database, having no sound backup"
        )
        done.append(f"{restored}; the damaged one is {aside}")
        with opening.open_store(workspace) as store, store.transaction():
            marks.put(store, "restored", clock.today())
    with suppress(CorruptData), opening.open_store(workspace) as store:  # a newer format is left untouched
        search.rebuild(store)
        done.append("rebuilt the search index")
        for path in backups.replace_damaged(store):
            done.append(f"deleted the damaged backup {workspace.relative(path)}; today's is sound")
            marks.clear_failed_jobs_except(store, [job for job, _, _ in marks.failed_jobs(store) if job != "backup"])
    for name in clients.NAMES:
        if installation.project_health(name, Path(workspace.root)).is_program_missing:
            clients.setup_module(name).install(Path(workspace.root), setup.hook_executable_path())
            done.append(f"pointed the hooks of {name} at this installation")
        if installation.global_health(name, Path(workspace.root)).is_program_missing:
            installation.install_global(name, setup.hook_executable_path())
            done.append(f"pointed the global hooks of {name} at this installation")
    if faults.read(workspace):
        faults.clear(workspace)
        done.append(f"moved the logged faults to {faults.path(workspace)}.old")
    return done


def _check_database(workspace: Workspace) -> list[Check]:
    integrity = Check("database:integrity", "The database is sound", [], "error")
    try:
        with opening.open_store(workspace) as store:
            integrity.findings = [Finding(text, text, FIX) for text in backups.database_problem(store)]
            return [integrity] if integrity.findings else [integrity, *_check_stored_data(store)]
    except (sqlite3.Error, CorruptData, UnicodeDecodeError) as error:
        explained = database.as_expected_error(error)
        if explained and not isinstance(explained, CorruptData):
            raise
        newer = explained is not None and explained.reason == "newer_format"
        integrity.findings = [Finding(str(error), str(error), "" if newer else FIX)]
        return [integrity]


def _check_stored_data(store: Store) -> Iterator[Check]:
    index = [] if search.is_index_intact(store) else [Finding("search index", "the search index is damaged", FIX)]
    yield Check("search:index", "The search index is sound", index, "error")
    names = map(store.workspace.relative, backups.damaged_backups(store.workspace))
    yield Check("database:backups", "Every backup is sound", [Finding(one, f"{one} is damaged", FIX) for one in names])
    jobs = [
        Finding(job, f"{clock.format_local(at)} the job `{job}` failed: {message}", "hardwon maintain")
        for job, at, message in marks.failed_jobs(store)
    ]
    yield Check("maintain:jobs", "No job of `maintain` is failing", jobs)
    yield Check("brains:files", "Every brain can be read", [Finding(text, text) for text in brains.problems(store)])
    left = "an earlier version stored what looks like a secret"
    secrets = [Finding("secrets", left, "hardwon doctor --redact")] if redacting.may_hold_secrets(store) else []
    yield Check("database:secrets", "No secret is stored", secrets)
    store.config = store.rulebook.config  # a bad setting is a finding here, not a reason to stop
    lines = instruction_lines.read_lines(store)
    drifted = [
        Finding(one.rule.slug, one.text, "hardwon review") for one in following.propose_fixes_for_stale_rules(store)
    ]
    yield Check("rules:stale", "Rules fit their lines and the code", drifted)
    named = [
        (f"{file}:{one.line}", one.description)
        for file, one in instruction_lines.stale_mentions(store.workspace.root, lines)
    ]
    gone = [Finding(place, f"{place}: {words}", "hardwon list instructions") for place, words in named]
    yield Check("instructions:stale", "Instruction files name what is there", gone)
    curating = not metrics.skips_unused_rule_check(store)
    window = f"unused in the last {metrics.closed_features_until_stale(store)} features"
    idle = f"unused in {metrics.IDLE_DAYS} days of work"
    checks = [
        Check(
            "living-memory:rule_staleness",
            "Rules are in use",
            _findings_suggesting_archive(metrics.rules_unused_in_last_features(store), window),
        ),
        Check(
            "rules:idle",
            "No rule has lain idle",
            _findings_suggesting_archive(metrics.rules_unused_in_last_days(store), idle),
        ),
        Check(
            "living-memory:learning_orphans",
            "Promoted lessons reach an agent",
            [
                Finding(
                    one.rule,
                    f"rule:{one.rule}, from {one.target}, has not been used since",
                    _command_for_rule("why", one.rule),
                )
                for one in metrics.lessons_with_unused_rules(store)
            ],
        ),
        Check(
            "living-memory:distillation_lag",
            "Closed features are distilled",
            [
                Finding(one.slug, f"{one.slug} was never distilled", "hardwon distill")
                for one in metrics.undistilled_features(store)
            ],
        ),
    ]
    yield from checks if curating else (Check(check.id, check.title, [], skipped=True) for check in checks)


def _check_rules(book: Rulebook) -> Iterator[Check]:
    problems = [*book.broken, *book.warnings]
    try:
        messages.custom_phrases(book.workspace)
    except BadInput as error:
        problems.append(error.message)
    yield Check("rules:files", "Rule files and settings can be read", [Finding(text, text) for text in problems])
    rules = book.all()
    long = [
        Finding(rule.slug, text, _command_for_rule("show", rule.slug))
        for rule in rules
        if (text := recall.oversized_rule_warning(rule, book.config.budget))
    ]
    yield Check("rules:length", "Every rule fits the budget", long)
    failing = [
        Finding(
            rule.slug, f"rule:{rule.slug} should {side} {one_line(str(case))}", _command_for_rule("show", rule.slug)
        )
        for rule in rules
        for side, case in examples.failing_examples(rule, book.config.wrappers)
    ]
    yield Check("rules:examples", "Rules hold to their examples", failing)
    similar = SimilarityIndex((rule.slug, rule) for rule in rules)
    pairs = sorted({tuple(sorted((r.slug, other))) for r in rules for other in similar.conflicts(r) if other != r.slug})
    opposed = [
        Finding(
            f"{a} {b}",
            f"rule:{a} contradicts rule:{b}; archive one",
            _command_for_rule("archive", b, "--reason", f"contradicts {a}"),
        )
        for a, b in pairs
    ]
    yield Check("rules:conflicts", "No two rules contradict each other", opposed)


def _check_clients(workspace: Workspace, rules: list[Rule]) -> Iterator[Check]:
    root = Path(workspace.root)
    health = {name: installation.combined_health(name, root) for name in clients.NAMES}
    hooked = [name for name, found in health.items() if found.installed]
    hooks = [_client_finding(name, problem) for name, found in health.items() for problem in found.problems]
    if not hooked:
        text = "no agent client has Hardwon's hooks, so no rule is shown or enforced"
        hooks.append(Finding("none", text, "hardwon init"))
    elif workspace.captures and not workspace.is_set_up:
        text = "the global hooks apply a project's rules only after `init` has run in it"
        only_global = not all(installation.project_health(name, root).installed for name in hooked)
        if only_global:
            hooks.append(Finding("not set up", text, "hardwon init"))
    hooks += [Finding("HARDWON_OFF", text) for text in reasons_hardwon_is_off(workspace.root, in_environment=True)]
    yield Check("hooks:installed", "Hooks are installed and can run", hooks)
    guards = [(name, guard) for name in hooked for guard in dict.fromkeys(health[name].guards)]
    probed = [(name, _test_installed_hook(name, guard, setup.hook_executable_path())) for name, guard in guards]
    failed = [_client_finding(name, problem) for name, problem in probed if problem]
    yield Check("hooks:probe", "Each registered guard denies a probe", failed, skipped=not guards)
    outdated = [_client_finding(name, text) for name in hooked for text in health[name].outdated]
    yield Check("hooks:current", "The entries are those that `init` writes", outdated)
    gaps = [
        Finding(
            f"{name} {rule.slug}", f"{clients.setup_module(name).TITLE} cannot enforce all of rule:{rule.slug}: {gap}"
        )
        for name in hooked
        for rule in rules
        if rule.applies_to_agents(name)
        for gap in installation.enforcement_gaps(name, rule)
    ]
    yield Check("hooks:coverage", "Each client can enforce each rule", gaps)


def _client_finding(name: str, problem: str) -> Finding:
    return Finding(
        name,
        f"{clients.setup_module(name).TITLE}: {problem}",
        problem.fix if isinstance(problem, FixableProblem) else "",
    )


def _check_setup(workspace: Workspace) -> Iterator[Check]:
    latest = {f"{one.get('where')}: {one.get('message')}": one.get("at", "") for one in faults.read(workspace)}
    log = faults.path(workspace)
    logged = [
        Finding(text, f"{clock.format_local(at)} {text} (in {log})", FIX) for text, at in list(latest.items())[-10:]
    ]
    if os.path.isdir(workspace.private) and not os.access(workspace.private, os.W_OK):
        logged.append(Finding("read-only", f"{workspace.private} is read-only, so the hooks can record nothing"))
    yield Check("hooks:faults", "No fault has been logged", logged)
    missing = [
        Finding(name, f".hardwon/{name} is missing", "hardwon init") for name in configfile.missing_files(workspace)
    ]
    yield Check("workspace:drift", "The workspace has all that `init` makes", missing)


def _findings_suggesting_archive(rules: list[Rule], reason: str) -> list[Finding]:
    return [
        Finding(one.slug, f"rule:{one.slug} is {reason}", _command_for_rule("archive", one.slug, "--reason", reason))
        for one in rules
    ]


def _command_for_rule(command: str, slug: str, *more: str) -> str:
    return shlex.join(["hardwon", command, f"rule:{slug}", *more])


def _test_installed_hook(client: str, guard: PreToolHookEntry, installed: str) -> str:
    """Sends a test call that must be denied through the installed hook. Returns the problem, or empty if it works.

    Only a hook command that Hardwon wrote is run, since a cloned repository could supply another.
    """
    program = resolve_program(guard.program)
    if not guard.command:
        return FixableProblem(
            f"an entry in {guard.file} is not as Hardwon writes it, so it was not run. Read it", guard.init_command
        )
    if not program:
        return ""  # its health says so
    if not (os.path.isabs(program) and os.path.samefile(program, installed)):
        why = f"{guard.file} starts {program}, which is not this installation, so it was not run and may not work"
        return FixableProblem(why, guard.init_command)
    with tempfile.TemporaryDirectory(prefix="hardwon-probe-", ignore_cleanup_errors=True) as folder:
        try:
            why = _run_test_call(client, guard.command, program, Path(folder).resolve())
        except (OSError, subprocess.TimeoutExpired) as error:
            why = str(error)
    if not why:
        return ""
    return FixableProblem(
        f"the guard in {guard.file} let through a call that it must deny: {one_line(why, 300)}", guard.init_command
    )


def _run_test_call(client: str, command: str, program: str, root: Path) -> str:
    workspace = Workspace(str(root))
    Path(workspace.rules).mkdir(parents=True)
    Path(workspace.rules, "probe.md").write_text(_RULE, encoding="utf-8")
    workspace.mark_set_up()
    moved = [client.project_variable for client in clients.CLIENTS.values() if client.project_variable]
    env = os.environ | dict.fromkeys([*moved, "XDG_CONFIG_HOME", "XDG_STATE_HOME"], str(root))

    def run(argv: str | list[str], given: str = "") -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            argv, input=given.encode(), cwd=root, env=env, capture_output=True, timeout=TIMEOUT_SECONDS, check=False
        )

    payload = json.dumps(clients.setup_module(client).sample_hook_payload(str(root), _LINE))
    if getattr(clients.setup_module(client).HOOK_ENTRIES, "grouped", False) and not system.IS_WINDOWS:
        done = run(popen_arguments(client, f"{command} <<'HOOK_EOF'\n{payload}\nHOOK_EOF"))
    else:
        done = run(popen_arguments(client, command), given=payload)
    if done.returncode == 0 and _is_denial(done.stdout):
        return ""
    if env.get("HARDWON_OFF"):
        return "HARDWON_OFF is set"
    logged = [fault["message"] for fault in faults.read(workspace)]
    # The command hides what the program writes to stderr.
    printed = logged or run([program, client], given="{}").stderr.decode(errors="replace").splitlines()
    return printed[-1] if printed else "it gave no answer"


def _is_denial(printed: bytes) -> bool:
    try:
        return _TITLE in json.dumps(json.loads(printed))
    except ValueError:  # clients ignore an answer that has anything before it
        return False
