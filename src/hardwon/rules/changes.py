"""Applies a change to the text of a rule's file, and tells whether it weakens the rule."""

import difflib
import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

import yaml

from hardwon.base.errors import BadInput
from hardwon.base.field_table import ENTRY_FIELDS, RULE_FIELDS
from hardwon.base.rule import ENFORCEMENTS, Entry, Rule
from hardwon.base.strings import one_line
from hardwon.rules import fields, frontmatter, rulefile, yaml_edit

_BOM = "\ufeff"


@dataclass
class Change:
    """A set of changes to a rule's title, body and fields. In `fields`, None or an empty value removes the field."""

    fields: dict[str, Any] = field(default_factory=dict)
    title: str | None = None
    body: str | None = None

    def __bool__(self) -> bool:
        return bool(self.changed_parts)

    @classmethod
    def between(cls, old: Rule, new: Rule) -> Self:
        names = [name for name in new.fields | old.fields if old.fields.get(name) != new.fields.get(name)]
        title, body = (after if after != before else None for before, after in _title_and_body_pairs(old, new))
        return cls({name: new.fields.get(name) for name in names}, title, body)

    @property
    def changed_parts(self) -> list[str]:
        return [*(name for name in ("title", "body") if getattr(self, name) is not None), *self.fields]

    def applied_to(self, rule: Rule) -> Rule:
        """Applies the change to a rule. Raises BadField."""
        kept = {name: value for name, value in (rule.fields | self.fields).items() if self._keeps_field(name)}
        title = rule.title if self.title is None else " ".join(self.title.split())
        if not title:
            raise fields.BadField("title", "cannot be empty")
        body = rule.body if self.body is None else _with_unix_newlines(self.body).strip()
        return Rule(rule.slug, title, body, fields.validate_fields(kept))

    def _keeps_field(self, name: str) -> bool:
        return self.fields.get(name, True) not in (None, "", [], {})


def apply_to_text(text: str, change: Change, slug: str, name: str) -> str:
    """Returns the file's text with the change made.

    Comments, order, other fields and line endings stay. Raises BadInput.
    """
    old = rulefile.parse(text, slug, name)[0]
    new = change.applied_to(old)
    if new == old:
        return text
    for attempt in _candidate_texts(rulefile.FileLayout(text), old, new):
        with suppress(BadInput):
            if rulefile.parse(attempt, slug, name)[0] == new:
                return with_same_line_endings(text, attempt)
    raise BadInput.in_file(
        "bad_rule", name, 1, "this change would not read back as it was meant; edit the file by hand"
    )


