"""Holds the state of a form that edits a rule or a proposal: what is stored, and what was typed."""

import json
from collections.abc import Mapping

from hardwon.base.errors import BadInput, HardwonError
from hardwon.base.field_table import ENTRY_FIELDS
from hardwon.base.rule import Rule
from hardwon.base.strings import checksum, printable
from hardwon.inbox.proof.proving import Proof
from hardwon.rules.changes import Change
from hardwon.store import calls, proposals
from hardwon.store.database import Store
from hardwon.web import rule_form
from hardwon.web.rendering import rule_url

QUICK_CALLS = 500  # a page and a keystroke replay only the latest; the script, or a button, then asks for them all
_FIRST_BOXES = ("command", "paths", "content")


def unsaved_edits_key(store: Store, target: str) -> str:
    """Returns the browser's storage key for unsaved edits. It differs by project, since two may share a port."""
    return checksum(store.workspace.root, target)


def error_message(fault: HardwonError) -> HardwonError:
    """Rewords an error for the edit form, to say that nothing was changed and why."""
    ways = {"conflict": "tick the box to archive the rule that this one contradicts", "unproven": "its proof fails"}
    text = f"nothing was changed: {ways.get(fault.reason, fault.message)}."
    return BadInput(fault.reason, text) if isinstance(fault, BadInput) else fault


class EditFormState:
    """The state of an edit form.

    `form` is what was posted. With `text`, the form has one box, for the whole file.

    `clashes` holds what was typed into boxes that someone else has changed since. It is shown, and not applied.
    `rule` is the stored one with the edits made. It and `proof` are missing until `set_proof` is called.
    """

    def __init__(
        self, store: Store, target: str, stored: Rule, version: str, form: Mapping[str, str], text: str | None = None
    ) -> None:
        self.id = target.replace(":", "-") if target.startswith("proposal:") else "rule"
        self.key = unsaved_edits_key(store, target if text is None else f"{target} text")
        self.clashes_key = unsaved_edits_key(store, f"{target} clashes")
        self.stored = stored
        self.version = version
        self.shown = rule_form.form_values(stored) if text is None else {"text": printable(text).removeprefix("\ufeff")}
        self.typed, self.clashes = _split_changes_by_conflict(form, self.shown)
        self.values = self.shown | {"try_kind": rule_form.default_sample_call_kind(stored)} | self.typed
        self.entries = rule_form.count_entries(self.values) + (form.get("do") == "add")
        self.rule: Rule | None = None
        self.error: HardwonError | None = None
        self.proof: Proof | None = None
        self.diff = ""
        self.warnings: list[str] = []
        self.trial: rule_form.SampleCallResult | None = None
        self.recorded = 0
        self.conflicts: dict[str, tuple[str, str]] = {}  # the address and the title of each

    def change_from_input(self) -> Change | str:
        """Returns the change that the form makes. Raises FormFieldError."""
        return self.values["text"] if "text" in self.shown else rule_form.change_from_form(self.stored, self.typed)

    def require_current_version(self, form: Mapping[str, str]) -> None:
        """Raises BadInput if the rule or proposal has changed since the posted form was loaded."""
        if form.get("version", self.version) != self.version:
            again = "It is shown as it is now, with those of your edits that still fit: check it and try again"
            raise BadInput("changed_since", f"it has changed since the page was loaded. {again}")

    def set_proof(self, store: Store, proof: Proof, diff: str) -> None:
        self.rule, self.proof, self.diff = proof.draft.rule, proof, diff
        self.trial = rule_form.evaluate_sample_call(self.rule, self.values, store.rulebook)
        self.recorded = calls.count(store)
        for name in proof.conflicts[:5]:
            kind, _, own = name.partition(":")
            if kind == "rule" and (rule := store.rulebook.get(own)):
                self.conflicts[name] = rule_url(own), rule.title
            elif kind == "proposal" and (other := proposals.get(store, int(own))):
                self.conflicts[name] = f"/inbox/{own}", other.rule.title

    @property
    def count_rules_to_archive(self) -> int:
        """Returns how many rules in force would be archived by accepting the proposal."""
        return sum(name.startswith("rule:") for name in self.proof.conflicts) if self.proof and self.id != "rule" else 0

    @property
    def field_with_error(self) -> str:
        return self.error.box if isinstance(self.error, rule_form.FormFieldError) else ""

    @property
    def has_matchers(self) -> bool:
        return self.entries > 1 or any(self.values.get(name) for name in ENTRY_FIELDS)

    def visible_fields(self, entry: int | str) -> list[str]:
        """Returns the form fields to show for an entry: the filled ones, or else the commonest."""
        filled = [name for name in ENTRY_FIELDS if self.values.get(rule_form.input_name(name, entry))]
        return filled or list(_FIRST_BOXES)


def _split_changes_by_conflict(
    form: Mapping[str, str], stored: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Splits a form's edits into those that can be applied, and those that conflict with someone else's change."""
    if "shown" not in form:
        return dict(form), {}
    try:
        shown = {name: str(value) for name, value in json.loads(form["shown"] or "{}").items()}
    except (ValueError, AttributeError, RecursionError):
        raise BadInput("bad_arguments", "the form is damaged; reload the page") from None
    typed = {name: text for name, text in form.items() if text != shown.get(name, "")}
    changed = {name for name in {*shown, *stored} if shown.get(name, "") != stored.get(name, "")}
    # Where one of several entries has changed, a box may no longer mean the same entry.
    are_moved = any(map(_is_match_entry_field, changed)) and any("." in name for name in {*shown, *stored})
    clashing = [name for name in typed if name in changed or (are_moved and _is_match_entry_field(name))]
    clashes = {name: text for name in clashing if (text := typed.pop(name)) != stored.get(name, "")}
    return typed, clashes


def _is_match_entry_field(box: str) -> bool:
    return box.partition(".")[0] in ENTRY_FIELDS
