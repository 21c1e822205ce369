"""Finds the command lines that a project's script runs, such as for `npm test` or `make ship`."""

from __future__ import annotations

import os

from hardwon.base import system
from hardwon.guard import tasks
from hardwon.guard.prefilter import TASK_TOOLS
from hardwon.guard.shell.arguments import Arguments
from hardwon.guard.shell.reading import Command
from hardwon.guard.shell.translation import quote_word
from hardwon.guard.tasks import Task, TaskFile

_FOLDER_OPTIONS = ("-C", "--prefix", "--dir", "--cwd", "--directory")
_PICKING = ("-w", "--workspace", "-F", "--filter")
_VALUED = {
    "npm": "-C --prefix --dir --cwd --workspace -F --filter --loglevel --reporter",
    "make": "-C --directory -f --file --makefile -I -o -W -j? -l?",
    "just": "-f --justfile -d --working-directory --dotenv-path --shell",
    "mise": "-C --cd -E --env -j --jobs",
    "poe": "-C --directory --root -e --executor",
}
_ONLY_SHOWING = ("--dry-run", "--just-print", "--question", "--list", "--show", "--summary", "--help", "--version")
_SHORT_SHOWING = {"make": ("-n", "-q", "-t"), "just": ("-n", "-l", "-s"), "mise": ("-n",), "poe": ("-d",), "npm": ()}
# These subcommands are the package manager's own, even if a script has the same name.
_OWN = ("add", "install", "i", "remove", "update", "up", "publish", "pack", "link", "exec", "dlx", "x", "init", "audit")
_ALSO_OWN = {"pnpm": ("deploy", "setup", "prune"), "bun": ("test", "build"), "yarn": ("version",)}
_MAX_PACKAGES = 200
_MAX_LENGTH = 100_000  # of a line whose variables are filled in


class ProjectScript:
    """A project script that a command starts. Each of its `steps` runs in a new shell in `folder`."""

    def __init__(self, file: TaskFile, name: str, steps: list[str], folder: str = "") -> None:
        self.key = (file.path, name)
        self.name = name
        self.steps = steps
        self.programs = file.programs
        self.folder = os.path.join(os.path.dirname(file.path), folder)


def scripts_started_by(command: Command, start: str, root: str) -> list[ProjectScript]:
    """Returns the scripts that a command runs. `start` is the folder in which its line begins."""
    program, tool = command.program, TASK_TOOLS[command.program]
    own, extra = command.words[1:], list[str]()
    if "--" in own:
        own, extra = own[: own.index("--")], own[own.index("--") + 1 :]
    leading = tool != "make" and program not in ("npm", "turbo", "concurrently", "npm-run-all")
    found = Arguments(own, _VALUED[tool] + (" -w" if program == "npm" else ""), leading)
    if found.has_option(*_ONLY_SHOWING, *_SHORT_SHOWING[tool]):
        return []
    entered = map(system.native_path, [command.cwd, *found.values(*_FOLDER_OPTIONS, "--cd")])
    folder = os.path.normpath(os.path.join(start, *entered))
    if tool == "npm":
        return _package_scripts(program, found, extra, folder, root)
    file = tasks.load_nearest_task_file(
        tool, folder, root, tuple(found.values("-f", "--file", "--makefile", "--justfile"))
    )
    given = {name: value for name, equals, value in (word.partition("=") for word in found.operands) if equals}
    words = [word for word in found.operands if "=" not in word and not (tool == "make" and word.isdigit())]
    if tool == "make":
        names = [name for name in words or [file.default] if name in file.tasks]
        return [_makefile_target_script(file, name, given, found.has_option("-i", "--ignore-errors")) for name in names]
    if tool == "just":
        return _justfile_scripts(file, words or [file.default], given)
    words = found.operands[found.operands[:1] in (["run"], ["r"]) and tool == "mise" :]
    if not (task := file.tasks.get("".join(words[:1]))):
        return []
    needs = [f"{'mise run' if tool == 'mise' else 'poe'} {need}" for need in task.needs]
    return [
        ProjectScript(
            file, words[0], needs + _append_arguments_to_last_step(task.steps, [*words[1:], *extra]), task.folder
        )
    ]


def _append_arguments_to_last_step(steps: list[str], arguments: list[str]) -> list[str]:
    return [*steps[:-1], *(" ".join([step.rstrip(), *map(quote_word, arguments)]) for step in steps[-1:])]


