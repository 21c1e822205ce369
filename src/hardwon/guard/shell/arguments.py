"""Sorts a program's arguments into options and operands, and finds git's verb and the folder that a command works in.

A subcommand has its program's options as well as its own, except under git and docker. `-x?` takes a value only if
it is attached.
"""

from __future__ import annotations

from hardwon.guard.shell.reading import Command, folder_after_cd

# Their long options have one dash, so nothing is bundled.
SINGLE_DASH = frozenset({"find", "go", "terraform", "tofu", "java", "ffmpeg", "xcodebuild", "openssl", "gcc", "clang"})
_ALIASES = {
    "pip3": "pip",
    "python3": "python",
    "podman": "docker",
    "oc": "kubectl",
    "tofu": "terraform",
    "gmake": "make",
    "gsed": "sed",
    "gawk": "awk",
    "egrep": "grep",
    "fgrep": "grep",
    "pnpx": "npx",
    "bunx": "npx",
    "mamba": "conda",
    "micromamba": "conda",
    "gradlew": "gradle",
    "mvnw": "mvn",
}
_GIT_LOG = (
    "-n -S -G -L --max-count --skip --since --after --until --before --author --committer --grep --date --diff-filter"
)
_GIT_MERGE = "-s -X -S? --strategy --strategy-option"
_DOCKER_RUN = (
    "-a -c -e -h -l -m -p -u -v -w --attach --env --env-file --name --network --net --publish --volume --mount --user "
    "--workdir --entrypoint --label --memory --cpus --platform --restart --hostname --add-host --cap-add --cap-drop "
    "--device --gpus --pull --security-opt --shm-size --tmpfs --ulimit --volumes-from --log-driver --pid --ipc"
)
_COMPOSE = "-f -p --file --project-name --profile --env-file --project-directory --progress --ansi --parallel"
_UV = (
    "-p -P -i -f -w --python --directory --project --config-file --cache-dir --color --with --with-editable --from "
    "--with-requirements --extra --group --only-group --no-group --package --env-file --index --index-url "
    "--default-index --extra-index-url --find-links --upgrade-package --exclude-newer --resolution --prerelease"
)
_VALUED = {
    "git": "-C -c --git-dir --work-tree --namespace --config-env --attr-source",
    "git commit": "-m -F -C -c -t -S? -u? --message --file --author --date --reuse-message --reedit-message --fixup "
    "--squash --template --cleanup --trailer --pathspec-from-file",
    "git push": "-o --push-option --repo --receive-pack --exec",
    "git pull": _GIT_MERGE + " --depth",
    "git fetch": "-j -o --depth --deepen --jobs --shallow-since --filter --refmap",
    "git clone": "-b -o -c -j -u --branch --origin --depth --config --filter --reference --template --jobs",
    "git checkout": "-b -B --orphan --conflict",
    "git switch": "-c -C --create --force-create --orphan",
    "git restore": "-s --source",
    "git branch": "-u --set-upstream-to --sort --format --points-at",
    "git tag": "-m -F -u --message --file --local-user --sort --format",
    "git merge": _GIT_MERGE + " -m -F --message --file",
    "git rebase": _GIT_MERGE + " -x --exec --onto",
    "git cherry-pick": "-m -X --mainline --strategy --strategy-option",
    "git revert": "-m -X --mainline --strategy --strategy-option",
    "git stash": "-m --message",
    "git notes": "-m -F --message --file --ref",
    "git worktree": "-b -B --reason",
    "git clean": "-e --exclude",
    "git config": "-f --file --type --default",
    "git grep": "-e -f -A -B -C -m",
    "git log": _GIT_LOG,
    "git show": _GIT_LOG,
    "git diff": "-S -G -U? --diff-filter",
    "npm": "-w -C --prefix --workspace --registry --cache --userconfig --globalconfig --loglevel --tag --omit "
    "--include --scope --otp --access --before --location --script-shell --install-strategy --audit-level --proxy "
    "--https-proxy",
    "npm exec": "-p -c --package --call",
    "npm x": "-p -c --package --call",
    "npm version": "-m --message --preid",
    "npx": "-p -c -w --package --call --workspace --prefix --registry --cache --node-options",
    "pnpm": "-C -F --dir --filter --filter-prod --registry --store-dir --reporter --loglevel --workspace-concurrency "
    "--package --tag --prefix",
    "yarn": "--cwd --registry --modules-folder --cache-folder --mutex --network-timeout --tag",
    "yarn dlx": "-p --package",
    "bun": "-c -e -F --cwd --config --eval --filter --env-file --preload --registry",
    "bun x": "-p --package",
    "node": "-e -p -r --eval --print --require --import --loader --env-file",
    "python": "-c -m -W -X",
    "pip": "-r -c -e -i -f -t --requirement --constraint --editable --index-url --extra-index-url --find-links "
    "--target --prefix --root --python --proxy --cache-dir --log --timeout --retries --trusted-host --cert --platform",
    "uv": _UV,
    "uv pip": "-r -c -e -o --requirement --constraint --editable --output-file --target",
    "uvx": _UV,
    "pipx": "--spec --python --pip-args --index-url",
    "poetry": "-C -P -G -E --directory --project --group --extras --with --without --only --source",
    "pdm": "-p -G --project --group --venv",
    "hatch": "-e -p --env --project",
    "pixi": "-e --environment --manifest-path",
    "conda": "-n -p -c --name --prefix --channel --cwd --file",
    "coverage": "--source --rcfile --include --omit --data-file --context --concurrency",
    "dotenv": "-e -f -v -c --file",
    "mise": "-C -E -j --cd --env --jobs",
    "pytest": "-k -m -c -p -o -n -r -W --maxfail --rootdir --ignore --deselect --tb --durations --junitxml --timeout",
    "cargo": "-p -j -F -Z -C --package --jobs --features --manifest-path --target --target-dir --profile --bin "
    "--example --test --bench --exclude --color --config --registry --message-format",
    "go": "-C -o -run -bench -count -tags -timeout -ldflags -gcflags -coverprofile -p -mod",
    "docker": "-H -c -l --host --context --config --log-level --tlscacert --tlscert --tlskey",
    "docker run": _DOCKER_RUN,
    "docker create": _DOCKER_RUN,
    "docker exec": "-e -u -w --env --env-file --user --workdir",
    "docker build": "-f -t -o --file --tag --build-arg --target --platform --label --secret --output --progress",
    "docker system": "--filter --format",
    "docker ps": "-f -n --filter --format",
    "docker compose": _COMPOSE,
    "docker-compose": _COMPOSE,
    "kubectl": "-n -s -v -f -l -o -c -k --namespace --context --cluster --kubeconfig --server --user --token --as "
    "--request-timeout --filename --selector --field-selector --output --container --kustomize --image --replicas "
    "--timeout --grace-period --type --patch",
    "helm": "-n -f -o --namespace --kube-context --kubeconfig --values --set --set-string --version --timeout --output",
    "gh": "-R --repo --hostname --json --jq --template",
    "gh pr": "-t -b -F -B -H -a -l -L -q --title --body --body-file --base --head --assignee --label --reviewer "
    "--milestone --subject --limit --state --search --author",
    "gh issue": "-t -b -F -a -l -m -L -q --title --body --body-file --assignee --label --milestone --limit --state "
    "--search --comment",
    "gh release": "-t -n -F --title --notes --notes-file --target",
    "gh api": "-X -f -F -H -q -t --method --field --raw-field --header --input",
    "terraform": "-var -var-file -target -out -state -backend-config -replace -parallelism -lock-timeout",
    "aws": "--profile --region --output --endpoint-url --query --color --ca-bundle --exclude --include",
    "gcloud": "--project --account --configuration --region --zone --format --verbosity --filter",
    "make": "-C -f -I -o -W -j? -l? --directory --file --makefile --include-dir",
    "mvn": "-f -P -D -T -s -pl -rf --file --projects --settings",
    "gradle": "-p -x -b -D -P --project-dir --exclude-task --tests",
    "systemctl": "-H -M -t -p -s --host --machine --type --property --signal --state",
    "apt": "-o -t -c",
    "apt-get": "-o -t -c",
    "psql": "-c -d -f -h -p -U -v -o --command --dbname --file --host --port --username",
    "mysql": "-e -h -u -P -D -p? --execute --host --user --port --database",
    "ssh": "-b -c -D -E -F -i -J -L -l -o -p -R -S -W",
    "sudo": "-u -g -h -p -C -D --user --group --chdir",
    "curl": "-A -b -c -C -d -D -e -E -F -H -K -m -o -r -T -u -U -w -x -X --data --data-raw --data-binary --json --form "
    "--data-urlencode --header --output --output-dir --request --user --user-agent --cookie --cookie-jar --max-time "
    "--connect-timeout --retry --proxy --upload-file --write-out --cacert --cert --key --config --dump-header",
    "wget": "-O -o -a -P -T -t -U -i -e --output-document --output-file --directory-prefix --header --timeout --tries",
    "rsync": "-e -f -B -T --rsh --exclude --include --exclude-from --include-from --files-from --filter --chmod "
    "--chown",
    "tar": "-f -C -T -X --file --directory --exclude",
    "find": "-name -iname -path -ipath -wholename -regex -type -maxdepth -mindepth -mtime -mmin -newer -size -perm "
    "-user -group -printf",
    "grep": "-e -f -m -A -B -C -d -D --regexp --file --max-count --include --exclude --exclude-dir --context "
    "--after-context --before-context",
    "rg": "-e -f -g -t -T -m -A -B -C -j -M -r -d -E --regexp --file --glob --iglob --type --type-not --max-count "
    "--context --after-context --before-context --replace --max-depth --max-columns --color --sort",
    "sed": "-e -f -l -i? --expression --file",
    "awk": "-F -v -f",
    "perl": "-e -E -I -i? -M? -m? -F? -C? -x?",
    "ruby": "-e -I -r -i? -F?",
    "jq": "-f -L --from-file --indent",
    "head": "-n -c --lines --bytes",
    "tail": "-n -c -s --lines --bytes --pid",
    "cut": "-b -c -d -f --delimiter --fields",
    "sort": "-k -t -o -S -T --key --output --field-separator",
    "uniq": "-f -s -w",
    "nl": "-b -n -s -v -w -i",
    "diff": "-U -C -x -I --exclude --label",
    "bat": "-l -r -H --language --line-range --style",
    "less": "-p -x",
    "od": "-A -j -N -t",
    "xxd": "-c -g -l -s",
    "strings": "-n -t",
    "cp": "-t -S --target-directory --suffix",
    "mv": "-t -S --target-directory --suffix",
    "ln": "-t -S --target-directory --suffix",
    "install": "-t -S -m -o -g --target-directory --suffix --mode --owner --group",
    "mkdir": "-m --mode",
    "touch": "-d -r -t --date --reference",
    "truncate": "-s -r --size --reference",
    "shred": "-n -s --iterations --size",
    "kill": "-s -n",
    **dict.fromkeys(("rm", "rmdir", "ls", "cat", "tee", "chmod", "chown", "echo", "brew", "bundle"), ""),
}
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


