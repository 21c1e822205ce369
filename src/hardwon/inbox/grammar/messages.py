"""Finds a ban on some text in a commit message or a pull request."""

from __future__ import annotations

import re
import shlex

from hardwon.inbox.grammar import commands
from hardwon.inbox.grammar.clauses import Clause
from hardwon.inbox.grammar.matchers import Matchers
from hardwon.inbox.grammar.token import Token, tagged
from hardwon.inbox.grammar.vocabulary import words

_TRAILER = re.compile(r"(?i)\W*(co|signed)[- ]?(author(?:ed|s)?|off)(?:[- ]by)?\b.*")
_PARTS = words("line lines trailer trailers footer footers tag tags attribution text signature as yourself")
_PLAIN = ("not", "use", "add", "write", "in", "or", "and", "comma", "occasion")


def banned_text(clauses: list[Clause]) -> Matchers | None:
    for clause in (one for one in clauses if one.first == "not"):
        texts = [token for token in clause.weighty if _is_text(token)]
        places = tagged(clause.tokens, "occasion", "act")
        rest = [one for one in clause.weighty if one not in texts + places and one.folded not in _PARTS]
        where = {value for token in places for value in token.values}
        if not places and all(_TRAILER.fullmatch(token.text) for token in texts):
            where = {"git commit"}
        if not texts or not where or where - {"git commit", "gh pr create"} or any(t.tag not in _PLAIN for t in rest):
            continue
        if tagged(places, "act") and not all(_TRAILER.fullmatch(token.text) for token in texts):
            continue  # "never commit `debugger`" is about the code
        banned = [_words(token) for token in texts]
        fields = {
            "when": ["message"],
            "command": sorted(where),
            "content": [rf"(?i)\b{commands.literally(one)}\b" for one in banned],
        }
        example = f"{min(where)} {'-m' if min(where) == 'git commit' else '--body'} {shlex.quote(banned[0])}"
        return Matchers([fields], [example], at=clause.tokens[-1].start)
    return None


def _is_text(token: Token) -> bool:
    return bool(_TRAILER.fullmatch(token.text)) or (token.text.startswith(("`", '"', "“")) and len(_words(token)) > 3)


def _words(token: Token) -> str:
    if trailer := _TRAILER.fullmatch(token.text):
        return "Co-Authored-By" if trailer[1].lower() == "co" else "Signed-off-by"
    return token.text[1:-1].strip()
