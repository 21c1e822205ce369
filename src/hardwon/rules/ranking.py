"""Ranks the rules that are relevant to a prompt or an action, leaving out weak matches.

A rule's score is the sum of the weights, from `rules.indexing`, of its keys that occur in the text. The threshold rises
with the number of rules and the length of the text, since both make chance matches likelier.
"""

from __future__ import annotations

from hardwon.base.text.terms import (
    COMMAND_KEY,
    PATH_KEY,
    TRIGGER,
    TRIGGER_START,
    adjacent_word_pairs,
    split_into_word_parts,
    stem,
    stem_all_words,
    terms_from_parts,
)
from hardwon.base.text.word_lists import is_written_without_spaces

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.rules.rulebook import Postings, Rulebook


_BAR = {"prompt": 0.55, "command": 0.6, "path": 0.6, "words": 0.33}
_MANY_RULES, _MANY_RULES_RISE = 100, 0.5
_SHORT_TEXT, _LONG_TEXT_POWER = 6, 0.27
_FURTHER_MATCH = 0.8  # each counts this much of the one before, so that many weak ones make no strong one
_SHARED = 0.85  # what is left of a key that every rule has: most, since thirty rules on commits all concern a commit
_BESIDE_ACTION_KEY = 0.3  # an action's other words only order the rules that its keys found
_NEAR_BEST = 0.45
_SURE = 3.0
_FIRST_WORDS, _LAST_WORDS = 150, 50
_MOST_WORDS = 100
_LONGEST_COMMAND = 4_000
_LOOKING = frozenset({"cd", "echo", "find", "grep", "hardwon", "ls", "printf", "rg", "wc", "which"})
_ON_FILES = frozenset({"bat", "cat", "cp", "head", "less", "mkdir", "mv", "nl", "sed", "tail", "tee", "touch"})


def rank(book: Rulebook, text: str, *, kind: str = "prompt") -> list[tuple[str, float]]:
    """Returns the slugs and scores of the rules that are relevant enough to show.

    `kind` is "prompt", "command" (a shell line), "path" (one a line) or "words" (an action described in words).
    """
    parts = split_into_word_parts(text)
    words = stem_all_words(parts)
    if len(parts) > _FIRST_WORDS + _LAST_WORDS:
        parts = parts[:_FIRST_WORDS] + parts[-_LAST_WORDS:]
    terms = list(dict.fromkeys(terms_from_parts(parts)))
    keys = [*terms, *dict.fromkeys(adjacent_word_pairs(parts))]
    action_keys = _keys_of_command_or_path(text, kind)
    postings = book.postings([*keys, *(action_keys or ()), *{TRIGGER_START + word for word in words}])

    scores = _score_rules(keys, postings, book.size)
    if action_keys is None:
        length = sum(0.5 if is_written_without_spaces(term) else 1.0 for term in terms)  # bigrams overlap
        bar = _BAR[kind] * max(1.0, length / _SHORT_TEXT) ** _LONG_TEXT_POWER
        shown = _scores_above_threshold(scores, bar, book.size)
        shown |= {slug: scores[slug] for slug in _rules_containing(terms, postings)}
    else:
        by_action = _score_rules(action_keys, postings, book.size)
        scores = {slug: score + _BESIDE_ACTION_KEY * scores.get(slug, 0.0) for slug, score in by_action.items()}
        shown = _scores_above_threshold(scores, _BAR[kind], book.size)
    shown |= {slug: scores.get(slug, 0.0) + _SURE for slug in _slugs_with_trigger_phrase(book, words, postings)}
    return sorted(shown.items(), key=lambda pair: (-pair[1], pair[0]))


def _keys_of_command_or_path(text: str, kind: str) -> list[str] | None:
    if kind not in ("command", "path"):
        return None
    return list(dict.fromkeys(command_keys(text) if kind == "command" else path_keys(text)))


