"""Computes a rule's search terms and topics at compile time, so that the prompt hook need not.

A weight of 1 is enough alone to show the rule for a short prompt; a lower one needs a second term.
"""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from hardwon.base.rule import Rule
from hardwon.base.text import word_lists
from hardwon.base.text.terms import (
    COMMAND_KEY,
    PATH_KEY,
    STOP_WORDS,
    TRIGGER,
    TRIGGER_START,
    adjacent_word_pairs,
    search_terms,
    split_into_word_parts,
    stem,
    stem_all_words,
    terms_from_parts,
)
from hardwon.base.text.word_lists import is_written_without_spaces

# By where a word stands in the rule.
_TITLE, _LABEL, _BODY = 1.0, 0.8, 0.65
_SHORT_BODY = 30  # terms; in a longer body each one says less about the rule
# By what kind of word it is.
_NAME, _RARE, _BROAD, _EVERYDAY, _GENERIC = 1.35, 1.15, 1.0, 0.62, 0.18
_PAIR, _BIGRAM, _CHARACTER = 0.45, 0.85, 0.15
# For words that the rule lacks, by how they bear on its subject.
_SYNONYM, _BROAD_SYNONYM = 1.1, 0.9
_RARE_HINT, _HINT, _GENERIC_HINT = 0.8, 0.53, 0.35
_ON_SUBJECT = 0.15
_VARIANT, _LEAST_VARIED = 0.8, 0.6
_LEAST_WEIGHT = 0.3  # less would swell the cache and hardly ever decide
_ACTION_KEY, _OWN_ACTION_KEY, _LEAST_ACTION_KEY = 1.3, 0.7, 0.8
_GO = re.compile(r"(?<=[a-z,] )Go\b|^Go(?=:| code| errors?| files?| tests?| packages?)")
_CODE = re.compile(r"(?<!`)`([^`\n]{2,80})`")
_URL = re.compile(r"https?://\S+")
_HINT_SHARE = 0.3
_FURTHER_SHARE = 0.4
_LEAST_SHARE = 0.3
_RELATIVE = 0.6
_WIDER = 0.6
_SUFFIXES = ("ability", "abl", "anc", "enc", "ator", "at", "ical", "ic", "ity", "iv", "al", "er", "or", "iz")
_ADDED = ("", "er", "or", "abl", "at")
_SHORTEST_ROOT = 4


def index_weights(rule: Rule) -> dict[str, float]:
    """Returns the keys that find a rule, with their weights: terms, pairs of words, action keys and triggers."""
    places = _weighted_terms(rule)
    subjects = topics_of(places)
    found = {key: place * _key_weight(key) for key, place in places.items()}
    for subject, share in subjects:
        for key, worth in _keys_related_to_topic(subject).items():
            # The rule's own "index" is the database's, once the rule is known to be about databases.
            weight = share * worth + (_ON_SUBJECT * places[key] if key in places and key in subject.hints else 0.0)
            if weight > found.get(key, 0.0):
                found[key] = weight
    for key, place in places.items():
        if place >= _LEAST_VARIED:
            for variant in key_variants(key, _base_weights_by_key()):
                _set_minimum_weights(
                    found,
                    [variant],
                    _VARIANT * place * min(_key_weight(key), _base_weights_by_key().get(variant, _RARE)),
                )
    found = {key: weight for key, weight in found.items() if weight >= _LEAST_WEIGHT or key in places}
    for trigger in {*rule.triggers, *map(str.lower, rule.triggers)}:
        if words := stem_all_words(split_into_word_parts(trigger)):
            found[TRIGGER + " ".join(words)] = 1.0
            _set_minimum_weights(found, [TRIGGER_START + words[0]], len(words))
    return {key: round(weight, 3) for key, weight in (found | _advice_trigger_weights(rule, places, subjects)).items()}


def trigger_terms_for_calls(rule: Rule, keys: Iterable[str]) -> list[str]:
    """Returns the terms of which a command or path must contain one before this rule is considered for showing."""
    found = {term for trigger in rule.triggers for term in search_terms(trigger)}
    for key in (key for key in keys if key[0] in (COMMAND_KEY, PATH_KEY)):
        words = [word for word in key[1:].lstrip(".").split() if len(word) > 1 and word not in STOP_WORDS]
        found.update(words[-1:])  # of "git commit", the word that most commands lack
    return sorted(found)


