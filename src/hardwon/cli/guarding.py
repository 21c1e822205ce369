"""Defines `check`, `backtest` and `allow`, and `check`'s annotations and summary for a CI job."""

import json
import os
import re
from contextlib import closing
from dataclasses import asdict
from typing import Any

import click

from hardwon.base import clock
from hardwon.base.errors import BadInput
from hardwon.base.strings import code_span, one_line, plural
from hardwon.base.tool_call import POWERSHELL
from hardwon.base.workspace import Workspace
from hardwon.cli import frame, output
from hardwon.guard import permission
from hardwon.guard.verdict import Match, Verdict
from hardwon.inbox.proof import backtests as replaying
from hardwon.rules.rulebook import Rulebook
from hardwon.store import lookup, self_reports
from hardwon.upkeep import checking, describing
from hardwon.upkeep.branch_rules import BranchReport

DENIED = 4  # the exit code
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_LEVELS = {"deny": "error", "ask": "warning", "warn": "warning", "remind": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
_MAX_LINES = 200  # of a section; GitHub takes 1 MB in all
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&@#$!]|(?<=:)/|(?<=www)\.")


@frame.command(
    "check",
    details='WORDS describe an action, such as "deploy to production". With --staged they are files, as pre-commit '
    "gives them: one that is not staged is judged whole.",
)
@click.argument("words", nargs=-1)
@click.option("--command", help="A shell line. It is not run.")
@click.option(
    "--shell", type=click.Choice(["bash", "powershell"]), default="bash", help="With --command: its language."
)
@click.option("--path", help="A file to write.")
@click.option("--content", help="With --path: the text to add.")
@click.option("--read", metavar="PATH", help="A file to read.")
@click.option("--tool", metavar="NAME", help="A call of a tool, such as fetch or mcp:SERVER:TOOL.")
@click.option("--input", "given", metavar="JSON", help="With --tool: its input, as an object.")
@click.option("--reply", metavar="TEXT", help="The agent's last message of a turn.")
@click.option("--staged", is_flag=True, help="The changes that git is about to commit.")
@click.option("--base", default="", metavar="REF", help="With --staged: all changes since the branch left REF.")
@click.option("--agent", default="", help="Only the rules for this agent.")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "github", "markdown"]),
    default="text",
    help="github annotates a pull request; markdown suits a CI job's page.",
)
@click.option("--exit-code", is_flag=True, help=f"Exit with {DENIED} on deny.")
@click.option("--log", is_flag=True, help="Record the check under an id.")
@click.option("--save", metavar="ID", help="Credit a logged check's rules with a save, once.")
def check(
    words: tuple[str, ...],
    command: str | None,
    shell: str,
    path: str | None,
    content: str | None,
    read: str | None,
    tool: str | None,
    given: str | None,
    reply: str | None,
    staged: bool,
    base: str,
    agent: str,
    style: str,
    exit_code: bool,
    log: bool,
    save: str | None,
) -> None:
    files, words = (words, ()) if staged else ((), words)
    if staged and not base and (base := os.environ.get("PRE_COMMIT_FROM_REF", "")):
        files = ()
    if save:
        with frame.open_current_store() as store:
            credited = self_reports.record_check_as_stopped(store, save)
        output.print_result(
            {"id": save, "credited": credited}, f"Credited {plural(len(credited), 'rule')} with a save."
        )
        return
    subjects = (words, command is not None, path, read, tool, reply is not None, staged or base)
    if sum(map(bool, subjects)) != 1 or (content and not path) or (given and not tool):
        choices = "--command, --path (with --content), --read, --tool (with --input), --reply, --staged"
        raise BadInput("bad_arguments", f"give one of {choices}, or an action in words")
    with frame.open_rulebook(may_be_gone=bool(base)) as book:
        if staged or base:
            verdict = checking.check_staged(book, base, [os.path.join(frame.cwd(), name) for name in files])
        elif words:
            verdict = checking.check_described_action(book, frame.cwd(), " ".join(words), agent)
        else:
            tool = POWERSHELL if command is not None and shell == POWERSHELL else tool
            parts = (command or "", path or "", content, read or "", tool or "", _parse_tool_input(given))
            verdict = checking.check_call(book, checking.build_call(frame.cwd(), *parts), reply, agent)
        for problem in book.broken:
            output.print_notice("warn", problem)
        report = checking.report_on_branch(book, base) if base else BranchReport()
    data = verdict.as_json() | (asdict(report) if base else {})
    data["decision"] = "deny" if report.faulty else verdict.decision
    if log:
        other = "staged changes" if reply is None else "a reply"
        with frame.open_current_store() as store:
            data["id"] = self_reports.store_check_with_new_id(
                store, " ".join(words) or command or path or read or tool or other, verdict
            )
    if style == "github":
        output.print_result(data, "\n".join(github_annotations(book.workspace, verdict, report)))
    elif style == "markdown":
        output.print_result(data, github_job_summary(verdict, report))
    else:
        output.print_result(data, lambda: _print_verdict(verdict, report, data))
    if exit_code and data["decision"] == "deny":
        click.get_current_context().exit(DENIED)


