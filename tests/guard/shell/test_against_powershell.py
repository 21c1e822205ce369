"""The translation finds the commands and arguments that PowerShell's own parser finds. No line is run."""

import itertools
import json
import os
import subprocess
from pathlib import Path

import pytest

from hardwon.guard.shell import parse_line
from hardwon.guard.shell.powershell import as_bash

PWSH = Path(__file__).parents[3] / ".clients/tools/bin/pwsh"
ORACLE = r"""
$lines = [Console]::In.ReadToEnd() | ConvertFrom-Json
$all = foreach ($line in $lines) {
    $errors = $null
    $tree = [System.Management.Automation.Language.Parser]::ParseInput($line, [ref]$null, [ref]$errors)
    $found = $tree.FindAll({ $args[0] -is [System.Management.Automation.Language.CommandAst] }, $true)
    $commands = @(foreach ($one in $found) {
        , @($one.CommandElements | ForEach-Object {
            if ($_.PSObject.Properties['StringConstantType']) { $_.Value } else { $_.Extent.Text }
        })
    })
    @{ errors = $errors.Count; commands = $commands }
}
ConvertTo-Json @($all) -Depth 5 -Compress
"""
COMMANDS = [
    *("git push origin main", "git commit -m 'it''s; done'", 'git commit -m "say ""a"" `"b`""', "git log -n 5 -- a.py"),
    *("git push --force-with-lease=main", "npm i -D @types/node", "npm run build -- --watch", "make ENV=prod ship"),
    *("gh pr view 12 --json title,body", "docker run -p 8080:80 app:1.2", "pytest tests/a.py::test_b -k 'not slow'"),
    *("git reset --hard HEAD~1", "git add .", "go test ./...", "cargo +nightly fmt", "pip install ruff==0.6"),
    *("git diff main..HEAD", "curl.exe https://example.com/a?b=1", "tool a`;b", "& 'node' app.js", "7z x a.zip"),
    *(
        "git log --format='%h %s'",
        "terraform plan -var=a=b",
        "git stash drop 'stash@{0}'",
        "git log -5 --pretty=format:'%h %s' -",
    ),
]
FORMS = [
    *("{}", "$r = {}", "one; {} ; two", "one && {} || two", "one | {} | two", "{} 2>&1", "{} > $null", "({})"),
    *("if (one) {{ {} }} else {{ two }}", "foreach ($x in $y) {{ {} }}", "try {{ {} }} finally {{ two }}"),
    *("# three\n{} # four", "$x = @({})", "one |\n  {}", "do {{\n{}\n}} while ($x -lt 3)", "$t = @'\nfive\n'@\n{}"),
]
LINES = [form.format(command) for form, command in itertools.product(FORMS, COMMANDS)]


def test_the_same_commands_and_arguments(home):
    if not PWSH.exists():
        pytest.skip("PowerShell is not installed: run ./dev tools")
    env = os.environ | {"DOTNET_ROOT": str(PWSH.parents[1] / "lib/dotnet"), "POWERSHELL_TELEMETRY_OPTOUT": "1"}
    argv = [PWSH, "-NoProfile", "-NonInteractive", "-Command", ORACLE]
    done = subprocess.run(argv, input=json.dumps(LINES), env=env, capture_output=True, text=True, check=True)
    wrong = []
    for line, parsed in zip(LINES, json.loads(done.stdout), strict=True):
        assert not parsed["errors"], line
        reading = parse_line(as_bash(line))
        ours = sorted(one.words for one in reading.commands if one.words != ["test", "x"])
        theirs = sorted([words[0].removesuffix(".exe"), *words[1:]] for words in parsed["commands"])
        wrong += [(line, ours, reading.problem)] if ours != theirs or reading.problem else []
    assert len(LINES) == 400 and not wrong, "\n".join(map(str, wrong))
