"""Builds a person's change to a rule in force, proves it, and saves it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hardwon.base.errors import BadInput
from hardwon.base.field_table import ENTRY_FIELDS, RULE_FIELDS
from hardwon.base.rule import LIMITS, SHORT_FORM, Entry, Rule, ordered_union
from hardwon.inbox import teaching
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.proof import soundness
from hardwon.inbox.proof.proving import Proof, prove
from hardwon.rules import fields, rulefile
from hardwon.rules.changes import Change
from hardwon.store import file_transaction, rule_changes
from hardwon.store.database import Store
from hardwon.store.rule_changes import PlannedEdit


@dataclass
class EditWithProof:
    amendment: PlannedEdit
    proof: Proof


def preview(
    store: Store, slug: str, change: Change | str, version: str = "", latest: int | None = None
) -> EditWithProof:
    """Plans and proves an edit of a rule without saving it. Raises as `rule_changes.plan` does."""
    planned = rule_changes.plan_edit(store, slug, change, version)
    return EditWithProof(planned, prove(store, [_draft_of_edit(planned)], latest)[0])


def save(store: Store, slug: str, change: Change | str, version: str = "", reason: str = "edited") -> PlannedEdit:
    """Saves an edit of a rule. Refuses if it fails its proof, or if the file no longer has this `version`."""
    with file_transaction.transaction(store) as changing:
        planned = rule_changes.plan_edit(store, slug, change, version)
        soundness.require_valid_draft(_draft_of_edit(planned), store.config.wrappers)
        return rule_changes.amend(changing, slug, change, reason, planned.file.version)


def _draft_of_edit(planned: PlannedEdit) -> Draft:
    return Draft(planned.rule, planned.file.rule or Rule(planned.file.slug, ""))


def change_from_options(store: Store, slug: str, options: Mapping[str, Sequence[str]]) -> Change:
    """Builds a change from the options of `edit`: `teach`'s fields, `title`, `body`, `unset` and `add`."""
    file = rule_changes.read(store, slug)
    rule = rulefile.parse(file.text, slug, file.name)[0]
    given: dict[str, Any] = {
        name: teaching.parse_field_option(store, name, options[name]) for name in teaching.FIELDS if options.get(name)
    }
    for name in options.get("unset", ()):
        given[_validate_field_to_unset(rule, name, given)] = None
    adds = bool(options.get("add"))
    if given.get("match"):
        entries = rule.match or [entry.fields for entry in rule.entries]
        rule = rule.with_fields(
            match=fields.validate_fields({"match": [*(entries if adds else []), *given.pop("match")]})["match"]
        )
        changed = dict.fromkeys(SHORT_FORM) | {"match": rule.match}
    else:
        changed = {}
    if (
        rule.match
        and "match" not in given
        and (inner := {name: given.pop(name) for name in ENTRY_FIELDS if name in given})
    ):
        changed["match"] = _apply_options_to_entries(rule.match, inner, adds)
    changed |= {name: _extend_list(rule.fields.get(name), value) if adds else value for name, value in given.items()}
    title, body = (options[name][-1] if options.get(name) else None for name in ("title", "body"))
    return Change(changed, title, body)


def _validate_field_to_unset(rule: Rule, name: str, given: Mapping[str, Any]) -> str:
    present = [*rule.fields, *(key for entry in rule.match for key in entry if key in ENTRY_FIELDS)]
    found = name if name in present else name.strip().lower()
    if found not in (*present, *RULE_FIELDS):
        raise BadInput(
            "bad_arguments", f"rule:{rule.slug} has no field {name!r}; it has {', '.join(present) or 'none'}"
        )
    if given.get(found):
        raise BadInput("bad_arguments", f"give either --{found} or --unset {found}")
    return found


def _apply_options_to_entries(entries: list[dict[str, Any]], given: dict[str, Any], adds: bool) -> list[dict[str, Any]]:
    """Applies the options of `hardwon edit` to a rule's match entries.

    A limit such as `branches` goes into every entry that can have it, and a matcher into the one that has it.
    """
    entries = [dict(entry) for entry in entries]
    for name, value in given.items():
        if value is None or len(entries) == 1:
            chosen = entries
        elif name in LIMITS:
            chosen = [one for one in entries if set(Entry(one).kinds) <= set(ENTRY_FIELDS[name].kinds)]
            chosen = [one for one in chosen if name != "unless" or "command" in one]
        else:
            chosen = [one for one in entries if name in one]
        if not chosen or (len(chosen) > 1 and value is not None and name not in LIMITS):
            hint = "give the entries with --match, or leave out the options to open your editor"
            raise fields.BadField(name, f"this rule has {len(entries)} entries, and it fits no single one; {hint}")
        for entry in chosen:
            entry[name] = _extend_list(entry.get(name), value) if adds else value
    return [{name: value for name, value in entry.items() if value is not None} for entry in entries]


def _extend_list(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):  # examples
        return old | {
            side: _extend_list(old.get(side), one if isinstance(one, list) else [one]) for side, one in new.items()
        }
    return ordered_union(old, new) if isinstance(old, list) and isinstance(new, list) else new