def _parse_tool_input(given: str | None) -> dict[str, object]:
    try:
        found = json.loads(given or "{}")
    except (ValueError, RecursionError) as error:
        raise BadInput("bad_arguments", f"--input is no JSON: {error}") from None
    if not isinstance(found, dict):
        raise BadInput("bad_arguments", """--input takes an object, such as '{"url": "https://example.com"}'""")
    return found


def _print_verdict(verdict: Verdict, report: BranchReport, data: dict[str, Any]) -> None:
    decision, logged = data["decision"], data.get("id")
    style = {"deny": "bad", "none": "good"}.get(decision, "warn")
    output.print_line("none: no rule objects." if decision == "none" else decision, style)
    if verdict.question:
        output.print_line(verdict.question)
    for match in verdict.matches:
        place = match.path + (f":{match.line}" if match.line else "")
        output.print_line(f"\n[{match.enforce}] " + (f"{place}\n" if place else "") + match.text)
    for match in verdict.overruled:
        output.print_line(f"\nYour personal rule:{match.rule.slug} is not enforced here. {match.note}", "warn")
    for match in verdict.unchecked_rule_matches:
        output.print_line(
            f"\n{match.path or 'It'} was not checked against rule:{match.rule.slug}, because {match.note}.", "warn"
        )
    for match in verdict.notices:
        output.print_line(f"\n[notice] {match.path}: {hand_edit_notice(match)}", "dim")
    for changed in report.changed:
        output.print_line(f"\n{changed.text}")
    for text in (one.text for group in (report.weakened, report.stale, report.faulty) for one in group):
        output.print_line(f"\n{text}", "warn")
    if logged:
        credit = f" If it kept you from a mistake: hardwon check --save {logged}" if verdict.matches else ""
        output.print_line(f"\nLogged as {logged}.{credit}", "dim")


@frame.command("backtest")
@click.argument("name", metavar="[ID]", default="", shell_complete=frame.complete_rule_ids)
@click.option("--limit", default=replaying.SAMPLES, type=click.IntRange(0), help="How many of the calls to show.")
def backtest(name: str, limit: int) -> None:
    from hardwon.inbox.proof import proving

    with frame.open_current_store() as store:
        rules = [describing.load_rule(store, lookup.find(store, name, "rule"))] if name else store.rulebook.all()
        rules = [rule for rule in rules if name or not rule.is_advice]
        whole, tests = replaying.summarise_full_backtest(store, rules, limit)
        proofs = proving.proofs_of_replayed_rules(store, rules, [one.actions - one.unknown for one in tests])
    data: dict[str, Any] = whole.as_json(limit)
    verdicts = [{"history": vars(one.history), "verdict": one.verdict, "disputes": one.disputes} for one in proofs]
    data["items"] = [
        {"rule": rule.slug, "matched": one.matched, "unknown": one.unknown} | verdict
        for rule, one, verdict in zip(rules, tests, verdicts, strict=True)
    ]
    data |= verdicts[0] if name else {}

    def print_result() -> None:
        subject = f"rule:{rules[0].slug}" if name else "The rules"
        output.print_line(f"{subject} {whole.summary}." if whole.actions else "There are no past calls to replay.")
        for sample in data["samples"]:
            output.print_line(f"  {clock.local_day(sample['at'])}  {one_line(sample['text'], 100)}")
        if not name and tests:
            rows = [
                [*map(one.get, ("rule", "matched", "unknown")), one["history"]["matched"], one["verdict"]]
                for one in data["items"]
            ]
            output.print_table(
                ["rule", "matched", "unknown", f"of {proofs[0].history.commits} commits", "verdict"], rows
            )
        for proof in proofs if name else [one for one in proofs if one.disputes]:
            output.print_line(f"rule:{proof.draft.rule.slug}: {proof.verdict_in_words} {proof.history.summary}".strip())
            for line in proof.history.sample_lines(limit):
                output.print_line(f"  {one_line(line, 180)}", "dim")

    output.print_result(data, print_result)


