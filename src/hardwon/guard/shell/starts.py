"""Finds commands that are run by other commands: by `sudo`, by a runner such as `npx`, or by `docker` or `ssh`."""

from __future__ import annotations

from hardwon.guard.shell.arguments import Arguments, options_with_values
from hardwon.guard.shell.reading import CONTAINER, HOST, Command, GlobWord

SHELLS = frozenset({"bash", "sh", "zsh", "dash", "ksh", "ash", "mksh", "$SHELL", "${SHELL}", "$BASH"})
RUNNERS = frozenset(
    {"npx", "pnpx", "bunx", "uvx", "npm", "pnpm", "yarn", "bun", "corepack", "uv", "poetry", "pipenv", "pdm", "hatch"}
    | {"rye", "pipx", "pixi", "conda", "mamba", "micromamba", "bundle", "composer", "mise", "asdf", "direnv"}
    | {"dotenv", "cross-env", "coverage", "py"}
)
_CARRIERS = frozenset(
    {"ssh", "docker", "podman", "docker-compose", "podman-compose", "kubectl", "oc", "heroku", "ddev", "devcontainer"}
    | {"sail", "op", "doppler", "infisical", "aws-vault", "wsl", "rtk"}
)
# Each wrapper's options that take a value, its operands before the command, and its options that start nothing.
_WRAPPERS = {
    "sudo": (
        "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --close-from --chdir --chroot --role --type "
        "--command-timeout --other-user",
        0,
        "-l -v -e -K -V --list --validate --edit",
    ),
    "doas": ("-u -C -a", 0, "-C -L"),
    "env": ("-u -C -S -P -a --unset --chdir --split-string --argv0", 0, ""),
    "time": ("-f -o --format --output", 0, ""),
    "timeout": ("-s -k --signal --kill-after", 1, ""),
    "gtimeout": ("-s -k --signal --kill-after", 1, ""),
    "nice": ("-n --adjustment", 0, ""),
    "ionice": ("-c -n --class --classdata", 0, "-p -P -u --pid --pgid --uid"),
    "chrt": ("", 1, "-p -m"),
    "taskset": ("", 1, "-p"),
    "nohup": ("", 0, ""),
    "setsid": ("", 0, ""),
    "stdbuf": ("-i -o -e --input --output --error", 0, ""),
    "unbuffer": ("", 0, ""),
    "caffeinate": ("-t -w", 0, ""),
    "chronic": ("", 0, ""),
    "busybox": ("", 0, ""),
    "xvfb-run": ("-e -f -n -p -s -w --server-args --server-num --error-file --auth-file", 0, ""),
    "strace": ("-e -o -p -s -u -E -P", 0, ""),
    "command": ("", 0, "-v -V"),
    "builtin": ("", 0, ""),
    "exec": ("-a", 0, ""),
    "coproc": ("", 0, ""),
    "watch": ("-n -q --interval --equexit", 0, ""),
    "flock": ("-w -E --wait --timeout --conflict-exit-code", 1, ""),
}
_XARGS = (
    "-a -d -E -I -J -L -n -P -R -s -S -e? -i? -l? --arg-file --delimiter --max-args --max-procs --max-chars "
    "--process-slot-var"
)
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
_SSH = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w"
_DOCKER = (
    "-H -c -f -p -e -u -w -v -l -m -h --host --context --config --file --project-name --project-directory --profile "
    "--env-file --env --user --workdir --index --volume --publish --name --network --entrypoint --label --mount "
    "--platform --memory --cpus --gpus --hostname --add-host --cap-add --pull --detach-keys --progress --ansi"
)
_KUBECTL = "-n -c -f --namespace --container --context --kubeconfig --cluster --user --pod-running-timeout"
_IN_CONTAINER = ("exec", "run", "container exec", "container run", "compose exec", "compose run")
# For each program: the subcommands that carry, its options that take a value, the operands before the command
# (None if `--` marks it), and where the command runs.
_CARRIER_PROGRAMS: dict[str, tuple[tuple[str, ...], str, int | None, str]] = {
    "ssh": (("",), _SSH, 1, HOST),
    **dict.fromkeys(("docker", "podman", "docker-compose", "podman-compose"), (_IN_CONTAINER, _DOCKER, 1, CONTAINER)),
    **dict.fromkeys(("kubectl", "oc"), (("exec",), _KUBECTL, None, HOST)),
    "heroku": (("run",), "-a -r --app --remote", 0, HOST),
    "ddev": (("exec",), "-s -d --service --dir", 0, CONTAINER),
    "devcontainer": (("exec",), "--workspace-folder --config", 0, CONTAINER),
    "sail": (("",), "", 0, CONTAINER),
    "op": (("run",), "--account --env-file", None, ""),
    "doppler": (("run",), "-p -c -t --project --config --token --command", None, ""),
    "infisical": (("run",), "--env --path --command", None, ""),
    "aws-vault": (("exec",), "", None, ""),
    "wsl": (("",), "-d -u --distribution --user --cd", 0, ""),
    "rtk": (("proxy", "test", "err", "summary", ""), "", 0, ""),
}
# Subcommands that stand for a program.
_SHORT_FOR = {
    "sail": {"artisan": "php artisan", "art": "php artisan", "a": "php artisan", "test": "php artisan test"}
    | {"tinker": "php artisan tinker", "shell": "bash", "exec": "docker compose exec"},
    "rtk": {"read": "cat"},
}


