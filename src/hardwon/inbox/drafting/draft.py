"""Defines a draft: a rule, or a change to one, that is not in force yet."""

import difflib
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from hardwon.base.errors import BadInput
from hardwon.base.names import slugify
from hardwon.base.rule import DEFAULTS, MATCHING, SHORT_FORM, Entry, Rule, ordered_union
from hardwon.base.tool_call import ToolCall
from hardwon.guard import examples
from hardwon.guard.examples import Example, failing_examples
from hardwon.guard.secrets import redact
from hardwon.rules import changes, fields, frontmatter, rulefile
from hardwon.rules.fields import flatten_single_match_entry, validate_fields
from hardwon.store.items import Evidence, Item
from hardwon.store.proposals import Proposal

MATCHER_FIELDS = (*SHORT_FORM, "match")
MAX_BYTES = 32 * 1024
# No fields of the rule: a file may give its title in the front matter, and a draft cites its evidence there.
_WORDING = ("title", "description", "because")


@dataclass
class Draft:
    """A rule, or an amendment, that is not in force yet.

    `rule` is the whole rule as it would be. For an amendment, `amends` is the rule in force.

    A draft `by_model` must bring examples of both kinds. `items` are the pending items that it answers, and `evidence`
    is what else it comes from. `problems` says why its text could not be read. `proposal` is set once it is queued.
    A `personal` one is for all of the user's projects. `chosen` holds the fields that the person set themselves.
    It takes the place of the proposals that it `supersedes`.

    `origin`, `key` and `note` become its proposal's, and `lesson` is the id of the lesson that it would promote.
    `because` holds the ids that its file cites.
    """

    rule: Rule
    amends: Rule | None = None
    by_model: bool = False
    items: Sequence[Item] = ()
    evidence: list[Evidence] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    proposal: Proposal | None = None
    personal: bool = False
    chosen: dict[str, Any] = field(default_factory=dict)
    supersedes: Sequence[Proposal] = ()
    needs_examples: bool = True  # if it is `by_model`
    origin: str = "teach"
    key: str = ""
    note: str = ""
    lesson: str = ""
    because: Sequence[str] = ()

    @classmethod
    def from_proposal(cls, proposal: Proposal, in_force: Rule | None, edited: Rule | None = None) -> Self:
        """Builds a draft from a queued proposal. `in_force` is the current version of the rule that it amends."""
        draft = cls(edited or proposal.rule, in_force, evidence=proposal.evidence, proposal=proposal)
        draft.personal, draft.origin = proposal.personal, proposal.origin
        if proposal.amends and in_force is None:
            draft.problems = [f"rule:{proposal.amends}, which it changes, is no longer in force"]
        elif in_force and not edited:
            merged = proposal.rule_if_accepted(in_force)
            try:
                draft.rule = Rule(merged.slug, merged.title, merged.body, fields.validate_fields(merged.fields))
            except fields.BadField as error:
                draft.problems = [f"it no longer fits rule:{in_force.slug}, which was edited since ({error.message})"]
        return draft

    @classmethod
    def parse(cls, text: str, name: str, items: Sequence[Item] = (), amends: Rule | None = None) -> Self:
        """Parses a draft from a rule file that a model wrote. `name` is used in error messages.

        The file of an amendment holds only the fields that change.
        """
        unread = cls(Rule("draft", amends.title if amends else ""), amends, True, items, origin="agent")
        try:
            if len(text.encode(errors="replace")) > MAX_BYTES:
                raise frontmatter.MalformedYaml(1, f"a draft may have {MAX_BYTES // 1024} KB")
            layout = rulefile.FileLayout(text)
            unread.rule.title = layout.title or unread.rule.title
            if problems := _unknown_field_errors(layout.front, name):
                return replace(unread, problems=problems)
            rule = (
                _parse_amendment(amends, text, layout, name)
                if amends
                else _limit_to_folder_of_items(items, _parse_new_rule(text, layout, name))
            )
        except frontmatter.MalformedYaml as error:
            return replace(unread, problems=[f"{name}:{error.line}: {error}"])
        except BadInput as error:
            return replace(unread, problems=[error.message])
        return replace(unread, rule=rule)

    @property
    def was_drafted_automatically(self) -> bool:
        """Returns whether Hardwon drafted this by itself, rather than at a person's or an agent's request.

        Such a draft never amends a rule or replaces a proposal.
        """
        return self.origin not in ("agent", "model", "teach")

    @property
    def retires(self) -> bool:
        """Returns whether accepting it archives the rule that it `amends`."""
        return self.origin == "retirement"

    @property
    def changes(self) -> dict[str, dict[str, Any]]:
        """Returns the old and new value of each part that an amendment changes."""
        return changes.differences(self.amends, self.rule) if self.amends else {}

    @property
    def diff(self) -> str:
        """Returns a unified diff, or empty for a new rule."""
        return changes.diff(rulefile.render(self.amends), rulefile.render(self.rule)) if self.amends else ""

    @property
    def text(self) -> str:
        """Returns the text that a person approves: the rule file, or the diff."""
        if self.retires:
            return f"Retire rule:{self.rule.slug}: its file moves to the archive."
        return self.diff or rulefile.render(self.rule).rstrip()

    @property
    def all_evidence(self) -> list[Evidence]:
        return [*(piece for item in self.items for piece in item.as_evidence), *self.evidence]


