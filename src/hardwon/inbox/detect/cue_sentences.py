"""Splits a message into sentences and tags their cues: kinds of phrase, such as "never" or "undo", in any language.

`python -m training` writes the tables: sorted lines of a key, a tab and a value. They load on every prompt, which
asks for few keys, so their bytes are searched as they are: even splitting the lines takes longer.
"""

from __future__ import annotations

import os

from hardwon.base.caching import cache, lru_cache
from hardwon.base.text.sentences import extract_prose, sentences
from hardwon.base.text.tokens import Token
from hardwon.base.text.word_lists import fold_text, is_written_without_spaces

Word = tuple[str, int, int]  # folded form or kind, start, end
LONGEST_PHRASE = 8
FIRST_SENTENCES, LAST_SENTENCES, MOST_WORDS = 14, 6, 80
LATIN_LANGUAGES = ("en", "es", "pt", "de", "fr", "it", "pl")
OTHER = "_"  # stands for words that are no cue
BOOKS = frozenset(("record", "rulebook", "<rules>"))
LASTING = frozenset(("never", "always", "henceforth", "remember", "record"))
PAUSES = (",", ":")
_MARKS = {"comma": ",", "dash": ",", "colon": ":"}
_DECORATION = "*_~[]<>{}#=+|&%$^\\'’"
_RULE_FILES = ("claude.md", "agents.md", "gemini.md", ".mdc", "rules", "instructions.md", "memory.md", "local.md")
_CONTRACTIONS = frozenset(("t", "s", "re", "ve", "ll", "d", "m"))
_EMOJI = {"👍": "good", "🎉": "perfect", "👏": "perfect", "💯": "perfect", "👎": "wrong", "🤦": "ugh", "😡": "ugh"}
_STRESSED = frozenset(("not", "no", "never", "always", "dont", "dontwant", "only", "you", "still", "wrong", "wait"))
_NOT_A_REQUEST = frozenset(("never", "dont", "always", "quit", "youdid", "youerred", "whyyou"))
TABLES_FOLDER = os.path.join(os.path.dirname(__file__), "tables")
_REMEMBERED = 20_000
_SCANNED = 4096  # bytes; below this, scanning is quicker than halving


class Sentence:
    """A sentence of a message, tagged with the phrases that signal a correction or praise.

    `cues` lists each such phrase and each other word in order, with its kind, start and end in `text`.
    """

    def __init__(self, text: str, words: list[Word], stop: str, phrases: list[LookupTable]) -> None:
        self.text = text
        self.stop = stop
        self.end = words[-1][2]
        self.written = text[words[0][1] : self.end]
        self.words = [word for word, _, _ in words[:MOST_WORDS]]
        self.cues = _tag_cues(words[:MOST_WORDS], phrases)
        self.kinds = {kind for kind, _, _ in self.cues}

    def text_of_cue(self, cue: Word) -> str:
        return fold_text(self.text[cue[1] : cue[2]])

    @property
    def is_shouted(self) -> bool:
        return any(kind in _STRESSED and self.text[start:end].split()[-1].isupper() for kind, start, end in self.cues)

    @property
    def asks_to_record_rule(self) -> bool:
        """Returns whether the sentence asks to record a rule, as "add it to AGENTS.md" does."""
        kinds = [kind for kind, _, _ in self.cues]
        for at, kind in enumerate(kinds):
            near = set(kinds[max(at - 5, 0) : at])
            writes = kind in ("rulebook", "<rules>") and bool(near & {"note", "build"} or _has_verb_after(kinds, at))
            if (kind == "record" or writes) and not (writes and near & _NOT_A_REQUEST):
                return True
        return False


def _has_verb_after(kinds: list[str], at: int) -> bool:
    """Returns whether a verb such as "add" follows an instruction file's name at the end of a clause.

    German and Chinese can put the verb there.
    """
    rest = [kind for kind in [*kinds[at + 1 : at + 4], ":"] if kind != OTHER]
    return rest[:1] == ["note"] and rest[1] in PAUSES


def parse_tagged_sentences(message: str) -> list[Sentence]:
    text = extract_prose(message)
    if len(text) > 3000:
        text = text[:2000] + "\n" + text[-1000:]
    found = [(words, _end_punctuation(tokens[-1])) for tokens in sentences(text) if (words := classifier_words(tokens))]
    if not found:
        return []
    del found[FIRST_SENTENCES:-LAST_SENTENCES]
    # English is always read too: people mix it in.
    languages = dict.fromkeys((detect_language([word for words, _ in found for word, _, _ in words]), "en"))
    phrases = [load_table(f"cues-{name}") for name in languages]
    return [Sentence(text, words, stop, phrases) for words, stop in found]


