"""Translates the line given to `pwsh -Command` or `cmd /c` to bash."""

from __future__ import annotations

import base64
import re

from hardwon.guard.shell.translation import (
    bash_command_for_program,
    git_bash_path,
    quote_glob,
    quote_word,
    variable_placeholder,
)

_VALUED = ("executionpolicy", "ep", "workingdirectory", "wd", "windowstyle", "inputformat", "outputformat", "version")
_TOKEN = re.compile(r'&&|\|\||[&|()\n]|\d?>&\d|\d?>>?|<|(?:"[^"]*"?|\^.|[^\s&|()<>"])+', re.DOTALL)
_JOINS = {"&": ";", "\n": ";", "&&": "&&", "||": "||", "|": "|", "(": ";", ")": ";"}
_BUILT_IN = {
    **dict.fromkeys(("del", "erase", "rd", "rmdir"), "rm"),
    **dict.fromkeys(("copy", "xcopy"), "cp"),
    **dict.fromkeys(("move", "ren", "rename"), "mv"),
    **dict.fromkeys(("md", "mkdir"), "mkdir"),
    **dict.fromkeys(("cd", "chdir"), "cd"),
    "type": "cat",
    "dir": "ls",
    "pushd": "pushd",
}


def translate_pwsh_arguments(arguments: list[str], stdin: str | None) -> str:
    """Returns the bash translation of the script that a `pwsh` command is given. Script files are not read."""
    from hardwon.guard.shell.powershell import as_bash

    at = 0
    while at < len(arguments) and arguments[at][:1] in ("-", "/") and (option := arguments[at].lstrip("-/").lower()):
        at += 1
        if "command".startswith(option):
            break
        if "file".startswith(option):
            return ""
        if option == "ec" or "encodedcommand".startswith(option):
            try:
                return as_bash(base64.b64decode("".join(arguments[at : at + 1])).decode("utf-16-le"))
            except ValueError:
                return ""
        at += any(name.startswith(option) for name in _VALUED)
    script = " ".join(arguments[at:])
    return as_bash(stdin or "" if script in ("", "-") else script)


def translate_cmd_arguments(arguments: list[str]) -> str:
    """Returns the bash translation of the line that `cmd /c` or `cmd /k` is given.

    Git Bash spells these `//c`, `//k`.
    """
    at = next((n for n, word in enumerate(arguments) if word.lower() in ("/c", "/k", "//c", "//k")), len(arguments))
    given = arguments[at + 1 :]
    line = given[0] if len(given) == 1 else " ".join(f'"{word}"' if " " in word else word for word in given)
    parts: list[str] = []
    words: list[str] = []
    redirects = ""
    tokens = iter([*_TOKEN.findall(line), "&"])
    for token in tokens:
        if token in _JOINS:
            parts += [f"{_translate_cmd_command(words)}{redirects}", _JOINS[token]] if words else []
            words, redirects = [], ""
        elif token.lstrip("0123456789") in (">", ">>", "<"):
            path = _unquote_cmd(next(tokens, "nul"))
            redirects += f" {token} {'/dev/null' if path.lower() == 'nul' else quote_word(git_bash_path(path))}"
        elif ">&" not in token:
            words.append(_unquote_cmd(token))
    return " ".join(parts[:-1])


def _unquote_cmd(token: str) -> str:
    return re.sub(
        r'\^(.)|"|%(\w+)%', lambda found: variable_placeholder(found[2]) if found[2] else found[1] or "", token
    )


def _translate_cmd_command(words: list[str]) -> str:
    name = words[0].lower().lstrip("@")
    if name in ("call", "start") and (rest := [one for one in words[1:] if one and one.lower() not in ("/b", "/wait")]):
        return _translate_cmd_command(rest)
    if name == "if":
        rest = words[2:] if "".join(words[1:2]).lower() == "not" else words[1:]
        rest = rest[1 if "==" in "".join(rest[:1]) else 2 :]
        return f"if test x; then {_translate_cmd_command(rest)}; fi" if rest else "test x"
    if name not in _BUILT_IN:
        return bash_command_for_program([name, *words[1:]])
    switches = {word.lower() for word in words[1:] if re.fullmatch(r"(/[a-zA-Z?-]{1,2})+", word)}
    flags = ""
    if _BUILT_IN[name] == "rm":
        flags = (" -r" if any("/s" in one for one in switches) else "") + (" -f" if switches - {"/s"} else "")
    return " ".join(
        [
            _BUILT_IN[name] + flags,
            *(quote_glob(word) for word in words[1:] if word.lower() not in switches),
        ]
    )