class StartedCommand:
    """A command that another command runs, given as `words` or as a `script` for a shell."""

    def __init__(self, words: list[str], script: str | None = None, passes_status: bool = True) -> None:
        self.words = words
        self.script = script
        self.passes_status = passes_status  # the starter succeeds only if this ran and succeeded
        self.in_shell = False  # it runs in the calling shell, so its `cd` lasts
        self.replaces = False  # nothing runs after it
        self.is_trap = False
        self.by_runner = False
        self.is_route = False  # a carrier starts it
        self.where = ""  # as in `Command`
        self.folder = ""
        self.environment: dict[str, list[str]] = {}

    def move_assignments_to_environment(self) -> None:
        for count, word in enumerate([*self.words, ""]):
            name, equals, value = word.partition("=")
            if not (equals and name.isidentifier()):
                self.words = self.words[count:]
                return
            self.environment[name] = [value]


def started_commands(command: Command, wrappers: list[list[str]]) -> list[StartedCommand]:
    program, arguments = command.program, command.words[1:]
    starts = []
    if program.lower() in ("$sudo", "${sudo}"):  # by convention either sudo or nothing
        program = "sudo"
    if program in _WRAPPERS:
        starts = _command_run_by_known_wrapper(program, arguments)
    elif program == "eval":
        starts = [StartedCommand([], " ".join(arguments[arguments[:1] == ["--"] :]))]
        starts[0].in_shell = True
    elif program == "trap":
        found = Arguments(arguments, leading=True)
        if not found.options and len(found.operands) > 1 and found.operands[0] != "-":
            starts = [StartedCommand([], found.operands[0], passes_status=False)]
            starts[0].is_trap = True
    elif program in ("su", "script"):
        starts = [
            StartedCommand([], text, program == "su")
            for text in Arguments(arguments, "-c --command").values("-c", "--command")
        ]
    elif program == "xargs":
        starts = _xargs_commands(Arguments(arguments, _XARGS, leading=True), command.stdin)
    elif program == "find":
        from hardwon.guard.shell.find import executed_commands

        starts = [StartedCommand(words, passes_status=False) for words in executed_commands(arguments)]
    elif own := [words for words in wrappers if words == [program, *arguments[: len(words) - 1]]]:
        starts = _commands_run_by_custom_wrapper(arguments[len(max(own, key=len)) - 1 :])
    elif program in _CARRIERS:
        starts = remote_or_container_command(program, arguments)
    elif program.lower() in ("pwsh", "powershell", "cmd"):
        from hardwon.guard.shell.windows_shells import translate_cmd_arguments, translate_pwsh_arguments

        starts = [
            StartedCommand(
                [],
                translate_cmd_arguments(arguments)
                if program.lower() == "cmd"
                else translate_pwsh_arguments(arguments, command.stdin),
            )
        ]
    elif arguments and (program in RUNNERS or (program.startswith(("python", "pypy")) and "-m" in " ".join(arguments))):
        starts = command_run_by_runner(program, arguments)
    return [start for start in starts if start.words or start.script]


