"""When to show a rule that cannot be enforced."""

from __future__ import annotations

from typing import Any

from hardwon.guard.pattern_examples import example_of
from hardwon.inbox.grammar import commands, path_globs, vocabulary
from hardwon.inbox.grammar.clauses import Clause
from hardwon.inbox.grammar.matchers import Matchers
from hardwon.inbox.grammar.token import Token, tagged, things

MAX_TRIGGERS = 6
_TOPICS = vocabulary.table("categories")


def reminder(clauses: list[Clause]) -> Matchers | None:
    """Drafts a reminder from advice on how to do a command, such as the format of a commit message."""
    for clause in clauses[:2]:
        if clause.is_reason or clause.permits:
            continue
        named = tagged(clause.tokens, "occasion") or _occasions(clause)
        found = [one for token in named for value in token.values for one in commands.patterns(value)]
        if found:
            return Matchers([{"command": list(dict.fromkeys(found))}], [example_of(found[0])])
    return None


def relevance(tokens: list[Token]) -> dict[str, Any]:
    """Chooses `scope`, `triggers`, or `load: always` for conduct that nothing in a prompt or a path would bring up."""
    scope = [glob for token in tagged(tokens, "path") for glob in path_globs.globs_of(token) if glob[0] not in "!/"]
    named = tagged(tokens, "command", "act", "code", "name")
    triggers = [_trigger(token) for token in named]
    if not things(tokens) and category(tokens) in ("", "communication") and _mentions(tokens, _TOPICS["conduct"]):
        return {"load": "always"}
    return {"scope": path_globs.compact(scope), "triggers": list(dict.fromkeys(filter(None, triggers)))[:MAX_TRIGGERS]}


def category(tokens: list[Token]) -> str:
    return next((name for name, stems in _TOPICS["categories"].items() if _mentions(tokens, stems)), "")


def _occasions(clause: Clause) -> list[Token]:
    """The command in "before you push, ...", or the commits in "no emoji in commits"."""
    weighty = clause.weighty
    for before, token, after in zip(weighty, weighty[1:], [*weighty[2:], None], strict=False):
        narrowed = after is not None and after.tag in ("word", "path", "in")
        during = before.tag in ("if", "in") and token.folded in ("commits", "committing")
        if token.tag == "act" and not narrowed and (before.tag == "before" or during):
            return [token]
    return []


def _trigger(token: Token) -> str:
    words = token.values[0].split()
    if token.tag == "act":
        return words[1] if words[0] == "git" else ""
    name = words[1] if words[0] == "git" and len(words) > 1 else words[0].strip(".()")
    return name if len(name) > 1 and name.replace(".", "").replace("-", "").replace("_", "").isalnum() else ""


def _mentions(tokens: list[Token], listing: str) -> bool:
    stems = tuple(listing.split())
    text = " ".join(token.folded.strip("`") for token in tokens)
    unspaced = text.replace(" ", "")
    return any(word.startswith(stems) for word in text.split()) or any(not s.isascii() and s in unspaced for s in stems)
