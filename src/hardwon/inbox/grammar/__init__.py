"""The built-in grammar, which drafts a rule from a sentence without a model.

The sentence is read into tokens and clauses, and a matcher is drafted only from a clause in which every word is
understood. Anything else becomes advice, since a rule that stops the wrong thing is worse than one that stops nothing.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from hardwon.inbox.grammar import advice, vocabulary
from hardwon.inbox.grammar.clauses import clauses
from hardwon.inbox.grammar.commands import is_harmless, words_of
from hardwon.inbox.grammar.messages import banned_text
from hardwon.inbox.grammar.prohibition import prohibition, wanted
from hardwon.inbox.grammar.reading import Reading, why_advice, without_questions
from hardwon.inbox.grammar.recent import Recent
from hardwon.inbox.grammar.requirement import requirement
from hardwon.inbox.grammar.self_check import proven
from hardwon.inbox.grammar.tagging import read
from hardwon.inbox.grammar.title_meaning import TitleMeaning, are_contrary, choice_of, is_exact, meaning
from hardwon.inbox.grammar.token import Token, tagged
from hardwon.inbox.grammar.wording import title_and_body, type_of
from hardwon.model.errors import BadInput
from hardwon.model.names import slugify
from hardwon.model.rule import MATCHING, Rule
from hardwon.model.strings import printable
from hardwon.model.tool_call import ToolCall
from hardwon.rules.fields import checked

__all__ = ["Reading", "draft", "is_harmless", "recommended", "rule_type"]
__all__ += ["TitleMeaning", "are_contrary", "choice_of", "is_exact", "meaning", "understand", "without_matchers"]

# Longer text is kept whole, as advice: a condition could stand anywhere in it.
MAX_SENTENCE = 1500


def draft(sentence: str, recent: Sequence[ToolCall] = ()) -> Rule:
    return understand(sentence, recent).rule


def understand(sentence: str, recent: Sequence[ToolCall] = ()) -> Reading:
    """The rule that a sentence states. `recent` holds the agent's last calls, newest first."""
    sentence = _plain(sentence)
    if not sentence:
        raise BadInput("empty_rule", 'A rule needs words, such as "use pnpm, not npm".')
    done = Recent(recent)
    tokens = read(sentence[:MAX_SENTENCE], done.programs)
    stated = without_questions(sentence, tokens)
    fields, at, meant = _enforcement(stated, done) if len(sentence) <= MAX_SENTENCE else ({}, -1, None)
    is_enforced = fields.get("enforce", "remind") != "remind"
    if meant:
        sentence = f"{sentence[: meant.start]}`{meant.values[0]}`{sentence[meant.end :]}"
        tokens = read(sentence, done.programs)
    title, body = title_and_body(sentence, tokens, min(at, meant.start) if meant else at)
    fields = {
        "type": type_of(tokens) if stated else "CHECK",
        "category": _category(tokens, fields),
        **(fields or advice.relevance(tokens)),
    }
    rule = Rule(slugify(title), title, body, checked(fields))
    if len(sentence) > MAX_SENTENCE:
        return Reading(rule, "not_understood", f"the built-in grammar reads at most {MAX_SENTENCE:,} characters")
    return Reading(rule) if is_enforced else Reading(rule, *why_advice(stated))


def without_matchers(rule: Rule) -> dict[str, Any]:
    """Returns a draft's other fields, with the level for a matcher that someone gives in place of the drafted one."""
    drafted = rule.fields.get("enforce")
    level = "warn" if rule.type == "PREFER" else drafted if drafted in ("ask", "warn") else "deny"
    return {name: value for name, value in rule.fields.items() if name not in MATCHING} | {"enforce": level}


def rule_type(text: str) -> str:
    """Returns MUST, NEVER, CHECK or PREFER, by the wording."""
    return type_of(read(_plain(text)[:MAX_SENTENCE]))


@lru_cache(maxsize=50_000)
def recommended(text: str) -> tuple[str, ...]:
    """The commands that a rule's text tells the agent to run."""
    if vocabulary.PROGRAMS.isdisjoint(re.findall(r"[a-z0-9_-]+", text.lower())):
        return ()
    offered = tagged(wanted(clauses(read(_plain(text)[:MAX_SENTENCE]))), "command")
    return tuple(" ".join(words_of(token.values[0])) for token in offered)


def _plain(text: str) -> str:
    """Removes Markdown's bullets and emphasis."""
    text = printable(text.replace("\r\n", "\n")).replace("\ufeff", "").strip()
    text = re.sub(r"^([-*>•]|#+|\d+[.)])\s+", "", text)
    return re.sub(r"(`[^`]*`)|(?<![\w/*])\*\*([^*/\s][^*]*)\*\*", lambda found: found[1] or found[2], text)


def _enforcement(tokens: list[Token], done: Recent) -> tuple[dict[str, Any], int, Token | None]:
    """The fields that enforce the sentence, a place in their clause, and what a pronoun turned out to mean."""
    parts = clauses(tokens)
    if (duty := requirement(parts, done)) and (fields := proven(duty)):
        return {"enforce": "deny", **fields}, duty.at, None
    if (text := banned_text(parts)) and (fields := proven(text)):
        return {"enforce": "deny", **fields}, text.at, None
    if (ban := prohibition(parts, done)) and (fields := proven(ban.matchers, ban.wanted, done.lines)):
        return {"enforce": ban.enforce, **fields}, ban.matchers.at, ban.meant
    if (occasion := advice.reminder(parts)) and (fields := proven(occasion)):
        return {"enforce": "remind", **fields}, -1, None
    return {}, -1, None


def _category(tokens: list[Token], fields: dict[str, Any]) -> str:
    rule = Rule("", "", fields=fields)
    if rule.values("requires"):
        return "workflow"
    if rule.values("command")[:1] and rule.values("command")[0].startswith("git"):
        return "git"
    if rule.values("content") or rule.values("code"):
        return "style"
    if rule.values("command") or rule.values("line"):
        topic = advice.category(tagged(tokens, "command", "act", "flag", "path"))
        return topic if topic not in ("", "style") else "tooling"
    return advice.category(tokens) or ("files" if fields else "general")