def _command_run_by_known_wrapper(program: str, arguments: list[str]) -> list[StartedCommand]:
    valued, skipped, idle = _WRAPPERS[program]
    found = Arguments(arguments, valued, leading=True)
    if found.has_option("--help", "--version", *idle.split()):
        return []
    start = StartedCommand(found.operands[skipped:])
    if program == "env":
        start.words = start.words[start.words[:1] == ["-"] :]
        if text := found.value("-S", "--split-string"):
            quoted = ["'" + word.replace("'", "'\\''") + "'" for word in start.words]
            start = StartedCommand([], " ".join(["env" if text.startswith("-") else "", text, *quoted]))
    elif program == "flock" and start.words[:1] in (["-c"], ["--command"]):
        start = StartedCommand([], " ".join(start.words[1:2]))
    elif program == "watch" and not found.has_option("-x", "--exec"):
        start = StartedCommand([], " ".join(start.words))
    elif program == "sudo" and not start.words and found.has_option("-s", "-i", "--shell", "--login"):
        start = StartedCommand(["sh"])
    if program in ("env", "sudo", "time", "coproc"):
        start.move_assignments_to_environment()
        start.folder = found.value("-D" if program == "sudo" else "-C", "--chdir")
    background = program == "sudo" and found.has_option("-b", "--background")
    start.passes_status = program not in ("watch", "setsid", "coproc") and not background
    start.in_shell = program in ("command", "builtin", "time")
    start.replaces = program == "exec"
    return [start]


def _commands_run_by_custom_wrapper(arguments: list[str]) -> list[StartedCommand]:
    """Finds the command that a user-configured wrapper program runs.

    The wrapper's options are unknown, so the word after an option is tried both as its value and as the command.
    """
    starts = []
    for at, word in enumerate(arguments[:20]):
        if not word.startswith("-"):
            starts.append(StartedCommand(arguments[at:]))
            starts[-1].move_assignments_to_environment()
            option = arguments[at - 1] if at else "--"
            if option == "--" or "=" in option or not option.startswith("-"):
                break
    return starts


def _xargs_commands(found: Arguments, stdin: str | None) -> list[StartedCommand]:
    words = found.operands
    mark = found.value("-I", "-J", "-i", "--replace") or ("{}" if found.has_option("-i", "--replace") else "")
    if not words or stdin is None or found.has_option("-a", "--arg-file", "-d", "--delimiter"):
        return [StartedCommand(words, passes_status=not mark and not found.has_option("-r", "--no-run-if-empty"))]
    if isinstance(stdin, GlobWord):
        lines = [[stdin if word == mark else word for word in words] if mark else [*words, stdin]]
    elif mark:
        items = [item.strip() for item in stdin.splitlines() if item.strip()]
        few = 0 < len(items) <= 32 and len(stdin) < 4096
        lines = [[word.replace(mark, item) for word in words] for item in items] if few else [words]
    else:
        lines = [words + [item.strip("'\"") for item in stdin.replace("\0", " ").split()]]
    return [StartedCommand(line, passes_status=False) for line in lines]


def command_run_by_runner(program: str, arguments: list[str]) -> list[StartedCommand]:
    start = (
        StartedCommand(_command_for_python_module(arguments))
        if program.startswith("py")
        else _parse_runner_arguments(program, arguments)
    )
    start.by_runner = True
    if start.words:
        start.words = [_without_version(start.words[0]), *start.words[1:]]
    return [start]


