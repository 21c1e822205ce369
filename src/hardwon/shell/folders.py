"""The folder that a command works in, after the line's `cd` and the program's own options."""

from __future__ import annotations

from hardwon.shell.arguments import Arguments
from hardwon.shell.options import valued_options
from hardwon.shell.reading import Command, entered

_FOLDER_OPTIONS = {
    **dict.fromkeys(("git", "go", "cargo", "ninja"), ("-C",)),
    **dict.fromkeys(("make", "gmake", "poetry"), ("-C", "--directory")),
    **dict.fromkeys(("yarn", "bun"), ("--cwd",)),
    **dict.fromkeys(("terraform", "tofu"), ("-chdir",)),
    "npm": ("-C", "--prefix"),
    "pnpm": ("-C", "--dir"),
    "uv": ("--directory",),
}
# With these a package manager picks folders by package name, which the line cannot tell.
_PICKS_PACKAGES = {
    **dict.fromkeys(("npm", "npx"), ("-w", "--workspace", "--workspaces")),
    **dict.fromkeys(("pnpm", "bun"), ("-F", "--filter", "-r", "--recursive")),
    "yarn": ("workspace", "workspaces"),
}


def folder_of(commands: list[Command], place: int) -> str | None:
    """Returns a command's folder, from where the line starts. None if the line does not show it."""
    command = commands[place]
    if command.is_elsewhere:
        return None
    runner = next((one for one in commands[place::-1] if not one.by_runner), command)
    if any(word.partition("=")[0] in _PICKS_PACKAGES.get(runner.program, ()) for word in runner.words[1:4]):
        return None
    folder = command.cwd
    if names := _FOLDER_OPTIONS.get(command.program):
        words = [part for word in command.words[1:] for part in _split(word)]
        valued = f"{valued_options(command.program) or ''} {' '.join(names)}"
        for value in Arguments(words, valued, leading=command.program == "git").values(*names):
            folder = entered(folder, value)
    return None if "$" in folder or "`" in folder else folder


def _split(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("-chdir=") else [word]