class Arguments:
    """Splits a program's arguments into options and operands.

    `valued` lists, separated by spaces, the options that take a value. With `leading`, options end at the first
    operand.
    """

    def __init__(self, words: list[str], valued: str = "", leading: bool = False) -> None:
        self.options: list[tuple[str, str]] = []
        self.operands: list[str] = []
        takes = valued.split()
        rest = iter(words)
        for word in rest:
            if word == "--":
                self.operands += rest
            elif len(word) < 2 or word[0] != "-":
                self.operands += [word, *rest] if leading else [word]
            elif word[1] == "-" or word in takes:
                name, equals, value = word.partition("=")
                self.options.append((name, next(rest, "") if name in takes and not equals else value))
            else:
                for at, letter in enumerate(word[1:100], 2):
                    if "-" + letter in takes:
                        self.options.append(("-" + letter, word[at:] or next(rest, "")))
                        break
                    if f"-{letter}?" in takes:  # a value only if it is attached
                        self.options.append(("-" + letter, word[at:]))
                        break
                    self.options.append(("-" + letter, ""))

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names]

    def value(self, *names: str) -> str:
        return ["", *self.values(*names)][-1]

    def has_option(self, *names: str) -> bool:
        return bool(self.values(*names))


def options_with_values(program: str, subcommand: str = "") -> str | None:
    """Returns a program's options that take a value, separated by spaces, or None for an unknown program."""
    program = _ALIASES.get(program, program)
    shared = _VALUED.get(program)
    if not subcommand or shared is None:
        return shared
    own = _VALUED.get(f"{program} {subcommand}", "")
    return own if program in ("git", "docker") else f"{shared} {own}"


