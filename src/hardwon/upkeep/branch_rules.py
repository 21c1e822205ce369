"""Reports what a branch does to the rules, for `check --base`, so that a branch cannot weaken its own check."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from hardwon.base import git
from hardwon.base.errors import BadInput
from hardwon.base.listing import ARCHIVE
from hardwon.base.rule import Rule
from hardwon.base.workspace import FOLDER, Workspace
from hardwon.guard.matchers import describe
from hardwon.inbox import drift, instruction_lines
from hardwon.inbox.documents.instruction_files import InstructionLines
from hardwon.inbox.proof import soundness
from hardwon.rules import configfile, rulefile
from hardwon.rules.changes import describe_differences, differences, ways_weakened
from hardwon.rules.rulebook import Rulebook

_RULES = f"{FOLDER}/rules/"


def base_branch_rule_versions(workspace: Workspace, base: str) -> dict[str, list[Rule]]:
    """Returns the base branch's version of each rule that this branch has changed, grouped by workspace root."""
    root, found = workspace.outermost.root, defaultdict(list)
    for path in _changed_files(root, base):
        with suppress(BadInput):  # it is new, or was not in force
            rule = rulefile.parse(git.blob_text(root, f"{base}:./{path}"), _slug_of_path(path), path)[0]
            found[os.path.normpath(os.path.join(root, path.partition(_RULES)[0]))].append(rule)
    return found


@dataclass
class ChangedRule:
    """A rule that the branch adds or changes.

    `change` is "added" or "changed".
    """

    rule: str
    title: str
    path: str
    change: str
    words: str
    examples: int

    @property
    def text(self) -> str:
        verb = "adds" if self.change == "added" else "changes"
        return f"This branch {verb} rule:{self.rule} ({self.title}): {self.words}"


def changed_rules(workspace: Workspace, base: str) -> list[ChangedRule]:
    """Returns the rules that the branch adds or changes, and that can be read."""
    root, found = workspace.outermost.root, []
    for path in _changed_files(root, start := _merge_base(root, base)):
        if isinstance(new := _read_rule_or_problem(root, path), Rule):
            level, watched = "advice" if new.is_advice else new.enforce, "; or ".join(map(describe, new.entries))
            try:
                old = rulefile.parse(git.blob_text(root, f"{start}:./{path}"), new.slug, path)[0]
                change, words = "changed", "; ".join(describe_differences(differences(old, new)))
            except BadInput:
                change, words = "added", f"{level} on {watched}" if watched else level
            examples = sum(map(len, new.examples.values()))
            found += [ChangedRule(new.slug, new.title, path, change, words, examples)] if words else []
    return found


@dataclass
class StaleRuleOrInstruction:
    """A rule or instruction line that the branch makes stale.

    `rule` is empty for a line of an instruction file.
    """

    rule: str
    path: str
    line: int
    text: str


def made_stale_by_branch(book: Rulebook, base: str) -> list[StaleRuleOrInstruction]:
    """Returns the rules and instruction lines that this branch makes stale, such as by deleting a path they name."""
    workspace, paths = book.workspace, book.paths_by_slug()
    root, start = workspace.root, _merge_base(workspace.root, base)
    rules = book.project_rules()
    lines = InstructionLines.read_from_disk(root, {rule.source for rule in rules if rule.quote})
    sources = {*lines.texts, *(rule.source for rule in rules if rule.quote)}
    before = InstructionLines({name: git.blob_text(root, f"{start}:./{name}") for name in sources})
    had = "".join(f"/{name}/\n" for name in git.run_and_list_names(root, "ls-tree", "-rz", "--name-only", start) or ())
    touched = git.output(root, "diff", "--unified=0", start, "--", "*package.json", "*akefile", "*.mk") or ""

    def existed_at_base(what: str) -> bool:
        name = what.split("`")[1]
        return f"/{name}/" in had if what.startswith("`") else name in touched

    found, own = [], {one.rule for one in changed_rules(workspace, base)}
    for one in drift.find_stale_rules(root, rules, lines):
        named = [*(f"`{path}`" for path in one.gone), *one.tasks]
        if (
            (one.has_lost_quote and before.find(one.rule.quote))
            or any(map(existed_at_base, named))
            or one.rule.slug in own
        ):
            found.append(StaleRuleOrInstruction(one.rule.slug, workspace.relative(paths[one.rule.slug]), 0, one.text))
    for file, mention in instruction_lines.stale_mentions(root, lines):
        if existed_at_base(mention.what):
            found.append(
                StaleRuleOrInstruction("", file, mention.line, f"{file}:{mention.line} is stale: {mention.description}")
            )
    return found


