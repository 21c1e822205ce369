"""Parses a clause that forbids something: what it forbids, where, and how firmly."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from hardwon.inbox.grammar import vocabulary
from hardwon.inbox.grammar.clauses import Clause
from hardwon.inbox.grammar.literals import is_flag
from hardwon.inbox.grammar.vocabulary import JOINERS, THINGS, VERBS, Token, tokens_tagged

_ROLES = {"in": "in", "for": "in", "if": "in", "with": "with", "without": "without", "except": "except"}
# Any of these, outside a reason, says something that no field can.
_UNCLEAR = ("word", "is", "subject", "before", "after", "occasion", "fine", "finish", "check", "ask", "needless")
_INSTALLING = ("instal", "add", "安装", "インストール")
_SPECIAL_SUITE = re.compile(r"(?<![a-z])(bench|e2e|integration|smoke|fuzz|cov|perf)", re.IGNORECASE)


@dataclass
class Ban:
    """What a clause forbids, with the things that it names grouped by their role in the clause.

    `unclear` holds the words that may narrow the ban.
    """

    verbs: set[str] = field(default_factory=set)
    objects: list[Token] = field(default_factory=list)
    parts: dict[str, list[Token]] = field(default_factory=lambda: {role: [] for role in _ROLES.values()})
    unclear: list[Token] = field(default_factory=list)
    ends: list[Token] = field(default_factory=list)  # the "write" of "don't use cat to write files"
    asks: bool = False
    on_request: bool = False  # the person may ask for it
    pronoun: Token | None = None

    def tokens_with_tags(self, *tags: str) -> list[Token]:
        return tokens_tagged([*self.objects, *(one for part in self.parts.values() for one in part)], *tags)


def read_ban(tokens: list[Token]) -> Ban:
    ban = Ban()
    ban.on_request = bool(tokens_tagged(tokens, "unasked")) or any(
        tokens_tagged(tokens[:at], "except", "if", "subject") or re.search(r"^(i|user) |ed$|told", token.folded)
        for at, token in enumerate(tokens)
        if token.tag == "ask"
    )
    tokens, ban.asks = _without_consent_phrases(tokens)
    ban.asks |= bool(tokens_tagged(tokens, "unasked", "gated"))
    role, joined, condition = "", True, None
    for token in _without_vague_list_items(_replace_vague_ban_with_examples(tokens)):
        if token.tag in _ROLES:
            # "except in tests" is still an exception.
            role = role if role in ("except", "without") else _ROLES[token.tag]
            condition = token if token.tag in ("if", "except", "without") else condition
        elif token.tag in ("not", "rather") or (token.tag == "comma" and not ban.objects and not ban.verbs):
            role, joined = "", True
        elif role == "in" and ban.objects and (token.tag == "pass" or token.folded == "pass"):
            ban.unclear.append(token)  # "don't edit tests to make them pass" bans a motive
        elif token.tag in VERBS or token.tag == "pipe":
            if not ban.objects or joined:
                role = role if role in ("except", "without") and condition else ""
            if not role:
                ban.verbs.add(token.tag)
            if role == "in" or (not role and tokens_tagged(tokens, "with")):
                ban.ends.append(token)
        elif token.tag in JOINERS:
            joined = True
        elif token.tag in THINGS:
            if token.tag in ("act", "code") and role == "in" and not condition and not ban.objects:
                role = ""  # "I don't want you to push", "don't import from lodash"
            placed = token.tag not in ("path", "ref") and all(one.tag in ("path", "ref") for one in ban.objects)
            part = (
                ban.parts[role] if role else ban.objects if joined or placed or not ban.objects else ban.parts["with"]
            )
            part.append(token)
            joined, condition = False, None
        elif token.tag == "it":
            ban.pronoun = token
        elif token.tag in _UNCLEAR:
            ban.unclear.append(token)
    if condition:
        ban.unclear.append(condition)
    # "those `.d.ts` files" are only some of the files of that type.
    ban.unclear += [
        one
        for one, path in pairwise(tokens)
        if one.folded in ("those", "these") and path.tag == "path" and path.literal and path.values[0][0] in ".*"
    ]
    if not ban.tokens_with_tags("command", "code", "name", "flag", "line") and "create" not in ban.verbs:
        # Right beside a path, the word only says what the path is.
        labels = {
            one for pair in pairwise(tokens) if any(t.literal for t in tokens_tagged(pair, "path")) for one in pair
        }
        ban.unclear += [token for token in tokens_tagged(tokens, "about") if token not in labels]
    if ban.pronoun and (tokens_tagged(ban.objects, "act") or (ban.tokens_with_tags(*THINGS) and not ban.objects)):
        ban.unclear.append(ban.pronoun)  # "don't push that" and "don't put them in `a.py`" are about one change
    elif ban.pronoun and not ban.verbs and tokens_tagged(ban.objects, "code", "name"):
        ban.unclear.append(ban.pronoun)  # in "never `await` it", the code is the verb
    narrow_ban_by_tool_purpose(ban)
    if not ban.verbs and any(token.folded.endswith(("hands off", "finger weg", "out of")) for token in tokens):
        ban.verbs = {"edit"}
    if not ban.verbs and tokens_tagged(ban.objects, "path") and any(token.folded == "new" for token in tokens):
        ban.verbs = {"create"}
    if Clause("", tokens).has_tag("banned"):
        ban.unclear = [token for token in ban.unclear if token.tag != "is"]
        if not ban.verbs or any(token.folded in ("alone", "untouched") for token in tokens):
            ban.verbs = {"edit"} if ban.tokens_with_tags("path") == ban.tokens_with_tags(*THINGS) else ban.verbs
    return ban


def _without_consent_phrases(tokens: list[Token]) -> tuple[list[Token], bool]:
    """Removes phrases such as "without asking me" from a ban's tokens, and reports whether there was one."""
    asking = next((at for at, token in enumerate(tokens) if token.tag == "ask"), None)
    hinges = [at for at, token in enumerate(tokens) if token.tag in ("without", "except", "if", "before")]
    if asking is None or not hinges:
        return tokens, False
    hinge = min(hinges, key=lambda at: abs(at - asking))
    if len(tokens_tagged(tokens[hinge:asking], "word")) > 2:  # a condition about something else
        return tokens, False
    if hinge > asking or tokens[hinge].tag == "before":
        start = asking
        while start and tokens[start - 1].tag in ("check", "in", "with", "for", "filler"):
            start -= 1
        gone = {hinge, *range(start, max(hinge, asking + 1))}
        gone |= {at for at, token in enumerate(tokens) if token.tag in ("ask", "subject")}
        return [token for at, token in enumerate(tokens) if at not in gone or token.tag in THINGS], True
    end = next((at for at in range(asking, len(tokens)) if tokens[at].tag in THINGS | {"not", "comma"}), len(tokens))
    return tokens[:hinge] + tokens[end:], True


