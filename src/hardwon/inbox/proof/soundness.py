"""Checks a draft by itself: that its fields fit together, and that its examples hold."""

import json
from collections.abc import Sequence

from hardwon.base.errors import BadInput
from hardwon.base.field_table import SNIPPET_TESTS
from hardwon.base.rule import Entry, Rule
from hardwon.base.strings import one_line
from hardwon.guard import examples, matchers
from hardwon.inbox.drafting.draft import MATCHER_FIELDS, Draft
from hardwon.rules import fields

_WANTED = {"match": "a call that breaks the rule", "pass": "a similar call that keeps it"}


def find_draft_problems(draft: Draft, wrappers: Sequence[str] = ()) -> list[str]:
    """Returns a draft's internal problems, such as failing examples.

    Those of an amended rule's old text are ignored.
    """
    if draft.problems:
        return list(draft.problems)
    found = _rule_problems(draft.rule, draft.by_model, wrappers)
    if found and draft.amends:
        inherited = _rule_problems(draft.amends, draft.by_model, wrappers)
        found = [problem for problem in found if problem not in inherited]
        if found and draft.by_model:
            found[-1] += " (an amendment keeps the fields that it leaves out; `FIELD: null` removes one)"
    return found + (_missing_examples(draft, wrappers) if draft.by_model and draft.needs_examples else [])


def require_valid_draft(draft: Draft, wrappers: Sequence[str]) -> None:
    """Checks a draft, and raises BadInput if it has a problem."""
    if found := find_draft_problems(draft, wrappers):
        raise BadInput("unproven", f"not proven: {'; '.join(found)}")


def _rule_problems(rule: Rule, is_strict: bool, wrappers: Sequence[str]) -> list[str]:
    # A person may keep fields of their own, and may set a level before there is a matcher.
    found = [message for path, message in fields.warnings(rule.fields) if is_strict or (path[0] in MATCHER_FIELDS)]
    return found + failing_examples(rule, wrappers)


def failing_examples(rule: Rule, wrappers: Sequence[str]) -> list[str]:
    found = []
    for side, example in examples.failing_examples(rule, wrappers):
        text = example if isinstance(example, str) else json.dumps(example, ensure_ascii=False)
        fault = "does not match" if side == "match" else "matches"
        if side == "pass" and rule.values("branches"):
            fault += " on the rule's own branch; name another as in `{command: git push, branch: NAME}`"
        found.append(f"the `{side}` example `{one_line(text, 200)}` {fault}")
    return found


def _missing_examples(draft: Draft, wrappers: Sequence[str]) -> list[str]:
    rule, old = draft.rule, list(map(_without_restricting_fields, draft.amends.entries)) if draft.amends else []
    new = [
        at
        for at, entry in enumerate(rule.entries)
        if _without_restricting_fields(entry) not in old and _needs_examples(entry)
    ]
    if not new:
        return []
    if missing := [side for side in _WANTED if not rule.examples.get(side)]:
        return [f"add `examples.{side}` with {_WANTED[side]}" for side in missing]
    shown = {at for example in rule.examples["match"] for at in examples.entries_matching(rule, example, wrappers)}
    return [
        f"entry {at + 1} ({matchers.describe(rule.entries[at])}) matches none of the `match` examples; add one for it"
        for at in new
        if at not in shown and (shown or not examples.failing_examples(rule, wrappers))
    ]


def _without_restricting_fields(entry: Entry) -> dict[str, object]:
    """Returns an entry without the fields that only restrict where it applies.

    An amendment that changes only those needs no examples.
    """
    limits = {"unless", "unless_asked", "branches", "folder"} | (
        {"paths"} if SNIPPET_TESTS & entry.fields.keys() else set()
    )
    kept = {name: value for name, value in entry.fields.items() if name not in limits}
    return kept | ({"paths": [one for one in entry.values("paths") if one[0] != "!"]} if "paths" in kept else {})


def _needs_examples(entry: Entry) -> bool:
    """Returns whether an entry must come with examples. An example cannot say what was run or staged before it."""
    if "requires" in entry.fields:
        return False
    return entry.kinds not in (("commit",), ("finish",)) or bool(SNIPPET_TESTS & entry.fields.keys())
