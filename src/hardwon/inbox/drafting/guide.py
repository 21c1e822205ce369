"""Builds the rule-writing guide for a model, from guide.md and the field table."""

from collections.abc import Iterable
from importlib.resources import files

from hardwon.base.field_table import ENTRY_FIELDS, RULE_FIELDS, Field

_DRAFTED = ("type", "enforce", "scope", "triggers", "load")  # the other top-level fields are a person's business
_PROPOSING = """\
## Proposing
`hardwon propose FILE...` (`-` reads stdin) proves drafts and queues them; fix what it refuses. With \
`--keep-going` it queues those that pass. Cite what a draft answers in its front matter: `because: [item:3, \
message:12]`, with ids from `hardwon learn --pending` and `--digest`. A draft about code that cites a review comment \
must match the lines commented on. To change a rule, add `--amend SLUG` and give \
only the fields that change, with examples. Only the person puts a draft in force."""


def guide_text() -> str:
    prose = files(__package__).joinpath("guide.md").read_text(encoding="utf-8").strip()
    top = _format_field_list(RULE_FIELDS[name] for name in _DRAFTED)
    entry = _format_field_list(field for field in ENTRY_FIELDS.values() if field.name not in ("when", "new"))
    return prose.replace("{rule fields}", top).replace("{entry fields}", entry)


def guide_text_for_agent() -> str:
    """Returns the guide for a model that can run commands."""
    return f"{guide_text()}\n\n{_PROPOSING}"


def _format_field_list(fields: Iterable[Field]) -> str:
    return "\n".join(
        f"- {field.name}: {field.help}" + (f" ({', '.join(field.choices)})" if field.choices else "")
        for field in fields
    )
