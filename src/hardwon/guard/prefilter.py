"""Tests command lines cheaply, so that most need no parsing. The tests have false positives but no false negatives."""

from __future__ import annotations

from hardwon.base.system import IGNORES_CASE

# What the shell reader takes on. Past any of these it gives up at once.
MAX_LINE = 1_000_000  # characters
MAX_WORDS = 20_000  # words and operators; quoted text and here-documents count for nothing
MAX_STEPS = 100_000  # quotes, escapes and expansions read, and words that they expand to
MAX_COMMANDS = 2_000
MAX_PIPELINE = 200  # commands in one pipeline
MAX_DEPTH = 40  # substitutions, compound commands, wrappers and shells inside each other
_SURELY_WITHIN_LIMITS = 1000  # characters

# The programs that run a project's scripts, each with the kind of file that it reads.
TASK_TOOLS = dict.fromkeys(("npm", "pnpm", "yarn", "bun", "turbo", "run-s", "run-p", "npm-run-all"), "npm")
TASK_TOOLS |= {"concurrently": "npm", "make": "make", "gmake": "make", "just": "just", "mise": "mise", "poe": "poe"}
# With these, a line runs commands that it does not spell.
_RENAMING = ("pwsh", "powershell", "cmd /", "cmd.exe", "sail ", "rtk ")
_LOOKING_CMDLETS = (
    *("Get-", "Select-", "Write-", "Test-", "Format-", "Where-", "Sort-", "Measure-", "ForEach-", "Out-Null"),
    *("Out-String", "ConvertFrom-", "ConvertTo-", "Resolve-", "Join-", "Split-", "Set-Location", "Start-Sleep"),
)

DROPPED = "'\"\\$"
RULES_BELOW = ".hardwon/rules/**/"  # begins a glob that counts only if it finds a file

WRITERS = frozenset(
    {"tee", "sponge", "cp", "mv", "rm", "rmdir", "unlink", "shred", "ln", "install", "rsync", "touch", "mkdir"}
    | {"truncate", "dd", "chmod", "chown", "chgrp", "curl", "wget", "patch", "apply"}
)
# Programs that write only with an option, and how that option can start.
SOMETIMES_WRITERS = {"sed": "i", "gsed": "i", "perl": "i", "ruby": "i", "sort": "o", "find": "delete"}
SOMETIMES_WRITERS |= {"checkout": "--", "restore": "s"}  # as verbs of git
READERS = frozenset(
    {"cat", "bat", "tac", "head", "tail", "less", "more", "nl", "wc", "sed", "gsed", "awk", "gawk", "jq", "cut"}
    | {"grep", "egrep", "fgrep", "rg", "sort", "uniq", "diff", "cmp", "od", "xxd", "strings", "base64", "hexdump"}
)
_LOOKING = frozenset(
    {"ls", "cd", "pwd", "echo", "printf", "true", "false", "test", "[", "which", "file", "stat", "tree", "du", "df"}
    | {"date", "sleep", "exit", "ps", "gh", "find", "tr", "basename", "dirname", "hardwon", "export", "mkdir"}
) | READERS - {"awk", "gawk"}
_GIT_WRITING = frozenset({"apply", "am", "checkout", "restore", "rm", "mv", "clean"})
GIT_MOVING = ("stash", "reset", "switch", "pull", "merge", "rebase", "cherry-pick", "revert", "sparse-checkout")
_PLAIN_WRITERS = ("rm", "rmdir", "mv", "cp", "touch", "tee", "chmod", "ln", ":")

_BREAKS = str.maketrans(dict.fromkeys(";&|()<>`/={}", " "))
_PLAIN_MARKS = str.maketrans(dict.fromkeys(" -_./=:"))
_COMMON_PROGRAMS = (
    "git",
    "gh",
    "python",
    "pytest",
    "uv",
    "node",
    "npx",
    "docker",
    "cargo",
    "go",
    "dotnet",
    *TASK_TOOLS,
)
_SEPARATORS = str.maketrans(dict.fromkeys(";&|", "\n"))


def prefilter_text(line: str) -> str | None:
    """Returns the line without its quoting, or None if expansion could produce a word that is not in it."""
    if len(line) > MAX_LINE:
        return None
    text = line.replace("\0", "").replace("\r\n", "\n")
    if "\\" in text:
        # Each shell inside a shell doubles the backslashes of a line continuation.
        text = "".join(piece.removeprefix("\n") if n else piece for n, piece in enumerate(text.split("\\")))
    text = text.replace("'", "").replace('"', "")
    lower = text.lower()
    if any(word in lower for word in _RENAMING):
        return None
    if _has_braces(line) or _may_build_words_at_run_time(line, text) or ("$" in text and _uses_variables(text)):
        return None
    return (f"{text}\n{lower}" if IGNORES_CASE and lower != text else text).replace("$", "")