def _replace_vague_ban_with_examples(tokens: list[Token]) -> list[Token]:
    """Replaces a vague ban with its examples.

    In "never run destructive commands like `rm -rf`", the example says what the words before it mean.
    """
    at = next((at for at, token in enumerate(tokens) if token.tag == "such"), None)
    if at is None:
        return tokens
    before, examples = tokens[:at], [token for token in tokens[at:] if token.tag != "such"]
    kinds = {token.tag for token in examples if token.literal}
    verbs = {token.tag for token in before} & VERBS
    fits = {
        "path": verbs & {"edit", "create", "write", "add"} or tokens_tagged(before, "act"),
        "command": not verbs - {"run", "use", "read", "create", "delete"},
    }
    start = max((n + 1 for n, one in enumerate(before) if one.tag in VERBS | {"not", "rather", "banned"}), default=0)
    described = before[start:]
    # After "don't run it directly", brackets hold the right way.
    hedged = tokens_tagged(described, "in", "for", "with", "without", "if", "except") or (
        tokens_tagged(before, "directly") and kinds != {"path"}
    )
    if tokens[at].text in ("(", "（") and not hedged and tokens_tagged(described, "code"):
        return before  # the name of a lint rule, or the sign for it
    if hedged or not kinds or not all(fits.get(kind, verbs <= {"use", "add"}) for kind in kinds):
        return [*before, Token("word", "", 0, 0)]
    if any(one.literal for one in described) and tokens[at].text in ("(", "（"):
        return before
    kept = [one for one in described if one.tag == "act" and kinds == {"path"}]
    return [*before[:start], *kept, *examples]


def _without_vague_list_items(tokens: list[Token]) -> list[Token]:
    """Drops the list items that are not understood, so that "never use `nvm` or any version switcher" bans `nvm`."""
    named = tokens_tagged(tokens, *THINGS)
    staged = bool(named) and named[0].values == ("git commit",) and bool(tokens_tagged(named, "path"))
    if not any(token.literal for token in named) or (tokens_tagged(named, "act") and not staged):
        return tokens
    items: list[list[Token]] = [[]]
    for token in tokens:
        items += [[token]] if token.tag in JOINERS else []
        items[-1] += [] if token.tag in JOINERS else [token]
    kept: list[Token] = []
    for item in items:
        vague = not tokens_tagged(item, *(THINGS - {"act"}), *_ROLES, "before", "after", "is") and not tokens_tagged(
            kept, *_ROLES
        )
        kept += [token for token in item if not (vague and token.tag == "word")]
    return kept


