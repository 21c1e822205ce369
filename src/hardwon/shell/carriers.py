"""Commands that carry another one: to a container, to another host, or into an environment with secrets."""

from __future__ import annotations

from hardwon.shell.arguments import Arguments
from hardwon.shell.reading import CONTAINER, HOST
from hardwon.shell.starts import Start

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
_CARRIERS: dict[str, tuple[tuple[str, ...], str, int | None, str]] = {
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


def carried(program: str, arguments: list[str]) -> list[Start]:
    """Returns the command that a carrier starts, if these arguments give one."""
    subcommands, valued, skipped, where = _CARRIERS[program]
    for subcommand in subcommands:
        found, options = Arguments(arguments, valued, leading=True), []
        for word in subcommand.split():
            if found.operands[:1] != [word]:
                break
            options += found.options
            found = Arguments(found.operands[1:], valued, leading=True)
        else:
            found.options += options
            start = _start(program, found, arguments, skipped)
            start.is_route, start.where = True, where
            start.passes_status = not (where == CONTAINER and found.has("-d", "--detach"))
            return [] if found.has("--help") else [start]
    return []


def _start(program: str, found: Arguments, arguments: list[str], skipped: int | None) -> Start:
    if skipped is None:
        marked = arguments[arguments.index("--") + 1 :] if "--" in arguments else []
        return Start(marked) if marked else Start([], found.value("--command"))
    words = found.operands[skipped:]
    if program == "ssh":  # options may follow the host, and a shell there reads the rest
        words = Arguments(words, _SSH, leading=True).operands
        return Start([], " ".join(words)) if words else Start(["sh"] if found.operands else [])
    if words and (longer := _SHORT_FOR.get(program, {}).get(words[0])):
        words = [*longer.split(), *words[1:]]
    return Start([*found.values("--entrypoint"), *words[words[:1] == ["--"] :]])
