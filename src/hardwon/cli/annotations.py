"""A verdict as GitHub Actions' workflow commands, which annotate the lines of a pull request."""

import os

from hardwon.disk.workspace import Workspace
from hardwon.model.verdict import Match, Verdict
from hardwon.workflows.branch_report import Report

_LEVELS = {"deny": "error", "ask": "warning", "warn": "warning", "remind": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def of_check(workspace: Workspace, verdict: Verdict, report: Report) -> list[str]:
    found = [(_LEVELS[match.enforce], match.text, match) for match in verdict.matches]
    found += [("notice", by_hand(match), match) for match in verdict.notices]
    lines = [annotation(workspace, level, one.rule.title, text, one.path, one.line) for level, text, one in found]
    lines += [annotation(workspace, "warning", one.title, one.text, one.path) for one in report.weakened]
    lines += [annotation(workspace, "warning", "Stale", one.text, one.path, one.line) for one in report.stale]
    return lines + [annotation(workspace, "error", one.rule, one.text, one.path) for one in report.faulty]


def by_hand(match: Match) -> str:
    return f"rule:{match.rule.slug} forbids editing this by hand, which a commit does not show ({match.rule.title})"


def annotation(workspace: Workspace, level: str, title: str, message: str, path: str = "", line: int = 0) -> str:
    """Formats one GitHub annotation.

    `path` is from the outermost workspace's root. GitHub wants it from the top of the repository.
    """
    top = workspace.checkout.top if workspace.checkout else workspace.root
    file = path and os.path.relpath(os.path.join(workspace.outermost.root, path), top).replace(os.sep, "/")
    given = {"file": file, "line": str(line or 1) * bool(file), "title": title}
    properties = ",".join(f"{name}={value.translate(_IN_PROPERTY)}" for name, value in given.items() if value)
    return f"::{level} {properties}::{message.translate(_IN_MESSAGE)}"