@dataclass
class FaultyRule:
    rule: str
    path: str
    problems: list[str]

    @property
    def text(self) -> str:
        return f"This branch leaves rule:{self.rule} faulty: {'; '.join(self.problems)}"


def faulty_rules(workspace: Workspace, base: str) -> list[FaultyRule]:
    """Returns the rule files that the branch adds or changes, and that are broken or fail their own examples."""
    root, found = workspace.outermost.root, []
    wrappers = configfile.read(workspace)[0].wrappers
    for path in (
        path for path in _changed_files(root, _merge_base(root, base)) if os.path.lexists(os.path.join(root, path))
    ):
        rule = _read_rule_or_problem(root, path)
        problems = [rule] if isinstance(rule, str) else soundness.failing_examples(rule, wrappers)
        found += [FaultyRule(_slug_of_path(path), path, problems)] if problems else []
    return found


@dataclass
class WeakenedRule:
    """A rule that the branch removes, breaks or weakens.

    `change` is "removed", "broken" or "weakened".
    """

    rule: str
    title: str
    path: str
    change: str
    reasons: list[str]

    @property
    def text(self) -> str:
        verb = {"removed": "removes", "broken": "breaks", "weakened": "weakens"}[self.change]
        return f"This branch {verb} rule:{self.rule} ({self.title})" + (
            f": {'; '.join(self.reasons)}" if self.reasons else ""
        )


def weakened_rules(workspace: Workspace, base: str) -> list[WeakenedRule]:
    """Returns the rules that the branch removes, breaks or weakens, those of nested workspaces included."""
    root = workspace.outermost.root
    paths = _changed_files(root, start := _merge_base(root, base))
    now = {path: _read_rule_or_problem(root, path) for path in paths if os.path.lexists(os.path.join(root, path))}
    found = []
    for path in paths:
        try:
            old = rulefile.parse(git.blob_text(root, f"{start}:./{path}"), _slug_of_path(path), path)[0]
        except BadInput:  # it is new, or was not in force
            continue
        new = now.get(path)
        if isinstance(new, Rule):
            change, reasons = "weakened", ways_weakened(old, new)
        else:
            change, reasons = ("broken", [new]) if new else ("removed", [])
        beside = [rule for other, rule in now.items() if other.partition(_RULES)[0] == path.partition(_RULES)[0]]
        if reasons or (change == "removed" and not any(_replaces_rule(rule, old) for rule in beside)):
            found.append(WeakenedRule(old.slug, old.title, path, change, reasons))
    return found


def _merge_base(root: str, base: str) -> str:
    return (git.output(root, "merge-base", "--end-of-options", base, "HEAD") or "").strip()


def _changed_files(root: str, base: str) -> list[str]:
    """Returns the rule files that differ between a commit and the disk."""
    options = ("--name-only", "--no-renames", "--relative", "-z", "--end-of-options")
    listed = git.run_and_list_names(root, "diff", *options, base, "--", f":(glob)**/{_RULES}**") if base else []
    return [path for path in listed or [] if _slug_of_path(path)]


def _replaces_rule(rule: Rule | str, old: Rule) -> bool:
    """Returns whether a rule replaces an old one, after a rename or a merge."""
    return isinstance(rule, Rule) and not ways_weakened(old, rule) and (not old.is_advice or old.title == rule.title)


def _slug_of_path(path: str) -> str:
    """Returns the rule slug for a file's path, or empty if the file is not an active rule."""
    parts = path.partition(_RULES)[2].lower().split("/")
    is_rule = parts[-1].endswith(".md") and parts[-1] != "readme.md"
    return "/".join(parts)[:-3] if is_rule and not any(one == ARCHIVE or one[0] == "." for one in parts) else ""


def _read_rule_or_problem(root: str, path: str) -> Rule | str:
    """Returns the rule, or what is wrong with its file."""
    try:
        return rulefile.read(os.path.join(root, path), _slug_of_path(path), path)[0]
    except BadInput as error:
        return error.message


@dataclass
class BranchReport:
    changed: list[ChangedRule] = field(default_factory=list)
    weakened: list[WeakenedRule] = field(default_factory=list)
    faulty: list[FaultyRule] = field(default_factory=list)
    stale: list[StaleRuleOrInstruction] = field(default_factory=list)