def narrow_ban_by_tool_purpose(ban: Ban) -> None:
    tools = tokens_tagged(ban.objects + ban.parts["with"], "command", "code", "name")
    purposes = _words_restating_tool_purpose(ban, tools)
    ban.unclear = [token for token in ban.unclear if token not in purposes]
    for part in (ban.objects, *ban.parts.values()):
        part[:] = [token for token in part if token not in purposes]
    # "Don't delete branches with `git push`" bans one use of it.
    uses = tokens_tagged(ban.ends, "edit", "delete", "create", "read")
    named = [one.values[0] for one in tokens_tagged(tools, "command") if " " in one.values[0]]
    if not all(_is_specific_command(command, uses) for command in named):
        ban.unclear += uses
    means = tokens_tagged(ban.parts["with"], "command")
    if (
        means
        and not tokens_tagged(ban.unclear, "check", "subject", "is")
        and all(_is_specific_command(one.values[0], ban.unclear) for one in means)
        and not any(one.literal or one.tag == "act" for one in ban.objects)
    ):
        ban.objects, ban.unclear = [], [token for token in ban.unclear if token.start > means[0].start]
        ban.verbs = {"run"}
    if not ban.objects and ban.verbs <= {"run", "use", "read"} and tokens_tagged(ban.parts["with"], "command"):
        ban.objects, ban.parts["with"] = ban.parts["with"], []  # "don't run the tests with jest"
    bare = [one for one in tokens_tagged(tools, "command") if " " not in one.values[0]]
    if bare and not ban.tokens_with_tags("act", "flag"):
        installs = any(stem in one.folded for one in purposes for stem in _INSTALLING)
        _narrow_program_ban_to_usage(ban, bare, installs or bool(tokens_tagged(ban.ends, "add")))


def is_limited_to_one_test_suite(ban: Ban, offered: list[Token]) -> bool:
    """Returns whether a ban concerns only one kind of test.

    "Use `make bench` rather than pytest" is about benchmarks, and leaves pytest to the other tests.
    """
    runs_tests = any(
        "suite" in vocabulary.PURPOSES.get(one.values[0], "") for one in tokens_tagged(ban.objects, "command")
    )
    ways = tokens_tagged(offered, "command")
    special = bool(ways) and all(_SPECIAL_SUITE.search(one.text) for one in ways)
    return runs_tests and special and not ban.tokens_with_tags("flag")


def _is_specific_command(command: str, unknown: list[Token]) -> bool:
    """Returns whether a command is specific enough to ban as it is. Plain `git checkout` is not."""
    words = command.split()
    repeated = all(any(token.folded.startswith(word[:4]) for word in words[1:]) for token in unknown)
    is_task = words[0] in vocabulary.TASK_RUNNERS
    return len(words) > 2 or (len(words) == 2 and (repeated or is_task or is_flag(words[1])))


def _words_restating_tool_purpose(ban: Ban, tools: list[Token]) -> list[Token]:
    """Returns the words of a ban that only describe what the banned program usually does, and so do not narrow it."""
    named = [word.lower().rstrip("()") for one in tools for word in one.values[0].split()[:2]]
    stems = tuple(stem for word in named for stem in vocabulary.PURPOSES.get(word, "").split())

    def is_purpose(token: Token) -> bool:
        text = token.folded
        if token.literal or not stems or "global" in text:
            return False
        return any(word.startswith(stems) for word in text.split()) if text.isascii() else any(s in text for s in stems)

    return list(filter(is_purpose, [*ban.unclear, *ban.tokens_with_tags("path", "act")]))


def _narrow_program_ban_to_usage(ban: Ban, bare: list[Token], installs: bool) -> None:
    """Narrows a ban on a program to what the sentence is about.

    "Don't install with npm" spares `npm test`, and "don't use cat to write files" cannot ban `cat`.
    """
    for tool in bare:
        program = tool.values[0]
        if installs and program in vocabulary.INSTALLS:
            narrowed = replace(
                tool, values=tuple(f"{program} {one}" for one in vocabulary.INSTALLS[program].split(", "))
            )
            for part in (ban.objects, ban.parts["with"]):
                part[:] = [narrowed if one == tool else one for one in part]
        else:
            jobs = ("use", "run", "pipe", *vocabulary.FILE_JOBS.get(program, "").split())
            ban.unclear += [verb for verb in ban.ends if verb.tag not in jobs]
