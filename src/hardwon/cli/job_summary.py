"""The result of `check` as Markdown, for a CI job's page."""

import re

from hardwon.cli.annotations import by_hand
from hardwon.model.strings import code_span, one_line, plural
from hardwon.model.verdict import Match, Verdict
from hardwon.workflows.branch_report import Report

_MAX_LINES = 200  # of a section; GitHub takes 1 MB in all
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&@#$!]|(?<=:)/|(?<=www)\.")


def of_check(verdict: Verdict, report: Report) -> str:
    fails = verdict.decision == "deny" or bool(report.faulty)
    faulty = {one.rule for one in report.faulty}
    sections = {
        "Broken rules": [
            f"**{one.enforce}** {_place(one)}{_text(f'{one.rule.title} (rule:{one.rule.slug}) {one.note}')}"
            for one in verdict.matches
        ],
        "Rules that fail their examples": [_text(one.text) for one in report.faulty],
        "Changed rules": [
            _text(one.text)
            + (f". Examples that hold: {one.examples}" if one.examples and one.rule not in faulty else "")
            for one in report.changed
        ],
        "Weakened or removed rules": [_text(one.text) for one in report.weakened],
        "Made stale by this branch": [_text(one.text) for one in report.stale],
        "Not checked": [
            f"{_place(one)}{_text(f'rule:{one.rule.slug}, because {one.note}')}" for one in verdict.unjudged
        ],
        "Notices": [_place(one) + _text(by_hand(one)) for one in verdict.notices],
    }
    parts = [f"## Hardwon: {'failed' if fails else 'passed'}"]
    for heading, lines in sections.items():
        more = [f"and {plural(len(lines) - _MAX_LINES, 'more line')}"] if len(lines) > _MAX_LINES else []
        if lines:
            parts.append(f"### {heading}\n\n" + "\n".join(f"- {line}" for line in [*lines[:_MAX_LINES], *more]))
    return "\n\n".join(parts if parts[1:] else [*parts, "No rule objects."])


def _place(match: Match) -> str:
    place = f"{match.path}:{match.line}" if match.line else match.path
    return f"{code_span(one_line(place, 300))} " if place else ""


def _text(text: str) -> str:
    """Escapes all markup but simple code spans, since a branch's text may be anyone's."""
    parts = re.split(r"(?<!`)(`[^`]+`)(?!`)", one_line(text, 600))
    return "".join(part if at % 2 else _MARKUP.sub(r"\\\g<0>", part) for at, part in enumerate(parts))