def parse_git(command: Command) -> tuple[str, Arguments]:
    """Returns a git command's verb and arguments. The verb is empty for other programs, and for git on another host."""
    words = Arguments(command.words[1:], options_with_values("git") or "", leading=True).operands
    if command.program != "git" or not words or command.runs_in_container_or_remotely:
        return "", Arguments([])
    return words[0], Arguments(words[1:], options_with_values("git", words[0]) or "")


def working_folder_of_command(commands: list[Command], place: int) -> str | None:
    """Returns the folder that a command runs in, relative to where the line starts, or None if that cannot be told."""
    command = commands[place]
    if command.runs_in_container_or_remotely:
        return None
    runner = next((one for one in commands[place::-1] if not one.by_runner), command)
    if any(word.partition("=")[0] in _PICKS_PACKAGES.get(runner.program, ()) for word in runner.words[1:4]):
        return None
    folder = command.cwd
    if names := _FOLDER_OPTIONS.get(command.program):
        words = [part for word in command.words[1:] for part in _split_chdir_option(word)]
        valued = f"{options_with_values(command.program) or ''} {' '.join(names)}"
        for value in Arguments(words, valued, leading=command.program == "git").values(*names):
            folder = folder_after_cd(folder, value)
    return None if "$" in folder or "`" in folder else folder


def _split_chdir_option(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("-chdir=") else [word]
