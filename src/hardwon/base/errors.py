"""Defines the expected errors. Each has a `reason` for programs, a message for people, and an exit code."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self


class HardwonError(Exception):
    """An expected error.

    `problem` is the message without the file that it is about, and `line` is the place there, or 0.
    """

    exit_code = 1

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = self.problem = message
        self.line = 0

    @classmethod
    def in_file(cls, reason: str, file: object, line: int, problem: str) -> Self:
        error = cls(reason, f"{file}:{line}: {problem}" if line else f"{file}: {problem}")
        error.line, error.problem = line, problem
        return error


class TypoWarning(str):
    """A warning about a probable misspelling of a field or key. `meant` is the correct name, if that is clear."""

    meant = ""


def typo_warning(warning: str, meant: str = "") -> TypoWarning:
    marked = TypoWarning(warning)
    marked.meant = meant
    return marked


class BadInput(HardwonError):
    """Bad arguments or configuration."""


class CorruptData(HardwonError):
    """Data that cannot be trusted."""

    exit_code = 2


class LockTimeout(HardwonError):
    """Another process held a lock for too long."""

    exit_code = 3
