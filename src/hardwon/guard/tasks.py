"""Reads a project's scripts: package.json, Makefile, justfile, and the tasks of mise and poe. Nothing is run."""

from __future__ import annotations

import os

from hardwon.base import quick_json, system
from hardwon.base.caching import lru_cache
from hardwon.base.files import text_or_empty
from hardwon.guard import prefilter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_BYTES = 512 * 1024  # a larger file counts as having no scripts
FILES = {
    "npm": ("package.json",),
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    "mise": ("mise.toml", ".mise.toml"),
    "poe": ("pyproject.toml",),
}
_MAX_INCLUDES = 20
_MAX_REACHED = 50  # scripts, beyond which parsing is quicker
_BREAKS = str.maketrans(dict.fromkeys(";&|()<>`{}=,$'\"@", " "))
# With these words a script may be one of another folder or file, or one of many.
_MOVING = frozenset(
    {"cd", "pushd", "-C", "--prefix", "--dir", "--cwd", "--directory", "--filter", "-F", "-w", "--workspace", "-r"}
    | {"--workspaces", "workspace", "--recursive", "-f", "--file", "--justfile", "turbo", "run-s", "run-p"}
    | {"npm-run-all", "concurrently", "-ws"}
)


class Task:
    """One script or make target.

    `needs` are the tasks that run first, each with its arguments, and `steps` are shell lines.
    """

    def __init__(self, steps: list[str], needs: list[str] | None = None) -> None:
        self.steps = steps
        self.needs = needs or []
        self.parameters: list[str] = []  # of a just recipe, as written
        self.folder = ""


class TaskFile:
    """The scripts or targets defined in one file, such as a Makefile. `default` runs when none is named."""

    def __init__(self, path: str = "") -> None:
        self.path = path
        self.name = ""  # of the package
        self.programs: set[str] = set()  # those that the package manager provides to a script
        self.tasks: dict[str, Task] = {}
        self.variables: dict[str, str] = {}
        self.default = ""


def load_nearest_task_file(tool: str, folder: str, root: str, names: tuple[str, ...] = ()) -> TaskFile:
    """Finds and reads the task file that a tool would use in a folder.

    Tools other than make also search parent folders.
    """
    while os.path.join(folder, "").startswith(os.path.join(root, "")):
        for path in (os.path.join(folder, name) for name in names or FILES[tool]):
            if os.path.isfile(path):
                status = os.stat(path)
                return _read_tasks(tool, path, status.st_mtime_ns) if status.st_size <= MAX_BYTES else TaskFile()
        if tool == "make" or folder == root:
            break
        folder = os.path.dirname(folder)
    return TaskFile()


def text_of_reachable_scripts(text: str, folder: str, root: str) -> str | None:
    """Returns the text of all scripts that a line may start, or None if only parsing the line can tell."""
    first, _, rest = text.replace("&&", ";").partition(";")
    if len(entering := first.split()) == 2 and entering[0] == "cd" and entering[1][0] not in "~-":
        text, folder = rest, os.path.normpath(os.path.join(folder, system.native_path(entering[1])))
    found: dict[tuple[str, str], str] = {}
    words = set(text.replace("/", " ").translate(_BREAKS).split())
    while tools := {prefilter.TASK_TOOLS[word] for word in words if word in prefilter.TASK_TOOLS}:
        count = len(found)
        for tool in tools:
            file = load_nearest_task_file(tool, folder, root)
            wanted = words | {f"{when}{word}" for word in words for when in ("pre", "post")} | {file.default, "test"}
            found |= {(tool, name): file.variables[name] for name in words & file.variables.keys()}
            for name in wanted & file.tasks.keys():
                task = file.tasks[name]
                found[tool, name] = "\n".join([*task.needs, *task.steps, *task.parameters, "cd" if task.folder else ""])
        if len(found) > _MAX_REACHED:
            return None
        if len(found) == count:
            break
        words.update("\n".join(found.values()).replace("$(MAKE)", "make").translate(_BREAKS).split())
    scripts = "\n".join(found.values())
    if tools and any(
        _may_run_in_other_folder(part.split()) for part in f"{text}\n{scripts}".replace("&", "\n").split("\n")
    ):
        return None
    return prefilter.prefilter_text(scripts.replace("{{", " ").replace("}}", " "))


def scripts_mentioning(choices: list[list[list[str]]], root: str) -> list[str]:
    """Lists the project's top-level scripts that contain a command with the given prefilter words, as `NAME (FILE)`."""
    found = []
    for file in (load_nearest_task_file(tool, root, root) for tool in FILES):
        for name, task in file.tasks.items():
            steps = [set(step.replace("/", " ").translate(_BREAKS).split()) for step in task.steps]
            if any(all(words.intersection(group) for group in groups) for words in steps for groups in choices):
                found.append(f"{name} ({os.path.basename(file.path)})")
    return found


def _may_run_in_other_folder(words: list[str]) -> bool:
    names = {word.partition("=")[0].strip("(@") for word in words}
    is_starter = not names.isdisjoint((*prefilter.TASK_TOOLS, "$(MAKE", "cd", "pushd"))
    return is_starter and not names.isdisjoint(_MOVING)


@lru_cache(maxsize=256)
def _read_tasks(tool: str, path: str, _changed_at: int) -> TaskFile:
    found = TaskFile(path)
    try:
        _READERS[tool](text_or_empty(path), found)
    except (ValueError, TypeError, AttributeError, RecursionError):  # the tool itself would refuse the file
        return TaskFile()
    return found


