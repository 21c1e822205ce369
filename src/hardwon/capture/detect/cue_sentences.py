"""A message as sentences of cues. A cue is a kind of phrase, such as "never" or "undo", in any language."""

from __future__ import annotations

from hardwon.capture.detect.prose import prose
from hardwon.capture.detect.table_files import Table, table
from hardwon.capture.detect.words import PAUSES, STOPS, Word, plain, sentences

LONGEST_PHRASE = 8
FIRST_SENTENCES, LAST_SENTENCES, MOST_WORDS = 14, 6, 80
LATIN_LANGUAGES = ("en", "es", "pt", "de", "fr", "it", "pl")
OTHER = "_"  # stands for words that are no cue
BOOKS = frozenset(("record", "rulebook", "<rules>"))
LASTING = frozenset(("never", "always", "henceforth", "remember", "record"))
_STRESSED = frozenset(("not", "no", "never", "always", "dont", "dontwant", "only", "you", "still", "wrong", "wait"))
_NOT_A_REQUEST = frozenset(("never", "dont", "always", "quit", "youdid", "youerred", "whyyou"))


class Sentence:
    """`cues` covers the words in order: the kind of each phrase or lone word, with its start and end in `text`."""

    def __init__(self, text: str, words: list[Word], phrases: list[Table]) -> None:
        self.text = text
        self.stop = words[-1][0] if words[-1][0] in STOPS else ""
        words = words[:-1] if self.stop else words
        self.end = words[-1][2]
        self.written = text[words[0][1] : self.end]
        self.words = [word for word, _, _ in words[:MOST_WORDS]]
        self.cues = _cues(words[:MOST_WORDS], phrases)
        self.kinds = {kind for kind, _, _ in self.cues}

    def wording(self, cue: Word) -> str:
        return plain(self.text[cue[1] : cue[2]])

    @property
    def shouts(self) -> bool:
        return any(kind in _STRESSED and self.text[start:end].split()[-1].isupper() for kind, start, end in self.cues)

    @property
    def asks_to_record(self) -> bool:
        """As in "make that a rule" or "add it to AGENTS.md", but not "never edit AGENTS.md"."""
        kinds = [kind for kind, _, _ in self.cues]
        for at, kind in enumerate(kinds):
            near = set(kinds[max(at - 5, 0) : at])
            writes = kind in ("rulebook", "<rules>") and bool(near & {"note", "build"} or _follows(kinds, at))
            if (kind == "record" or writes) and not (writes and near & _NOT_A_REQUEST):
                return True
        return False


def _follows(kinds: list[str], at: int) -> bool:
    """German and Chinese may put the verb after the file, at the end of the clause."""
    rest = [kind for kind in [*kinds[at + 1 : at + 4], ":"] if kind != OTHER]
    return rest[:1] == ["note"] and rest[1] in PAUSES


def read(message: str) -> list[Sentence]:
    text = prose(message)
    if len(text) > 3000:
        text = text[:2000] + "\n" + text[-1000:]
    found = sentences(text)
    if not found:
        return []
    del found[FIRST_SENTENCES:-LAST_SENTENCES]
    # English is always read too: people mix it in.
    languages = dict.fromkeys((language([word for sentence in found for word, _, _ in sentence]), "en"))
    phrases = [table(f"cues-{name}") for name in languages]
    return [Sentence(text, words, phrases) for words in found]


def language(words: list[str]) -> str:
    foreign = [word[0] for word in words if word[0] >= "\u0400"]
    if foreign:
        if any("\u3040" <= c <= "\u30ff" for c in foreign):
            return "ja"
        last = max(foreign)
        return "ko" if last >= "\uac00" else "zh" if last >= "\u2e80" else "ru"
    spoken_in = table("languages")
    votes = " ".join(map(spoken_in.get, words))
    return max(LATIN_LANGUAGES, key=votes.count)


def _cues(words: list[Word], phrases: list[Table]) -> list[Word]:
    """The longest phrase wins, so "never mind" hides "never"."""
    own, english = phrases[0], phrases[-1]
    cues = []
    at = 0
    while at < len(words):
        word = words[at][0]
        kind, last, phrase = word if word in PAUSES or word[0] == "<" else OTHER, at, ""
        for index in range(at, min(at + LONGEST_PHRASE, len(words))):
            phrase = f"{phrase} {words[index][0]}" if phrase else word
            if known := own.get(phrase) or english.get(phrase):
                kind, last = OTHER if known == "plain" else known, index
            if not (english.has_start(phrase + " ") or own.has_start(phrase + " ")):
                break
        cues.append((kind, words[at][1], words[last][2]))
        at = last + 1
    return cues
