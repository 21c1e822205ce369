"""Finds themes, the requests that a person really keeps repeating, and drafts reminders for them."""

import posixpath
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from statistics import mean, median
from typing import Any

from hardwon.base.errors import BadInput
from hardwon.base.names import slugify
from hardwon.base.rule import Rule
from hardwon.base.text.terms import search_terms
from hardwon.guard.effects.changed_file import is_source_code_file
from hardwon.inbox.detect import classify_feedback
from hardwon.inbox.documents.instruction_files import is_instruction_file
from hardwon.inbox.repeats import grouping, steps
from hardwon.inbox.repeats.grouping import CONVERSATIONS, Members, VectorSpace, count_conversations, score_cluster
from hardwon.inbox.repeats.history import Message
from hardwon.rules import fields

_LEAST_STRENGTH = 1.0
_MAIN = 0.3  # a feature's weight in a centre
_PARTICULAR = 0.55  # see `_distinctive_step`
_SAME_WORDS, _SIMILAR_WORDS = 0.75, 0.55  # the mean cosine to the centre
_CLOSE = 0.62  # the cosine from which a message belongs although the agent did not take the step
_AFTER_WORK = 0.3  # the share of messages that follow an edit; next tasks seldom do
_MOSTLY = 0.65
_BRIEF = 8  # terms
_SAMPLE = 20  # messages of a group whose wording is looked at closely
_MAX_SUFFIXES = 4
_BODY = "The person keeps having to ask for this. If this change does not need it, say why and go on."
# The latest moment first.
_MOMENTS = {steps.PULL_REQUEST: "open a pull request", steps.COMMIT: "commit"}


@dataclass
class Theme:
    """A request that recurs across conversations.

    `messages` are in order of time. `step` is what the agent usually did next, if one step stands out.
    """

    messages: list[Message]
    typical: Message
    step: str
    words: frozenset[str] = frozenset()


