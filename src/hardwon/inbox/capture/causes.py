"""Picks the lines of a failed call's output that name an error, and gives the same key to the same error."""

from __future__ import annotations

import re

from hardwon.inbox.capture import signatures

MAX_CAUSES = 8
MAX_LENGTH = 200
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# How linters print a rule's code.
_LINT_CODE = re.compile(
    r"""(?x)
      \.\w+:\d+(?::\d+)?:\ .*[(\[]([a-z][\w/-]{2,})[)\]]$        # a.go:1:2: text (code), a.py:1: text [code]
    | (?:\.\w+[:(]\d+\S*\ (?:error\ |warning\ )?|^)([A-Z]{1,4}\d{3,4})\b  # a.py:1:2: E501, a.md:3 error MD040/name
    | ^\d+:\d+\s+error\s.*\s\s([@\w/-]+)$                        # 1:2  error  text  code
    | \b(lint/\w+/\w+|clippy::\w+)
    | \.rb:\d+:\d+:\ [CWE]:\ (?:\[\w+\]\ )?(\w+/\w+)
    | ^✖.*\[([\w-]+)\]$
    """
)
_FAILED_HOOK = re.compile(r"(?m)^- hook id: .*")
_TEST_FAILURE = re.compile(
    r"(?m)^\W*(?:FAIL\b|FAILED \S+::|fail\)|not ok )|\b[1-9]\d* (?:failed|failing|fail)\b|[Aa]ssert"
)
_PASSED_TEST = re.compile(r"[✓✔]|\(pass\)|\bPASS(?:ED)?\b|^ok \d| \.\.\. ok$")  # its name may mention an error
_EXCEPTION = re.compile(r"[\w.]+(?:Error|Exception): ")
_ERROR = re.compile(r"(?i)^[×✖✗]|error|fatal|not found|cannot|could not|denied|invalid|unknown|no matches")
# What a runner prints after any error at all.
_EXIT = re.compile(r"(?i)exit(?:ed)?\b.{0,12}(?:code|status|\(\d)|(?:task|command|run) failed|Error \d+$|\d+ errors?\b")
_MISSING = re.compile(r"(?i)no such file|does not exist|cannot find (?:module|package)|no module named|enoent")
_PATH = re.compile(r"""[^\s'"`:]*(?:[/*]|\w\.[a-z])[^\s'"`]*""")
_FEW_LINES = 4
_SENTENCE = 6  # words, from which a part of a line says enough by itself


def error_lines(output: str, is_shell: bool) -> list[str]:
    """Extracts the lines that name the error from a failed call's output: one for each lint code, or else just one.

    A failing test gives no lines.
    """
    output = _COLOUR.sub("", output)
    lines = list(dict.fromkeys(filter(None, (line.strip()[:1000] for line in output.splitlines()))))
    if not is_shell:
        return [_shorten_in_the_middle(" ".join(lines[:3]))] if lines else []
    if by_code := {code: line for line in reversed(lines) if (code := extract_lint_error_code(line))}:
        return [_shorten_in_the_middle(line) for line in by_code.values()][-MAX_CAUSES:]
    if hooks := _FAILED_HOOK.findall(output):
        return [_shorten_in_the_middle(line) for line in hooks[:MAX_CAUSES]]
    said = [line for line in lines if not _EXIT.search(line) and not line.startswith(("{", "}", '"', "$ "))]
    said = [line for line in said if not _PASSED_TEST.search(line)]
    named = [line for line in said if signatures.fixable_error_signature(line, failed=False)]
    if _TEST_FAILURE.search(output):
        return []
    named += [line for line in said if _EXCEPTION.match(line)][-1:]
    named += [line for line in said if _ERROR.search(line)]
    return [_shorten_in_the_middle(line) for line in (named or (said[-1:] if len(lines) <= _FEW_LINES else []))[:1]]


def extract_lint_error_code(line: str) -> str:
    found = _LINT_CODE.search(line)
    return found[found.lastindex] if found and found.lastindex else ""


def error_key(line: str, read: str = "") -> str:
    """Returns a key for an error, without the parts that differ between runs.

    A file's name is kept only if the call `read` that file or could not find it.
    """
    if code := extract_lint_error_code(line):
        return code
    if read:
        return f"{signatures.normalise_line(re.split(r'[.:] ', line)[0].lower().rstrip('.'))} {read.rpartition('/')[2]}"
    if _MISSING.search(line):
        return signatures.normalise_line(line.lower())
    key = signatures.normalise_line(_PATH.sub("#", signatures.without_shell_prefix(line.lower())))
    longest = max(re.sub(r" \(\w+\)$", "", key).split(": "), key=len)
    return longest if len(longest.split()) >= _SENTENCE else key


def _shorten_in_the_middle(line: str) -> str:
    """Cuts from the middle, since a lint rule's code may stand at either end."""
    return line if len(line) <= MAX_LENGTH else f"{line[: MAX_LENGTH - 50]} … {line[-47:]}"
