"""Reads a sentence into tokens."""

from __future__ import annotations

import re
from collections.abc import Set
from dataclasses import replace
from itertools import pairwise

from hardwon.inbox.grammar import literals, vocabulary
from hardwon.inbox.grammar.disambiguation import settled
from hardwon.inbox.grammar.lexicon import LONGEST, language_of, lexicon, pieces
from hardwon.inbox.grammar.token import Token, tagged
from hardwon.text.folding import is_unspaced
from hardwon.text.tokens import Token as Scanned
from hardwon.text.tokens import tokenise

# A full stop with no space after it.
_RUN_ON = re.compile(r"(?i)(?<=[a-z`])\.(?=(use|run|never|always|don'?t|it'?s?)\s)")


def read(sentence: str, known: Set[str] = frozenset()) -> list[Token]:
    """Tags the words of a sentence. `known` holds more words that are programs."""
    scanned = tokenise(_RUN_ON.sub(";", sentence))
    raw = [
        Token(_kind(one, before), one.text, one.start, one.end) for before, one in pairwise([*scanned[:1], *scanned])
    ]
    language = language_of([piece for one in tagged(raw, "word") for piece in pieces(one.text)])
    reader = _Reader(sentence, language, vocabulary.PROGRAMS | known)
    return settled(reader.tokens([part for one in raw for part in reader.alternatives(one)]), known)


def _kind(token: Scanned, before: Scanned) -> str:
    if token.text == "、" or (token.text == "--" and before.folded in ("checkout", "restore")):
        return "word"
    return "stop" if token.kind == "dash" else token.kind


class _Reader:
    def __init__(self, sentence: str, language: str, known: frozenset[str]) -> None:
        self.sentence = sentence
        self.lexicon = lexicon(language)
        self.programs = known

    def alternatives(self, raw: Token) -> list[Token]:
        """Splits a pair written with a slash. `npm/yarn` and `main/master` are two things each, not paths."""
        names = raw.text.lower().split("/")
        each_known = all(
            name in self.programs or name in vocabulary.BRANCHES or (name,) in self.lexicon for name in names
        )
        if raw.tag != "word" or len(names) < 2 or not each_known or names[0] in vocabulary.FOLDERS | {"origin", "and"}:
            return [raw]
        parts = re.finditer("[^/]+|/", raw.text)
        return [Token("word", part[0], raw.start + part.start(), raw.start + part.end()) for part in parts]

    def tokens(self, raw: list[Token]) -> list[Token]:
        tokens: list[Token] = []
        at = 0
        while at < len(raw):
            token = self._next(raw[at : at + 3 * LONGEST], tokens[-1].tag if tokens else "")
            while at < len(raw) and raw[at].start < token.end:
                at += 1
            if tokens and token.tag == tokens[-1].tag == "word" and is_unspaced(token.text):
                token = self._spanning("word", tokens.pop(), token)
            tokens.append(token)
        return tokens

    def _next(self, raw: list[Token], previous: str) -> Token:
        first = raw[0]
        if first.tag in ("code", "quote"):
            return self._quoted(first)
        if first.tag != "word":
            return replace(first, tag="stop") if first.tag == "dot" else first
        phrase, command = self._phrase(raw), self._command(raw, previous)
        if command and phrase and command.end == phrase.end:
            is_program = command.end > first.end or phrase.tag == "path" or previous in ("use", "run")
            return command if is_program and phrase.tag != "act" else phrase
        if command or phrase:
            return max(filter(None, (command, phrase)), key=lambda token: token.end)
        kind = literals.bare_kind(first.text)
        return replace(first, tag=kind, values=(first.text,), literal=kind != "word")

    def _quoted(self, raw: Token) -> Token:
        text = raw.text.strip("`") if raw.tag == "code" else raw.text[1:-1].strip("`")
        text = text.strip().removeprefix("$ ")
        kind = literals.quoted_kind(text, self.programs) if text else "word"
        if raw.tag == "quote" and kind in ("code", "name") and literals.bare_kind(text) == "word":
            kind = "name" if pieces(text) in self.lexicon else "quote"
        value = literals.as_command(text) if kind == "command" else text
        return replace(raw, tag=kind, values=(value,), literal=kind not in ("word", "quote"))

    def _phrase(self, raw: list[Token]) -> Token | None:
        key: tuple[str, ...] = ()
        longest = None
        for one in raw[:LONGEST]:
            if one.tag not in ("word", "colon") or literals.is_flag(one.text):
                break
            key = (*key[:-1], key[-1] + ":") if one.tag == "colon" and key else key + pieces(one.text)
            if entry := self.lexicon.get(key):
                longest = replace(self._spanning(entry[0], raw[0], one), values=entry[1])
        return longest

    def _command(self, raw: list[Token], previous: str) -> Token | None:
        """Returns a program that is named without backticks, with as many words as are surely its arguments."""
        flagged = len(raw) > 1 and raw[1].text.startswith("--") and previous in ("use", "run")
        name = raw[0].text.lower()
        if name not in self.programs and not (flagged and name.isascii() and (name,) not in self.lexicon):
            return None
        words = [name]
        for at, one in enumerate(raw[1:], 1):
            if one.tag not in ("word", "dot") or not self._is_argument(words, raw[at:], previous):
                break
            words.append(one.text)
        token = self._spanning("command", raw[0], raw[len(words) - 1])
        return replace(token, values=(literals.as_command(token.text),), literal=True)

    def _is_argument(self, words: list[str], ahead: list[Token], previous: str) -> bool:
        text, last = ahead[0].text, words[-1].lower()
        program = next((word.lower() for word in reversed(words) if word.lower() in vocabulary.SUBCOMMANDS), words[0])
        phrase = self._phrase(ahead)
        if text.isdigit():
            return len(words) > 1 or program in vocabulary.TAKE_NUMBER
        if literals.is_flag(text) or (text in (".", "/", "*", "--") and len(words) > 1):
            return True
        if text.lower() in vocabulary.SUBCOMMANDS.get(program, ()):
            return not (phrase and phrase.end > ahead[0].end and phrase.tag != "act")
        if last in vocabulary.STARTERS or " ".join(words[-2:]).lower() in vocabulary.RUNNERS:
            return text.lower() in self.programs or (not phrase and text.isascii())
        if phrase or not text.isascii() or text.endswith("ly"):
            return False
        if literals.is_path(text) or re.fullmatch(r"\w+:[\w:-]+|HEAD\S*", text):
            return len(words) > 1 or program not in vocabulary.EVERYDAY or previous in ("use", "run")
        # An unknown word belongs to the command only if the prose does not go on after it.
        ends = len(ahead) == 1 or ahead[1].tag != "word" or literals.is_flag(ahead[1].text) or self._phrase(ahead[1:])
        takes_task = program in vocabulary.SUBCOMMANDS or program not in vocabulary.EVERYDAY
        if len(words) == 1 and program not in vocabulary.TASK_RUNNERS and re.fullmatch(r"\w{3,}[^su]s", text):
            return False
        return bool(ends) and (len(words) > 1 or (previous == "run" and takes_task))

    def _spanning(self, tag: str, first: Token, last: Token) -> Token:
        return Token(tag, self.sentence[first.start : last.end], first.start, last.end)
