"""Finds what a sentence forbids, and what it offers in its place."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

from hardwon.base.rule import ordered_union
from hardwon.base.tool_call import ToolCall
from hardwon.guard.shell import Command, parse_line
from hardwon.inbox.grammar import vocabulary
from hardwon.inbox.grammar.ban import Ban, is_limited_to_one_test_suite, read_ban
from hardwon.inbox.grammar.clauses import Clause
from hardwon.inbox.grammar.literals import is_flag
from hardwon.inbox.grammar.matchers import DraftedMatchers, matchers_for_ban, words_requesting_banned_action
from hardwon.inbox.grammar.vocabulary import THINGS, VERBS, Token, object_tokens, tokens_tagged

_QUALIFIERS = ("in", "for", "if", "except", "before", "after")
_AVOIDING = ("avoid", "evit", "vermeid", "避")  # advises against, in each language
_PLAIN_NOT = ("not", "no", "nao", "nicht", "kein", "pas", "never")
_BARE = ("bare", "plain", "naked", "on its own", "by itself")
LOOK_BACK = 10


@dataclass
class DraftedProhibition:
    """The ban that a sentence states.

    `wanted` is what it recommends instead, and `meant` is the token that a pronoun referred to.
    """

    matchers: DraftedMatchers
    enforce: str
    wanted: list[Token]
    meant: Token | None = None


def recommended_object_tokens(clauses: list[Clause]) -> list[Token]:
    """Returns the things that the sentence recommends or allows."""
    offers = [one for one in clauses if not _is_ban(one) and not one.is_reason and one.tokens[0].folded != "why"]
    offers = [
        one
        for one in offers
        if one.has_tag("use", "run", "prefer", "always", "fine", "with") or not one.has_tag("word", "is")
    ]
    # A flag in a sentence about something else is no way to run the banned command.
    return [
        token
        for clause in offers
        for token in object_tokens(clause.tokens)
        if token.tag != "flag" or clause.first_tag in VERBS or not clause.has_tag("word")
    ]


def find_prohibition(clauses: list[Clause], recent: RecentCalls) -> DraftedProhibition | None:
    """Finds a sentence's first enforceable ban, merged with any later bans at the same enforcement level."""
    offered = recommended_object_tokens(clauses)
    found: DraftedProhibition | None = None
    for at, clause in enumerate(clauses):
        ban = _stated_ban(clauses, at) if _is_ban(clause) else _implied_ban(clauses, at, recent)
        if ban is None or clause.is_reason or clause.permits:
            continue
        meant = _resolve_pronoun(ban, clauses[:at], recent)
        offered = [token for token in offered if token not in ban.objects + ban.parts["without"]]
        drafted = matchers_for_ban(
            ban, [token for one in clauses if not _is_ban(one) for token in object_tokens(one.tokens)]
        )
        if not drafted or not drafted.examples or is_limited_to_one_test_suite(ban, offered):
            continue
        if _may_mean_no_arguments(clause, ban, offered):
            continue
        asks = ban.asks or any(one.first_tag == "ask" and not one.has_tag("word") for one in clauses[at + 1 : at + 2])
        contrasted = clauses[at - 1 : at] if not clause.has_tag(*VERBS) or clause.first_tag == "rather" else []
        soft = any(one.has_tag("soft", "prefer") for one in [clause, *contrasted])
        soft |= any(token.folded.startswith(_AVOIDING) for token in tokens_tagged(clause.tokens, "not"))
        if asks or ban.on_request:  # how to do it once it is allowed is no exemption
            allowed = [token for one in clauses if one.permits for token in one.tokens]
            offered = [token for token in offered if token in allowed or token.tag not in ("command", "flag")]
        if ban.on_request:
            drafted.entries = [
                entry | {"unless_asked": words_requesting_banned_action(ban)} for entry in drafted.entries
            ]
        enforce = "ask" if asks else "warn" if soft else "deny"
        if not found:
            drafted.at = clause.tokens[-1].start
            found = DraftedProhibition(drafted, enforce, offered, meant)
        elif found.enforce == enforce:
            _merge_entries(found.matchers, drafted)
    return found


