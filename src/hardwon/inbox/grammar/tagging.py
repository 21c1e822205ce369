"""Reads a sentence into tagged tokens. An ambiguous word is tagged by its neighbours."""

from __future__ import annotations

import re
from collections.abc import Set
from dataclasses import replace
from itertools import pairwise, takewhile

from hardwon.base.text.tokens import Token as Scanned
from hardwon.base.text.tokens import tokenise
from hardwon.base.text.word_lists import is_written_without_spaces
from hardwon.inbox.grammar import literals, vocabulary
from hardwon.inbox.grammar.commands import named_code_pattern
from hardwon.inbox.grammar.vocabulary import (
    EVERYDAY,
    JOINERS,
    LONGEST,
    PROGRAMS,
    SUBCOMMANDS,
    THINGS,
    Token,
    language_of,
    lexicon,
    phrase_key,
    tokens_tagged,
)

# A full stop with no space after it.
_RUN_ON = re.compile(r"(?i)(?<=[a-z`])\.(?=(use|run|never|always|don'?t|it'?s?)\s)")
_EDGE = Token("stop", "", 0, 0)
_BREAKS = ("stop", "comma", "colon", "open", "close", "but", "because")
_FORBIDDING = ("avoid", "ban", "block", "forbid", "disallow", "prohibit", "ditch")
_NOUN_ENDINGS = ("s", "thing", "stuff", "work", " commit", " branch", " pr", " change")
_GERMAN_RELATIVES = ("die", "der", "das", "den", "welche", "welcher", "welches", "deren", "dessen")
_LISTS = ("in", "or", "and", "comma")
_INTRODUCES = ("use", "run", "rather", "prefer", "with", "replace", "pipe", "such")


def tag_sentence(sentence: str, known: Set[str] = frozenset()) -> list[Token]:
    """Tags the words of a sentence. `known` holds more words that are programs."""
    scanned = tokenise(_RUN_ON.sub(";", sentence))
    raw = [
        Token(_token_kind(one, before), one.text, one.start, one.end)
        for before, one in pairwise([*scanned[:1], *scanned])
    ]
    language = language_of([piece for one in tokens_tagged(raw, "word") for piece in phrase_key(one.text)])
    reader = _Tagger(sentence, language, vocabulary.PROGRAMS | known)
    return retag_in_context(reader.tag_tokens([part for one in raw for part in reader.split_slash_pair(one)]), known)


def _token_kind(token: Scanned, before: Scanned) -> str:
    if token.text == "、" or (token.text == "--" and before.folded in ("checkout", "restore")):
        return "word"
    return "stop" if token.kind == "dash" else token.kind


class _Tagger:
    def __init__(self, sentence: str, language: str, known: frozenset[str]) -> None:
        self.sentence = sentence
        self.lexicon = lexicon(language)
        self.programs = known

    def split_slash_pair(self, raw: Token) -> list[Token]:
        """Splits a pair written with a slash, such as `npm/yarn` or `main/master`, which is not a path."""
        names = raw.text.lower().split("/")
        each_known = all(
            name in self.programs or name in vocabulary.BRANCHES or (name,) in self.lexicon for name in names
        )
        if raw.tag != "word" or len(names) < 2 or not each_known or names[0] in vocabulary.FOLDERS | {"origin", "and"}:
            return [raw]
        parts = re.finditer("[^/]+|/", raw.text)
        return [Token("word", part[0], raw.start + part.start(), raw.start + part.end()) for part in parts]

    def tag_tokens(self, raw: list[Token]) -> list[Token]:
        tokens: list[Token] = []
        at = 0
        while at < len(raw):
            token = self._next_token(raw[at : at + 3 * LONGEST], tokens[-1].tag if tokens else "")
            while at < len(raw) and raw[at].start < token.end:
                at += 1
            if tokens and token.tag == tokens[-1].tag == "word" and is_written_without_spaces(token.text):
                token = self._token_spanning("word", tokens.pop(), token)
            tokens.append(token)
        return tokens

    def _next_token(self, raw: list[Token], previous: str) -> Token:
        first = raw[0]
        if first.tag in ("code", "quote"):
            return self._tag_quoted(first)
        if first.tag != "word":
            return replace(first, tag="stop") if first.tag == "dot" else first
        phrase, command = self._match_phrase(raw), self._match_command(raw, previous)
        if command and phrase and command.end == phrase.end:
            is_program = command.end > first.end or phrase.tag == "path" or previous in ("use", "run")
            return command if is_program and phrase.tag != "act" else phrase
        if command or phrase:
            return max(filter(None, (command, phrase)), key=lambda token: token.end)
        kind = literals.unquoted_word_tag(first.text)
        return replace(first, tag=kind, values=(first.text,), literal=kind != "word")

    def _tag_quoted(self, raw: Token) -> Token:
        text = raw.text.strip("`") if raw.tag == "code" else raw.text[1:-1].strip("`")
        text = text.strip().removeprefix("$ ")
        kind = literals.quoted_text_tag(text, self.programs) if text else "word"
        if raw.tag == "quote" and kind in ("code", "name") and literals.unquoted_word_tag(text) == "word":
            kind = "name" if phrase_key(text) in self.lexicon else "quote"
        value = literals.lower_case_command(text) if kind == "command" else text
        return replace(raw, tag=kind, values=(value,), literal=kind not in ("word", "quote"))

    def _match_phrase(self, raw: list[Token]) -> Token | None:
        key: tuple[str, ...] = ()
        longest = None
        for one in raw[:LONGEST]:
            if one.tag not in ("word", "colon") or literals.is_flag(one.text):
                break
            key = (*key[:-1], key[-1] + ":") if one.tag == "colon" and key else key + phrase_key(one.text)
            if entry := self.lexicon.get(key):
                longest = replace(self._token_spanning(entry[0], raw[0], one), values=entry[1])
        return longest

    def _match_command(self, raw: list[Token], previous: str) -> Token | None:
        """Matches an unquoted program name and the following words that are clearly its arguments, as one token."""
        flagged = len(raw) > 1 and raw[1].text.startswith("--") and previous in ("use", "run")
        name = raw[0].text.lower()
        if name not in self.programs and not (flagged and name.isascii() and (name,) not in self.lexicon):
            return None
        words = [name]
        for at, one in enumerate(raw[1:], 1):
            if one.tag not in ("word", "dot") or not self._is_argument(words, raw[at:], previous):
                break
            words.append(one.text)
        token = self._token_spanning("command", raw[0], raw[len(words) - 1])
        return replace(token, values=(literals.lower_case_command(token.text),), literal=True)

    def _is_argument(self, words: list[str], ahead: list[Token], previous: str) -> bool:
        text, last = ahead[0].text, words[-1].lower()
        program = next((word.lower() for word in reversed(words) if word.lower() in vocabulary.SUBCOMMANDS), words[0])
        phrase = self._match_phrase(ahead)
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
        ends = (
            len(ahead) == 1
            or ahead[1].tag != "word"
            or literals.is_flag(ahead[1].text)
            or self._match_phrase(ahead[1:])
        )
        takes_task = program in vocabulary.SUBCOMMANDS or program not in vocabulary.EVERYDAY
        if len(words) == 1 and program not in vocabulary.TASK_RUNNERS and re.fullmatch(r"\w{3,}[^su]s", text):
            return False
        return bool(ends) and (len(words) > 1 or (previous == "run" and takes_task))

    def _token_spanning(self, tag: str, first: Token, last: Token) -> Token:
        return Token(tag, self.sentence[first.start : last.end], first.start, last.end)