def with_same_line_endings(original: str, text: str) -> str:
    """Converts `text` to the byte order mark and line endings of `original`. Added lines get the usual ending."""
    text = _with_unix_newlines(text.removeprefix(_BOM))
    if "\r" in original:
        old, new = (re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", one.removeprefix(_BOM)) for one in (original, text))
        usual = max(("\r\n", "\n", "\r"), key=re.findall(r"\r\n?|\n", original).count)
        known = {_with_unix_newlines(line): line for line in old}
        same = difflib.SequenceMatcher(None, list(map(_with_unix_newlines, old)), new).get_matching_blocks()
        lines = [known.get(line, line.replace("\n", usual)) for line in new]
        for before, after, size in same:
            lines[after : after + size] = old[before : before + size]
        text = "".join(lines)
    return (_BOM if original.startswith(_BOM) else "") + text


def content_hash(text: str) -> str:
    """Returns a short hash of a file's text, used to detect that it changed during an edit."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def diff(before: str, after: str, name: str = "") -> str:
    """Returns a unified diff of two texts, or empty if they are equal. The file header is added only with a `name`."""
    old, new = (_with_unix_newlines(text.removeprefix(_BOM)).splitlines() for text in (before, after))
    return "\n".join(list(difflib.unified_diff(old, new, name, name, lineterm=""))[0 if name else 2 :])


def differences(old: Rule, new: Rule) -> dict[str, dict[str, Any]]:
    """Compares two rules, and maps each changed part to its `from` and `to` values. An absent field is None."""
    pairs = {name: (old.fields.get(name), new.fields.get(name)) for name in new.fields | old.fields}
    wording = {
        name: pair
        for name, pair in zip(("title", "body"), _title_and_body_pairs(old, new), strict=True)
        if len({*pair}) > 1
    }
    return {
        name: {"from": before, "to": after} for name, (before, after) in (pairs | wording).items() if before != after
    }


def describe_differences(found: dict[str, dict[str, Any]]) -> list[str]:
    """Formats the result of `differences` as one line for each field. A list shows only its added and removed items."""
    lines = []
    for name, pair in found.items():
        before, after = pair["from"], pair["to"]
        if name == "examples":
            sides = {
                side: {"from": (before or {}).get(side), "to": (after or {}).get(side)} for side in ("match", "pass")
            }
            lines += describe_differences(
                {f"examples.{side}": one for side, one in sides.items() if one["from"] != one["to"]}
            )
        elif isinstance(before or [], list) and isinstance(after or [], list) and (before or after):
            parts = [f"- {_format_short_value(one)}" for one in before or [] if one not in (after or [])]
            parts += [f"+ {_format_short_value(one)}" for one in after or [] if one not in (before or [])]
            lines.append(f"{name}: {one_line('  '.join(parts), 300) or 'reordered'}")
        else:
            lines.append(f"{name}: {_format_short_value(before)} -> {_format_short_value(after)}")
    return lines


def _format_short_value(value: Any) -> str:
    if value in (None, ""):
        return "(none)"
    return one_line(value if isinstance(value, str) else frontmatter.dump_inline(value), 100)


def _title_and_body_pairs(old: Rule, new: Rule) -> list[tuple[str, str]]:
    return [(old.title, new.title), (old.body, new.body)]


def _with_unix_newlines(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def _candidate_texts(layout: rulefile.FileLayout, old: Rule, new: Rule) -> Iterator[str]:
    """Yields candidate texts for the edited file, the one that changes least first."""
    for source in _candidate_front_matters(layout.source, Change.between(old, new).fields):
        yield layout.render_with(source, new.title, new.body)
        yield layout.render_with(source, new.title, new.body, afresh=True)


def _insert_field(mapping: dict[str, Any], name: str, value: Any) -> dict[str, Any]:
    """Inserts a new field in the order of the field table, so that `unless` follows `command`."""
    order, pairs = list(RULE_FIELDS), list(mapping.items())
    earlier = order[: order.index(name)] if name in order else []
    at = max((n + 1 for n, key in enumerate(mapping) if str(key).lower() in earlier), default=len(pairs))
    return dict([*pairs[:at], (name, value), *pairs[at:]])


def _candidate_front_matters(source: str, changed: dict[str, Any]) -> Iterator[str]:
    if not changed:
        yield source
        return
    wanted = yaml_edit.load(source)
    spelling = {str(key).strip().lower(): key for key in wanted}
    for name, value in changed.items():
        key = name if name in wanted else spelling.get(name, name)
        if value is None:
            wanted.pop(key, None)
        else:
            wanted = wanted | {key: value} if key in wanted else _insert_field(wanted, key, value)
    for loose in (True, False):
        with suppress(ValueError, LookupError, TypeError, yaml.YAMLError):
            yield yaml_edit.update_in_place(source, wanted, loose)
    yield yaml_edit.rewrite_with_comments(source, wanted)


def ways_weakened(old: Rule, new: Rule) -> list[str]:
    """Lists the ways in which a changed rule stops less than before. Any reworded pattern counts as weaker."""
    found = []
    if not (new.applies_to_agents() or (not old.applies_to_agents() and set(old.agents) <= set(new.agents))):
        found.append(f"it is only for {', '.join(new.agents)}")
    if old.is_advice:
        return found
    if new.is_advice:
        return [*found, "it has no matcher any more"]
    if ENFORCEMENTS.index(new.enforce) > ENFORCEMENTS.index(old.enforce):
        found.append(f"its level falls from {old.enforce} to {new.enforce}")
    for entry in old.entries:
        if names := min((_narrowed_fields(entry, other) for other in new.entries), key=len):
            is_dropped = len(new.entries) < len(old.entries)
            found.append("an entry is gone" if is_dropped else f"`{'` and `'.join(names)}` may match less")
    return list(dict.fromkeys(found))


def _narrowed_fields(old: Entry, new: Entry) -> list[str]:
    """Returns the fields by which `new` can miss something that `old` matched."""
    names = [
        name
        for name, value in new.fields.items()
        if name != "when" and (name not in old.fields or not _is_at_least_as_broad(name, value, old.fields[name]))
    ]
    return names + (["when"] if not set(old.kinds) <= set(new.kinds) else [])


def _is_at_least_as_broad(name: str, new: Any, old: Any) -> bool:
    if ENTRY_FIELDS[name].role == "exempt":
        return all(one in old for one in new)
    if not isinstance(new, list):
        return bool(new <= old)  # an upper limit
    if name == "command":  # `npm` matches all that `npm install` does
        return all(any(f"{one} ".startswith(f"{wider} ") for wider in new) for one in old)
    if ENTRY_FIELDS[name].shape in ("globs", "words"):
        return all(one in new for one in old if one[0] != "!") and all(one in old for one in new if one[0] == "!")
    return all(one in new for one in old)
