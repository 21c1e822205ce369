"""Drafts the matchers that enforce a ban, and tests them. It drafts none if they could only approximate the ban."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hardwon.base.errors import BadInput
from hardwon.base.rule import Rule
from hardwon.guard.examples import entries_matching, example_from_pattern, example_path, pattern_matches
from hardwon.guard.secrets import redact
from hardwon.inbox.grammar import commands, literals, vocabulary
from hardwon.inbox.grammar.ban import Ban
from hardwon.inbox.grammar.commands import code_pattern
from hardwon.inbox.grammar.vocabulary import RUNNERS, Token, tokens_tagged
from hardwon.rules.fields import flatten_single_match_entry, validate_fields

Example = str | dict[str, Any]
_RUN = {"use", "run", "write", "add", "pipe"}
_WRITE = {"edit", "write", "create", "add"}
MAX_EXAMPLES = 3


@dataclass
class DraftedMatchers:
    """The matchers and examples drafted for a sentence.

    `entries` are those of a rule's `match`. Each of them matches one of the `examples`.
    """

    entries: list[dict[str, Any]]
    examples: list[Example]
    at: int = -1  # where in the sentence its clause ends


def matchers_for_ban(ban: Ban, wanted: Sequence[Token]) -> DraftedMatchers | None:
    """Builds the matchers for a ban, or None. `wanted` holds what the sentence recommends instead."""
    if ban.unclear:
        return None
    offered = [value for token in tokens_tagged(wanted, "command") for value in token.values]
    acts = [token.values for token in ban.tokens_with_tags("command", "act", "flag")]
    commits = acts == [("git commit",)] and bool(tokens_tagged(ban.objects, "act"))
    if "pipe" in ban.verbs or ban.tokens_with_tags("line"):
        return _shell_text_matchers(ban)
    if ban.tokens_with_tags("code") or (
        ban.tokens_with_tags("name") and (ban.tokens_with_tags("path") or tokens_tagged(wanted, "code"))
    ):
        return _content_matchers(ban, commits) if commits or not acts else None
    if ban.tokens_with_tags("name"):
        return None
    if acts and not (commits and ban.tokens_with_tags("path")):
        return _command_matchers(ban, offered)
    return _file_matchers(ban, commits)


def words_requesting_banned_action(ban: Ban) -> list[str]:
    """Returns the most specific words by which a person would ask for the banned thing: "main" in "push to main"."""
    found = []
    for token in ban.tokens_with_tags("path", "ref", "code", "name") or ban.tokens_with_tags("flag") or ban.objects:
        words = token.values[0].split()
        if token.tag == "path":
            found.append(token.values[0].rstrip("/*").rpartition("/")[2] if token.literal else token.text)
        elif len(words) == 2 and words[0] == "git":
            found.append(words[1])
        elif words[:3] == ["gh", "pr", "create"]:
            found += ["pr", "pull request"]
        else:
            found.append(
                token.text.lower() if token.tag == "act" else " ".join(commands.identifying_words(token.values[0]))
            )
    return [word for word in dict.fromkeys(found) if word and "*" not in word]


def _shell_text_matchers(ban: Ban) -> DraftedMatchers | None:
    if (
        ban.tokens_with_tags("code", "path", "ref", "act", "flag", "name")
        or ban.parts["without"]
        or ban.parts["except"]
    ):
        return None
    named = ban.tokens_with_tags("line", "command")
    if "pipe" in ban.verbs:
        found = [commands.regex_for_shell_text(f"| {token.values[0].lstrip('| ')}") for token in named]
    elif tokens_tagged(named, "command"):
        return None
    else:
        found = [
            commands.regex_for_shell_text(one.values[0]) if one.literal else (one.values[0], one.values[1])
            for one in named
        ]
    return (
        DraftedMatchers([{"line": [pattern for pattern, _ in found]}], [line for _, line in found]) if found else None
    )


def _content_matchers(ban: Ban, commits: bool) -> DraftedMatchers | None:
    named = tokens_tagged(ban.objects + ban.parts["with"], "code", "name")
    joined = len(tokens_tagged(ban.parts["with"], "code", "name")) and tokens_tagged(ban.objects, "code", "name")
    if joined or named != ban.tokens_with_tags("code", "name") or ban.verbs - {"use", "add", "write", "create"}:
        return None
    if (
        ban.parts["without"]
        or ban.tokens_with_tags("ref")
        or any(one.tag == "name" and len(one.values[0]) < 4 for one in named)
    ):
        return None
    constructs = [found for token in named if (found := code_pattern(token.values[0]))]
    if not constructs:
        return None
    types = [glob for one in constructs for glob in one.files.split()] if all(one.files for one in constructs) else []
    globs = list(dict.fromkeys(types))
    if where := _location_globs(tokens_tagged(ban.objects + ban.parts["with"] + ban.parts["in"], "path")):
        globs = literals.globs_within(
            globs or ([] if where[0][0] != "!" else vocabulary.expand_named_glob_sets("any_code").split()), where
        )
    globs = literals.globs_excepting(
        globs or vocabulary.expand_named_glob_sets("any_code").split(), _path_globs(ban.parts["except"])
    )
    examples: list[Example] = [{"path": example_path(globs), "content": one.example} for one in constructs]
    code = [json.loads(one.pattern) for one in constructs if one.pattern.startswith('{"')]
    tests = {"content": [one.pattern for one in constructs if not one.pattern.startswith('{"')], "code": code}
    entries = [
        {"when": ["commit"] if commits else [], "paths": globs, name: given} for name, given in tests.items() if given
    ]
    return DraftedMatchers(entries, examples)


def _file_matchers(ban: Ban, commits: bool) -> DraftedMatchers | None:
    if ban.parts["without"] or tokens_tagged(ban.parts["except"], "ref"):
        return None
    branches = [token.values[0] for token in ban.tokens_with_tags("ref")]
    named = tokens_tagged(ban.objects + ban.parts["with"] + ban.parts["in"], "path")
    exceptions = _path_globs(ban.parts["except"])
    globs = _path_globs(named) if named == ban.objects else _location_globs(named)
    globs = globs or (["*"] if exceptions or branches else [])
    if not globs or globs[0].startswith("!"):
        return None
    if not commits and not ban.verbs & (_WRITE | {"delete", "read"}):
        return _script_matchers(ban.verbs, named) if not exceptions and not branches else None
    # "Don't add tests to `a.py`" is about what goes into the file, and "don't delete tests from it" about what leaves.
    what = [one for one in ban.objects if one.tag == "path" and not one.literal]
    what = [token for token in what if " ".join(token.values) not in vocabulary.LANGUAGES]
    if what and not commits and ban.verbs <= {"add", "write", "delete"} and (ban.parts["in"] or "write" in ban.verbs):
        return None
    one_file = all(token.literal and "." in token.values[0][1:] and "*" not in token.values[0] for token in named)
    new = "edit" not in ban.verbs and (
        "create" in ban.verbs or ("add" in ban.verbs and not (one_file and ban.parts["in"]))
    )
    entry = {"paths": literals.globs_excepting(globs, exceptions), "branches": branches}
    path = example_path(globs)
    found: list[tuple[dict[str, Any], Example]] = []
    if ban.verbs & _WRITE and not (commits and ban.verbs == {"add"}):
        found.append((entry | {"new": new}, {"path": path, "content": "x"}))
    if "delete" in ban.verbs and (new or not found):
        found.append((entry | {"when": ["delete"]}, {"path": path, "delete": True}))
    if "read" in ban.verbs:
        found.append((entry | {"when": ["read"]}, {"read": path}))
    if commits:
        found.append((entry | {"when": ["commit"]}, f"git add {shlex.quote(path)} && git commit -m x"))
        # Naming the file to `git add` is stopped at once, so that nothing has to be unstaged.
        adding, line = f"git add ... {_operand_pattern(named)}", f"git add {shlex.quote(path)}"
        if not exceptions and not branches and pattern_matches(adding, line):
            found.append(({"command": [adding]}, line))
    return DraftedMatchers([one for one, _ in found], [example for _, example in found])


def _script_matchers(verbs: set[str], named: list[Token]) -> DraftedMatchers | None:
    """Builds the `command` matchers for a ban on running a script file."""
    scripts = [token.values[0] for token in named]
    if not verbs or not all(token.literal for token in named):
        return None
    if "run" not in verbs and not all(script.endswith(".sh") for script in scripts):
        return None
    names = [script.rpartition("/")[2] for script in scripts]
    found = [one for name in names for one in (name, f"bash|sh|python|python3|node {name}|*/{name}") if name]
    return DraftedMatchers([{"command": found}], [f"./{script.removeprefix('./')}" for script in scripts])


def _command_matchers(ban: Ban, offered: list[str]) -> DraftedMatchers | None:
    paths, branches = (
        ban.tokens_with_tags("path"),
        [token.values[0].removeprefix("origin/") for token in ban.tokens_with_tags("ref")],
    )
    named = _banned_commands(ban, offered)
    if not named or tokens_tagged(ban.parts["except"] + ban.parts["without"], "path", "ref"):
        return None
    if ban.verbs - _RUN and not (ban.verbs <= {"read", "edit", "delete", "create"} and ban.parts["with"]):
        return None
    unless = [one for command in named for one in vocabulary.NOT_THE_ACT.get(command, ()) if one not in named]
    for token in ban.parts["without"] + ban.parts["except"]:
        if token.tag == "flag":
            unless += [
                one for command in named for one in commands.patterns_for_spellings(f"{command} {token.values[0]}")
            ]
        elif token in ban.parts["except"]:
            unless += [one for value in token.values for one in commands.patterns_with_equivalents(value)]
        elif token.values[0] not in vocabulary.RUNNERS and token.values[0] not in ("uv", "poetry"):
            return None
    if paths:
        if not all(token.literal or token.values[0] == ".env" for token in paths):
            return None
        if all(command.startswith("git add") for command in named):
            named = ["git add"]
        elif not all(command.split()[0] in vocabulary.FILE_PROGRAMS for command in named):
            return None
    found = [one for command in named for one in commands.patterns_with_equivalents(command, offered)]
    if paths:
        found = [f"{one} ... {_operand_pattern(paths)}" for one in found]
    if branches and all(command.startswith("git push") for command in named):
        targets = "|".join(f"{name}|*:{name}|+{name}|*refs/heads/{name}" for name in branches)
        forced = "|".join(f"+{name}|+*:{name}" for name in branches)
        found, branches = [one.replace("+*", forced) if "+*" in one else f"{one} {targets}" for one in found], []
    elif (
        branches
        and (tokens_tagged(ban.objects + ban.parts["with"], "ref") or "git rebase" in named)
        and named != ["git commit"]
    ):
        return None  # "never merge main" names what is merged, not where
    examples: list[Example] = [
        example_from_pattern(one).replace("git push", "git push origin", "*:" in one or "+" in one) for one in found
    ]
    return DraftedMatchers([{"command": found, "unless": unless, "branches": branches}], examples)


def _banned_commands(ban: Ban, offered: list[str]) -> list[str]:
    """Returns the commands that a ban names, each combined with any flags or `sudo` in the same clause."""
    named = tokens_tagged(ban.objects + ban.parts["with"] + ban.parts["in"], "command", "act", "flag")
    flags = [token.values[0] for token in tokens_tagged(named, "flag")]
    main = [value for token in tokens_tagged(ban.objects, "command", "act") for value in token.values]
    beside = [
        value for token in tokens_tagged(named, "command", "act") if token not in ban.objects for value in token.values
    ]
    if main and beside:
        if beside == ["sudo"] or main == ["sudo"]:
            main = [f"sudo {one}" for one in main + beside if one != "sudo"]
        elif all(any(one.startswith(other) for other in main) for one in beside):
            main = beside  # "never commit with `git commit -a`"
        elif tokens_tagged(ban.objects, "act") and all(
            one.split()[:2] in (o.split()[:2] for o in main) for one in beside
        ):
            main = beside  # "never delete branches with `git branch -D`"
        elif all(any(one.startswith(f"{other} ") for one in main) for other in beside):
            main = [one for one in main if one.startswith(tuple(beside))]  # "don't install packages with pip"
        elif not all(any(one.startswith(other) for one in main) for other in beside):
            return []
    elif beside and not flags and not ban.parts["with"]:
        return []
    main = main or beside
    if not flags:
        return main
    if main and tokens_tagged(ban.objects, "flag") and tokens_tagged(ban.objects, "command", "act"):
        return main + [one for flag in flags for one in _flag_with_command(flag, offered)]
    if main:
        return [f"{command} {flag}" for command in main for flag in flags]
    return [one for flag in flags for one in _flag_with_command(flag, offered)]


def _flag_with_command(flag: str, offered: list[str]) -> list[str]:
    owners = vocabulary.FLAG_OWNERS.get(flag) or [" ".join(one.split()[:2]) for one in offered if " -" in one]
    return [f"{owner} {flag}" for owner in owners or (["*"] if flag.startswith("--") else [])]


def _operand_pattern(paths: list[Token]) -> str:
    globs = [glob.strip("/") for token in paths for glob in literals.globs_of(token)[:1]]
    inside = [f"{glob}/*" for glob in globs if "." not in glob[1:] and not glob.startswith((".env", "*"))]
    return "|".join(dict.fromkeys([*globs, *(f"*/{glob}" for glob in globs if glob[0] != "*"), *inside]))


def _path_globs(tokens: list[Token]) -> list[str]:
    return [glob for token in tokens_tagged(tokens, "path") for glob in literals.globs_of(token)]


def _location_globs(tokens: list[Token]) -> list[str]:
    """Returns the globs for the places that a sentence names.

    File types narrow the other places: "`*.ts` files in `src/`". Otherwise places add up.
    """
    types = [
        token for token in tokens if all(glob.startswith("*.") and "/" not in glob for glob in literals.globs_of(token))
    ]
    others = [token for token in tokens if token not in types]
    # "the generated files in `src/gen/`" means that folder.
    others = [token for token in others if token.literal] or others
    if types and others and all(glob.endswith(("/", "*")) or "." not in glob for glob in _path_globs(others)[:1]):
        return literals.globs_within(_path_globs(types), _path_globs(others))
    return _path_globs(others + types if all(token.literal for token in types) or not others else others)


def fields_with_examples(
    drafted: DraftedMatchers, wanted: Sequence[Token] = (), lines: Sequence[str] = ()
) -> dict[str, Any] | None:
    """Returns the draft's fields with `match` and `pass` examples, or None if the rule gets one of them wrong.

    `wanted` is what the person recommends instead, and `lines` are commands that the agent ran.
    """
    entries = [_without_duplicates(entry) for entry in drafted.entries]
    passing = _examples_that_must_pass(drafted, wanted)
    try:
        for example in passing:
            for at in entries_matching(_rule_from_entries(entries), example):
                entries[at] = _exempt_recommended_command(entries[at], example)
        rule = _rule_from_entries(entries)
    except BadInput:
        return None
    required = [example_from_pattern(one) for one in rule.values("requires") if isinstance(one, str)]
    if any(entries_matching(rule, example) for example in [*passing, *required]):
        return None
    seen = [line for line in lines if len(line) < 120 and redact(line) == line and entries_matching(rule, line)]
    tried = [(example, entries_matching(rule, example)) for example in [*seen[:1], *drafted.examples]]
    firsts = [next((example for example, places in tried if at in places), None) for at in range(len(entries))]
    if None in firsts:
        return None
    matching = _without_duplicates_in_list([*firsts, *(example for example, places in tried if places)])
    near = (
        ([f"{' && '.join(required)} && {matching[0]}"] if isinstance(matching[0], str) else [])
        if required
        else _near_misses(matching[-1])
    )
    passing = passing or [example for example in near if not entries_matching(rule, example)][:1]
    examples = {"match": matching[: max(MAX_EXAMPLES, len(entries))], "pass": passing[:MAX_EXAMPLES]}
    return flatten_single_match_entry(rule.fields) | {"examples": examples}


def _rule_from_entries(entries: list[dict[str, Any]]) -> Rule:
    return Rule("draft", "", "", validate_fields({"match": entries}))


def _without_duplicates(entry: dict[str, Any]) -> dict[str, Any]:
    entry = entry | {"paths": literals.compact_globs(entry.get("paths", []))}
    if not entry.get("when"):
        entry["unless"] = [*entry.get("unless", []), *commands.help_and_dry_run_patterns(entry.get("command", []))]
    return {
        name: _without_duplicates_in_list(one) if isinstance(one, list) else one for name, one in entry.items() if one
    }


def _exempt_recommended_command(entry: dict[str, Any], offered: Example) -> dict[str, Any]:
    """Exempts the recommended commands from an entry, such as `git stash list` from a ban on `git stash`."""
    if not isinstance(offered, str) or "command" not in entry:
        return entry
    if any(offered.startswith(f"{runner} ") for runner in RUNNERS):
        # The guard sees `pip install` inside `python -m pip install`, so only the line tells the two apart.
        names = dict.fromkeys(re.escape(name) for one in entry["command"] for name in one.split()[0].split("|"))
        return entry | {"line": [rf"(?m)(^|[;&|(])\s*(sudo\s+)?({'|'.join(names)})\s"]}
    return entry | {"unless": [*commands.patterns_for_spellings(offered), *entry.get("unless", [])]}


def _examples_that_must_pass(drafted: DraftedMatchers, wanted: Sequence[Token]) -> list[Example]:
    first, entry = drafted.examples[0], drafted.entries[0]
    offered = [value for token in tokens_tagged(wanted, "command") for value in token.values]
    if isinstance(first, str):
        offered += [f"{first.split(' -')[0]} {token.values[0]}" for token in tokens_tagged(wanted, "flag")]
        offered += [example_from_pattern(pattern) for pattern in entry.get("unless", [])[:1]]
    found: list[Example] = []
    if any(isinstance(example, str) for example in drafted.examples):
        found += dict.fromkeys(" ".join(commands.identifying_words(one)) for one in offered)
    for example in [one for one in drafted.examples if isinstance(one, dict)][:1]:
        if entry.get("content") or entry.get("code"):
            found += [
                example | {"content": token.values[0]} for token in tokens_tagged(wanted, "code") if token.literal
            ]
        else:
            paths = [literals.globs_of(token) for token in tokens_tagged(wanted, "path") if token.literal]
            found += [_example_with_path(example, example_path(globs)) for globs in paths]
    return found


def _near_misses(example: Example) -> list[Example]:
    """Returns calls that resemble a banned one but are allowed, for use as `pass` examples."""
    if not isinstance(example, str):
        return [_example_with_path(example, "README.md"), _example_with_path(example, "src/example.py")]
    words = example.split()
    mention = f"echo {shlex.quote(example)}"
    return [" ".join(words[:-1]), mention] if len(words) > 2 else [mention]


def _example_with_path(example: dict[str, Any], path: str) -> Example:
    return example | {"read" if "read" in example else "path": path}


def _without_duplicates_in_list(values: list[Any]) -> list[Any]:
    return [value for at, value in enumerate(values) if value not in values[:at]]
