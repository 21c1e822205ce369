"""Which commands start another: wrappers such as `sudo`, and project runners such as `npx`."""

from __future__ import annotations

from hardwon.shell.arguments import Arguments
from hardwon.shell.reading import Command, Wild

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


class Start:
    """What another command starts: `words`, or else a `script` for a shell."""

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

    def take_assignments(self) -> None:
        for count, word in enumerate([*self.words, ""]):
            name, equals, value = word.partition("=")
            if not (equals and name.isidentifier()):
                self.words = self.words[count:]
                return
            self.environment[name] = [value]


def started(command: Command, wrappers: list[list[str]]) -> list[Start]:
    program, arguments = command.program, command.words[1:]
    starts = []
    if program.lower() in ("$sudo", "${sudo}"):  # by convention either sudo or nothing
        program = "sudo"
    if program in _WRAPPERS:
        starts = _wrapped(program, arguments)
    elif program == "eval":
        starts = [Start([], " ".join(arguments[arguments[:1] == ["--"] :]))]
        starts[0].in_shell = True
    elif program == "trap":
        found = Arguments(arguments, leading=True)
        if not found.options and len(found.operands) > 1 and found.operands[0] != "-":
            starts = [Start([], found.operands[0], passes_status=False)]
            starts[0].is_trap = True
    elif program in ("su", "script"):
        starts = [
            Start([], text, program == "su") for text in Arguments(arguments, "-c --command").values("-c", "--command")
        ]
    elif program == "xargs":
        starts = _xargs(Arguments(arguments, _XARGS, leading=True), command.stdin)
    elif program == "find":
        from hardwon.shell.find import executed

        starts = [Start(words, passes_status=False) for words in executed(arguments)]
    elif own := [words for words in wrappers if words == [program, *arguments[: len(words) - 1]]]:
        starts = _configured(arguments[len(max(own, key=len)) - 1 :])
    elif program in _CARRIERS:
        from hardwon.shell.carriers import carried

        starts = carried(program, arguments)
    elif program.lower() in ("pwsh", "powershell", "cmd"):
        from hardwon.shell.windows_shells import of_cmd, of_powershell

        starts = [Start([], of_cmd(arguments) if program.lower() == "cmd" else of_powershell(arguments, command.stdin))]
    elif arguments and (program in RUNNERS or (program.startswith(("python", "pypy")) and "-m" in " ".join(arguments))):
        from hardwon.shell.runners import run_by

        starts = run_by(program, arguments)
    return [start for start in starts if start.words or start.script]


def _wrapped(program: str, arguments: list[str]) -> list[Start]:
    valued, skipped, idle = _WRAPPERS[program]
    found = Arguments(arguments, valued, leading=True)
    if found.has("--help", "--version", *idle.split()):
        return []
    start = Start(found.operands[skipped:])
    if program == "env":
        start.words = start.words[start.words[:1] == ["-"] :]
        if text := found.value("-S", "--split-string"):
            quoted = ["'" + word.replace("'", "'\\''") + "'" for word in start.words]
            start = Start([], " ".join(["env" if text.startswith("-") else "", text, *quoted]))
    elif program == "flock" and start.words[:1] in (["-c"], ["--command"]):
        start = Start([], " ".join(start.words[1:2]))
    elif program == "watch" and not found.has("-x", "--exec"):
        start = Start([], " ".join(start.words))
    elif program == "sudo" and not start.words and found.has("-s", "-i", "--shell", "--login"):
        start = Start(["sh"])
    if program in ("env", "sudo", "time", "coproc"):
        start.take_assignments()
        start.folder = found.value("-D" if program == "sudo" else "-C", "--chdir")
    background = program == "sudo" and found.has("-b", "--background")
    start.passes_status = program not in ("watch", "setsid", "coproc") and not background
    start.in_shell = program in ("command", "builtin", "time")
    start.replaces = program == "exec"
    return [start]


def _configured(arguments: list[str]) -> list[Start]:
    """Finds the command behind a wrapper from the config.

    Nothing is known of such a wrapper's options, so the word after one may be its value or the command.
    """
    starts = []
    for at, word in enumerate(arguments[:20]):
        if not word.startswith("-"):
            starts.append(Start(arguments[at:]))
            starts[-1].take_assignments()
            option = arguments[at - 1] if at else "--"
            if option == "--" or "=" in option or not option.startswith("-"):
                break
    return starts


def _xargs(found: Arguments, stdin: str | None) -> list[Start]:
    words = found.operands
    mark = found.value("-I", "-J", "-i", "--replace") or ("{}" if found.has("-i", "--replace") else "")
    if not words or stdin is None or found.has("-a", "--arg-file", "-d", "--delimiter"):
        return [Start(words, passes_status=not mark and not found.has("-r", "--no-run-if-empty"))]
    if isinstance(stdin, Wild):
        lines = [[stdin if word == mark else word for word in words] if mark else [*words, stdin]]
    elif mark:
        items = [item.strip() for item in stdin.splitlines() if item.strip()]
        few = 0 < len(items) <= 32 and len(stdin) < 4096
        lines = [[word.replace(mark, item) for word in words] for item in items] if few else [words]
    else:
        lines = [words + [item.strip("'\"") for item in stdin.replace("\0", " ").split()]]
    return [Start(line, passes_status=False) for line in lines]
