"""Finds secrets by their place in a command: an option's value, or the input to a program or a file."""

from __future__ import annotations

import re

from hardwon.guard.secrets import values
from hardwon.guard.secrets.cues import HIDDEN, PROGRAMS, STORES, STORING, is_secrets_file
from hardwon.guard.shell.reading import LimitExceeded, WorkBudget
from hardwon.guard.shell.words import BREAKS, WordScanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hardwon.guard.secrets.cues import SecretCues
    from hardwon.guard.secrets.values import Span
    from hardwon.guard.shell import Command

_STORED_OPTIONS = "-b --body --value --secret-string --from-literal="
_READING_OPTIONS = ("--with-token", "--passphrase-fd")
_READING_PROGRAMS = ("chpasswd", "passwd", "smbpasswd", "kinit", "cryptsetup", "ssh-add", "login", "insert")
_MAX_COMMAND = 4000  # characters


class _Word:
    """One shell word: its value after unquoting, and its start and end in the text."""

    def __init__(self, text: str, start: int, end: int, is_literal: bool) -> None:
        self.text, self.start, self.end, self.is_literal = text, start, end, is_literal


def find_secrets_in_commands(text: str, cues: SecretCues) -> Iterator[Span]:
    if cues.program:
        yield from _secrets_in_options(text, cues.folded)
    if "sed " in text and ".env" in text:
        edits = re.finditer(
            r"""[/|#][A-Z][A-Z0-9_]*=(?:\\?")?([^\s/|#"'.*\\$][^\s|#"'\\]*?)(?:\\?")?[/|#]g?["']""", text
        )
        yield from (found.span(1) for found in edits)
    if cues.input:
        yield from _secrets_piped_or_written(text)


def _secrets_in_options(text: str, folded: str) -> Iterator[Span]:
    """Finds secrets in the options of known programs, also where the command stands in prose or in quotes."""
    done: dict[str, int] = {}
    for found in re.finditer(r"\b(?:config|env|secrets):set ", folded):
        if found.start() >= done.get(":set", 0) and (words := _command_words(text, found.end())):
            done[":set"] = words[-1].end
            yield from _secrets_in_set_secret_command(text, words)
    for found in re.finditer(r"(?<![a-z0-9.])([a-z0-9]++)[a-z_.-]{0,20}+(?= )", folded):
        name = found[1] if found[1] in PROGRAMS or found[1] in STORES else found[0].rpartition("-")[2]
        if (name in PROGRAMS or name in STORES) and found.start() >= done.get(name, 0):
            words = _command_words(text, found.end())
            done[name] = words[-1].end if words else 0
            if name in PROGRAMS:
                yield from _option_values(text, words, PROGRAMS[name].split())
            elif any(word.text.partition("-")[0] in STORING for word in words[:1]) or text.endswith(
                " create ", 0, found.start()
            ):
                yield from _secrets_in_set_secret_command(text, words[words[0].text in STORING :] if words else [])


def _secrets_in_set_secret_command(text: str, words: list[_Word]) -> Iterator[Span]:
    """Finds the secret values in a command such as `gh secret set`: an option's value, `NAME=value` or `NAME value`."""
    yield from _option_values(text, words, _STORED_OPTIONS.split())
    pairs = [word for word in words if word.text.partition("=")[0].isidentifier()]
    yield from (span for word in pairs for span in _value_span(text, word, word.start, "="))
    if (
        len(words) > 1
        and words[0].text.isupper()
        and values.is_safe_to_redact_everywhere(words[1].text)
        and "=" not in words[1].text
    ):
        yield from _value_span(text, words[1], words[1].start, "")


def word_end(text: str, start: int) -> int:
    """Returns where the shell word that starts here ends, with all its quoted and escaped pieces."""
    return next((word.end for word in _command_words(text, start, 1)), start)


def _command_words(text: str, start: int, limit: int = 100) -> list[_Word]:
    """Reads the rest of a simple command, stopping at the quote that closes any enclosing string."""
    from hardwon.guard.shell.tokens import ScriptTokeniser

    line = text[max(0, start - 200) : start].rpartition("\n")[2]
    rest = text[start : start + _MAX_COMMAND]
    rest = rest.partition("`")[0] if line.count("`") % 2 else rest
    scanner: WordScanner = ScriptTokeniser(rest, WorkBudget())
    words: list[_Word] = []
    try:
        while scanner.skip_blanks() not in BREAKS and len(words) < limit:
            at = scanner.at
            parts = scanner.read_word()
            end = scanner.at
            if scanner.budget.unparsed:
                end = at + len(re.split(r"""(?<!^)["']|\s""", rest[at:end])[0])
            is_literal = not parts or parts[-1].kind == "text"
            words.append(_Word("".join(part.text for part in parts), start + at, start + end, is_literal))
            if scanner.budget.unparsed:
                break
    except (LimitExceeded, RecursionError):
        pass
    return words


