"""The files that a line plainly reads."""

from __future__ import annotations

from hardwon.model.prefilter import READERS
from hardwon.shell.arguments import Arguments
from hardwon.shell.options import valued_options
from hardwon.shell.reading import Command, Reading, Wild
from hardwon.shell.writes import paths

# Their first operand is a script or pattern, unless an option gives that.
_SCRIPTED = ("sed", "gsed", "awk", "gawk", "jq", "grep", "egrep", "fgrep", "rg")


def reads(reading: Reading) -> list[str]:
    return list(dict.fromkeys(path for _, path, _ in placed_reads(reading)))


def placed_reads(reading: Reading) -> list[tuple[int, str, bool]]:
    """Returns the files read, each with the place of its command, and whether it is a glob."""
    files = [(file.index, file.path, file.cwd) for file in reading.opened if file.mode == "read"]
    for index, command in enumerate(reading.commands):
        if command.program in READERS and not command.where:
            files += [(index, word, command.cwd) for word in _files(command) if word != "-"]
    files.sort(key=lambda file: file[0])
    return [(index, path, isinstance(word, Wild)) for index, word, cwd in files for path in paths(word, cwd)]


def _files(command: Command) -> list[str]:
    program = command.program
    found = Arguments(command.words[1:], valued_options(program) or "")
    files = found.operands
    if program.endswith("sed") and found.has("-i", "--in-place"):
        return []
    if program == "jq":
        files = files[2 * len(found.values("--arg", "--argjson", "--slurpfile", "--rawfile")) :]
        return files[not found.has("-f", "--from-file") :]
    if program in _SCRIPTED and not found.has("-e", "-f", "--regexp", "--expression", "--file", "--files"):
        files = files[1:]
    if program in ("grep", "rg"):  # a filter with no wildcard names a file
        files = files + [one for one in found.values("--include", "-g", "--glob") if not set(one) & set("*?[{!")]
    return [word for word in files if not word.startswith("+") and not (program.endswith("awk") and "=" in word)]