def _package_scripts(program: str, found: Arguments, extra: list[str], folder: str, root: str) -> list[ProjectScript]:
    words, picked = found.operands, [one for one in found.values(*_PICKING) if one]
    if program == "yarn" and words[:1] == ["workspace"]:
        picked, words = words[1:2], words[2:]
    here = tasks.load_nearest_task_file("npm", folder, root)
    if program == "concurrently":
        steps = [f"npm run {word[4:]}" if word.startswith("npm:") else word for word in words]
        return [ProjectScript(here, " ".join(words), steps)] if here.path else []
    if program in ("run-s", "run-p", "npm-run-all"):
        names = [name for word in words for name in here.tasks if _matches_package_name(word, name)]
        return (
            [ProjectScript(here, " ".join(words), [f"npm run {quote_word(name)}" for name in names])] if names else []
        )
    if words[:1] in (["run"], ["run-script"]):
        after = Arguments(words[1:], _VALUED["npm"], leading=True)
        words, picked = after.operands, picked + after.values(*_PICKING)
    elif program == "npm":
        words = ["test", *words[1:]] if words[:1] == ["t"] else words
        words = words if words[:1] in (["test"], ["start"], ["stop"], ["restart"]) else []
    elif "".join(words[:1]) in (*_OWN, *_ALSO_OWN.get(program, ())):
        words = []
    takes_all = program == "turbo" or found.has_option("-r", "--recursive", "--workspaces")
    files = _find_packages(here, picked, root) if words and (picked or takes_all) else [here]
    names, arguments = (words, extra) if program == "turbo" else (words[:1], [*words[1:], *extra])
    scripts = []
    for file, name in ((file, name) for file in files for name in names if name in file.tasks):
        before, later = (file.tasks.get(when + name, Task([])).steps for when in ("pre", "post"))
        scripts.append(
            ProjectScript(
                file, name, [*before, *_append_arguments_to_last_step(file.tasks[name].steps, arguments), *later]
            )
        )
    return scripts


def _find_packages(top: TaskFile, picked: list[str], root: str) -> list[TaskFile]:
    """Finds the monorepo packages that a filter's name or path selects, searching up to two folders down."""
    import glob

    folder = os.path.dirname(top.path) or root
    paths = [one for depth in ("*", "*/*") for one in glob.glob(f"{depth}/package.json", root_dir=folder)]
    found = []
    for place in [os.path.dirname(path) for path in sorted(paths) if "node_modules" not in path][:_MAX_PACKAGES]:
        file = tasks.load_nearest_task_file("npm", os.path.join(folder, place), root)
        names = (file.name, file.name.rpartition("/")[2], place.replace(os.sep, "/"))
        if not picked or any(
            _matches_package_name(one.removeprefix("./").rstrip("./"), name) for one in picked for name in names
        ):
            found.append(file)
    return found


def _matches_package_name(pattern: str, name: str) -> bool:
    return name.startswith(pattern.rstrip("*")) if pattern.endswith("*") else name == pattern


def _makefile_target_script(file: TaskFile, name: str, given: dict[str, str], ignores_errors: bool) -> ProjectScript:
    task = file.tasks[name]
    variables = {"MAKE": "make", "CURDIR": ".", "@": name, "RM": "rm -f"} | file.variables | given
    again = ["make", "-f", os.path.basename(file.path), *(f"{key}={value}" for key, value in given.items())]
    needs = [one for one in _expand_make_variables(" ".join(task.needs), variables).split() if one in file.tasks]
    steps = [" ".join(map(quote_word, [*again, need])) for need in needs]
    steps += [_make_recipe_to_shell(_expand_make_variables(step, variables), ignores_errors) for step in task.steps]
    return ProjectScript(file, name, steps)


def _make_recipe_to_shell(line: str, may_fail: bool = False) -> str:
    bare = line.lstrip("@-+ \t")
    return f"{{ {bare}\n}} || true" if may_fail or "-" in line[: len(line) - len(bare)] else bare


def _expand_make_variables(text: str, variables: dict[str, str], depth: int = 0) -> str:
    """Fills in make's variables. One that is not defined, or a function, becomes an unknown word."""
    pieces, at = list[str](), 0
    while (start := text.find("$", at)) >= 0 and sum(map(len, pieces)) < _MAX_LENGTH:
        pieces.append(text[at:start])
        opener, at = text[start + 1 : start + 2], start + 2
        name, open_count = opener, int(opener in ("(", "{"))
        while open_count and at < len(text):
            open_count += (text[at] in "({") - (text[at] in ")}")
            name, at = text[start + 2 : at], at + 1
        if opener == "$":
            pieces.append("$")
        elif name in variables and depth < 8:
            others = {key: value for key, value in variables.items() if key != name}
            pieces.append(_expand_make_variables(variables[name], others, depth + 1))
        else:
            pieces.append("${unknown}")
    return "".join([*pieces, text[at:]])


def _justfile_scripts(file: TaskFile, words: list[str], given: dict[str, str]) -> list[ProjectScript]:
    scripts = []
    while words and (task := file.tasks.get(name := words[0])):
        variables, words = file.variables | given, words[1:]
        for parameter in task.parameters:
            key, _, default = parameter.lstrip("$+*").partition("=")
            count = len(words) if parameter[0] in "+*" else 1
            variables[key], words = " ".join(words[:count]) or default.strip("'\""), words[count:]
        lines = [_fill_just_variables(line, variables) for line in task.steps]
        if lines and lines[0].startswith("#!"):
            lines = ["\n".join(lines)] if "sh" in lines[0] else []
        scripts.append(
            ProjectScript(file, name, [*(f"just {need}" for need in task.needs), *map(_make_recipe_to_shell, lines)])
        )
    return scripts


def _fill_just_variables(line: str, variables: dict[str, str]) -> str:
    first, *rest = line.split("{{")
    parts = (piece.partition("}}") for piece in rest)
    return first + "".join(variables.get(name.strip(), "${unknown}") + after for name, _, after in parts)