def _may_mean_no_arguments(clause: Clause, ban: Ban, offered: list[Token]) -> bool:
    """Returns whether a ban such as "never run bare `pytest`" is ambiguous.

    It may mean without arguments or without a wrapper. Only a recommended command shows which.
    """
    is_bare = any(token.folded in _BARE for token in tokens_tagged(clause.tokens, "directly"))
    is_command = bool(ban.tokens_with_tags("command")) and not ban.tokens_with_tags("flag")
    return is_bare and is_command and not tokens_tagged(offered, "command", "flag")


def _is_ban(clause: Clause) -> bool:
    consent = clause.has_tag("ask") and (clause.has_tag("before") or (clause.has_tag("only") and clause.has_tag("if")))
    return clause.forbids or consent


def _stated_ban(clauses: list[Clause], at: int) -> Ban | None:
    clause = clauses[at]
    tokens = clause.tokens
    negations = tokens_tagged(tokens, "not")
    named = object_tokens(tokens)
    if named and any(a.end + 1 < b.start < named[-1].start for a, b in pairwise(negations)):
        return None
    contrast = clause.first_tag == "rather" or (
        clause.first_tag in ("not", "and") and negations and negations[0].folded in _PLAIN_NOT
    )
    if contrast and at and clause.opener != "stop" and not _is_ban(head := clauses[at - 1]):
        if _is_statement_of_fact(head) and not _are_alternatives(head, clause):
            # "`dist/` is generated, never edit it" orders; "it is built, never edited" describes.
            ordered = clause.content_tokens[1:] and clause.content_tokens[1].tag in VERBS
            ordered = ordered and (clause.has_tag("it") or clause.opener == "but")
            return read_ban(tokens) if ordered and not clause.content_tokens[1].folded.endswith(("s", "ed")) else None
        shared = [] if clause.has_tag(*VERBS) else tokens_tagged(head.tokens, "edit")  # "edit `src/`, not `dist/`"
        # "Change the port in `a.py`, not in `b.py`" is about the port.
        shared += tokens_tagged(head.tokens, "word") if shared else []
        elsewhere = (
            shared and clause.has_tag("in") and clause.has_tag("path")
        )  # "make changes in `src/`, not in `dist/`"
        tokens = [*([] if elsewhere else _recommendation_qualifiers(head)), *tokens[:1], *shared, *tokens[1:]]
    elif (
        clause.content_tokens[0].folded == "not"
        and not clause.has_tag(*VERBS)
        and not recommended_object_tokens(clauses)
    ):
        return None  # "Not `a.py`." answers something else
    ban = read_ban(tokens)
    # In "`deploy.sh` must not call `git push`", the first thing acts: it is not the agent.
    cue = next(iter(tokens_tagged(tokens, "not")), None)
    before = [one for one in ban.objects if cue and one.start < cue.start and one.tag not in ("path", "act", "ref")]
    if before and cue and any(one.start > cue.start for one in ban.objects):
        return None
    return ban


def _is_statement_of_fact(head: Clause) -> bool:
    """Returns whether the first half of "A, not B" tells how things are rather than what to do."""
    if any(token.folded == "command" for token in head.tokens) and head.last_tag == "command":
        return False  # "the command is `make test`"
    opening = head.content_tokens[:2]
    third_person = (
        any(one.tag == "word" and one.folded.endswith("s") for one in opening) and opening[0].tag not in VERBS
    )
    subject = head.has_tag("word") and (
        head.first_tag in THINGS - {"act"} | {"it"} or head.tokens[0].folded in ("the", "a")
    )
    return head.has_tag("is") or third_person or subject


def _are_alternatives(head: Clause, clause: Clause) -> bool:
    names = [{token.values[0].split()[0] for token in tokens_tagged(one.tokens, "command")} for one in (head, clause)]
    return any(names[0] & {*group} and names[1] & {*group} for group in vocabulary.RIVALS) and not head.has_tag(
        "in", "for", "if"
    )