def _weighted_terms(rule: Rule) -> dict[str, float]:
    """Returns a rule's terms and word pairs, each weighted by the most important part of the rule that has it."""
    places: dict[str, float] = {}
    for text, place in _weighted_texts(rule):
        parts = split_into_word_parts(_GO.sub("golang", _URL.sub(" ", text)))
        own = terms_from_parts(parts)
        meant = set(own)
        pairs = [pair for pair in adjacent_word_pairs(parts) if pair in topic_keys() or meant.issuperset(pair.split())]
        characters = [
            char for part in parts if is_written_without_spaces(part) for char in part if char not in STOP_WORDS
        ]
        _set_minimum_weights(places, [*own, *pairs, *characters], place)
    return places


def _weighted_texts(rule: Rule) -> Iterator[tuple[str, float]]:
    yield rule.title, _TITLE
    yield rule.body, _BODY * min(1.0, _SHORT_BODY / (len(search_terms(rule.body)) or 1)) ** 0.25
    for label in (rule.category, *rule.tags, rule.slug):
        yield label, _LABEL
    for trigger in rule.triggers:
        yield trigger, _BODY  # a part of a phrase is no more than a mention
    required = [one for one in rule.values("requires") if isinstance(one, str)]
    for matcher in (*rule.values("command"), *required, *rule.scope, *rule.values("paths")):
        yield matcher, _BODY
    for pattern in (*rule.values("line"), *rule.values("content")):
        yield re.sub(r"\\.|\[[^]]{0,80}]", " ", pattern), _BODY


@dataclass(frozen=True, eq=False)
class Topic:
    """A topic from the topic table, with the search keys that indicate it. `wider` names its parent topics."""

    names: list[str]
    hints: list[str]
    action_keys: list[str]
    wider: list[str]


def _advice_trigger_weights(
    rule: Rule, places: dict[str, float], subjects: list[tuple[Topic, float]]
) -> dict[str, float]:
    """Returns the search keys by which a command or a path triggers an advice rule. Rules with matchers get none."""
    action_keys: dict[str, float] = {}
    if not rule.is_advice:
        return action_keys
    marks = [COMMAND_KEY] if rule.scope else [COMMAND_KEY, PATH_KEY]
    for key, place in places.items():
        if place == _TITLE and _key_weight(key) >= _RARE and " " not in key and not rule.scope:
            _set_minimum_weights(action_keys, [mark + key for mark in marks], _key_weight(key) * _OWN_ACTION_KEY)
    for code in _CODE.findall(f"{rule.title} {rule.body}"):
        # `make proto` and `schema.rb` name the very command or file; one word alone does if it is no common one.
        parts = split_into_word_parts(code)
        named = adjacent_word_pairs(parts[:2] if " " in code else parts[-2:]) or [
            t for t in search_terms(code) if _key_weight(t) >= _RARE
        ]
        _set_minimum_weights(action_keys, [mark + key for mark in marks for key in named], _RARE)
    for subject, share in subjects:
        _set_minimum_weights(action_keys, [key for key in subject.action_keys if key[0] in marks], share * _ACTION_KEY)
    return {key: weight for key, weight in action_keys.items() if weight >= _LEAST_ACTION_KEY}


def _key_weight(key: str) -> float:
    if key in _base_weights_by_key():
        return _base_weights_by_key()[key]
    if is_written_without_spaces(key):
        return _CHARACTER if len(key) == 1 or max(key) < "\u30a0" else _BIGRAM  # hiragana is mostly grammar
    if " " in key:
        return _PAIR
    return _EVERYDAY if key.isdigit() or len(key) < 3 else _RARE


@cache
def _keys_related_to_topic(subject: Topic) -> dict[str, float]:
    names = {name: _BROAD_SYNONYM if _key_weight(name) <= _BROAD else _SYNONYM for name in subject.names}
    return {hint: _topic_hint_weight(hint) for hint in subject.hints} | names


def _topic_hint_weight(key: str) -> float:
    if _key_weight(key) == _GENERIC:
        return _GENERIC_HINT
    return _HINT if _key_weight(key) < _RARE else _RARE_HINT