def retag_in_context(tokens: list[Token], known: Set[str]) -> list[Token]:
    result: list[Token] = []
    for at, token in enumerate(tokens):
        before = next(
            (one for one in reversed(result) if one.tag not in ("filler", "about", "directly", "lead")), _EDGE
        )
        after = tokens[at + 1] if at + 1 < len(tokens) else _EDGE
        near = result[-1] if result else _EDGE
        token = (
            replace(token, tag="word")
            if _starts_relative_clause(tokens, at)
            else _retag_cue_in_context(token, near, after, tokens)
        )
        token = _retag_folder_or_branch(token, near, after, tokens)
        result.append(
            _prefix_subcommand_with_program(token, result)
            or _tag_as_program_or_code(token, before, after, tokens, known)
        )
    return result


def _prefix_subcommand_with_program(token: Token, earlier: list[Token]) -> Token | None:
    """Completes a lone subcommand with the program before it, as for `destroy` in "`terraform apply` or `destroy`"."""
    last = next((one for one in reversed(earlier) if one.tag not in (*JOINERS, "not", "rather")), _EDGE)
    if last.tag != "command" or last is earlier[-1] or token.text[0] != "`" or " " not in last.values[0]:
        return None
    program, name = last.values[0].split()[0], token.text.strip("` ")
    first = name.partition(" ")[0]
    if first not in SUBCOMMANDS.get(program, ()) or first in PROGRAMS:
        return None
    return replace(token, tag="command", values=(f"{program} {name}",), literal=True)


def _starts_relative_clause(tokens: list[Token], at: int) -> bool:
    """Returns whether a restrictive clause starts here, as in "files that hold secrets" or "code I have not read"."""
    token, ahead = tokens[at], list(takewhile(lambda one: one.tag not in _BREAKS, tokens[at + 1 :]))
    if not at or not ahead:
        return False
    near = tokens[at - 1]
    described = near.tag in ("filler", "act", "path") and not near.literal and near.folded.endswith(_NOUN_ENDINGS)
    kind = near.tag in ("file", "folder", "branch", "about") or described
    if token.folded in ("that", "which"):
        # After one named thing it gives a reason: "not npm which is slow".
        return kind or (near.tag in THINGS and ahead[0].folded in ("are", "arent", "have", "havent", "were", "dont"))
    if token.tag == "comma":
        return kind and ahead[0].folded in _GERMAN_RELATIVES
    # With an object of its own it is a new sentence: "don't commit anything I'll do it".
    return (
        token.tag == "subject"
        and kind
        and not tokens_tagged(ahead, "it")
        and not any(one.literal for one in tokens[:at])
    )


