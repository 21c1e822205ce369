"""Builds the bash equivalent of a PowerShell or cmd.exe line, so that one reader serves every shell."""

from __future__ import annotations

_MARK = "\1"  # on both sides of the name of a variable whose value is not known
UNKNOWN = f"{_MARK}output{_MARK}"
_SAFE = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:@%,")
_KEYWORDS = ("if", "then", "else", "elif", "fi", "for", "while", "until", "do", "done", "case", "esac", "function")
_EXTENSIONS = (".exe", ".cmd", ".bat", ".com")


class BashTranslation(str):
    """The bash equivalent of a PowerShell or cmd.exe line. `problem` names why it is incomplete, if it is."""

    problem = ""


def variable_placeholder(name: str) -> str:
    """Returns a placeholder for a variable whose value is unknown, which `quote_word` turns into a bash variable."""
    name = "HOME" if name.upper() in ("HOME", "USERPROFILE") else "PWD" if name.upper() in ("PWD", "CD") else name
    return f"{_MARK}{name}{_MARK}" if name.isidentifier() and name.isascii() else UNKNOWN


def is_literal(text: str) -> bool:
    return _MARK not in text


def quote_word(text: str) -> str:
    """Quotes a text as one bash word."""
    if text and _SAFE.issuperset(text) and text not in _KEYWORDS:
        return text
    parts = text.split(_MARK)
    words = (f'"${part}"' if n % 2 else "'" + part.replace("'", "'\\''") + "'" for n, part in enumerate(parts) if part)
    return "".join(words) or "''"


def quote_glob(path: str) -> str:
    """Quotes a path as one bash word, leaving its `*` and `?` unquoted so that they remain wildcards."""
    parts = git_bash_path(path).split("*")
    return "*".join("?".join(quote_word(one) if one else "" for one in part.split("?")) for part in parts) or "''"


def git_bash_path(path: str) -> str:
    """Spells a Windows path as Git Bash does: `C:\\a\\b` is `/c/a/b`."""
    path = path.replace("\\", "/")
    return f"/{path[0].lower()}{path[2:]}" if path[1:3] == ":/" and path[0].isalpha() else path


def bash_command_for_program(words: list[str]) -> str:
    """Returns the bash command that starts a program. Windows ignores the case and extension of its name."""
    folder, slash, name = git_bash_path(words[0]).rpartition("/")
    if is_literal(name):
        name = name.lower()[:-4] if name.lower().endswith(_EXTENSIONS) else name.lower()
    arguments = [git_bash_path(word) if _may_be_path(word) else word for word in words[1:]]
    return " ".join(map(quote_word, [folder + slash + name, *arguments]))


def _may_be_path(word: str) -> bool:
    return word[1:3] == ":\\" or word.startswith(".\\") or set(word).isdisjoint(" \n|()[]+^$\"'")