def classifier_words(tokens: list[Token]) -> list[Word]:
    """Turns tokens into the classifier's words.

    Code, paths, numbers and quotations become <code>, <rules> (an instruction file), <number> and <quote>.
    """
    found: list[Word] = []
    for token in tokens:
        if token.kind in ("word", "code", "quote"):
            found += _split_token(token)
        elif token.kind in _MARKS and found:
            found.append((_MARKS[token.kind], token.start, token.end))
        elif token.kind == "dot" and found:
            found.append(("<code>", token.start, token.end))
    return found


def _split_token(token: Token) -> list[Word]:
    """Splits a token into words. "don't" is one word, so that "dont" equals it; "as-tu" is two."""
    if token.text.isalpha():
        return [
            (token.text if is_written_without_spaces(token.text) else fold_text(token.text), token.start, token.end)
        ]
    bare = token.text.strip(_DECORATION).removesuffix(".")
    word, start = fold_text(bare), token.start + token.text.find(bare)
    if token.kind == "word" and word.replace("-", "").replace("'", "").isalpha() and word[0] != "-":
        if word.rpartition("'")[2] in _CONTRACTIONS and "-" not in word:
            return [(word.replace("'", ""), start, start + len(bare))]
        parts = []
        for part in bare.replace("’", "-").replace("'", "-").split("-"):
            parts += [(fold_text(part), start, start + len(part))] if part else []
            start += len(part) + 1
        return parts
    if token.kind == "word" and not any(map(str.isalnum, word)):
        return [(_EMOJI[word], token.start, token.end)] if word in _EMOJI else []
    if word.strip('`"').endswith(_RULE_FILES) and "." in word and " " not in word:
        return [("<rules>", token.start, token.end)]
    kind = "<quote>" if token.kind == "quote" else "<number>" if word.replace(".", "").isdigit() else "<code>"
    return [(kind, token.start, token.end)]


def _end_punctuation(last: Token) -> str:
    marks = fold_text(last.text) if last.kind == "stop" else ""
    return "?" if "?" in marks else "!" if "!" in marks else "." if marks else ""


def detect_language(words: list[str]) -> str:
    foreign = [word[0] for word in words if word[0] >= "\u0400"]
    if foreign:
        if any("\u3040" <= c <= "\u30ff" for c in foreign):
            return "ja"
        last = max(foreign)
        return "ko" if last >= "\uac00" else "zh" if last >= "\u2e80" else "ru"
    spoken_in = load_table("languages")
    votes = " ".join(map(spoken_in.get, words))
    return max(LATIN_LANGUAGES, key=votes.count)


def _tag_cues(words: list[Word], phrases: list[LookupTable]) -> list[Word]:
    """Tags the cue phrases among some words. The longest phrase wins, so "never mind" hides "never"."""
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


class LookupTable:
    def __init__(self, name: str) -> None:
        with open(os.path.join(TABLES_FOLDER, f"{name}.tsv"), "rb") as file:
            self._data = b"\n" + file.read()
        # `learn` asks for the same few keys again and again.
        self.get, self.has_start = (
            lru_cache(_REMEMBERED)(self._lookup_value),
            lru_cache(_REMEMBERED)(self._has_key_prefix),
        )

    def _lookup_value(self, key: str, default: str = "") -> str:
        rest = self._rest_of_line_with_prefix(key + "\t")
        return default if rest is None else rest.decode()

    def _has_key_prefix(self, start: str) -> bool:
        return self._rest_of_line_with_prefix(start) is not None

    def _rest_of_line_with_prefix(self, text: str) -> bytes | None:
        data, start = self._data, b"\n" + text.encode(errors="replace")
        low, high, size = 0, len(data), len(start)
        while high - low > _SCANNED:
            middle = data.find(b"\n", (low + high) // 2)
            if data[middle : middle + size] < start:
                low = middle
            else:
                high = middle
        at = data.find(start, low, high + size)
        return data[at + size : data.find(b"\n", at + size)] if at >= 0 else None


@cache
def load_table(name: str) -> LookupTable:
    return LookupTable(name)