def _recommendation_qualifiers(head: Clause) -> list[Token]:
    """Returns the words that limit a recommendation, such as "for JSON" in "use jq for JSON, not grep"."""
    kept: list[Token] = []
    inside = False
    for at, token in enumerate(head.tokens):
        if token.tag in _QUALIFIERS:
            inside = not (token.folded in ("to", "from", "of") and not object_tokens(head.tokens[:at]))
        elif token.tag in ("comma", "with", "use", "prefer", "always") or (
            token.tag == "command" and kept[-1:] != head.tokens[at - 1 : at]
        ):
            inside = False
        if inside:
            kept.append(token)
    return [*kept, replace(kept[-1], tag="rather")] if kept else []


def _implied_ban(clauses: list[Clause], at: int, recent: RecentCalls) -> Ban | None:
    """Returns the ban that a recommendation implies, as in "only pnpm", or "use pnpm" just after `npm install`."""
    clause = clauses[at]
    named = tokens_tagged(clause.tokens, "command")
    if not named or any(map(_is_ban, clauses)) or clause.has_tag("before", "after"):
        return None
    ban = read_ban(clause.tokens)
    flags, runners = ban.tokens_with_tags("flag"), [one for one in named if one.values[0] in vocabulary.RUNNERS]
    runners = runners if len(named) > 1 else []
    others = [one for one in named if one not in runners]
    if clause.has_tag("always", "must", "only") and len(others) == 1 and (flags or runners):
        if runners and " " in others[0].values[0]:
            return None
        ban.objects, ban.verbs = others, {"run"}
        ban.parts = {
            "in": tokens_tagged(ban.parts["in"], "path", "ref"),
            "with": [],
            "without": flags + runners,
            "except": [],
        }
        return ban
    if len(named) > 1 or not (clause.has_tag("use", "prefer", "run") or not clause.has_tag("word")):
        return None
    chosen = named[0].values[0]
    rivals = recent.commands_replaced_by(chosen)
    if not rivals and clause.has_tag("only") and " " not in chosen:
        rivals = [one for group in vocabulary.PACKAGE_MANAGERS if chosen in group for one in group if one != chosen]
    ban.objects = [replace(named[0], values=tuple(rivals))]
    return ban if rivals and not ban.parts["with"] else None


def _resolve_pronoun(ban: Ban, earlier: list[Clause], recent: RecentCalls) -> Token | None:
    """Resolves the pronoun in a ban such as "never do that", from earlier clauses or the agent's last call."""
    if ban.tokens_with_tags(*THINGS) or not (ban.pronoun or (ban.verbs <= {"edit"} and earlier)):
        return None
    kinds = ("path",) if ban.verbs & {"edit", "write", "delete", "create"} else ("command", "code", "flag")
    named = [token for clause in earlier for token in object_tokens(clause.tokens)]
    if named:
        openings = [token for one in earlier for token in one.content_tokens[: 1 + (one.first_tag == "in")]]
        complaints = [
            token
            for one in earlier
            if one.tokens[0].folded == "you" and not one.has_tag("must", "always", "fine")
            for token in one.tokens
        ]
        subjects = [token for token in tokens_tagged({*openings, *complaints}, *kinds) if token.literal]
        if len(subjects) != 1 or (len(tokens_tagged(named, *kinds)) > 1 and kinds != ("path",)):
            return None
        if _is_limited_by_other_path(subjects[0], earlier):
            return None
        ban.objects = subjects
        return ban.pronoun and replace(ban.pronoun, values=subjects[0].values)
    if ban.pronoun and (done := recent.last_command_or_path(ban.verbs)):
        ban.objects = [replace(ban.pronoun, tag=done[0], values=(done[1],), literal=True)]
        ban.verbs = ban.verbs if done[0] == "command" or "create" in ban.verbs else {"edit"}
        return ban.objects[0]
    return None


def _is_limited_by_other_path(subject: Token, clauses: list[Clause]) -> bool:
    """Returns whether a second path restricts the subject, as in "a `SKILL.md` beside a `content.md`"."""
    after = [token for clause in clauses for token in clause.tokens if token.start > subject.start]
    verb = next((at for at, token in enumerate(after) if token.tag == "is"), 0)
    return bool(tokens_tagged(after[:verb], "path"))


