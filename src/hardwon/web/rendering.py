"""Renders the dashboard's templates, with filters for dates and links. All output is escaped."""

import os
import re
from collections.abc import Mapping
from datetime import date
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from hardwon.base import clock
from hardwon.base.field_table import ENTRY_FIELDS
from hardwon.base.listing import ARCHIVE
from hardwon.base.strings import one_line, plural, printable
from hardwon.base.workspace import Workspace
from hardwon.guard import matchers
from hardwon.rules import changes
from hardwon.upkeep import metrics
from hardwon.web import rule_form

_CODE_SPAN = re.compile(r"(?<!`)(`{1,9})(?!`)([^\n]{1,2000}?)(?<!`)\1(?!`)")
_MAX_SEARCHED = 50_000  # characters


def render(template: str, workspace: Workspace, **context: Any) -> str:
    return templates.get_template(template).render(context, project=os.path.basename(workspace.root))


def local_date(at: str) -> date:
    return date.fromisoformat(clock.local_day(at))


def format_day(at: str) -> str:
    """Formats a day as 3 Mar, with the year unless it is this one."""
    try:
        when = local_date(at)
    except ValueError:  # another tool's history may hold anything
        return at
    return f"{when.day} {when:%b}" + ("" if when.year == local_date(clock.iso_timestamp()).year else f" {when.year}")


def format_age(at: str) -> str:
    days = (local_date(clock.iso_timestamp()) - local_date(at)).days
    return ("today", "yesterday")[days] if days in (0, 1) else f"{days} days ago" if 0 < days < 30 else format_day(at)


def split_at_code_spans(text: str) -> list[tuple[bool, str]]:
    """Splits a text at its Markdown code spans. Each part comes with whether it is code."""
    parts, end = [], 0
    for span in _CODE_SPAN.finditer(text[:_MAX_SEARCHED]):
        parts += [(False, text[end : span.start()]), (True, span[2].strip() if len(span[1]) > 1 else span[2])]
        end = span.end()
    return [*parts, (False, text[end:])]


def rule_url(slug: str) -> str:
    return "/rules/" + quote(slug.removeprefix("rule:"))


def rule_url_for_row(row: Mapping[str, Any]) -> str:
    """Returns the URL of a listed rule's page.

    For an archived rule it includes the file, since a newer rule may have the same slug.
    """
    return rule_url(row["rule"]) + (
        build_query_string({"file": row["path"]}) if ARCHIVE in row["path"].split("/") else ""
    )


def build_query_string(query: Mapping[str, str], **changes: object) -> str:
    return "?" + urlencode({name: value for name, value in {**query, **changes}.items() if value})


templates = Environment(
    loader=ChoiceLoader(
        [PackageLoader("hardwon.web"), PackageLoader("hardwon.web", "static")]
    ),  # the report inlines styles
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    # Bidirectional overrides could make a command read as another.
    finalize=lambda value: printable(value) if type(value) is str else value,
)
templates.filters |= {
    "day": format_day,
    "ago": format_age,
    "rule_url": rule_url,
    "rule_url_for_row": rule_url_for_row,
    "build_query_string": build_query_string,
}
templates.filters |= {"plural": plural, "one_line": one_line, "number": "{:,}".format, "percent": "{:.0%}".format}
templates.filters |= {
    "split_at_code_spans": split_at_code_spans,
    "describe": matchers.describe,
    "changes_in_words": changes.describe_differences,
    "format_repeat_stats": metrics.format_repeat_stats,
}
templates.globals |= {"form": rule_form, "entry_fields": ENTRY_FIELDS, "trial_kinds": rule_form.TRIAL_KINDS, "zip": zip}
