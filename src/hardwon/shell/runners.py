"""Project runners: `npx prisma`, `uv run pytest`, `python -m pip`."""

from __future__ import annotations

from hardwon.shell.arguments import Arguments
from hardwon.shell.options import valued_options
from hardwon.shell.starts import Start

# The subcommands that run a program. Other runners run their first operand.
_SUBCOMMANDS = {
    "npm": ["exec", "x"],
    "pnpm": ["exec", "dlx"],
    "yarn": ["exec", "dlx"],
    "bun": ["x"],
    "uv": ["run", "tool run"],
    "bundle": ["exec"],
    "composer": ["exec"],
    "mise": ["exec", "x"],
    "asdf": ["exec"],
    "direnv": ["exec"],
    **{name: ["run"] for name in ("poetry", "pipenv", "pdm", "hatch", "rye", "pipx", "pixi", "coverage")},
    **{name: ["run"] for name in ("conda", "mamba", "micromamba")},
}
# pnpm, yarn and bun take any other subcommand for an installed program.
_OWN = (
    "add approve-builds audit bin build cache check config create dedupe deploy dev doctor env fetch format global "
    "help i import info init install licenses link lint list ln login logout ls outdated pack patch pm prune "
    "publish rebuild remove rm root run run-script set setup start store t test un uninstall unlink up update "
    "upgrade version view why workspace workspaces"
)
_FOLDER_OPTIONS = {"uv": ("--directory",), "pnpm": ("-C", "--dir"), "yarn": ("--cwd",), "bun": ("--cwd",)}


def run_by(program: str, arguments: list[str]) -> list[Start]:
    start = Start(_module(arguments)) if program.startswith("py") else _program(program, arguments)
    start.by_runner = True
    if start.words:
        start.words = [_without_version(start.words[0]), *start.words[1:]]
    return [start]


def _module(arguments: list[str]) -> list[str]:
    for at, word in enumerate(arguments):
        if word.startswith("-") and word[1:].lstrip("bBdEiIOPqsSuvx").startswith("m"):
            module = word.partition("m")[2]
            return [module, *arguments[at + 1 :]] if module else arguments[at + 1 :]
        if word in ("-c", "-") or not (word.startswith("-") or (at and arguments[at - 1] in ("-W", "-X"))):
            break
    return []


def _program(runner: str, arguments: list[str]) -> Start:
    found = Arguments(arguments, valued_options(runner) or "", leading=True)
    folder = found.value(*_FOLDER_OPTIONS.get(runner, ()))
    if runner == "yarn" and found.operands[:1] == ["workspace"]:
        found.operands = found.operands[2:]
    if runner in _SUBCOMMANDS:
        names = [name.split() for name in _SUBCOMMANDS[runner]]
        if name := next((name for name in names if found.operands[: len(name)] == name), None):
            found = Arguments(found.operands[len(name) :], valued_options(runner, name[-1]) or "", leading=True)
        elif runner not in ("pnpm", "yarn", "bun") or not found.operands or found.operands[0] in _OWN.split():
            return Start([])
    start = Start(found.operands[runner == "direnv" :])
    if runner in ("mise", "npm") and "--" in start.words:
        at = start.words.index("--")
        start.words = start.words[: at if runner == "npm" else 0] + start.words[at + 1 :]
    if runner in ("npx", "npm") and found.has("-c", "--call"):
        start = Start([], found.value("-c", "--call"))
    elif runner == "pnpm" and found.has("-c", "--shell-mode"):
        start = Start([], " ".join(start.words))
    start.take_assignments()
    start.folder = found.value(*_FOLDER_OPTIONS.get(runner, ())) or folder
    return start


def _without_version(package: str) -> str:
    """Removes a version: `prisma@latest` and `ruff==0.6` run `prisma` and `ruff`."""
    folder, slash, name = package.rpartition("/")
    return folder + slash + (name.partition("@")[0].partition("==")[0] or name)