def _option_values(text: str, words: list[_Word], options: list[str]) -> Iterator[Span]:
    for option in options:
        if option.endswith(">"):
            last = [word for word in words[-1:] if word.text != option[:-1] and not word.text.startswith("-")]
            if any(word.text == option[:-1] for word in words):
                yield from (span for word in last for span in _value_span(text, word, word.start, ""))
            continue
        name, mark = option.rstrip("?:="), option[-1] if option[-1] in "?:=" else ""
        for word, following in zip(words, [*words[1:], None], strict=False):
            bundle = len(name) == 2 and mark == ":" and re.match(rf"-[a-zA-Z]{{1,4}}?{name[1]}", word.text)
            if word.text == name or (bundle and bundle[0] == word.text):
                if following and mark != "?" and not following.text.startswith("-"):
                    yield from _value_span(text, following, following.start, mark)
            elif word.text.startswith(name if len(name) == 2 else name + "="):
                yield from _value_span(text, word, word.start + len(name) + (len(name) > 2), mark.strip("?"))
            elif bundle:
                yield from _value_span(text, word, word.start + bundle.end(), mark)
            else:
                continue
            if not mark:  # a later one belongs to the command that this one starts, as in `sshpass -p A ssh -p 22`
                break


def _value_span(text: str, word: _Word, start: int, mark: str) -> Iterator[Span]:
    """Yields the span of a word's value without its quotes: from `start`, or from after the separator `mark`."""
    end = word.end
    for _ in range(1 + bool(mark)):
        if end - start > 1 and text[start] in "\"'" and text[end - 1] == text[start]:
            start, end = start + 1, end - 1
        if mark:
            found = re.compile("[:%,]" if mark == ":" else mark).search(text, start, end)
            start, mark = found.end() if found else end, ""
    value = text[start:end]
    is_variable = value.startswith("$") and not word.is_literal
    if value and not is_variable and ((value[0] == "$" and not value.isupper()) or not values.is_placeholder(value)):
        yield start, end


def _secrets_piped_or_written(text: str) -> Iterator[Span]:
    """Yields the spans that a command writes to a file such as `.env`, or pipes to a program that reads a secret."""
    from hardwon.guard.shell import parse_line
    from hardwon.guard.shell.file_access import file_writes_in_line

    # In prose, the command starts further on.
    starts = {0, *(found.end() for found in re.finditer(r"[`:,] ?(?=(?:echo|printf|cat) )| (?=echo )", text[:2000]))}
    for start in sorted(starts)[:3]:
        reading = parse_line(text[start:].partition("`")[0] if text[start - 1 : start] == "`" else text[start:])
        fed = [command.stdin for command in reading.commands if command.stdin and _reads_secret_from_stdin(command)]
        fed += [write.text for write in file_writes_in_line(reading) if write.text and is_secrets_file(write.path)]
        for line in {line.strip() for one in fed for line in one.splitlines()[:200]}:
            yield from _secret_spans_of_line(text, line)


def _reads_secret_from_stdin(command: Command) -> bool:
    words = command.words
    if any(word in _READING_OPTIONS or (word.startswith("--") and word.endswith("-stdin")) for word in words):
        return True
    if command.program == "sudo" and any(word[:1] == "-" and word.endswith("S") for word in words):
        return True
    stores = any(word in STORES for word in words[1:4]) and any(word in STORING for word in words[1:5])
    return stores or any(word in _READING_PROGRAMS for word in (command.program, *words[1:3]))


def _secret_spans_of_line(text: str, line: str) -> Iterator[Span]:
    """Yields the spans in a command's `text` that hold the secret from one `line` that it pipes or writes.

    For `NAME=value` only the value is redacted, so that the call can still be understood.
    """
    name, equals, value = line.removeprefix("export ").partition("=")
    if not (equals and value.strip("=") and name.strip().isidentifier()):
        name, value = "", line
    value = value.strip(" \"'")
    if not value or (line.endswith("=") and line.isupper()) or values.is_placeholder(value) or HIDDEN in value:
        return
    # The reader has taken quotes and backslashes out, and printf may have joined it from two arguments.
    plain = re.sub(r"""[\\"']""", "", value)
    if not plain:
        return
    spelled = r"""[\\"']*+""".join(map(re.escape, plain[:300])) + (r"\S*" if len(plain) > 300 else "")
    before = (
        rf"""(?:{name.strip()} ?= ?[\\"']{{0,4}}|(?<= )["']?(?=\S{{8}}))""" if name else r"(?:(?<![\w./-])|(?<=\\n))"
    )
    yield from (found.span(1) for found in re.finditer(rf"{before}({spelled})(?!\w)", text))