def matcher_fields_of(rule: Rule) -> dict[str, Any]:
    """Returns the fields that decide which calls match."""
    return {name: rule.fields[name] for name in MATCHER_FIELDS if name in rule.fields}


def carry_over_valid_examples(old: Rule, new: Rule) -> Rule:
    """Returns the new rule with the old rule's examples added, except those that it would now get wrong."""
    untrue = examples.failing_examples(new.with_fields(examples=old.examples))
    merged = {}
    for side in ("match", "pass"):
        kept = [one for one in old.examples.get(side, []) if (side, one) not in untrue]
        if listed := ordered_union(kept, new.examples.get(side, [])):
            merged[side] = listed
    return Rule(new.slug, new.title, new.body, fields.validate_fields(new.fields | {"examples": merged}))


def as_advice(rule: Rule, folders: Sequence[str] = ()) -> Rule:
    """Converts a rule to advice by removing its matchers. It is scoped to the files it watched, or to `folders`."""
    watched = [glob for glob in rule.values("paths") if not glob.startswith("!")]
    scope = list(dict.fromkeys(rule.scope or watched or (f"{folder}/**" for folder in folders if folder)))
    kept = {name: value for name, value in rule.fields.items() if name not in MATCHING}
    return Rule(rule.slug, rule.title, rule.body, kept | ({"scope": scope} if scope else {}))


def with_call_example(rule: Rule, recent: list[ToolCall]) -> Rule:
    """Adds the command that prompted a rule to its examples, if it is short and safe to commit."""
    cases = [examples.example_from_tool_call(action) for action in recent if action.command]
    fit = [case for case in cases if len(case) <= 120 and not any(mark in case for mark in ("\n", " /", "[REDACTED]"))]
    known = rule.examples.get("match", [])
    new = [case for case in fit if case not in known and not rule.requires and examples.matches_example(rule, case)][:1]
    if not new or examples.failing_examples(
        added := rule.with_fields(examples={**rule.examples, "match": [*new, *known]})
    ):
        return rule
    return added


def _unknown_field_errors(front: frontmatter.FrontMatter, name: str) -> list[str]:
    """Returns an error message for each unknown field in a draft.

    A rule file may have custom fields, but in a draft one is probably a misspelt matcher that would do nothing.
    """
    problems = []
    for key in front.fields:
        if key.strip().lower() not in (*DEFAULTS, *_WORDING):
            near = difflib.get_close_matches(key.lower(), DEFAULTS, 1)
            hint = f"did you mean `{near[0]}`?" if near else "`hardwon guide` lists the fields"
            problems.append(f"{name}:{front.line_number_of(key)}: unknown field {key!r}; {hint}")
    return problems