def _merge_entries(into: DraftedMatchers, more: DraftedMatchers) -> None:
    """Adds one set of drafted matchers to another, combining entries that differ in only one list."""
    for entry in more.entries:
        listed = {next(name for name in ("content", "code", "command", "line", "paths") if name in entry), "unless"}
        for kept in into.entries:
            differing = {name for name in {*kept, *entry} if (kept.get(name) or None) != (entry.get(name) or None)}
            if (
                differing <= listed
                and kept.keys() >= listed - {"unless"}
                and not _has_exempting_glob(differing, kept, entry)
            ):
                kept |= {name: ordered_union(kept.get(name, []), entry.get(name, [])) for name in differing}
                break
        else:
            into.entries.append(entry)
    into.examples += more.examples


def _has_exempting_glob(differing: set[str], *entries: dict[str, Any]) -> bool:
    return "paths" in differing and any(glob[0] == "!" for entry in entries for glob in entry["paths"])


class RecentCalls:
    def __init__(self, actions: Sequence[ToolCall]) -> None:
        self.actions = actions[:LOOK_BACK]
        self._commands = [_main_commands(action.command) for action in self.actions]

    @property
    def programs(self) -> frozenset[str]:
        return frozenset(command.program.lower() for commands in self._commands for command in commands)

    @property
    def command_lines(self) -> list[str]:
        return [action.command for action in self.actions if action.command]

    def last_command_or_path(self, verbs: set[str]) -> tuple[str, str] | None:
        """Returns the tag and text of the last call's command or file, which "that" in a correction refers to."""
        if not self.actions:
            return None
        action, commands = self.actions[0], self._commands[0]
        if verbs & {"edit", "write", "create"}:
            paths = {_relative_path(change.path, action.cwd) for change in action.changes}
            return ("path", paths.pop()) if len(paths) == 1 and "" not in paths else None
        if (
            verbs
            and verbs <= {"run", "use"}
            and len(commands) == 1
            and (meaning := _without_run_arguments(commands[0].words))
        ):
            return "command", meaning
        return None

    def commands_replaced_by(self, chosen: str) -> list[str]:
        """Returns the recently run commands that `chosen` is an alternative to, such as `npm` for `pnpm`."""
        program = chosen.split()[0]
        for commands in self._commands[:3]:
            for command in commands:
                if any({program, command.program.replace("pip3", "pip")} <= {*group} for group in vocabulary.RIVALS):
                    if command.program != program:
                        return [command.program]
                elif chosen.endswith(f" {command.program}") and chosen.startswith(vocabulary.RUNNERS):
                    return [command.program]
        return []

    def latest_command_with_any_word(self, kinds: frozenset[str]) -> str:
        """Returns the latest command that has one of these words as its program or task."""
        forms = (_without_run_arguments(command.words) for commands in self._commands for command in commands)
        return next((meaning for meaning in forms if kinds & {*meaning.split()}), "")


@lru_cache(maxsize=256)
def _main_commands(line: str) -> list[Command]:
    commands = [one for one in parse_line(line).commands if one.words and not one.by_runner] if line else []
    return [one for one in commands if one.program not in vocabulary.INCIDENTAL]


def _without_run_arguments(words: list[str]) -> str:
    """Strips a command's one-off arguments, such as file names. Returns empty if only a generic tool remains."""
    runner = next((one.split() for one in vocabulary.RUNNERS if " ".join(words).startswith(f"{one} ")), [])
    program, *arguments = words[len(runner) :]
    kept = [program]
    for word in arguments:
        names_task = kept[-1] == "run" or (len(kept) == 1 and program not in vocabulary.FILE_PROGRAMS)
        if is_flag(word) or not (word in vocabulary.SUBCOMMANDS.get(program, set()) - {"origin"} or names_task):
            break
        if not word.replace(":", "").replace("-", "").isalpha() and not program.startswith(("python", "node", "bash")):
            break
        kept.append(word)
    kept += [word for word in arguments if word in vocabulary.RISKY_FLAGS]
    return "" if len(kept) == 1 and (program in vocabulary.EVERYDAY or program == "rm") else " ".join(kept)


def _relative_path(path: str, folder: str) -> str:
    if not posixpath.isabs(path):
        return path
    inside = folder and path.startswith(f"{folder.rstrip('/')}/")
    return posixpath.relpath(path, folder) if inside else posixpath.basename(path)