@frame.command(
    "allow",
    details="It is for the call that the rule last stopped or, with none, for the next. It counts as an override.",
)
@click.argument("name", metavar="RULE", shell_complete=frame.complete_rule_ids)
@click.option("--for", "span", metavar="TIME", help="Every call for this long, such as 30s, 10m or 2h.")
@frame.dry_run
def allow(name: str, span: str | None, dry_run: bool) -> None:
    length = re.fullmatch(r"([1-9]\d{0,3}) ?([smhd])[a-z]*", span.strip().lower()) if span is not None else None
    if span is not None and not length:
        raise BadInput("bad_arguments", f"{span!r} is no length of time; write it like 30s, 10m, 2h or 1d")
    with closing(Rulebook(workspace := frame.workspace())) as book:
        rule = book.get(name.lower().removeprefix("rule:"))  # the way out depends on neither database nor config
        for problem in book.broken:
            output.print_notice("warn", problem)
    if rule is None:
        with frame.open_current_store() as store:
            rule = describing.load_rule(store, lookup.find(store, name, "rule"))
    seconds = int(length[1]) * _SECONDS[length[2]] if length else None
    acts, call = ([], "") if span else permission.last_stopped_call(workspace, rule.slug)
    until = None if dry_run else permission.grant_allowance(workspace, rule.slug, seconds, acts)
    what = f"every call for {span}" if span else "the stopped call" if acts else "the next call"
    told = f"{output.dry_run_verb(dry_run, 'Letting', 'let')} {what} through rule:{rule.slug}"
    data = {"rule": rule.slug, "until": until, "once": not span, "call": call, "dry_run": dry_run}
    output.print_result(data, f"{told}: {one_line(call)}" if call else f"{told}.")


def github_annotations(workspace: Workspace, verdict: Verdict, report: BranchReport) -> list[str]:
    found = [(_LEVELS[match.enforce], match.text, match) for match in verdict.matches]
    found += [("notice", hand_edit_notice(match), match) for match in verdict.notices]
    lines = [
        format_github_annotation(workspace, level, one.rule.title, text, one.path, one.line)
        for level, text, one in found
    ]
    lines += [format_github_annotation(workspace, "warning", one.title, one.text, one.path) for one in report.weakened]
    lines += [
        format_github_annotation(workspace, "warning", "Stale", one.text, one.path, one.line) for one in report.stale
    ]
    return lines + [format_github_annotation(workspace, "error", one.rule, one.text, one.path) for one in report.faulty]


def hand_edit_notice(match: Match) -> str:
    return f"rule:{match.rule.slug} forbids editing this by hand, which a commit does not show ({match.rule.title})"


def format_github_annotation(
    workspace: Workspace, level: str, title: str, message: str, path: str = "", line: int = 0
) -> str:
    """Formats one GitHub annotation.

    `path` is from the outermost workspace's root. GitHub wants it from the top of the repository.
    """
    top = workspace.checkout.top if workspace.checkout else workspace.root
    file = path and os.path.relpath(os.path.join(workspace.outermost.root, path), top).replace(os.sep, "/")
    given = {"file": file, "line": str(line or 1) if file else "", "title": title}
    properties = ",".join(f"{name}={value.translate(_IN_PROPERTY)}" for name, value in given.items() if value)
    return f"::{level} {properties}::{message.translate(_IN_MESSAGE)}"


def github_job_summary(verdict: Verdict, report: BranchReport) -> str:
    fails = verdict.decision == "deny" or bool(report.faulty)
    faulty = {one.rule for one in report.faulty}
    sections = {
        "Broken rules": [
            f"**{one.enforce}** {_format_location(one)}"
            + _escape_markdown(f"{one.rule.title} (rule:{one.rule.slug}) {one.note}")
            for one in verdict.matches
        ],
        "Rules that fail their examples": [_escape_markdown(one.text) for one in report.faulty],
        "Changed rules": [
            _escape_markdown(one.text)
            + (f". Examples that hold: {one.examples}" if one.examples and one.rule not in faulty else "")
            for one in report.changed
        ],
        "Weakened or removed rules": [_escape_markdown(one.text) for one in report.weakened],
        "Made stale by this branch": [_escape_markdown(one.text) for one in report.stale],
        "Not checked": [
            f"{_format_location(one)}{_escape_markdown(f'rule:{one.rule.slug}, because {one.note}')}"
            for one in verdict.unchecked_rule_matches
        ],
        "Notices": [_format_location(one) + _escape_markdown(hand_edit_notice(one)) for one in verdict.notices],
    }
    parts = [f"## Hardwon: {'failed' if fails else 'passed'}"]
    for heading, lines in sections.items():
        more = [f"and {plural(len(lines) - _MAX_LINES, 'more line')}"] if len(lines) > _MAX_LINES else []
        if lines:
            parts.append(f"### {heading}\n\n" + "\n".join(f"- {line}" for line in [*lines[:_MAX_LINES], *more]))
    return "\n\n".join(parts if parts[1:] else [*parts, "No rule objects."])


def _format_location(match: Match) -> str:
    place = f"{match.path}:{match.line}" if match.line else match.path
    return f"{code_span(one_line(place, 300))} " if place else ""


def _escape_markdown(text: str) -> str:
    """Escapes Markdown, except simple code spans, since text from a pull request's branch is untrusted."""
    parts = re.split(r"(?<!`)(`[^`]+`)(?!`)", one_line(text, 600))
    return "".join(part if at % 2 else _MARKUP.sub(r"\\\g<0>", part) for at, part in enumerate(parts))