def _read_package_json(text: str, found: TaskFile) -> None:
    package = quick_json.loads(text)
    found.name = str(package.get("name", ""))
    installed = [*package.get("dependencies", ()), *package.get("devDependencies", ())]
    found.programs = {"npm", "pnpm", "yarn", "bun", "node", "tsc", *(name.rpartition("/")[2] for name in installed)}
    found.tasks = {name: Task([line]) for name, line in package.get("scripts", {}).items() if isinstance(line, str)}


def _read_makefile(text: str, found: TaskFile) -> None:
    """Reads a Makefile's targets. Lines inside `ifeq` and similar are skipped, since it is unknown whether they run."""
    lines, current = text.replace("\\\n", " ").split("\n")[::-1], list[Task]()
    depth, includes = 0, 0
    while lines:
        line = lines.pop()
        first = "".join(line.split()[:1])
        if line.startswith("\t"):
            for task in current if not depth else ():
                task.steps.append(line.strip())
        elif first in ("ifeq", "ifneq", "ifdef", "ifndef", "define", "endif", "endef"):
            depth = max(0, depth + (-1 if first.startswith("end") else 1))
        elif first.lstrip("-") == "include" and not depth and (includes := includes + 1) <= _MAX_INCLUDES:
            for name in reversed(line.split()[1:]):
                included = text_or_empty(os.path.join(os.path.dirname(found.path), name))
                lines += included.replace("\\\n", " ").split("\n")[::-1] if len(included) <= MAX_BYTES else []
        elif first and not first.startswith("#"):
            current = _read_makefile_line(line.partition("#")[0], found, is_sure=not depth)
    found.default = found.variables.get(".DEFAULT_GOAL", found.default)


def _read_makefile_line(line: str, found: TaskFile, is_sure: bool) -> list[Task]:
    """Parses one Makefile line, a variable assignment or a rule header. Returns the targets that the header defines."""
    left, equals, value = line.partition("=")
    if equals and ":" not in left.rstrip(": "):
        name = "".join(left.rstrip(":?+! ").split()[-1:])
        if not is_sure or left.endswith("!"):
            found.variables[name] = "$(shell)"
        elif left.endswith("+"):
            found.variables[name] = f"{found.variables.get(name, '')} {value.strip()}"
        elif not (left.endswith("?") and name in found.variables):
            found.variables[name] = value.strip()
        return []
    targets, colon, rest = line.partition(":")
    needs, _, recipe = rest.lstrip(":").partition(";")
    if not (colon and is_sure) or "=" in needs:
        return []
    names = [name for name in targets.split() if "%" not in name and not name.startswith(".")]
    tasks = [found.tasks.setdefault(name, Task([])) for name in names]
    found.default = found.default or "".join(names[:1])
    for task in tasks:
        task.needs += needs.replace("|", " ").split()
        task.steps += [recipe.strip()] if recipe.strip() else []
    return tasks


def _read_justfile(text: str, found: TaskFile) -> None:
    task, aliases = Task([]), {}
    for line in text.replace("\\\n", " ").split("\n"):
        left, assigns, value = line.partition(":=")
        if line[:1] in (" ", "\t"):
            task.steps += [line.strip()] if line.strip() else []
        elif assigns and left.split() and not line.startswith("#"):
            value, name = value.partition(" #")[0].strip(), left.split()[-1]
            if left.startswith("alias "):
                aliases[name] = value
            elif value[:1] in ("'", '"') and value.count(value[0]) == 2 and value.endswith(value[0]):
                found.variables[name] = value[1:-1]
        elif ":" in line and line[0] not in "#[:":
            head, _, needs = line.partition(" #")[0].rpartition(":")
            name, *parameters = head.lstrip("@").split() or [""]
            groups = needs.replace("&&", " ").replace(")", "(").split("(")  # `(deploy "prod")` has arguments
            task = Task([], [one for n, group in enumerate(groups) for one in ([group] if n % 2 else group.split())])
            task.parameters = parameters
            found.tasks[name], found.default = task, found.default or name
    found.tasks |= {alias: Task([], [name]) for alias, name in aliases.items()}


def _read_mise(text: str, found: TaskFile) -> None:
    import tomllib

    for name, given in tomllib.loads(text).get("tasks", {}).items():
        table = given if isinstance(given, dict) else {"run": given}
        found.tasks[name] = Task(_as_strings(table.get("run")), _as_strings(table.get("depends")))
        found.tasks[name].folder = str(table.get("dir", "")).replace("{{config_root}}", ".")
        found.tasks |= {alias: Task([], [name]) for alias in _as_strings(table.get("alias"))}


def _read_poe(text: str, found: TaskFile) -> None:
    import tomllib

    def shell_commands_of_task(given: Any, in_sequence: bool = False) -> list[str]:
        if isinstance(given, str):
            return [f"poe {given}" if in_sequence else given]
        if isinstance(given, list):
            return [step for one in given for step in shell_commands_of_task(one, in_sequence=True)]
        own = _as_strings(given.get("cmd") or given.get("shell"))
        return own + shell_commands_of_task([*_as_strings(given.get("ref")), *given.get("sequence", [])])

    for name, given in tomllib.loads(text).get("tool", {}).get("poe", {}).get("tasks", {}).items():
        found.tasks[name] = Task(
            shell_commands_of_task(given), _as_strings(given.get("deps")) if isinstance(given, dict) else []
        )


def _as_strings(value: object) -> list[str]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, str)]


_READERS = {
    "npm": _read_package_json,
    "make": _read_makefile,
    "just": _read_justfile,
    "mise": _read_mise,
    "poe": _read_poe,
}
