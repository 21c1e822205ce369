"""The message of `git commit`, `git tag`, `gh pr` or `gh issue`."""

from __future__ import annotations

from hardwon.shell import git_commands
from hardwon.shell.arguments import Arguments
from hardwon.shell.options import valued_options
from hardwon.shell.reading import Command, Reading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_SIGN_OFF = "Signed-off-by: "


def message(reading: Reading, place: int, read: Callable[[str], str | None]) -> tuple[str | None, bool] | None:
    """The text, or None in its place if it cannot be known, and whether it has no title. None if there is no message.

    An expansion stays in the text as it is written. `read` gives the text of a file that the command names.
    """
    command = reading.commands[place]

    def text_in(path: str) -> str | None:
        return command.stdin if path in ("-", "/dev/stdin") else reading.piped.get(path) or read(path)

    title, parts = _of_gh(command, text_in) if command.program == "gh" else _of_git(command, text_in)
    if not parts and not title:
        return None
    known = [part.strip("\n") for part in (title, *parts) if part is not None]
    text = "\n\n".join(filter(None, known))
    return text if len(known) > len(parts) else None, command.program == "gh" and not title


def _of_git(command: Command, text_in: Callable[[str], str | None]) -> tuple[str, list[str | None]]:
    verb, given = git_commands.parse(command)
    if verb not in ("commit", "tag", "merge", "notes", "stash") or given.has("--fixup", "--squash", "--dry-run"):
        return "", []
    parts: list[str | None] = [*given.values("-m", "--message"), *map(text_in, given.values("-F", "--file"))]
    trailers = [one if ":" in one else one.replace("=", ": ", 1) for one in given.values("--trailer")]
    trailers += [_SIGN_OFF + "the committer"] * (verb == "commit" and given.has("-s", "--signoff"))
    return "", [*parts, "\n".join(trailers)] if parts else []


def _of_gh(command: Command, text_in: Callable[[str], str | None]) -> tuple[str, list[str | None]]:
    noun = next((word for word in command.words[1:] if word in ("pr", "issue", "release")), "")
    given = Arguments(command.words[1:], valued_options("gh", noun) or "")
    bodies: list[str | None] = [*given.values("-b", "--body", "--notes", "--comment")]
    bodies += map(text_in, given.values("-F", "--body-file", "--notes-file"))
    return (given.value("-t", "--title", "--subject"), [one for one in bodies if one != ""]) if noun else ("", [])