def _command_for_python_module(arguments: list[str]) -> list[str]:
    for at, word in enumerate(arguments):
        if word.startswith("-") and word[1:].lstrip("bBdEiIOPqsSuvx").startswith("m"):
            module = word.partition("m")[2]
            return [module, *arguments[at + 1 :]] if module else arguments[at + 1 :]
        if word in ("-c", "-") or not (word.startswith("-") or (at and arguments[at - 1] in ("-W", "-X"))):
            break
    return []


def _parse_runner_arguments(runner: str, arguments: list[str]) -> StartedCommand:
    found = Arguments(arguments, options_with_values(runner) or "", leading=True)
    folder = found.value(*_FOLDER_OPTIONS.get(runner, ()))
    if runner == "yarn" and found.operands[:1] == ["workspace"]:
        found.operands = found.operands[2:]
    if runner in _SUBCOMMANDS:
        names = [name.split() for name in _SUBCOMMANDS[runner]]
        if name := next((name for name in names if found.operands[: len(name)] == name), None):
            found = Arguments(found.operands[len(name) :], options_with_values(runner, name[-1]) or "", leading=True)
        elif runner not in ("pnpm", "yarn", "bun") or not found.operands or found.operands[0] in _OWN.split():
            return StartedCommand([])
    start = StartedCommand(found.operands[runner == "direnv" :])
    if runner in ("mise", "npm") and "--" in start.words:
        at = start.words.index("--")
        start.words = start.words[: at if runner == "npm" else 0] + start.words[at + 1 :]
    if runner in ("npx", "npm") and found.has_option("-c", "--call"):
        start = StartedCommand([], found.value("-c", "--call"))
    elif runner == "pnpm" and found.has_option("-c", "--shell-mode"):
        start = StartedCommand([], " ".join(start.words))
    start.move_assignments_to_environment()
    start.folder = found.value(*_FOLDER_OPTIONS.get(runner, ())) or folder
    return start


def _without_version(package: str) -> str:
    """Removes a version: `prisma@latest` and `ruff==0.6` run `prisma` and `ruff`."""
    folder, slash, name = package.rpartition("/")
    return folder + slash + (name.partition("@")[0].partition("==")[0] or name)


def remote_or_container_command(program: str, arguments: list[str]) -> list[StartedCommand]:
    """Returns the inner command of `ssh`, `docker exec` and the like, if these arguments give one."""
    subcommands, valued, skipped, where = _CARRIER_PROGRAMS[program]
    for subcommand in subcommands:
        found, options = Arguments(arguments, valued, leading=True), []
        for word in subcommand.split():
            if found.operands[:1] != [word]:
                break
            options += found.options
            found = Arguments(found.operands[1:], valued, leading=True)
        else:
            found.options += options
            start = _extract_remote_command(program, found, arguments, skipped)
            start.is_route, start.where = True, where
            start.passes_status = not (where == CONTAINER and found.has_option("-d", "--detach"))
            return [] if found.has_option("--help") else [start]
    return []


def _extract_remote_command(
    program: str, found: Arguments, arguments: list[str], skipped: int | None
) -> StartedCommand:
    if skipped is None:
        marked = arguments[arguments.index("--") + 1 :] if "--" in arguments else []
        return StartedCommand(marked) if marked else StartedCommand([], found.value("--command"))
    words = found.operands[skipped:]
    if program == "ssh":  # options may follow the host, and a shell there reads the rest
        words = Arguments(words, _SSH, leading=True).operands
        return StartedCommand([], " ".join(words)) if words else StartedCommand(["sh"] if found.operands else [])
    if words and (longer := _SHORT_FOR.get(program, {}).get(words[0])):
        words = [*longer.split(), *words[1:]]
    return StartedCommand([*found.values("--entrypoint"), *words[words[:1] == ["--"] :]])
