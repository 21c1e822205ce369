"""Chooses which rules to show within a budget: whole ones, the best first, then titles."""

from __future__ import annotations

import os

from hardwon.base import caching, quick_json
from hardwon.base.hook_event import MARK
from hardwon.base.rule import Rule
from hardwon.base.strings import estimate_tokens, plural
from hardwon.base.workspace import Workspace
from hardwon.rules.rulebook import Rulebook, read_only_uri

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hardwon.rules.known_text import InstructionTextIndex
    from hardwon.rules.rulebook import Brief


HEADING = f"{MARK} This project's rules:"
_TITLES = "By title (`hardwon context --all` prints them whole):"
MAX_REPLY_BYTES = 9000  # the most that any client takes from a hook
ALWAYS = 1000.0  # the score of a rule that is due whatever the words: it loads always, or its scope is touched
VALIDATIONS = ("validated", "save", "lesson_seen", "lesson_applied")
_SQL = """SELECT slug, strftime('%s', max(last_at)) + 0 FROM (
        SELECT value AS slug, last_at FROM json_each(:slugs) CROSS JOIN totals AS t WHERE {wanted}
        UNION ALL SELECT value, last_at FROM json_each(:slugs) CROSS JOIN team_totals AS t WHERE {wanted}
    ) GROUP BY slug""".format(wanted="t.target = 'rule:' || value AND t.type IN ('validated', 'save')")


class ChosenRules:
    """The rules chosen for one reply.

    `rules` are shown in full. `known` are relevant, but already in an instruction file that the agent has. `too_long`
    holds a one-line pointer for each rule that can never fit. `titles` are listed by title, and `rest` counts the
    others.
    """

    def __init__(self) -> None:
        self.rules: list[Rule] = []
        self.known: list[Rule] = []
        self.too_long: dict[str, str] = {}
        self.left_out: list[str] = []
        self.titles: list[str] = []
        self.rest = 0

    @property
    def text(self) -> str:
        parts = [*(rule.text for rule in self.rules), *self.too_long.values()]
        if self.titles:
            parts.append("\n".join([_TITLES, *self.titles]))
        return "\n\n".join(filter(None, [HEADING, *parts, _omitted_rules_line(self.rest)])) if parts else ""


def score_always_loaded(book: Rulebook) -> dict[str, float]:
    return (
        dict.fromkeys(sorted(book.slugs_with_terms([""], "always")), ALWAYS) if book.has_rules_of_kind("always") else {}
    )


def score_by_scope(book: Rulebook, names: list[str]) -> dict[str, float]:
    """Scores the rules whose scope covers some files. `names` are paths from the root."""
    rules = book.prefiltered("scope", "".join(f"{name}/\n" for name in names).casefold()) if names else []
    if not rules:
        return {}
    from hardwon.base import globs

    return {rule.slug: ALWAYS for rule in rules if any(globs.matches(rule.scope, name) for name in names)}


def score_by_words(book: Rulebook, text: str, kind: str = "prompt") -> dict[str, float]:
    """Scores rules by a text's words.

    See `ranking.rank` for the kinds. A path that a prompt names brings up the rules whose scope it is in.
    """
    if not book.size or not text:
        return {}
    from hardwon.base.text.terms import search_terms

    if kind in ("command", "path") and not book.slugs_with_terms(search_terms(text), "action"):
        return {}
    from hardwon.rules.ranking import rank

    scores = dict(rank(book, text, kind=kind))
    if kind == "prompt" and book.has_rules_of_kind("scope"):
        words = [word.strip("`'\"()[],;:!?@").rstrip(".").removeprefix("./") for word in text[:4000].split()]
        scores |= score_by_scope(book, [word for word in words if "/" in word or "." in word][:20])
    return scores


def choose(
    book: Rulebook,
    scores: dict[str, float],
    budget: int,
    agents: Sequence[str] = (),
    max_bytes: int | None = None,
    known: InstructionTextIndex | None = None,
    others: Sequence[tuple[str, str, bool]] = (),
) -> ChosenRules:
    """Chooses the rules to show within `budget` tokens: by priority, then by score weighted by confidence.

    Any remaining room goes to the titles of `others`, which are rows of `Rulebook.titles`.
    """
    briefs = book.summaries(list(scores))
    narrow = book.get_many([one[0] for one in briefs if one[-1]] + [one[0] for one in others if one[-1]])
    unwanted = {rule.slug for rule in narrow if not _applies_to_agent_and_branch(rule, agents, book)}
    briefs = [brief for brief in briefs if brief[0] not in unwanted]
    if len(briefs) > 1:
        trust = _confidence_by_slug(book, briefs)
        briefs.sort(key=lambda brief: (-brief[1], -scores[brief[0]] * (1 + trust[brief[0]] / 2), brief[0]))
    choice = ChosenRules()
    sizes = {slug: size + 2 for slug, _, _, _, size, _, _ in briefs}
    if known:
        likely = [slug for slug, _, _, _, _, title, _ in briefs if known.may_contain(title)]
        choice.known = [rule for rule in book.get_many(likely) if known.has_rule(rule)]
        unwanted |= {rule.slug for rule in choice.known}
    sizes = {slug: size for slug, size in sizes.items() if slug not in unwanted}
    titles = {slug: line for slug, line, _ in others if slug not in unwanted}
    if known:
        titles = {slug: line for slug, line in titles.items() if not known.contains(line.partition(" [")[0])}
    room = min(budget * 4, max_bytes or budget * 4) - len(HEADING)
    unscored = sum(_byte_size(line) for slug, line in titles.items() if slug not in sizes)
    if sum(sizes.values()) + unscored + (len(_TITLES) if unscored else 0) + 2 > room and len(sizes | titles) > 1:
        room -= len(_omitted_rules_line(len(sizes | titles))) + 2
    room = _add_rules(choice, book, sizes, room)
    _add_titles(choice, titles, room)
    return choice