def _parse_new_rule(text: str, layout: rulefile.FileLayout, name: str) -> Rule:
    rule, warnings = rulefile.parse(text, "draft", name)
    if warnings:
        raise BadInput("bad_rule", warnings[0])
    if "match" in rule.fields and not rule.match:  # in a person's file this is a note
        hint = "give an entry, such as {command: 'npm install'}"
        raise BadInput(
            "bad_rule", f"{name}:{layout.front.line_number_of('match')}: match: text matches nothing; {hint}"
        )
    if not any(map(str.isalnum, layout.title)):
        raise BadInput("bad_rule", f"{name}:1: it has no title; add a line `# TITLE` below the front matter")
    kept = {key: value for key, value in rule.fields.items() if key.strip().lower() not in (*_WORDING, "quote")}
    return Rule(slugify(redact(rule.title)), rule.title, rule.body, fields.flatten_single_match_entry(kept))


def _limit_to_folder_of_items(items: Sequence[Item], rule: Rule) -> Rule:
    """Limits a rule to the folder of the nested instruction file that it was drafted from."""
    folders = {item.folder for item in items}
    if len(folders) != 1 or not (folder := folders.pop()):
        return rule
    if (narrowed := limit_to_folder(rule, folder, allow_wrong_examples=True)) is None:
        raise BadInput("bad_rule", f"it must hold only in {folder}/: limit it with `paths` or `folder`")
    return narrowed  # the proof reports an example that it gets wrong


def _parse_amendment(old: Rule, text: str, layout: rulefile.FileLayout, name: str) -> Rule:
    given = {key.strip().lower(): value for key, value in layout.front.fields.items()}
    given = {key: value for key, value in given.items() if key not in _WORDING}
    if not given and not layout.title:
        raise BadInput("bad_rule", f"{name}:1: the file is empty")
    if not given and (stray := re.search(rf"(?im)^({'|'.join(DEFAULTS)}):", text)):
        line = text.count("\n", 0, stray.start()) + 1
        raise BadInput("bad_rule", f"{name}:{line}: fields go at the very top, between lines of ---")
    title, body = layout.title, layout.body
    if title and not re.search(rf"(?m)^\ufeff?\s*#+[ \t]+{re.escape(title)}|^title:", text):
        # With no heading, the prose is one more reason.
        title, body = "", "\n\n".join(filter(None, [old.body, f"{title}\n{body}".strip()]))
    # The short form and `match` cannot stand together: `match` takes its place, and it goes into a lone entry.
    if given.get("match"):
        given = dict.fromkeys(SHORT_FORM) | given
    elif len(old.match) == 1 and (moved := {key: given.pop(key) for key in SHORT_FORM if key in given}):
        given["match"] = [{key: value for key, value in (old.match[0] | moved).items() if value is not None}]
    try:
        new = changes.Change(given, title or None, body or None).applied_to(old)
    except fields.BadField as error:
        raise BadInput("bad_rule", f"{name}:{layout.front.line_number_of(error.field)}: {error.message}") from None
    if "match" in given:
        new = Rule(
            new.slug, new.title, new.body, new.fields if old.match else fields.flatten_single_match_entry(new.fields)
        )
    return carry_over_valid_examples(old, new) if given.get("examples") else new