@cache
def _base_weights_by_key() -> dict[str, float]:
    common = word_lists.read("common-words")
    return (
        {key: _NAME for key, is_name in topic_keys().items() if is_name}
        | dict.fromkeys(keys_from_word_list(common["broad"]), _BROAD)
        | dict.fromkeys(keys_from_word_list(common["everyday"]), _EVERYDAY)
        | dict.fromkeys(keys_from_word_list(common["generic"]), _GENERIC)
    )


def _set_minimum_weights(weights: dict[str, float], keys: Iterable[str], weight: float) -> None:
    for key in keys:
        if weights.get(key, 0.0) < weight:
            weights[key] = weight


def topics_of(places: dict[str, float]) -> list[tuple[Topic, float]]:
    """Returns the topics of a text with these weighted keys, each with a confidence of up to 1."""
    shares: dict[Topic, list[float]] = {}
    for key, place in places.items():
        for subject, share in _topics_by_key().get(key, ()):
            shares.setdefault(subject, []).append(place * share)
    sums = {}
    for subject, each in shares.items():
        # Hints add up in full; beside a name, the rest only confirms it.
        best = max(each)
        sums[subject] = min(1.0, best + (sum(each) - best) * (_FURTHER_SHARE if best > _HINT_SHARE else 1.0))
    # What the body mentions is the subject if nothing else is, and an aside if the title names another.
    chief = max(sums.values(), default=0.0)
    found = [(subject, share / chief**_RELATIVE) for subject, share in sums.items() if share >= _LEAST_SHARE]
    return found + [(_topics_by_name()[name], share * _WIDER) for subject, share in found for name in subject.wider]


@cache
def topic_keys() -> dict[str, bool]:
    """Maps each word in the topic table to True if it names a topic, or False if it only hints at one."""
    return {key: any(share == 1.0 for _, share in subjects) for key, subjects in _topics_by_key().items()}


def keys_from_word_list(entries: str) -> list[str]:
    """Turns the space-separated entries of a word list into stemmed search keys, without duplicates."""
    keys = []
    for entry in entries.split():
        if entry.startswith("."):
            keys.append("." + stem(entry[1:]))
        elif is_written_without_spaces(entry):
            keys += search_terms(entry)
        else:
            keys.append(" ".join(map(stem, entry.split("_") if entry.isascii() else split_into_word_parts(entry))))
    return list(dict.fromkeys(keys))


@cache
def _topics_by_key() -> dict[str, list[tuple[Topic, float]]]:
    found: dict[str, list[tuple[Topic, float]]] = {}
    for subject in _topics_by_name().values():
        for key, share in (dict.fromkeys(subject.hints, _HINT_SHARE) | dict.fromkeys(subject.names, 1.0)).items():
            found.setdefault(key, []).append((subject, share))
    return found


@cache
def _topics_by_name() -> dict[str, Topic]:
    return {
        topic.split()[0]: _parse_topic(topic)
        for topic in word_lists.read("topics")[""].replace("\n ", " ").split("\n\n")
    }


def _parse_topic(topic: str) -> Topic:
    first, *rest = topic.splitlines()
    lines = {line[0]: line[1:] for line in rest}
    # One bigram of a longer word may be another word, so it only hints; the word's bigrams together add up.
    pieces = " ".join(name for name in first.split() if is_written_without_spaces(name) and len(name) > 2)
    hints = keys_from_word_list(f"{lines.get('~', '')} {pieces}")
    names = keys_from_word_list(" ".join(name for name in first.split() if name not in pieces.split()))
    action_keys = [mark + key for mark in (COMMAND_KEY, PATH_KEY) for key in keys_from_word_list(lines.get(mark, ""))]
    return Topic(names, hints, action_keys, lines.get("<", "").split())


def key_variants(key: str, known: Container[str]) -> list[str]:
    """Generates other forms of a search key, such as "login" for "log in". Forms that are not words never match."""
    if not key.isascii():
        return []
    if " " in key:
        first, second = key.split()
        return [first + second, f"{first}e{second}"]  # the stem may have lost an e: time zone
    if len(key) < _SHORTEST_ROOT or not key.isalpha():
        return []
    root = next((key[: -len(end)] for end in _SUFFIXES if key.endswith(end, _SHORTEST_ROOT)), key)
    halves = [(stem(key[:at]), key[at:]) for at in range(3, len(key) - 1)]
    split = [f"{a} {b}" for a, b in halves if a in known and (b in known or b in STOP_WORDS)]
    return [stem(root), *(root + suffix for suffix in _ADDED), *split]