def fits_in_recall_budget(rule: Rule, budget: int) -> bool:
    return len(HEADING) + _byte_size(rule.text) + 1 <= min(budget * 4, MAX_REPLY_BYTES)


def oversized_rule_warning(rule: Rule, budget: int) -> str:
    """Returns a warning for the person, if the rule can never be shown whole."""
    if fits_in_recall_budget(rule, budget):
        return ""
    limit, remedy = f"the budget of {budget:,}", "split it, or raise `budget`"
    if not fits_in_recall_budget(rule, MAX_REPLY_BYTES):
        limit, remedy = f"the {MAX_REPLY_BYTES // 4:,} that a client takes", "split it"
    size = f"rule:{rule.slug} takes {estimate_tokens(rule.text):,} tokens and does not fit {limit}"
    return f"{size}, so the agent is shown only its title and path; {remedy}"


def _add_rules(choice: ChosenRules, book: Rulebook, sizes: dict[str, int], room: int) -> int:
    """Adds whole rules to the choice while they fit, and returns the room that is left."""
    chosen, whole_room = [], room
    paths = book.paths_by_slug() if max(sizes.values(), default=0) > room else {}
    for slug, size in sizes.items():
        if size <= room:
            chosen.append(slug)
            room -= size
        elif (
            size > whole_room
            and (line := _line_for_oversized_rule(book, slug, paths[slug]))
            and _byte_size(line) < room
        ):
            choice.too_long[slug] = line
            room -= _byte_size(line) + 1
        else:
            choice.left_out.append(slug)
    choice.rules = book.get_many(chosen)
    return room


def _line_for_oversized_rule(book: Rulebook, slug: str, path: str) -> str:
    rule = book.get(slug)
    where = book.workspace.relative(path)
    return f"{rule.type_prefix}{rule.title} (rule:{slug})\nToo long to show here. Read {where}" if rule else ""


def _add_titles(choice: ChosenRules, titles: dict[str, str], room: int) -> None:
    """Adds title lines to the choice while they fit, first those of relevant rules that did not fit whole."""
    shown = {rule.slug for rule in choice.rules} | set(choice.too_long)
    waiting = [slug for slug in dict.fromkeys([*choice.left_out, *titles]) if slug not in shown]
    room -= len(_TITLES) + 2
    for slug in waiting:
        if slug in titles and (size := _byte_size(titles[slug])) <= room:
            choice.titles.append(titles[slug])
            room -= size
    choice.rest = len(waiting) - len(choice.titles)


def _byte_size(line: str) -> int:
    return len(line.encode(errors="replace")) + 1


def _applies_to_agent_and_branch(rule: Rule, agents: Sequence[str], book: Rulebook) -> bool:
    if agents and not rule.applies_to_agents(*agents):
        return False
    # An enforced rule is worth knowing ahead of a switch; advice for another branch is noise.
    if rule.branches and rule.is_advice:
        from hardwon.guard.effects.branches import branch_matches

        return branch_matches(rule.branches, book.workspace.branch)
    return True


def _omitted_rules_line(count: int) -> str:
    return f"({plural(count, 'more rule')} left out; see `hardwon list`)" if count else ""


def _confidence_by_slug(book: Rulebook, briefs: list[Brief]) -> dict[str, float]:
    from hardwon.base import clock
    from hardwon.base.rule import fade_confidence

    validated = last_validation_times(book.workspace, [brief[0] for brief in briefs])
    rate, now = book.config.decay_rate, clock.now()
    return {
        slug: fade_confidence(base, now - (max(validated.get(slug) or 0, created) or now), rate)
        for slug, _, base, created, _, _, _ in briefs
    }


def last_validation_times(workspace: Workspace, slugs: list[str]) -> dict[str, float]:
    """Returns when each rule was last validated, in seconds since the epoch."""
    sqlite3 = caching.import_sqlite()
    try:
        # It only ranks, so a view that lacks the last moments is good enough, and needs no lock.
        db = sqlite3.connect(read_only_uri(os.path.join(workspace.private, "hardwon.db")), uri=True)
        try:
            return dict(db.execute(_SQL, {"slugs": quick_json.dumps(slugs)}))
        finally:
            db.close()
    except sqlite3.Error:
        return {}
