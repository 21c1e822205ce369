"""What the grammar made of a sentence, and why it drafted no matcher if it did not."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

from hardwon.inbox.grammar.clauses import Clause, clauses
from hardwon.inbox.grammar.token import VERBS, Token, tagged, things
from hardwon.model.rule import Rule
from hardwon.model.strings import one_line
from hardwon.text.sentences import is_question
from hardwon.text.tokens import tokenise

_POINTING = ("that", "this", "those", "these", "them", "it")
_MAX_QUOTED = 4


@dataclass(frozen=True)
class Reading:
    """`reason` is empty if the rule enforces the sentence, and `why` says the same to a person. Otherwise it is:

    question        the text only asks something
    unresolved      it points at something that it does not name, such as "those files"
    permission      it allows something
    not_understood  it names a command, file or code, with words that no field can express
    no_matcher      it names nothing that a matcher could watch
    """

    rule: Rule
    reason: str = ""
    why: str = ""

    @property
    def is_rule(self) -> bool:
        """Whether the words make sense as a rule, enforced or not, without their conversation."""
        return self.reason not in ("question", "unresolved")


def without_questions(sentence: str, tokens: list[Token]) -> list[Token]:
    """Drops the questions from a sentence. A question states no rule, whatever words it has."""
    ends = [at + 1 for at, token in enumerate(tokens) if token.tag == "stop" or token is tokens[-1]]
    parts = [tokens[start:end] for start, end in pairwise([0, *ends])]
    return [one for part in parts if not is_question(tokenise(sentence[part[0].start : part[-1].end])) for one in part]


def why_advice(stated: list[Token]) -> tuple[str, str]:
    """The reason and its explanation. `stated` holds the tokens outside questions."""
    parts = [clause for clause in clauses(stated) if not clause.is_reason] or clauses(stated)
    if not parts:
        return "question", "it is a question, not a rule"
    if pointer := _unresolved(parts):
        return "unresolved", f'it does not say what "{pointer}" refers to'
    if all(clause.permits or not things(clause.tokens) for clause in parts) and any(one.permits for one in parts):
        return "permission", "it allows something, so there is nothing to stop"
    named = [clause for clause in parts if things(clause.tokens)]
    if not named:
        return "no_matcher", "it names no command, file or code to watch for"
    unknown = _runs([token for clause in named for token in tagged(clause.tokens, "word") if token.text])
    if unknown:
        return "not_understood", "the built-in grammar does not understand " + ", ".join(f'"{one}"' for one in unknown)
    return "not_understood", "the built-in grammar cannot tell which calls would break it"


def _unresolved(parts: list[Clause]) -> str:
    """The pronoun of an order that has no other subject matter: "never edit those files", "not like that"."""
    tokens = [token for clause in parts for token in clause.tokens]
    pointer = next((at for at, one in enumerate(tokens) if one.tag == "it" or one.folded in _POINTING), None)
    if pointer is None or things(tokens):
        return ""
    noun = tagged(tokens[pointer + 1 : pointer + 2], "file", "folder", "branch", "about", "word")
    others = [token for token in tagged(tokens, "word") if token not in noun]
    # One unknown word may be the verb: "never rename those".
    if len(others) > (not tagged(tokens, *VERBS) and all(one.start < tokens[pointer].start for one in others)):
        return ""
    return " ".join(token.text for token in [tokens[pointer], *noun])


def _runs(tokens: list[Token]) -> list[str]:
    """Joins neighbouring words."""
    runs: list[str] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        if before and token.start - before.end <= 1:
            runs[-1] += " " + token.text
        else:
            runs.append(token.text)
    return [one_line(run, 40) for run in runs[:_MAX_QUOTED]]
