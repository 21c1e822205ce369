"""Drafts a rule from a sentence, using a built-in grammar and no model.

The sentence is read into tokens and clauses, and a matcher is drafted only from a clause in which every word is
understood. Anything else becomes advice, since a rule that stops the wrong thing is worse than one that stops nothing.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

from hardwon.base.errors import BadInput
from hardwon.base.names import slugify
from hardwon.base.rule import MATCHING, Rule
from hardwon.base.strings import one_line, printable
from hardwon.base.text.sentences import is_question
from hardwon.base.text.tokens import tokenise
from hardwon.base.tool_call import ToolCall
from hardwon.guard.examples import example_from_pattern
from hardwon.inbox.grammar import commands, literals, vocabulary
from hardwon.inbox.grammar.clauses import Clause, split_clauses
from hardwon.inbox.grammar.commands import identifying_words, is_help_or_dry_run
from hardwon.inbox.grammar.matchers import DraftedMatchers, fields_with_examples
from hardwon.inbox.grammar.prohibition import RecentCalls, find_prohibition, recommended_object_tokens
from hardwon.inbox.grammar.requirement import find_requirement
from hardwon.inbox.grammar.tagging import tag_sentence
from hardwon.inbox.grammar.title_meaning import (
    TitleMeaning,
    are_distinct_subjects,
    exclusive_choice_group_id,
    must_match_exactly,
    parse_title,
)
from hardwon.inbox.grammar.vocabulary import VERBS, Token, object_tokens, tokens_tagged, word_set
from hardwon.inbox.grammar.wording import rule_type_from_tokens, title_and_body
from hardwon.rules.fields import validate_fields

__all__ = ["Interpretation", "draft_rule", "is_help_or_dry_run", "recommended_commands", "rule_type"]
__all__ += [
    "TitleMeaning",
    "are_distinct_subjects",
    "exclusive_choice_group_id",
    "interpret_sentence",
    "must_match_exactly",
    "parse_title",
    "without_matchers",
]
# Longer text is kept whole, as advice: a condition could stand anywhere in it.
MAX_SENTENCE = 1500
MAX_TRIGGERS = 6
_TOPICS = vocabulary.load_table("categories")
_TRAILER = re.compile(r"(?i)\W*(co|signed)[- ]?(author(?:ed|s)?|off)(?:[- ]by)?\b.*")
_PARTS = word_set("line lines trailer trailers footer footers tag tags attribution text signature as yourself")
_PLAIN = ("not", "use", "add", "write", "in", "or", "and", "comma", "occasion")
_POINTING = ("that", "this", "those", "these", "them", "it")
_MAX_QUOTED = 4


def draft_rule(sentence: str, recent: Sequence[ToolCall] = ()) -> Rule:
    return interpret_sentence(sentence, recent).rule


def interpret_sentence(sentence: str, recent: Sequence[ToolCall] = ()) -> Interpretation:
    """Drafts the rule that a sentence states. `recent` holds the agent's last calls, newest first."""
    sentence = _strip_markdown(sentence)
    if not sentence:
        raise BadInput("empty_rule", 'A rule needs words, such as "use pnpm, not npm".')
    done = RecentCalls(recent)
    tokens = tag_sentence(sentence[:MAX_SENTENCE], done.programs)
    stated = without_questions(sentence, tokens)
    fields, at, meant = _draft_enforcement_fields(stated, done) if len(sentence) <= MAX_SENTENCE else ({}, -1, None)
    is_enforced = fields.get("enforce", "remind") != "remind"
    if meant:
        sentence = f"{sentence[: meant.start]}`{meant.values[0]}`{sentence[meant.end :]}"
        tokens = tag_sentence(sentence, done.programs)
    title, body = title_and_body(sentence, tokens, min(at, meant.start) if meant else at)
    fields = {
        "type": rule_type_from_tokens(tokens) if stated else "CHECK",
        "category": _choose_category(tokens, fields),
        **(fields or _fields_for_showing_advice(tokens)),
    }
    rule = Rule(slugify(title), title, body, validate_fields(fields))
    if len(sentence) > MAX_SENTENCE:
        return Interpretation(rule, "not_understood", f"the built-in grammar reads at most {MAX_SENTENCE:,} characters")
    return Interpretation(rule) if is_enforced else Interpretation(rule, *why_unenforceable(stated))


def without_matchers(rule: Rule) -> dict[str, Any]:
    """Returns a draft's fields without its matchers, for when the person supplies their own."""
    drafted = rule.fields.get("enforce")
    level = "warn" if rule.type == "PREFER" else drafted if drafted in ("ask", "warn") else "deny"
    return {name: value for name, value in rule.fields.items() if name not in MATCHING} | {"enforce": level}


def rule_type(text: str) -> str:
    """Returns MUST, NEVER, CHECK or PREFER, by the wording."""
    return rule_type_from_tokens(tag_sentence(_strip_markdown(text)[:MAX_SENTENCE]))


