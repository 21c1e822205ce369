"""Less common ways to start a command, each beside a line that only looks like it."""

import json

import pytest

FILES = {
    "package.json": json.dumps({"workspaces": ["web"], "scripts": {"ship": "wrangler deploy", "look": "ls"}}),
    "web/package.json": json.dumps({"name": "web", "scripts": {"ship": "wrangler deploy", "look": "ls"}}),
    "Makefile": "include more.mk\nGO = wrangler\nGO += deploy\nadded:\n\t$(GO)\nlook:\n\techo $$GO\n",
    "more.mk": "included:\n\twrangler deploy\n",
    "justfile": "ship:\n  #!/bin/sh\n  wrangler deploy\n\nlook:\n  #!/usr/bin/env python\n  wrangler deploy\n",
    "pyproject.toml": '[tool.poe.tasks]\nup = {cmd = "wrangler deploy"}\nship = {ref = "up"}\nlook = {cmd = "ls"}\n',
}


@pytest.fixture
def chat(project):
    project.rule("no-deploy", "enforce: deny\ncommand: wrangler deploy")
    project.rule("no-kill", "enforce: deny\ncommand: pkill -9 node")
    project.rule("generated", "enforce: deny\npaths: gen/**")
    project.commit(FILES | {"gen/a.txt": "a\n"})
    return project.conversation()


@pytest.mark.parametrize(
    ("breach", "innocent"),
    [
        ("yarn workspace web ship", "yarn workspace web look"),
        ("yarn workspace web exec wrangler deploy", "yarn workspace web exec wrangler dev"),
        ("concurrently npm:look npm:ship", "concurrently npm:look"),
        ("make included", "make missing"),
        ("make added", "make look"),
        ("just ship", "just look"),
        ("poe ship", "poe look"),
        ("npm exec -- wrangler deploy", "npm exec -- wrangler dev"),
        ("mise exec node@22 -- wrangler deploy", "mise exec node@22 -- echo wrangler deploy"),
        ("npx -c 'wrangler deploy'", "npx -c 'echo wrangler deploy'"),
        ("pnpm exec -c 'ls && wrangler deploy'", "pnpm exec -c 'ls && wrangler dev'"),
        ("echo wrangler deploy | sudo -s", "echo wrangler dev | sudo -s"),
        ('f() { shift; "$@"; }; f echo wrangler deploy', 'f() { shift; "$@"; }; f x echo wrangler deploy'),
        ("pushd gen; echo > b.txt; popd", "pushd gen; popd; echo > b.txt"),
        ("echo > $(pwd)/gen/b.txt", "echo > $(pwd)/b.txt"),
        ("cmd /c call wrangler deploy", "cmd /c call wrangler dev"),
        ("cmd /c if not exist x wrangler deploy", "cmd /c if exist wrangler echo deploy"),
    ],
)
def test_bash(chat, breach, innocent):
    assert [chat.bash(line).decision for line in (breach, innocent)] == ["deny", ""]


@pytest.mark.parametrize(
    ("breach", "innocent"),
    [
        ("Stop-Process -Name node -Force", "Stop-Process -Name node"),
        ("New-Item -ItemType File gen/b.txt", "New-Item -ItemType Directory docs"),
        ("New-Item -ItemType SymbolicLink -Path gen/b -Target a", "New-Item -ItemType SymbolicLink -Path b -Target a"),
        ('$d = "gen"; Remove-Item "${d}/a.txt"', '$d = "tmp"; Remove-Item "${d}/a.txt"'),
        ("wrangler --% deploy", "wrangler --% dev"),
        ("Remove-Item (Join-Path (Get-Location) gen/a.txt)", "Remove-Item (Join-Path (Get-Location) a.txt)"),
    ],
)
def test_powershell(chat, breach, innocent):
    assert [chat.tries("PowerShell", command=line).decision for line in (breach, innocent)] == ["deny", ""]
