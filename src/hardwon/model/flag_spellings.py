"""The short and long spellings of one flag, for common programs and their subcommands."""

from __future__ import annotations

_FORCE, _ALL, _QUIET, _GLOBAL = "-f|--force", "-a|--all", "-q|--quiet", "-g|--global"
_SPELLINGS = {
    "git add": f"-A|--all -u|--update -p|--patch -n|--dry-run -N|--intent-to-add {_FORCE}",
    "git branch": f"-d|--delete -m|--move -r|--remotes -l|--list {_FORCE} {_ALL}",
    "git checkout": f"-p|--patch -t|--track -m|--merge {_FORCE}",
    "git cherry-pick": "-n|--no-commit -e|--edit",
    "git clean": f"-n|--dry-run -i|--interactive {_FORCE}",
    "git commit": f"-n|--no-verify -m|--message -s|--signoff -S|--gpg-sign -F|--file -p|--patch {_ALL}",
    "git diff": "--cached|--staged",
    "git fetch": f"-p|--prune -t|--tags {_FORCE}",
    "git pull": f"-r|--rebase {_FORCE}",
    "git push": f"-d|--delete -u|--set-upstream -n|--dry-run {_FORCE}",
    "git rebase": "-i|--interactive -x|--exec",
    "git reset": "-p|--patch",
    "git restore": "-S|--staged -W|--worktree -s|--source -p|--patch",
    "git revert": "-n|--no-commit",
    "git rm": f"-n|--dry-run {_FORCE}",
    "git stash": f"-u|--include-untracked -k|--keep-index -p|--patch -m|--message {_ALL}",
    "git switch": f"-c|--create -C|--force-create -d|--detach {_FORCE}|--discard-changes",
    "git tag": f"-d|--delete -a|--annotate -s|--sign -l|--list {_FORCE}",
    "git worktree": _FORCE,
    "gh": "-R|--repo",
    "gh pr": "-B|--base -t|--title -b|--body -F|--body-file",
    "gh api": "-X|--method",
    "npm": f"-D|--save-dev -E|--save-exact -w|--workspace -y|--yes {_FORCE} {_GLOBAL}",
    "pnpm": f"-D|--save-dev -E|--save-exact -r|--recursive -F|--filter -w|--workspace-root {_GLOBAL}",
    "yarn": "-D|--dev -E|--exact",
    "bun": _GLOBAL,
    "pip": "-U|--upgrade -e|--editable -r|--requirement -i|--index-url",
    "uv": "-U|--upgrade -p|--python",
    "cargo": "-r|--release -p|--package -F|--features",
    "pytest": f"-x|--exitfirst -v|--verbose --lf|--last-failed {_QUIET}",
    "jest": "-u|--updateSnapshot",
    "vitest": "-u|--update",
    "prettier": "-w|--write -c|--check",
    "docker": f"-d|--detach {_ALL}",
    "docker rm": f"-v|--volumes {_FORCE}",
    "docker system": _FORCE,
    "docker compose": "-v|--volumes",
    "docker-compose": "-v|--volumes -d|--detach",
    "kubectl": "-n|--namespace -A|--all-namespaces -l|--selector",
    "helm": "-n|--namespace -f|--values",
    "curl": "-k|--insecure -X|--request -o|--output -d|--data -L|--location",
    "make": "-n|--dry-run -B|--always-make -j|--jobs",
    "rm": f"-r|-R|--recursive {_FORCE}",
    "cp": f"-r|-R|--recursive {_FORCE}",
    "mv": _FORCE,
    "chmod": "-R|--recursive",
    "chown": "-R|--recursive",
    "grep": "-r|--recursive -l|--files-with-matches",
    "rsync": "-n|--dry-run",
    "sed": "-i|--in-place",
}
_EVERY = frozenset(" ".join(_SPELLINGS.values()).replace("|", " ").split())


def of(program: str, subcommand: str, flag: str) -> list[str]:
    """Returns the flag's other spellings."""
    listed = f"{_SPELLINGS.get(program.removesuffix('3'), '')} {_SPELLINGS.get(f'{program} {subcommand}', '')}"
    group = next((group.split("|") for group in listed.split() if flag in group.split("|")), [])
    return [other for other in group if other != flag]


def has_other(flag: str) -> bool:
    """Whether some program has another spelling of this flag."""
    return flag in _EVERY