@lru_cache(maxsize=50_000)
def recommended_commands(text: str) -> tuple[str, ...]:
    """Returns the commands that a rule's text tells the agent to run."""
    if vocabulary.PROGRAMS.isdisjoint(re.findall(r"[a-z0-9_-]+", text.lower())):
        return ()
    offered = tokens_tagged(
        recommended_object_tokens(split_clauses(tag_sentence(_strip_markdown(text)[:MAX_SENTENCE]))), "command"
    )
    return tuple(" ".join(identifying_words(token.values[0])) for token in offered)


def _strip_markdown(text: str) -> str:
    """Removes Markdown's bullets and emphasis."""
    text = printable(text.replace("\r\n", "\n")).replace("\ufeff", "").strip()
    text = re.sub(r"^([-*>•]|#+|\d+[.)])\s+", "", text)
    return re.sub(r"(`[^`]*`)|(?<![\w/*])\*\*([^*/\s][^*]*)\*\*", lambda found: found[1] or found[2], text)


def _draft_enforcement_fields(tokens: list[Token], done: RecentCalls) -> tuple[dict[str, Any], int, Token | None]:
    """Drafts the matcher fields that enforce a sentence.

    Also returns the index of the clause that they come from, and the token that a pronoun in it referred to.
    """
    parts = split_clauses(tokens)
    if (duty := find_requirement(parts, done)) and (fields := fields_with_examples(duty)):
        return {"enforce": "deny", **fields}, duty.at, None
    if (text := matchers_for_banned_text(parts)) and (fields := fields_with_examples(text)):
        return {"enforce": "deny", **fields}, text.at, None
    if (ban := find_prohibition(parts, done)) and (
        fields := fields_with_examples(ban.matchers, ban.wanted, done.command_lines)
    ):
        return {"enforce": ban.enforce, **fields}, ban.matchers.at, ban.meant
    if (occasion := _draft_reminder(parts)) and (fields := fields_with_examples(occasion)):
        return {"enforce": "remind", **fields}, -1, None
    return {}, -1, None


def _choose_category(tokens: list[Token], fields: dict[str, Any]) -> str:
    rule = Rule("", "", fields=fields)
    if rule.values("requires"):
        return "workflow"
    if rule.values("command")[:1] and rule.values("command")[0].startswith("git"):
        return "git"
    if rule.values("content") or rule.values("code"):
        return "style"
    if rule.values("command") or rule.values("line"):
        topic = _topic_of_sentence(tokens_tagged(tokens, "command", "act", "flag", "path"))
        return topic if topic not in ("", "style") else "tooling"
    return _topic_of_sentence(tokens) or ("files" if fields else "general")


def _draft_reminder(clauses: list[Clause]) -> DraftedMatchers | None:
    """Drafts a reminder from advice on how to do a command, such as the format of a commit message."""
    for clause in clauses[:2]:
        if clause.is_reason or clause.permits:
            continue
        named = tokens_tagged(clause.tokens, "occasion") or _trigger_commands(clause)
        found = [one for token in named for value in token.values for one in commands.patterns_with_equivalents(value)]
        if found:
            return DraftedMatchers([{"command": list(dict.fromkeys(found))}], [example_from_pattern(found[0])])
    return None


def _fields_for_showing_advice(tokens: list[Token]) -> dict[str, Any]:
    """Chooses when advice is shown: for certain paths, for trigger words, or always if the sentence names neither."""
    scope = [
        glob for token in tokens_tagged(tokens, "path") for glob in literals.globs_of(token) if glob[0] not in "!/"
    ]
    named = tokens_tagged(tokens, "command", "act", "code", "name")
    triggers = [_trigger_word(token) for token in named]
    if (
        not object_tokens(tokens)
        and _topic_of_sentence(tokens) in ("", "communication")
        and _mentions_any_stem(tokens, _TOPICS["conduct"])
    ):
        return {"load": "always"}
    return {
        "scope": literals.compact_globs(scope),
        "triggers": list(dict.fromkeys(filter(None, triggers)))[:MAX_TRIGGERS],
    }


def _topic_of_sentence(tokens: list[Token]) -> str:
    return next((name for name, stems in _TOPICS["categories"].items() if _mentions_any_stem(tokens, stems)), "")


def _trigger_commands(clause: Clause) -> list[Token]:
    """Returns the commands that a clause is about, such as `git push` for "before you push"."""
    weighty = clause.content_tokens
    for before, token, after in zip(weighty, weighty[1:], [*weighty[2:], None], strict=False):
        narrowed = after is not None and after.tag in ("word", "path", "in")
        during = before.tag in ("if", "in") and token.folded in ("commits", "committing")
        if token.tag == "act" and not narrowed and (before.tag == "before" or during):
            return [token]
    return []


def _trigger_word(token: Token) -> str:
    words = token.values[0].split()
    if token.tag == "act":
        return words[1] if words[0] == "git" else ""
    name = words[1] if words[0] == "git" and len(words) > 1 else words[0].strip(".()")
    return name if len(name) > 1 and name.replace(".", "").replace("-", "").replace("_", "").isalnum() else ""