def _retag_cue_in_context(token: Token, near: Token, after: Token, tokens: list[Token]) -> Token:
    negated = near.tag == "not" or (near.tag == "is" and near.folded.endswith(("not", "nt")))
    if negated and (token.tag == "banned" or token.folded in _FORBIDDING):
        return replace(token, tag="word")  # "don't block it", "it is not forbidden"
    if token.folded in ("alone", "untouched") and not any(one.folded in ("leave", "left") for one in tokens):
        return replace(token, tag="word")
    if token.tag == "halt":
        activity = after.tag == "with" or any(word.endswith("ing") for word in after.folded.replace("-", " ").split())
        return replace(token, tag="not" if activity and near.tag != "not" else "word")
    if token.folded == "no":
        # "no, use pnpm" loses its comma easily. In Portuguese the word is also "in the".
        answers = after.tag in (*_BREAKS, "not", "subject", "always") or after.folded in ("use", "run", "just", "we")
        if answers and near.tag in (*_BREAKS, "lead"):
            return replace(token, tag="lead")
        if near.tag in _BREAKS:
            return replace(token, tag="not")
    if token.tag == "it" and (after.tag in THINGS or after.tag in ("file", "folder", "branch")):
        return replace(token, tag="filler")
    return token


def _retag_folder_or_branch(token: Token, near: Token, after: Token, tokens: list[Token]) -> Token:
    """Tags a word as a folder or a branch if the sentence says so."""
    name = token.values[0] if token.literal else token.text
    if token.tag not in ("word", "name", "path", "code", "ref", "command") or not name.isascii() or " " in name:
        return token
    leads = near.tag if after.tag not in ("folder", "branch") and token.tag != "command" else ""
    likely = name.lower() in vocabulary.MAYBE_BRANCHES
    about_git = any(one.values[0].startswith("git") for one in tokens_tagged(tokens, "act", "command"))
    if ("branch" in (after.tag, leads) and (token.literal or likely)) or (about_git and likely and near.tag in _LISTS):
        return replace(token, tag="ref", values=(name,), literal=True)
    if token.tag in ("code", "name") and near.tag == "in" and name.replace("_", "").isalnum() and name.islower():
        leads = "folder" if any(one.end + 1 == near.start for one in tokens_tagged(tokens, "file")) else leads
    if token.tag == "code" and after.folded == "file" and "." in name and name.replace(".", "").isalnum():
        return replace(token, tag="path")
    if token.tag == "path" and name[0] == "." and near.folded in ("ending in", "ending with"):
        return replace(token, values=(f"*{name}",))
    if name == ".env" and after.folded == "files":
        return replace(token, values=tuple(vocabulary.expand_named_glob_sets("env").split()), literal=False)
    already = token.tag == "path" and (token.literal or token.values[0] == "/*")
    already |= after.folded in ("folders", "directories", "dirs") and not token.literal  # "generated folders"
    if "folder" in (after.tag, leads) and not already and name.lower() not in vocabulary.NOT_FOLDERS:
        return replace(token, tag="path", values=(f"{name}/",), literal=True)
    return token


def _tag_as_program_or_code(token: Token, before: Token, after: Token, tokens: list[Token], known: Set[str]) -> Token:
    if token.folded == "any" and before.tag in ("use", "not", "rather", "for") and _is_typescript_any(after):
        return replace(token, tag="code", values=("any",))
    if token.tag == "quote":
        written = before.tag in ("use", "add", "write") and any(one.literal for one in tokens_tagged(tokens, "path"))
        return replace(token, tag="name" if written else "word", literal=written)
    if token.tag not in ("command", "name"):
        return token
    name = token.values[0]
    in_code = any(one.tag == "code" or (one.tag == "path" and not one.literal) for one in tokens)
    if (
        named_code_pattern(name)
        and (token.tag == "name" or in_code or tokens_tagged(tokens, "path"))
        and before.tag != "run"
    ):
        return replace(token, tag="code")
    if token.tag == "name":
        runs = before.tag == "run" or after.tag == "run" or bool(tokens_tagged(tokens, "command") and not in_code)
        runs |= after.folded in ("binary", "command", "cli")
        return replace(token, tag="command") if runs or name.split()[0] in known else token
    if name not in EVERYDAY or token.text[0] == "`":
        return token
    language = next((globs for globs, names in vocabulary.LANGUAGES.items() if names == name), "")
    if language and (after.tag in ("file", "path") or before.tag in ("in", "for")):
        return replace(token, tag="path", values=tuple(language.split()), literal=False)
    contrasted = before.tag in ("not", "for", "or", "and", "comma") and len(tokens_tagged(tokens, "command")) > 1
    if (before.tag in _INTRODUCES or after.tag in ("use", "run") or contrasted) and after.tag != "word":
        return token
    return replace(token, tag="filler" if name in ("just", "make", "go") else "word", literal=False)


def _is_typescript_any(after: Token) -> bool:
    """Returns whether the word "any" here is TypeScript's type, and not a determiner."""
    return after.tag in (*_BREAKS, "or", "except", "use") or after.folded in (
        "in",
        "en",
        "em",
        "dans",
        "anywhere",
        "as",
    )