def find_themes(space: VectorSpace, free: set[Message]) -> list[Theme]:
    """Finds the themes among the messages in `free`, those that span the most conversations first."""
    themes: list[Theme] = []
    for members in space.cluster_messages(free):
        if theme := _make_theme(space, members):
            if known := next((one for one in themes if one.step == theme.step and one.words & theme.words), None):
                known.messages += theme.messages
            else:
                themes.append(theme)
    free = free.difference(*(theme.messages for theme in themes))
    # What the agent did alone can tell that a step was left out, whatever the words or their language.
    for step, asked in _omitted_steps([one for one in space.vectors if one in free]):
        asked = [one for one in asked if one in free]
        if known := next((theme for theme in themes if theme.step == step), None):
            known.messages += asked
        elif (
            count_conversations(asked) >= CONVERSATIONS
            and _step_specificity(space, step, len(asked), len(asked)) >= _MOSTLY
        ):
            themes.append(Theme(asked, sorted(asked, key=lambda one: len(one.text))[len(asked) // 2], step))
        else:
            continue
        free.difference_update(asked)
    for theme in themes:
        theme.messages.sort(key=lambda one: (one.at, one.id))
    return sorted(themes, key=lambda theme: -count_conversations(theme.messages))


def step_was_requested(theme: Theme) -> bool:
    """Returns whether the person was asking for the theme's step: they named it, or it was all that the agent did."""
    is_all = mean(_turn_did_only_step(theme.step, one) for one in theme.messages if one.then) >= _MOSTLY
    return is_all or not theme.words.isdisjoint(_terms_of_step(theme.step))


def files_asked_for(theme: Theme) -> list[str]:
    """Returns globs for the files that a theme asks to have updated, judging by its words and the agent's edits."""
    kinds = Counter(
        kind for one in theme.messages for kind in {kind for step in one.then for kind in steps.generalise_step(step)}
    )
    named = [
        kind
        for kind, count in kinds.items()
        if count > 1 and "*" in kind and not theme.words.isdisjoint(_terms_of_step(kind))
    ]
    return [
        kind.removeprefix(steps.EDIT)
        for kind in dict.fromkeys([theme.step, *sorted(named)])
        if kind.startswith(steps.EDIT)
    ]


def edits_one_source_file(step: str) -> bool:
    """Returns whether a step edits one specific source file, which is too particular to become a rule."""
    return is_source_code_file(step) and "*" not in step


def _make_theme(space: VectorSpace, members: Members) -> Theme | None:
    words = frozenset(name for name, weight in space.centre(members).items() if weight > _MAIN and " " not in name)
    if (
        score_cluster(members) < _LEAST_STRENGTH
        or not words
        or (step := _requested_step(space, members, words)) is None
    ):
        return None
    kept = {
        one: cosine for one, cosine in members.items() if cosine >= _CLOSE or not step or step in space.next_steps[one]
    }
    return (
        Theme(list(kept), _typical_message(kept), step, words) if count_conversations(kept) >= CONVERSATIONS else None
    )


def _requested_step(space: VectorSpace, members: Members, main: frozenset[str]) -> str | None:
    """Returns the step that a theme asks for, "" if it has none, or None if the group is no theme."""
    if step := _step_named_by_messages(space, members, main):
        return step
    if mean(bool(one.then) and steps.is_git_step(one.then[0]) for one in members) >= _MOSTLY:
        return None
    if mean(map(_follows_an_edit, members)) >= _AFTER_WORK and (step := _distinctive_step(space, members)):
        return step
    closeness, sample = mean(members.values()), list(members)[-_SAMPLE:]
    work = [[step for step in one.then if not steps.is_git_step(step)] for one in members]
    is_specific = len(main) > 1 or mean(map(bool, work)) < 1 - _MOSTLY
    if closeness >= _SAME_WORDS and is_specific and median(map(len, work)) <= 2 and not _mostly_start_new_tasks(sample):
        return ""
    is_similar = closeness >= _SIMILAR_WORDS and len(main) > 1
    return "" if is_similar and mean(grouping.reports_a_failure(one.text) for one in sample) >= _MOSTLY else None


def _step_named_by_messages(space: VectorSpace, members: Members, main: frozenset[str]) -> str:
    """Returns the agent's step that the messages name, as "lint" names `npm run lint`, if half of them name one."""
    named = [
        [
            step
            for step in space.next_steps[one]
            if not _terms_of_step(step).isdisjoint(space.vectors[one].keys() & main)
        ]
        for one in members
    ]
    counts = Counter(step for found in named for step in found)
    return counts.most_common(1)[0][0] if mean(map(bool, named)) >= 0.5 else ""


def _distinctive_step(space: VectorSpace, members: Members) -> str:
    """Returns the step that most often follows these messages and seldom follows others, if one does."""
    having: defaultdict[str, list[Message]] = defaultdict(list)
    for one in members:
        for step in space.next_steps[one]:
            having[step].append(one)
    own = sum(bool(space.next_steps[one]) for one in members)
    scores = {
        step: len(found) / own * _step_specificity(space, step, len(found), own)
        for step, found in having.items()
        if count_conversations(found) >= CONVERSATIONS
    }
    return max(scores, key=scores.__getitem__) if scores and max(scores.values()) >= _PARTICULAR else ""


def _step_specificity(space: VectorSpace, step: str, within: int, own: int) -> float:
    """Scores how specific a step is to a group: 1 if no other turn has it, and 0 if every turn does."""
    return (1 - (space.counts[step] - within) / (space.acting - own + 1)) ** 2


def _mostly_start_new_tasks(sample: list[Message]) -> bool:
    """Returns whether most of the messages start a new task, rather than correct what the agent had just done."""

    def starts_new_task(message: Message) -> bool:
        edits = {step for step in message.then if step.startswith(steps.EDIT)}
        return (
            bool(edits)
            and edits.isdisjoint(message.before)
            and classify_feedback(message.text).label in ("none", "praise")
        )

    return mean(map(starts_new_task, sample)) >= 0.5


def _omitted_steps(messages: list[Message]) -> list[tuple[str, list[Message]]]:
    """Finds steps that the agent omitted after an edit. Returns each with the short messages that asked for it."""
    found: defaultdict[str, list[Message]] = defaultdict(list)
    for one in messages:
        if not one.then or not 0 < len(grouping.subject_terms(one.text)) <= _BRIEF or steps.is_git_step(one.then[0]):
            continue
        if _follows_an_edit(one):
            earlier = {kind for step in one.before for kind in steps.generalise_step(step)}
            for kind in (kind for kind in steps.generalise_step(one.then[0]) if kind not in earlier):
                if _turn_did_only_step(kind, one):
                    found[kind].append(one)
    return sorted(found.items(), key=lambda pair: -len(pair[1]))


def _turn_did_only_step(kind: str, message: Message) -> bool:
    """Returns whether a turn did only this step, apart from fixing the files of the turn before."""
    others = [step for step in message.then if kind not in steps.generalise_step(step)]
    if kind.startswith(steps.EDIT):
        return not edits_one_source_file(kind) and not any(step.startswith(steps.EDIT) for step in others)
    is_fixing = all(step.startswith(steps.EDIT) and step in message.before for step in others)
    return kind.startswith(steps.RUN) and kind not in ("run rm", "run mv") and is_fixing


def _follows_an_edit(message: Message) -> bool:
    return any(step.startswith(steps.EDIT) for step in message.before)


def _typical_message(members: Members) -> Message:
    """Picks the message that best represents a group: short, with several terms, and close to the centroid."""
    return max(members, key=lambda one: (len(one.text) <= 100, len(grouping.subject_terms(one.text)) > 1, members[one]))


@lru_cache(maxsize=4096)
def _terms_of_step(step: str) -> frozenset[str]:
    return frozenset() if edits_one_source_file(step) else frozenset(search_terms(step.partition(" ")[2])) - {"run"}


def draft_reminder(theme: Theme, messages: list[Message]) -> Rule | None:
    """Drafts a reminder for a theme's step, if the agent omitted it and was asked for it in three conversations.

    `messages` are all that were grouped. They show which files the project's work is done in.
    """
    step, name = theme.step, theme.step.partition(" ")[2]
    is_run = step.startswith(steps.RUN)
    made_up = [
        one
        for one in theme.messages
        if _includes_step(one.then, step) and (is_run or not _includes_step(one.before, step))
    ]
    if count_conversations(made_up) < CONVERSATIONS or not (
        _can_be_required(step, messages) and step_was_requested(theme)
    ):
        return None
    action = next((one for one in _MOMENTS if _action_precedes_requests(one, theme.messages)), "")
    entry = {**_reminder_trigger(action, step), "requires": [name if is_run else {"changed": files_asked_for(theme)}]}
    if is_run or action != steps.PULL_REQUEST:
        entry["paths"] = _edited_globs(messages, step)
    title = f"{_reminder_title(step, name)} before you {_MOMENTS.get(action, 'finish')}"
    try:
        given = fields.validate_fields(
            {"category": "workflow", "enforce": "remind", "match": [entry], "source": "request"}
        )
    except BadInput:  # a file's name that is no glob
        return None
    return Rule(slugify(title), title, _BODY, given)


def _can_be_required(step: str, messages: list[Message]) -> bool:
    """Returns whether a step is suitable for a rule's `requires`.

    Editing a source file, the main source folder or the agent's own instructions is not.
    """
    if not step.startswith(steps.EDIT):
        return step.startswith(steps.RUN) and step not in ("run rm", "run mv")
    worked = [one.before for one in messages if any(map(edits_one_source_file, one.before))]
    is_usual = step.endswith("/**") and sum(_includes_step(before, step) for before in worked) > len(worked) / 2
    return not (is_usual or edits_one_source_file(step) or is_instruction_file(Path(step.removeprefix(steps.EDIT))))


def _includes_step(done: list[str], kind: str) -> bool:
    return any(kind in steps.generalise_step(step) for step in done)


def _action_precedes_requests(action: str, messages: list[Message]) -> bool:
    """Returns whether most of the requests followed this action, which makes it a good moment for a reminder."""
    return sum(action in one.before for one in messages) >= len(messages) * 2 / 3


def _reminder_trigger(action: str, step: str) -> dict[str, Any]:
    if action == steps.COMMIT and step.startswith(steps.EDIT):
        return {"when": "commit"}
    return {"command": action.removeprefix(steps.RUN)} if action else {"when": "finish"}


def _edited_globs(messages: list[Message], step: str) -> list[str]:
    """Returns globs for the types of file that the agent mostly changes: source files, if there are any."""
    edits = (
        {one for one in message.before if one.startswith(steps.EDIT) and not _includes_step([one], step)}
        for message in messages
    )
    suffixes = Counter(suffix for found in edits for suffix in sorted({posixpath.splitext(one)[1] for one in found}))
    usual = [
        suffix for suffix, count in suffixes.most_common() if suffix[1:].isalnum() and count >= suffixes.total() / 20
    ]
    code = [suffix for suffix in usual if edits_one_source_file(suffix)]
    return [f"*{suffix}" for suffix in sorted((code or usual)[:_MAX_SUFFIXES])]


def _reminder_title(step: str, name: str) -> str:
    if step.startswith(steps.RUN):
        return f"Run `{name}`"
    if name.endswith("/**"):
        return f"Add or update a file in `{name.strip('/*')}/`"
    return f"Add or update tests (`{name}`)" if "*" in name else f"Update `{name}`"
