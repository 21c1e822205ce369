"""Which rules are broken by a command that an event quotes."""

import re
from collections.abc import Iterable
from functools import lru_cache

from hardwon.effects.call import ResolvedCall
from hardwon.guard.evaluation import evaluate
from hardwon.guard.prefiltering import candidates
from hardwon.model.rule import Rule
from hardwon.model.tool_call import ToolCall
from hardwon.rules.rulebook import Rulebook

_MAX_TEXT = 2000
_QUOTED = re.compile(r"`+([^`]+)`+|\"([^\"\n]+)\"|“([^”\n]+)”|(?<!\w)'([^'\n]+)'(?!\w)|^\s*\$ (.+)", re.MULTILINE)
_MARK = re.compile(r"[`\"“'$]")
_CLAUSE_END = re.compile(r"[,;:.!?)](?:\s|$)|[\n`\"'(，。]")
_NOT_RUN = re.compile(
    r"(?i)(?:\b(?:instead of|rather than|not|never|avoid\w*|without|forgot to|should have)|n['’]t)"
    r"(?: (?:run|us)\w*)? \W?$"
)
_RUN = re.compile(r"(?i)\b(?:ran|run|running|use|used|using) $")


class QuotedCommands:
    """Rules that require or remind are left out, since running their command is no mistake."""

    def __init__(self, book: Rulebook, rules: Iterable[Rule], branch: str = "") -> None:
        self._book = book
        self._branch = branch
        self._slugs = {
            rule.slug for rule in rules if not (rule.is_advice or rule.values("requires") or rule.enforce == "remind")
        }
        patterns = [
            pattern.split() for rule in book.get_many(sorted(self._slugs)) for pattern in rule.values("command")
        ]
        self._programs = {program for words in patterns for program in words[0].split("|")}
        self._broken = lru_cache(maxsize=10_000)(self._judge)

    def of(self, text: str) -> list[str]:
        """The slugs of the rules broken."""
        if not self._slugs:
            return []
        text = text[:_MAX_TEXT]
        quotes = _QUOTED.finditer(text) if _MARK.search(text) else ()  # the plain search is far quicker
        found = [(one.start(), one[one.lastindex or 0], False) for one in quotes]
        for program in self._programs.intersection(text.split()):
            start = f" {text} ".find(f" {program} ")
            # Outside quotes a program counts with its next word, or after a verb: "the python test" ran no `python`.
            is_bare = not _RUN.search(text[max(0, start - 30) : start])
            found.append((start, _CLAUSE_END.split(text[start:], maxsplit=1)[0], is_bare))
        if not found:
            return []
        run = [(line, bare) for start, line, bare in found if not _NOT_RUN.search(text[max(0, start - 30) : start])]
        return sorted({slug for line, bare in run for slug in self._broken(line, bare)})

    def _judge(self, line: str, bare: bool) -> list[str]:
        book = self._book
        call = ResolvedCall(ToolCall(line), book.workspace.root, book.config.wrappers, branch=self._branch)
        rules = [rule for rule in candidates(book, call) if rule.slug in self._slugs]
        rules = [rule for rule in rules if not bare or all(" " in one for one in rule.values("command") or [""])]
        return [match.rule.slug for match in evaluate(rules, call).matches]
