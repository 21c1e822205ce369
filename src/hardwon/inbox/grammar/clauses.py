"""Splits tokens into clauses, each with the conditions and list items that belong to it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import takewhile

from hardwon.inbox.grammar.vocabulary import JOINERS, THINGS, VERBS, Token, object_tokens, tokens_tagged

_BREAKS = ("stop", "open", "comma", "colon", "because", "but")
_QUALIFIERS = ("in", "for", "if", "except", "without", "before", "after", "soft")
_SLIGHT = ("filler", "about", "lead", "directly", "file", "folder", "branch")
_ORDERS = ("not", "banned", "rather", "always", "must", "prefer", "only", "check", "ask")


@dataclass
class Clause:
    """One clause of a tagged sentence.

    `opener` is the tag of the punctuation or conjunction that separates it from the previous clause.
    """

    opener: str
    tokens: list[Token] = field(default_factory=list)

    def has_tag(self, *tags: str) -> bool:
        return any(token.tag in tags for token in self.tokens)

    @property
    def content_tokens(self) -> list[Token]:
        return [token for token in self.tokens if token.tag not in _SLIGHT]

    @property
    def first_tag(self) -> str:
        return self.content_tokens[0].tag if self.content_tokens else ""

    @property
    def last_tag(self) -> str:
        return self.content_tokens[-1].tag if self.content_tokens else ""

    @property
    def forbids(self) -> bool:
        return self.has_tag("not", "banned", "gated", "rather")

    @property
    def permits(self) -> bool:
        """Returns whether the clause gives permission, as in "no need to ask before `npm test`"."""
        opening = takewhile(
            lambda one: one.tag not in THINGS | {"ask", "without", "except", "if", "before"}, self.tokens
        )
        tags = [token.tag for token in opening]
        lifted = "not" in tags and [one.tag for one in self.tokens[len(tags) :][:1]] == ["ask"]
        return (
            lifted
            or self.has_tag("needless")
            or (self.has_tag("fine") and not self.forbids and not self.has_tag("only"))
        )

    @property
    def is_reason(self) -> bool:
        statement = (
            self.first_tag in ("subject", "it")
            and self.has_tag("word")
            and not self.has_tag("always", "must", "prefer")
        )
        return self.opener == "because" or (statement and not self.has_tag("banned"))

    @property
    def is_list(self) -> bool:
        return bool(object_tokens(self.tokens)) and all(
            one.tag in THINGS | JOINERS | {"such"} for one in self.content_tokens
        )


def split_clauses(tokens: list[Token]) -> list[Clause]:
    found = [Clause("stop")]
    tokens = _normalise_contrasts(_without_brackets(tokens))
    for at, token in enumerate(tokens):
        if token.tag in _BREAKS:
            found.append(Clause(token.tag))
            continue
        if _begins_clause(found[-1], tokens[at:]):
            found.append(Clause("run-on"))
        found[-1].tokens.append(token)
    return _join_parts_into_clauses([clause for clause in found if clause.content_tokens])


def _without_brackets(tokens: list[Token]) -> list[Token]:
    """Removes brackets from a sentence. Examples and conditions stay in place; other asides move after the clause."""
    result: list[Token] = []
    asides: list[Token] = []
    rest = iter(tokens)
    for token in rest:
        if token.tag == "open":
            inside = Clause("open")
            while (one := next(rest, None)) and one.tag != "close":
                inside.tokens.append(one)
            if inside.is_list:
                result += [replace(token, tag="such"), *(one for one in inside.tokens if one.tag != "such")]
            elif inside.first_tag in _QUALIFIERS:
                result += inside.tokens
            elif not _is_descriptive_aside(inside, result):
                asides += [token, *inside.tokens]
        elif token.tag == "stop":
            result += [*asides, token]
            asides = []
        elif token.tag != "close":
            result.append(token)
    return result + asides


def _is_descriptive_aside(aside: Clause, before: list[Token]) -> bool:
    """Returns whether a bracketed aside is a description rather than a ban, as in "one worker (no `docker`)"."""
    host = Clause("", list(takewhile(lambda one: one.tag != "stop", reversed(before))))
    is_choice = aside.has_tag("command") and host.has_tag("command")  # "pnpm (not npm)"
    return aside.first_tag == "not" and not (aside.has_tag(*VERBS) or host.has_tag(*VERBS, *_ORDERS) or is_choice)


def _normalise_contrasts(tokens: list[Token]) -> list[Token]:
    """Rewrites "prefer A over B", "replace B with A" and similar phrases as "A rather than B"."""
    result: list[Token] = []
    pending = ""
    for token in tokens:
        if token.tag == "replace" and pending == "not":
            token = replace(token, tag="word")  # "don't replace B" keeps B
        if token.tag in ("prefer", "replace", "stop", "not"):
            pending = token.tag
        if token.tag in ("replace", "ousts") or (token.folded == "over" and result and pending != "not"):
            token = replace(token, tag="rather")
        elif pending == "prefer" and token.folded in ("to", "than", "als", "gegenuber", "a", "ao", "sobre", "au"):
            if result[-1].tag in THINGS:
                token, pending = replace(token, tag="rather"), ""
        elif pending == "replace" and token.tag in ("with", "in", "for"):
            result.append(replace(token, tag="comma"))
            token, pending = replace(token, tag="use"), ""
        elif token.tag == "rather" and "\u3040" <= token.text[0] <= "\u30ff":  # Japanese: it follows what is rejected
            result.append(replace(token, tag="banned"))
            token = replace(token, tag="comma")
        result.append(token)
    return result


def _begins_clause(clause: Clause, ahead: list[Token]) -> bool:
    """Returns whether the next token starts a new clause, although no punctuation comes before it."""
    token = ahead[0]
    end = next((at for at, one in enumerate(ahead) if one.tag in _BREAKS), len(ahead))
    rest = Clause("", ahead[1:end])
    named = [one for one in object_tokens(clause.tokens) if one.tag not in ("path", "ref")]
    if token.tag == "rather":
        return bool(clause.content_tokens) and clause.content_tokens[-1].tag not in _QUALIFIERS
    if token.tag == "not":
        if clause.last_tag in ("and", "or"):
            return True
        if (
            clause.last_tag in ("must", "not")
            or clause.has_tag("if", "before", "without", "except")
            or rest.first_tag == "in"
        ):
            return False
        ordered = any(one.tag in VERBS and one.start < thing.start for one in clause.tokens for thing in named)
        alike = bool(object_tokens(clause.tokens)) and rest.first_tag == object_tokens(clause.tokens)[-1].tag
        return bool(object_tokens(rest.tokens)) and (ordered or alike)
    if (
        not clause.forbids
        or not object_tokens(clause.tokens)
        or clause.last_tag in (*_QUALIFIERS, "or", "with", "not", "ask")
    ):
        return False
    if clause.has_tag("without", "except", "before", "if"):
        return False
    if token.tag in ("subject", "it"):
        return bool(rest.content_tokens) and clause.last_tag in THINGS and rest.first_tag not in (*_QUALIFIERS, "with")
    if clause.last_tag in ("path", "ref") and not clause.has_tag(*VERBS, "act", "command", "code"):
        return False
    recommends = bool(object_tokens(rest.tokens)) or rest.has_tag("word")
    return token.tag in ("use", "run", "always", "prefer") and recommends and clause.last_tag in THINGS | {"and"}


def _join_parts_into_clauses(parts: list[Clause]) -> list[Clause]:
    result: list[Clause] = []
    waiting: list[Token] = []
    for at, part in enumerate(parts):
        following = parts[at + 1 :]
        previous = result[-1] if result else None
        goes_on = bool(following) and following[0].opener in ("comma", "colon")
        if previous and not waiting and _continues_list(previous, part, following):
            link = (
                "such"
                if part.opener == "colon" or _lists_files(previous, part)
                else "except"
                if part.has_tag("fine")
                else "comma"
            )
            previous.tokens += [Token(link, "", part.tokens[0].start, part.tokens[0].start), *part.tokens]
        elif goes_on and (
            _is_condition(part)
            or (part.first_tag in ("not", "banned") and _is_lone_prohibition_word(part, following[0]))
        ):
            waiting += [*part.tokens, Token("comma", "", part.tokens[-1].end, part.tokens[-1].end)]
        else:
            result.append(Clause("stop" if waiting else part.opener, waiting + part.tokens))
            waiting = []
    return result


def _is_condition(part: Clause) -> bool:
    trailing = part.last_tag in ("before", "after", "if") and not part.tokens[-1].text.isascii()
    states = (
        part.first_tag == "in" and part.tokens[0].tag != "in" and part.has_tag("is")
    )  # "files in `dist/` are generated"
    return trailing or (part.first_tag in _QUALIFIERS and not states)


def _is_lone_prohibition_word(part: Clause, following: Clause) -> bool:
    """Returns whether a part holds only a word of prohibition, as in "Forbidden: x" and "never, ever do x"."""
    return len(part.content_tokens) == 1 and (following.opener == "colon" or not following.has_tag(*_ORDERS))


def _lists_files(previous: Clause, part: Clause) -> bool:
    """Returns whether a part lists the files just described, as in "never edit generated files: `a.json`"."""
    is_kind = previous.forbids and previous.last_tag == "path" and not any(one.literal for one in previous.tokens)
    return is_kind and part.opener in ("colon", "stop") and part.is_list and part.first_tag == "path"


def _continues_list(previous: Clause, part: Clause, following: list[Clause]) -> bool:
    if _lists_files(previous, part):
        return True
    if part.first_tag == "except" or (part.has_tag("fine") and previous.forbids and part.has_tag("in", "for", "if")):
        return not tokens_tagged(part.tokens, "command", "code", "flag") or part.first_tag == "except"
    if part.opener not in ("comma", "colon", "but"):
        return False
    if part.first_tag in (*_QUALIFIERS, "such"):
        return not (following and following[0].opener == "comma" and not previous.has_tag(*_ORDERS, *VERBS))
    if part.first_tag == "only" and len(part.content_tokens) > 1 and part.content_tokens[1].tag in _QUALIFIERS:
        return True
    if part.opener == "but" or part.has_tag("not", "banned", "rather"):
        return False
    if following and following[0].opener == "run-on" and following[0].first_tag in ("rather", "not"):
        return False  # "A instead of B, and C instead of D"
    if part.opener == "colon":
        return part.is_list and (not object_tokens(previous.tokens) or previous.last_tag in _QUALIFIERS)
    # "not npm, pnpm" is no list: one has a conjunction, or a third item.
    items = [part]
    for one in following:
        if one.opener != "comma" or one.first_tag not in THINGS | VERBS | {"and", "or", "word"}:
            break
        items.append(one)
    closed = any(one.has_tag("or") or (one.has_tag("and") and one.first_tag not in VERBS) for one in items)
    if part.first_tag in VERBS:
        return closed and previous.last_tag in VERBS | {"act"}
    if part.first_tag in ("and", "or"):
        return len(part.content_tokens) > 1 and part.content_tokens[1].tag not in (
            "use",
            "run",
            "always",
            "prefer",
            "subject",
            "ask",
        )
    listed = previous.has_tag("comma", "such") or (len(items) > 1 and items[1].is_list)
    return part.first_tag in THINGS | {"word"} and (closed or (part.is_list and listed))