def _scores_above_threshold(scores: dict[str, float], bar: float, size: int) -> dict[str, float]:
    """Keeps the scores that reach `bar` and are close to the best score.

    Returns nothing unless the best passes a higher bar, which rises with the number of rules to exclude chance matches.
    """
    best = max(scores.values(), default=0.0)
    if best < bar * (1 + _MANY_RULES_RISE * min(1.0, size / _MANY_RULES) ** 0.7):
        return {}
    bar = max(bar, _NEAR_BEST * min(best, _SURE))
    return {slug: score for slug, score in scores.items() if score >= bar}


def _score_rules(keys: list[str], postings: Postings, size: int) -> dict[str, float]:
    matches = []
    for by_weight in filter(None, map(postings.get, keys)):
        rarity = _SHARED + (1 - _SHARED) / (1 + (sum(map(len, by_weight.values())) - 1) / (2 + size / 100))
        matches += [(weight * rarity, slugs) for weight, slugs in by_weight.items()]
    scores: dict[str, float] = {}
    for weight, slugs in sorted(matches):  # the weakest first, so that the strongest counts in full
        for slug in slugs:
            scores[slug] = weight + scores.get(slug, 0.0) * _FURTHER_MATCH
    return scores


def _rules_containing(terms: list[str], postings: Postings) -> set[str]:
    """Returns the rules that contain every term of a Chinese or Japanese query, where words cannot be weighted."""
    if not any(map(is_written_without_spaces, terms)):
        return set()
    return set.intersection(*({slug for slugs in postings.get(term, {}).values() for slug in slugs} for term in terms))


def _slugs_with_trigger_phrase(book: Rulebook, words: list[str], postings: Postings) -> set[str]:
    longest = {key[1:]: int(max(by_weight)) for key, by_weight in postings.items() if key[0] == TRIGGER_START}
    if not longest:
        return set()
    phrases = {
        TRIGGER + " ".join(words[at : at + length + 1])
        for at, word in enumerate(words)
        for length in range(longest.get(word, 0))
    }
    return book.slugs_with_terms(list(phrases))


def command_keys(line: str) -> list[str]:
    """Returns the index keys of a command line.

    Splitting on spaces is enough for advice, and far cheaper than parsing.
    """
    line = _without_quoted_text(line[:_LONGEST_COMMAND])
    for separator in "&|;(":
        line = line.replace(separator, "\n")
    action_keys = []
    for command in line.splitlines():
        if not (words := command.split()) or words[0] in _LOOKING or words[0][0] == "#":
            continue
        if words[0] in _ON_FILES:
            action_keys += path_keys("\n".join(word for word in words[1:] if "." in word or "/" in word))
        else:
            # The program and its script go by their base names; other paths are only what it is given.
            said = [word.rpartition("/")[2] for word in words[:2]] + [word for word in words[2:] if "/" not in word]
            action_keys += _prefixed_keys(COMMAND_KEY, " ".join(said))
    return action_keys


def _without_quoted_text(line: str) -> str:
    """Strips here-documents and quoted sentences from a command line, so a commit message is not read as a command."""
    if (start := line.find("<<")) >= 0:
        line = line[:start] + line[start:].partition("\n")[0]
    for quote in "\"'":
        pieces = line.split(quote)
        line = " ".join(
            piece
            for at, piece in enumerate(pieces)
            if at % 2 == 0 or " " not in piece or pieces[at - 1].endswith(("sh -c ", "sh -lc "))
        )
    return line


def path_keys(paths: str) -> list[str]:
    suffixes = [stem(path.rpartition(".")[2].lower()) for path in paths.splitlines() if "." in path]
    return _prefixed_keys(PATH_KEY, paths) + [f"{PATH_KEY}.{suffix}" for suffix in suffixes if suffix.isalnum()]


def _prefixed_keys(mark: str, text: str) -> list[str]:
    parts = split_into_word_parts(text)[:_MOST_WORDS]
    return [mark + key for key in terms_from_parts(parts) + adjacent_word_pairs(parts)]
