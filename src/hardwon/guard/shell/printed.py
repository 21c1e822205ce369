"""Works out what a command prints, where that is clear from the command line."""

from __future__ import annotations

import re

from hardwon.guard.prefilter import MAX_LINE
from hardwon.guard.shell.reading import Command, GlobWord, LimitExceeded

_LETTERS = dict(zip("abeEfnrtv\\'\"", "\a\b\x1b\x1b\f\n\r\t\v\\'\"", strict=True))
_ESCAPE = r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|0?[0-7]{1,3}|.)"
_CONVERSION = r"(%[-+ #0-9.]{0,12}[a-zA-Z%])"
_SILENT = ("cd", "set", "export", "true", ":")


def printed_text(command: Command, piped: dict[str, str]) -> str | None:
    program, arguments = command.program, command.words[1:]
    if program == "echo":
        return _echo_output(arguments)
    if program == "printf":
        return _printf_output(arguments[arguments[:1] == ["--"] :])
    if program == "tee":
        return command.stdin
    if program == "cat":
        texts = [command.stdin if name == "-" else piped.get(name) for name in arguments or ["-"]]
        return "".join(filter(None, texts)) if any(text is not None for text in texts) else None
    if program == "find":
        from hardwon.guard.shell.find import printed_files

        return printed_files(arguments)
    if program == "ls" and len(arguments) == 1 and isinstance(arguments[0], GlobWord):
        return arguments[0]
    # The name stands for its path, since programs are told apart by base name.
    if (program, arguments[:-1]) in (("which", []), ("command", ["-v"])) and arguments:
        return arguments[-1] + "\n"
    return "" if program in _SILENT else None


def decode_escapes(text: str) -> str:
    """Returns the text with backslash escapes decoded, as by `$'...'`, `echo -e` and `printf`."""
    return re.sub(_ESCAPE, _decode_escape, text) if "\\" in text else text


def _decode_escape(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8) % 256)
    if len(code) > 1:
        return chr(min(int(code[1:], 16), 0x10FFFF))
    return _LETTERS.get(code, escape[0])


def _echo_output(arguments: list[str]) -> str:
    flags = ""
    for count, word in enumerate([*arguments, ""]):
        if len(word) < 2 or word[0] != "-" or word[1:].strip("neE"):
            arguments = arguments[count:]
            break
        flags += word
    text = " ".join(arguments)
    return (decode_escapes(text) if "e" in flags else text) + ("" if "n" in flags else "\n")


def _printf_output(arguments: list[str]) -> str | None:
    if not arguments or arguments[0] == "-v":
        return None
    pieces = re.split(_CONVERSION, arguments[0])
    values = arguments[:0:-1]
    if len(arguments[0]) * len(values) > MAX_LINE * max(1, len(pieces) // 2):
        raise LimitExceeded("too_long")
    output = []
    while True:
        left = len(values)
        for n, piece in enumerate(pieces):
            if n % 2 == 0 or piece == "%%":
                output.append("%" if n % 2 else decode_escapes(piece))
            elif values:
                output.append(decode_escapes(values.pop()) if piece[-1] == "b" else values.pop())
        if len(values) in (0, left):
            return "".join(output)
