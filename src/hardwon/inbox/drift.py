"""Finds stale rules: their line in an instruction file has changed, or they name a deleted path or script."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hardwon.base import globs
from hardwon.base.commit_log import RemovedPathsAndTasks, path_named_by_glob
from hardwon.base.rule import Entry, Rule
from hardwon.base.strings import checksum, one_line
from hardwon.guard import requirements
from hardwon.guard.matchers import requires
from hardwon.inbox.documents.instruction_files import InstructionLine, InstructionLines, normalise_for_comparison


@dataclass
class StaleRule:
    """Describes how a rule has gone stale.

    `line` is the edited version of the line that it quotes. `gone` maps each missing path to its new name, and `tasks`
    describes missing scripts.
    """

    rule: Rule
    has_lost_quote: bool = False
    line: InstructionLine | None = None
    gone: dict[str, str] = field(default_factory=dict)
    tasks: list[str] = field(default_factory=list)

    @property
    def reasons(self) -> list[str]:
        found = [f"`{old}` is now `{new}`" if new else f"`{old}` is gone" for old, new in self.gone.items()]
        found += [f"{task} is gone" for task in self.tasks]
        if self.line:
            found.insert(0, f'its line in {self.line.source} now says "{one_line(self.line.quote, 200)}"')
        elif self.has_lost_quote:
            found.insert(0, f'its line is gone from {self.rule.source}: "{one_line(self.rule.quote, 200)}"')
        return found

    @property
    def text(self) -> str:
        return f"rule:{self.rule.slug} is stale: {'; '.join(self.reasons)}"

    @property
    def key(self) -> str:
        """Returns a key for this finding that is the same in every clone of the repository."""
        now = self.line and normalise_for_comparison(self.line.quote)
        return f"stale {checksum(self.rule.slug, self.has_lost_quote, now, sorted(self.gone.items()), self.tasks)}"


def find_stale_rules(root: str, rules: Sequence[Rule], lines: InstructionLines | None = None) -> list[StaleRule]:
    found = [StaleRule(rule) for rule in rules if rule.source != "starter"]
    if quoting := [one for one in found if one.rule.quote]:
        lines = lines or InstructionLines.read_from_disk(root, {one.rule.source for one in quoting})
        taken = {normalise_for_comparison(one.rule.quote) for one in quoting}
        for one in (one for one in quoting if not lines.find(one.rule.quote)):
            one.has_lost_quote, one.line = True, lines.find_reworded(one.rule.quote, one.rule.source, taken)
    leftovers, named = RemovedPathsAndTasks(root), [paths_expected_by_rule(one.rule) for one in found]
    # A bare name, such as `dist/`, holds in any folder.
    gone = leftovers.removed_paths(
        path
        for paths in named
        for path, is_anywhere in paths.items()
        if not (is_anywhere and leftovers.exists_in_any_folder(path))
    )
    for one, paths in zip(found, named, strict=True):
        one.gone = {path: gone[path] for path in paths if path in gone}
        steps = (requires.required_steps([step]) for step in one.rule.values("requires"))
        tasks = [requirements.describe_impossible_steps(leftovers, step) for step in steps]
        one.tasks = [task for task in dict.fromkeys(tasks) if task.startswith("the ")]
    return [one for one in found if one.reasons]


def paths_expected_by_rule(rule: Rule) -> dict[str, bool]:
    """Returns the paths that a rule expects to exist, each with a flag for whether it may be in any folder."""
    wanted = [glob for entry in rule.entries if _needs_paths_to_exist(entry) for glob in entry.values("paths")]
    listed = [*wanted, *rule.scope, *(f"/{glob.lstrip('/')}" for glob in rule.values("folder") if glob[0] not in "!.")]
    choices = [one for glob in listed if glob[0] != "!" for one in globs.expand_braces(glob)]
    found = {path_named_by_glob(glob): "/" not in glob.rstrip("/") for glob in choices}
    for sort, values in requires.required_steps(rule.values("requires")):
        found |= {requirements.path_needed_by_step(sort, value): "/" not in value for value in values}
    return {path: is_anywhere for path, is_anywhere in found.items() if path}


def _needs_paths_to_exist(entry: Entry) -> bool:
    """Returns whether an entry is stale once its paths are gone.

    A ban on creating, committing or reading a file is not, since that file is meant to be absent.
    """
    is_only_path = entry.fields.keys() <= {"when", "paths", "new", "branches", "unless_asked"}
    return not (is_only_path and ("new" in entry.fields or {"modify", "delete", "finish"}.isdisjoint(entry.kinds)))
