"""A draft as the fields of a form, and back."""

from collections.abc import Mapping
from typing import Any

from hardwon.guard import examples
from hardwon.model.names import slugify
from hardwon.model.proposal import Proposal
from hardwon.model.rule import Rule
from hardwon.model.strings import printable
from hardwon.rules import fields

# The fields that take a pattern a line, each with its label and an example.
PATTERNS = {
    "command": ("Command", "git push --force|-f"),
    "unless": ("Unless", "git push --dry-run"),
    "line": ("Line regex", r"curl .*\| *sh"),
    "paths": ("Paths", "src/generated/**"),
    "content": ("Adds regex", r"console\.log"),
    "requires": ("Requires", "pytest"),
    "branches": ("Branches", "main"),
}
MAX_TITLE = 2000


def as_form(rule: Rule) -> dict[str, str]:
    # Should the person give a prohibition a pattern, it denies unless they choose otherwise.
    enforce = "deny" if rule.type == "NEVER" and rule.is_advice else rule.enforce
    values = {"title": rule.title, "body": rule.body, "type": rule.type, "category": rule.category, "enforce": enforce}
    values |= {name: "\n".join(getattr(rule, name)) for name in PATTERNS}
    return {name: printable(value) for name, value in values.items()}


def edited(proposal: Proposal, form: Mapping[str, str]) -> Rule:
    """The draft with whatever the person changed; the rest stays exactly as it was. Raises BadInput."""
    draft = proposal.rule
    shown = as_form(draft)
    changed = {name: form[name] for name in shown if form.get(name, shown[name]) != shown[name]}
    title, body = " ".join(changed.pop("title", draft.title).split()), changed.pop("body", draft.body).strip()
    if not title or len(title) > max(MAX_TITLE, len(draft.title)):
        raise fields.BadField("title", f"give the rule in a sentence of at most {MAX_TITLE:,} characters")
    given: dict[str, Any] = {name: text.split("\n") if name in PATTERNS else text for name, text in changed.items()}
    slug = draft.slug if title == draft.title else slugify(title)
    rule = Rule(slug, title, body, fields.checked(draft.fields | given))
    if draft.is_advice and not rule.is_advice and "enforce" not in changed:
        rule = rule.with_fields(enforce=shown["enforce"])
    # A rule in force keeps its examples, which a person may have written.
    is_new = not proposal.target.startswith("rule:")
    return _without_failing_examples(rule) if is_new and changed.keys() & PATTERNS.keys() else rule


def _without_failing_examples(rule: Rule) -> Rule:
    """They were drafted for the old pattern, and `doctor` would hold the new one to them."""
    failing = examples.failing(rule)
    kept = {side: [one for one in cases if (side, one) not in failing] for side, cases in rule.examples.items()}
    return Rule(rule.slug, rule.title, rule.body, fields.checked(rule.fields | {"examples": kept}))