def _mentions_any_stem(tokens: list[Token], listing: str) -> bool:
    stems = tuple(listing.split())
    text = " ".join(token.folded.strip("`") for token in tokens)
    unspaced = text.replace(" ", "")
    return any(word.startswith(stems) for word in text.split()) or any(not s.isascii() and s in unspaced for s in stems)


def matchers_for_banned_text(clauses: list[Clause]) -> DraftedMatchers | None:
    for clause in (one for one in clauses if one.first_tag == "not"):
        texts = [token for token in clause.content_tokens if _is_quoted_text_or_trailer(token)]
        places = tokens_tagged(clause.tokens, "occasion", "act")
        rest = [one for one in clause.content_tokens if one not in texts + places and one.folded not in _PARTS]
        where = {value for token in places for value in token.values}
        if not places and all(_TRAILER.fullmatch(token.text) for token in texts):
            where = {"git commit"}
        if not texts or not where or where - {"git commit", "gh pr create"} or any(t.tag not in _PLAIN for t in rest):
            continue
        if tokens_tagged(places, "act") and not all(_TRAILER.fullmatch(token.text) for token in texts):
            continue  # "never commit `debugger`" is about the code
        banned = [_unquote(token) for token in texts]
        fields = {
            "when": ["message"],
            "command": sorted(where),
            "content": [rf"(?i)\b{commands.literal_regex(one)}\b" for one in banned],
        }
        example = f"{min(where)} {'-m' if min(where) == 'git commit' else '--body'} {shlex.quote(banned[0])}"
        return DraftedMatchers([fields], [example], at=clause.tokens[-1].start)
    return None


def _is_quoted_text_or_trailer(token: Token) -> bool:
    return bool(_TRAILER.fullmatch(token.text)) or (token.text.startswith(("`", '"', "“")) and len(_unquote(token)) > 3)


def _unquote(token: Token) -> str:
    if trailer := _TRAILER.fullmatch(token.text):
        return "Co-Authored-By" if trailer[1].lower() == "co" else "Signed-off-by"
    return token.text[1:-1].strip()


@dataclass(frozen=True)
class Interpretation:
    """The grammar's result for a sentence.

    `reason` is empty if the rule enforces the sentence, and `why` says the same to a person. Otherwise it is:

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
        """Returns whether the sentence makes sense as a rule by itself, whether or not it can be enforced."""
        return self.reason not in ("question", "unresolved")


def without_questions(sentence: str, tokens: list[Token]) -> list[Token]:
    """Drops the questions from a sentence. A question states no rule, whatever words it has."""
    ends = [at + 1 for at, token in enumerate(tokens) if token.tag == "stop" or token is tokens[-1]]
    parts = [tokens[start:end] for start, end in pairwise([0, *ends])]
    return [one for part in parts if not is_question(tokenise(sentence[part[0].start : part[-1].end])) for one in part]


def why_unenforceable(stated: list[Token]) -> tuple[str, str]:
    """Returns why a sentence cannot be enforced, as a code and in words."""
    parts = [clause for clause in split_clauses(stated) if not clause.is_reason] or split_clauses(stated)
    if not parts:
        return "question", "it is a question, not a rule"
    if pointer := _unresolved_pronoun(parts):
        return "unresolved", f'it does not say what "{pointer}" refers to'
    if all(clause.permits or not object_tokens(clause.tokens) for clause in parts) and any(
        one.permits for one in parts
    ):
        return "permission", "it allows something, so there is nothing to stop"
    named = [clause for clause in parts if object_tokens(clause.tokens)]
    if not named:
        return "no_matcher", "it names no command, file or code to watch for"
    unknown = _join_adjacent_words(
        [token for clause in named for token in tokens_tagged(clause.tokens, "word") if token.text]
    )
    if unknown:
        return "not_understood", "the built-in grammar does not understand " + ", ".join(f'"{one}"' for one in unknown)
    return "not_understood", "the built-in grammar cannot tell which calls would break it"


def _unresolved_pronoun(parts: list[Clause]) -> str:
    """Returns the pronoun of an instruction that names nothing else, as in "never edit those files"."""
    tokens = [token for clause in parts for token in clause.tokens]
    pointer = next((at for at, one in enumerate(tokens) if one.tag == "it" or one.folded in _POINTING), None)
    if pointer is None or object_tokens(tokens):
        return ""
    noun = tokens_tagged(tokens[pointer + 1 : pointer + 2], "file", "folder", "branch", "about", "word")
    others = [token for token in tokens_tagged(tokens, "word") if token not in noun]
    # One unknown word may be the verb: "never rename those".
    if len(others) > (not tokens_tagged(tokens, *VERBS) and all(one.start < tokens[pointer].start for one in others)):
        return ""
    return " ".join(token.text for token in [tokens[pointer], *noun])


def _join_adjacent_words(tokens: list[Token]) -> list[str]:
    """Groups adjacent tokens into phrases to quote. Returns the first few, each cut short."""
    runs: list[str] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        if before and token.start - before.end <= 1:
            runs[-1] += " " + token.text
        else:
            runs.append(token.text)
    return [one_line(run, 40) for run in runs[:_MAX_QUOTED]]