def is_same_in_bash(line: str) -> bool:
    """Cheap check: True means that a PowerShell line needs no translation."""
    is_plain_text = line.isascii() and line.translate(_PLAIN_MARKS).isalnum()
    return is_plain_text and line.partition(" ")[0] in _COMMON_PROGRAMS


def may_write(line: str) -> bool:
    """Cheap check: False means that the line writes no file."""
    text = prefilter_text(line)
    if text is None:
        return True
    for target in text.split(">")[1:]:
        duplicate = target[:1] == "&" and target[1:2] in tuple("012-") and target[2:3] in " \n;&|)"
        if not duplicate and not target.lstrip(" ").startswith("/dev/null"):
            return True
    words = _words_line_could_produce(line, text)
    needed = [SOMETIMES_WRITERS[program] for program in words.intersection(SOMETIMES_WRITERS)]
    return not WRITERS.isdisjoint(words) or any(word[0] == "-" and part in word for part in needed for word in words)


def may_read(line: str) -> bool:
    """Cheap check: False means that the line reads no file."""
    text = prefilter_text(line)
    return (
        text is None
        or "<" in text
        or not (words := _words_line_could_produce(line, text)).isdisjoint(READERS)
        or _sources_env_file(words, text)
    )


def _sources_env_file(words: set[str], text: str) -> bool:
    return ".env" in text and not words.isdisjoint(("source", "."))


def may_exceed_parser_limits(line: str) -> bool:
    return len(line) > _SURELY_WITHIN_LIMITS or line.count("(") > MAX_DEPTH


def may_disable_rules(text: str) -> bool:
    """Cheap check: False means that a command cannot disable rules indirectly, as `git stash` or `hardwon` might."""
    words = ("hardwon", "clean", "stash", "settings", "hooks.json", "checkout", "restore", "--hard", "switch")
    return any(word in text.lower() for word in words)


def is_read_only(line: str) -> bool:
    """Cheap check: True means that the line runs only programs that change no files. Call it after `may_write`."""
    text = prefilter_text(line)
    if text is None or any(mark in text for mark in ("(", "`", "-exec", "-ok")):
        return False
    parts = text.replace(">&", " ").translate(_SEPARATORS).split("\n")
    return all(has_no_implicit_writes(words) for words in map(str.split, parts) if words)


def has_no_implicit_writes(words: list[str], writing: bool = False) -> bool:
    """Returns whether a command changes no files or, with `writing`, only files that its arguments name."""
    if words[0] == "git":
        return _GIT_WRITING.isdisjoint(words) or (writing and words[1:2] in (["rm"], ["mv"]))
    return words[0] in _LOOKING or words[0].startswith(_LOOKING_CMDLETS) or (writing and words[0] in _PLAIN_WRITERS)


def passes_prefilter(choices: list[list[list[str]]], text: str) -> bool:
    """Returns whether a text passes a prefilter: for at least one choice, it has a word from each group."""
    return any(all(any(word in text for word in group) for group in groups) for groups in choices)


def _words_line_could_produce(line: str, text: str) -> set[str]:
    words = set(text.translate(_BREAKS).split())
    # `\nrm` in printed text, `${X:-rm}`, `env -Srm`, `rm.exe` and `rm@1` all name rm, so there a part is enough.
    if any(mark in line for mark in ("\\n", "\\t", "\\r", "${", "env ", ".exe", ".cmd", ".bat", "@")):
        words.update(name for name in (*WRITERS, *SOMETIMES_WRITERS, *READERS) if name in text)
    return words


def _has_braces(line: str) -> bool:
    if "," not in line and ".." not in line:
        return False
    return "}" in line and any(piece[:1] not in (" ", "\n", "}") for piece in line.split("{")[1:])


def _may_build_words_at_run_time(line: str, text: str) -> bool:
    """Returns whether a line might build a word at run time, through escapes, `printf` or `xargs`."""
    prints = "echo" in text or "printf" in text
    if (prints or "$'" in line) and any(piece[:1] in tuple("01234567xuU") for piece in line.split("\\")[1:]):
        return True
    if "xargs" in text and (prints or "<<" in text):
        return True
    # Text printed without a final newline runs on into the next.
    return "printf" in text or (prints and any(word[:2] in ("-n", "-e", "-E") for word in _text_after_echo(text)))


def _text_after_echo(text: str) -> list[str]:
    return [piece.lstrip() for piece in text.split("echo")[1:]]


def _uses_variables(text: str) -> bool:
    """Returns whether the line expands a variable or argument that it may also set."""
    initials = {piece.lstrip("{")[:1] for piece in text.split("$")[1:]}
    if not initials.isdisjoint("0123456789@*") and any(mark in text for mark in ("sh", "(", "function", "set")):
        return True
    named = any(initial.isidentifier() for initial in initials)
    return named and ("=" in text or "for" in text or "select" in text or ("PWD" in text and "cd" in text))
