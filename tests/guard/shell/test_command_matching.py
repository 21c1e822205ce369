import pytest

from hardwon.guard.prefilter import prefilter_text
from hardwon.guard.shell import parse_line
from hardwon.guard.shell.patterns import Pattern, matches

# Each pattern, the lines that it matches, and lines that it does not.
CASES = {
    "make deploy": (["make -j 4 deploy", "make ENV=prod deploy"], ["make -j 4 test", "make ENV=deploy"]),
    "git push": (
        ["git -C web push", "/usr/bin/git -c a=b --no-pager push x", "git.exe push", "g=gi; ${g}t push"],
        ["git commit -m push", "git -C push status", "git stash push", "legit push", "git"],
    ),
    "git push --force|-f|+*": (
        ["git push x -vf", "git push --force=yes", "git push origin +main"],
        ["git push --force-if-includes", "git push -- -f", "git push -o -f", "git push -of"],
    ),
    "git commit -n": (["git commit -nm x", "git commit -m x -n"], ["git commit -mn", "git commit -am -n"]),
    "git commit -m wip*": (["git commit -am 'wip: x'", "git commit -mwip"], ["git commit -m done wip"]),
    "git push origin main": (["git push -u origin x main"], ["git push main origin"]),
    "git checkout -- .": (["git checkout HEAD -- ."], ["git checkout ."]),
    "git add .|-A": (["git add ./", "git add -vA"], ["git add ./x", "git add .env"]),
    "rm -rf": (["rm -fr x", "rm -r x -f", "rm -vrf x"], ["rm -r x", "rm --force x"]),
    "rm -rf /": (["rm -rf /"], ["rm -rf /tmp", "rm -rf ./"]),
    "rm data": (["rm -r data x"], ["rm x data"]),
    "rm ... data": (["rm x data", "rm -r ./data/"], ["rm database"]),
    "rm ... *.db": (["rm x a/b.db"], ["rm a.dbx"]),
    "kubectl -n prod delete": (["kubectl delete pod -n prod", "kubectl -nprod delete"], ["kubectl -n dev delete prod"]),
    "docker run --network=host": (["docker run --network host x"], ["docker run --network=none host"]),
    "docker compose down -v": (["docker compose -f x.yml down -v"], ["docker compose -f down up -v"]),
    "curl -X DELETE": (["curl -sXDELETE x", "curl x -X DELETE"], ["curl -X GET DELETE"]),
    "curl -XPUT": (["curl -X PUT x", "curl -XPUT x"], ["curl -XPOST -U -T x"]),
    "terraform apply -auto-approve": (["terraform -chdir=x apply -auto-approve"], ["terraform apply"]),
    "find -delete": (["find . -delete"], ["find . -name -delete", "find . -depth -ls -exec e ';'"]),
    "cargo publish": (["cargo +nightly publish"], ["cargo test publish"]),
    "tool deploy": (
        ["tool --config x deploy", "tool --fast deploy"],
        ["tool --verbose build deploy", "tool --config=x build deploy", "tool build --to deploy"],
    ),
    "tool --env prod": (["tool deploy --env prod", "tool --env=prod"], ["tool --env dev"]),
    "psql -c '*DROP TABLE*'": (["psql db -c 'DROP TABLE x'"], ["psql -c 'SELECT 1'"]),
    "./deploy.sh": (["scripts/deploy.sh"], ["cat deploy.sh"]),
    "python|python3": (["python3 x", "sudo python"], ["uv run python x"]),
    "pip* install": (["pip3 install x", "python -m pip install x"], ["uv pip install x"]),
    "python -m pip": (["python -m pip list"], ["python -m venv pip"]),
    "prisma db push": (["npx prisma@latest db push", "pnpm exec prisma db push"], ["npx prisma db pull"]),
    "npm i": ([r"$'\x6epm' i", "n{p,}m i; {npm,i}", "printf 'n%sm i' p | sh", "n\\\npm i", "n$'p'm i"], ["npm init"]),
    "sudo": (["sudo ls"], ["man sudo"]),
}


def found(pattern, line, through_runners=False):
    return any(matches(Pattern(pattern), command, through_runners) for command in parse_line(line).commands)


@pytest.mark.parametrize(("pattern", "line"), [(key, line) for key, (lines, _) in CASES.items() for line in lines])
def test_matches(pattern, line):
    assert found(pattern, line)
    text = prefilter_text(line)
    assert text is None or all(any(cue in text for cue in either) for either in Pattern(pattern).prefilter_words())


@pytest.mark.parametrize(("pattern", "line"), [(key, line) for key, (_, lines) in CASES.items() for line in lines])
def test_does_not_match(pattern, line):
    assert not found(pattern, line)


def test_a_bare_program_is_seen_through_runners_on_request():
    assert found("pytest", "uv run python -m pytest", through_runners=True)