def limit_to_folder(rule: Rule, folder: str, allow_wrong_examples: bool = False) -> Rule | None:
    """Limits a rule's paths and commands to a folder. Returns None if its fields cannot express that."""
    if not (folder := folder.strip("/")):
        return rule
    if any(entry.kinds in (("tool",), ("reply",)) for entry in rule.entries):
        return None
    fields = {name: value for name, value in rule.fields.items() if name not in (*SHORT_FORM, "load")}
    fields["match"] = [_limit_entry_to_folder(entry, folder) for entry in rule.entries]
    fields["examples"] = {
        side: [_move_example_into_folder(one, folder) for one in cases] for side, cases in rule.examples.items()
    }
    fields["scope"] = _limit_globs_to_folder(rule.scope, folder)
    try:
        found = Rule(rule.slug, rule.title, rule.body, flatten_single_match_entry(validate_fields(fields)))
    except BadInput:
        return None
    if not (wrong := failing_examples(found)):
        return found
    # An example that is wrong inside the folder was written from the project's root, and stays as it was.
    kept = {
        side: [old if (side, new) in wrong else new for old, new in zip(cases, found.examples[side], strict=True)]
        for side, cases in rule.examples.items()
        if cases
    }
    found = found.with_fields(examples=kept)
    return found if allow_wrong_examples or not failing_examples(found) else None


def _limit_entry_to_folder(entry: Entry, folder: str) -> dict[str, Any]:
    fields = dict(entry.fields)
    runs = entry.kinds in (("command",), ("message",))
    # "Test before you commit" is about the edits in the folder, wherever the commit is made.
    counts_edits = entry.kinds == ("command",) and any(isinstance(one, str) for one in entry.values("requires"))
    if "paths" in fields or counts_edits or not runs:
        fields["paths"] = _limit_globs_to_folder(entry.values("paths"), folder)
    if "folder" in fields or (runs and not counts_edits):
        fields["folder"] = _limit_globs_to_folder(entry.values("folder"), folder)
    if "requires" in fields:
        fields["requires"] = [_limit_requirement_to_folder(one, folder) for one in fields["requires"]]
    return fields


def _limit_requirement_to_folder(required: Any, folder: str) -> Any:
    if not isinstance(required, dict):
        return required
    ((sort, given),) = required.items()
    if sort == "any":
        return {sort: [_limit_requirement_to_folder(one, folder) for one in given]}
    if sort not in ("read", "changed"):
        return required
    # The text may mean the folder's CHANGELOG.md or the project's, so either will do.
    named = given if isinstance(given, list) else [given]
    return {
        sort: [
            *named,
            *(glob for one in named if "/" in one for glob in _limit_globs_to_folder([one], folder) if glob != one),
        ]
    }


def _limit_globs_to_folder(globs: list[str], folder: str) -> list[str]:
    """Rewrites globs to match only inside a folder, as if they were in that folder's .gitignore.

    A glob that already starts with the folder is kept.
    """
    base = re.sub(r"[\[*?{]", r"[\g<0>]", folder)
    found = [f"{base}/**"] if all(glob.startswith("!") for glob in globs) else []
    for glob in globs:
        sign, name = "!" if glob.startswith("!") else "", glob.removeprefix("!")
        plain = name.removeprefix("./").lstrip("/")
        if f"{plain}/".startswith(f"{folder}/"):
            found.append(sign + base + (plain[len(folder) :] or "/**"))
        elif plain in ("", ".", "*", "**") and not name.startswith("/"):
            found.append(f"{sign}{base}/**")
        else:
            joined = posixpath.normpath(posixpath.join(base, "" if "/" in name.rstrip("/") else "**", plain))
            found.append(sign + joined + ("/" if plain.endswith("/") else ""))
    return found


def _move_example_into_folder(example: Example, folder: str) -> Example:
    parts: dict[str, Any] = {"command": example} if isinstance(example, str) else dict(example)
    for key in parts.keys() & {"path", "read"} | ({"cwd"} if "command" in parts else set()):
        given = parts.get(key, "")
        if not f"{given}/".startswith(f"{folder}/"):
            parts[key] = posixpath.normpath(posixpath.join(folder, given))
    return parts
