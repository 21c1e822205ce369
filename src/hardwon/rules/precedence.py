"""Finds the personal rules that contradict a project's rules, and are therefore not enforced in that project."""

from collections.abc import Iterator

from hardwon.base.rule import Rule
from hardwon.base.text.negation import find_negations, is_negated
from hardwon.base.text.terms import stem
from hardwon.base.text.tokens import tokenise
from hardwon.guard import examples
from hardwon.guard.index import RuleIndex
from hardwon.guard.judging import candidate_rules
from hardwon.rules.conflicts import ConflictIndex, cover_different_folders

_RUNNING = ("use", "run", "prefer")
_EMPHASIS = ("always", "must")


def find_overruled(personal: list[Rule], project: list[Rule]) -> dict[str, str]:
    """Maps the slug of each overruled personal rule to the slug of the project rule that overrules it."""
    conflicts = ConflictIndex(_recommended_commands)
    for rule in project:
        conflicts.add(rule)
    index = RuleIndex(project) if any(map(_only_warns, personal)) else None
    winners = {}
    for rule in personal:
        found = [project[at] for at in sorted(conflicts.conflicts_with(rule))]
        found += _rules_with_negated_title(rule, project)
        if index and _only_warns(rule):
            found += _rules_with_opposite_examples(rule, index)
        if winner := next((one for one in found if not cover_different_folders(rule, one, "folder", "paths")), None):
            winners[rule.slug] = winner.slug
    return winners


def _only_warns(rule: Rule) -> bool:
    return not rule.is_advice and rule.enforce not in ("deny", "ask")


def _recommended_commands(rule: Rule) -> Iterator[str]:
    """Yields the commands that a rule recommends, in its text or its `pass` examples."""
    tokens = tokenise(f"{rule.title}.\n{rule.body}")
    passing = [one for one in rule.examples.get("pass", ()) if isinstance(one, str) and one.strip()]
    banned = {name for pattern in rule.values("command") for name in pattern.split()[0].split("|")}
    for at, token in enumerate(tokens):
        words = token.text.strip("`").split() if token.kind in ("code", "word") else []
        is_told = at > 0 and tokens[at - 1].folded in _RUNNING
        shown = [one for one in passing if one.split()[:1] == words[:1] and words[0] not in banned]
        if words and (is_told or shown) and not is_negated(tokens, at):
            following = [one.text for one in tokens[at + 1 : at + 3] if one.kind == token.kind == "word"]
            lines = [" ".join(words + following), *shown] if is_told else shown
            yield from (line for line in lines if not examples.matches_example(rule, line))


def _rules_with_negated_title(rule: Rule, project: list[Rule]) -> list[Rule]:
    """Returns the project rules whose title is the negation of this rule's title."""
    words, negated = _title_words(rule.title)
    rarest = max(words, key=len, default="")[:-1]  # a stem's last letter may differ from its word's
    alike = [
        (one, *_title_words(one.title)) for one in project if rarest in one.title.casefold() or not rarest.isascii()
    ]
    return [one for one, same, other in alike if same == words and negated != other and negated.isdisjoint(other)]


def _title_words(title: str) -> tuple[set[str], set[str]]:
    """Returns the stems of a title's words, and those of them that are negated."""
    tokens = tokenise(title.replace("`", ""))
    skipped = {at for _, start, end in find_negations([one.folded for one in tokens]) for at in range(start, end)}
    sides: dict[bool, set[str]] = {True: set(), False: set()}
    for at, token in enumerate(tokens):
        if token.kind in ("word", "quote") and at not in skipped and token.folded not in _EMPHASIS:
            sides[is_negated(tokens, at)].add(stem(token.folded, only_inflections=True))
    return sides[True] | sides[False], sides[True] - sides[False]


def _rules_with_opposite_examples(rule: Rule, project: RuleIndex) -> list[Rule]:
    """Returns the project rules that stop one of this rule's `pass` examples, while this rule stops one of theirs."""
    found = []
    for example in rule.examples.get("pass", ()):
        found += [
            one
            for one in candidate_rules(project, examples.call_from_example(example))
            if examples.matches_example(one, example)
        ]
    return [
        one for one in found if any(examples.matches_example(rule, example) for example in one.examples.get("pass", ()))
    ]
