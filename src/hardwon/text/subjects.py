"""Which of the topics a rule is about."""

from dataclasses import dataclass
from functools import cache

from hardwon.text import word_lists
from hardwon.text.folding import is_unspaced
from hardwon.text.terms import COMMAND_KEY, PATH_KEY, stem, terms, word_parts

_HINT_SHARE = 0.3
_FURTHER_SHARE = 0.4
_LEAST_SHARE = 0.3
_RELATIVE = 0.6
_WIDER = 0.6


@dataclass(frozen=True, eq=False)
class Subject:
    """A topic, as keys. `wider` names the topics that it is part of."""

    names: list[str]
    hints: list[str]
    action_keys: list[str]
    wider: list[str]


def subjects_of(places: dict[str, float]) -> list[tuple[Subject, float]]:
    """The subjects of a text with these weighted keys, each with how surely it is one, up to 1."""
    shares: dict[Subject, list[float]] = {}
    for key, place in places.items():
        for subject, share in _by_key().get(key, ()):
            shares.setdefault(subject, []).append(place * share)
    sums = {}
    for subject, each in shares.items():
        # Hints add up in full; beside a name, the rest only confirms it.
        best = max(each)
        sums[subject] = min(1.0, best + (sum(each) - best) * (_FURTHER_SHARE if best > _HINT_SHARE else 1.0))
    # What the body mentions is the subject if nothing else is, and an aside if the title names another.
    chief = max(sums.values(), default=0.0)
    found = [(subject, share / chief**_RELATIVE) for subject, share in sums.items() if share >= _LEAST_SHARE]
    return found + [(_by_name()[name], share * _WIDER) for subject, share in found for name in subject.wider]


@cache
def telling_keys() -> dict[str, bool]:
    """Returns every name and hint, with whether it is a name."""
    return {key: any(share == 1.0 for _, share in subjects) for key, subjects in _by_key().items()}


def keys_of(entries: str) -> list[str]:
    """The keys for the entries of a table."""
    keys = []
    for entry in entries.split():
        if entry.startswith("."):
            keys.append("." + stem(entry[1:]))
        elif is_unspaced(entry):
            keys += terms(entry)
        else:
            keys.append(" ".join(map(stem, entry.split("_") if entry.isascii() else word_parts(entry))))
    return list(dict.fromkeys(keys))


@cache
def _by_key() -> dict[str, list[tuple[Subject, float]]]:
    found: dict[str, list[tuple[Subject, float]]] = {}
    for subject in _by_name().values():
        for key, share in (dict.fromkeys(subject.hints, _HINT_SHARE) | dict.fromkeys(subject.names, 1.0)).items():
            found.setdefault(key, []).append((subject, share))
    return found


@cache
def _by_name() -> dict[str, Subject]:
    return {
        topic.split()[0]: _subject(topic) for topic in word_lists.read("topics")[""].replace("\n ", " ").split("\n\n")
    }


def _subject(topic: str) -> Subject:
    first, *rest = topic.splitlines()
    lines = {line[0]: line[1:] for line in rest}
    # One bigram of a longer word may be another word, so it only hints; the word's bigrams together add up.
    pieces = " ".join(name for name in first.split() if is_unspaced(name) and len(name) > 2)
    hints = keys_of(f"{lines.get('~', '')} {pieces}")
    names = keys_of(" ".join(name for name in first.split() if name not in pieces.split()))
    action_keys = [mark + key for mark in (COMMAND_KEY, PATH_KEY) for key in keys_of(lines.get(mark, ""))]
    return Subject(names, hints, action_keys, lines.get("<", "").split())
