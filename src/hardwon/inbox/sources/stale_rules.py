"""Proposes to amend or retire rules whose instruction line has changed, or whose files were moved or deleted."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hardwon.base.commit_log import path_named_by_glob
from hardwon.base.errors import BadInput
from hardwon.base.rule import MATCHING, Rule
from hardwon.base.text.negation import find_negations
from hardwon.base.text.tokens import tokenise
from hardwon.inbox.documents import instruction_files, instructions
from hardwon.inbox.drafting.draft import Draft, matcher_fields_of
from hardwon.inbox.drift import StaleRule
from hardwon.inbox.proof import soundness
from hardwon.rules import fields
from hardwon.store import proposals, queueing
from hardwon.store.database import Store

ORIGINS = ("stale", "retirement")
_LIMITING = re.compile(r"(?i)\b(?:except\w*|unless|but|only|if|when|in|outside|fine|allowed|ok|may|can)\b")


class StaleRuleSource:
    def __init__(self, store: Store, found: list[StaleRule]) -> None:
        self._store, self._found = store, found

    def read(self) -> Iterator[Draft]:
        for drift in self._found:
            try:
                updated = _updated_rule(drift)
            except BadInput:
                updated = None
            draft = Draft(updated or drift.rule, drift.rule, origin="stale", key=drift.key)
            if updated is None or soundness.find_draft_problems(draft, self._store.config.wrappers):
                draft.rule, draft.origin = drift.rule, "retirement"
            draft.note = f"{drift.text}."
            draft.evidence = [{"text": reason, "source": f"rule:{drift.rule.slug}"} for reason in drift.reasons]
            yield draft

    def save_read_position(self) -> None:
        """Withdraws the proposals for rules that are no longer stale, as after a switch of branch."""
        current = {drift.key for drift in self._found}
        for one in proposals.list_all(self._store):
            if one.origin in ORIGINS and one.status == "pending" and one.key not in current:
                queueing.delete(self._store, one)


def _updated_rule(drift: StaleRule) -> Rule | None:
    """Returns a stale rule updated for the changes that were found, or None if it should be retired."""
    rule = drift.rule
    renamed = {old: new for old, new in drift.gone.items() if new}
    if renamed:
        given = fields.validate_fields({name: _apply_renames(value, renamed) for name, value in rule.fields.items()})
        rule = Rule(rule.slug, _apply_renames(rule.title, renamed), _apply_renames(rule.body, renamed), given)
        rule = rule.with_fields(quote=drift.rule.quote) if rule.quote else rule
    if drift.has_lost_quote:
        return _rule_for_changed_line(rule, drift, _apply_renames(rule.quote, renamed))
    lost = [old for old, new in drift.gone.items() if not new]
    return None if drift.tasks else _without_missing_paths(rule, lost) if lost else rule


def _rule_for_changed_line(rule: Rule, drift: StaleRule, old: str) -> Rule | None:
    if (line := drift.line) is None:
        return None
    folder = instruction_files.folder_governed_by_file(line.file)
    drafted = instructions.draft_rules_for_passage(Path(line.file), folder, line.passage, can_draft=True).rules
    if _significant_terms(old) == _significant_terms(line.quote):
        return rule.with_fields(quote=line.quote)
    if len(drafted) != 1:
        return None
    new = drafted[0]
    own = {
        name: value
        for name, value in new.fields.items()
        if name in MATCHING and matcher_fields_of(new) != matcher_fields_of(rule)
    }
    kept = {name: value for name, value in rule.fields.items() if not (own and name in MATCHING)}
    return Rule(rule.slug, new.title, new.body, fields.validate_fields(kept | own | {"quote": line.quote}))


def _significant_terms(text: str) -> tuple[object, ...]:
    """Returns the terms of a line that a matcher depends on. If they all remain, the line was only reworded."""
    tokens = tokenise(text)
    names = {token.folded.strip("`") for token in tokens if token.kind == "code" or not token.folded.isalpha()}
    is_negated = any(kind != "none" for kind, _, _ in find_negations([token.folded for token in tokens]))
    limits = {word.lower() for word in _LIMITING.findall(text)}
    return {name for name in names if any(map(str.isalnum, name)) and "'" not in name}, is_negated, limits


def _apply_renames(value: Any, renamed: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {name: _apply_renames(one, renamed) for name, one in value.items()}
    if isinstance(value, list):
        return [_apply_renames(one, renamed) for one in value]
    for old, new in renamed.items() if isinstance(value, str) else ():
        # A single word is a path only before a slash.
        end = r"(?![\w-]|\.\w)" if "/" in old or "." in old else "(?=/)"
        value = re.sub(rf"(?<![\w.-])(?<!\w/){re.escape(old)}{end}", new.replace("\\", "\\\\"), value)
    return value


def _without_missing_paths(rule: Rule, lost: list[str]) -> Rule | None:
    """Removes the globs for deleted paths from a rule. Returns None if the rule is left with nothing to watch."""

    def existing_globs(globs: list[str]) -> list[str]:
        return [glob for glob in globs if path_named_by_glob(glob) not in lost]

    entries = []
    for entry in rule.entries:
        limits = {name: existing_globs(entry.values(name)) for name in ("paths", "folder") if name in entry.fields}
        is_left = all(any(glob[0] != "!" for glob in globs) for globs in limits.values())
        if is_left and not any(path in str(entry.values("requires")) for path in lost):
            entries.append(entry.fields | limits)
    if not entries and (rule.entries or not existing_globs(rule.scope)):
        return None
    others = {name: value for name, value in rule.fields.items() if name not in matcher_fields_of(rule)}
    cases = {
        side: [one for one in listed if not any(path in str(one) for path in lost)]
        for side, listed in rule.examples.items()
    }
    given = fields.validate_fields(others | {"match": entries, "scope": existing_globs(rule.scope), "examples": cases})
    return Rule(rule.slug, rule.title, rule.body, given if rule.match else fields.flatten_single_match_entry(given))
