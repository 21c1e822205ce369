import base64

import pytest

from hardwon.base.rule import Rule
from hardwon.base.tool_call import ToolCall
from hardwon.guard.effects.call import ResolvedCall
from hardwon.guard.evaluation import evaluate
from hardwon.guard.examples import call_from_example
from hardwon.guard.shell.powershell import as_bash

RULES = [
    Rule("commands", "", fields={"command": ["npm install", "git push", "git tag", "git clean", "Stop-Computer"]}),
    Rule("recursive", "", fields={"command": ["rm -r ledger"]}),
    Rule("paths", "", fields={"paths": ["migrations/**"]}),
    Rule("content", "", fields={"paths": ["*.js"], "content": [r"console\.log"]}),
    Rule("reads", "", fields={"match": [{"when": ["read"], "paths": [".env"]}]}),
]
ENCODED = base64.b64encode("git push".encode("utf-16-le")).decode()
BREACHES = r"""
NPM install
npm.cmd install --save-dev @types/node
& 'C:\Program Files\nodejs\npm.cmd' install
$npm = 'npm'; & $npm install
$r = git tag a
$null = git push --force-with-lease=main 2>&1
git status; if ($LASTEXITCODE -eq 0) { git push }
if (Test-Path a) { ls } elseif ($x) { ls } else { git push }
try { git push } catch { Write-Error $_ }
foreach ($r in 'a', 'b') { git push $r }
'a', 'b' | ForEach-Object { git push $_ }
while ($true) { git push; break }
switch ($x) { 1 { git push } }
function Ship { git push }; ship
$ship = { git push }; & $ship
& { git push }
Invoke-Command -ScriptBlock { git push }
Write-Host "pushed: $(git push)"
(git push).Length
git push | Out-Null
git push &
iex 'git push'
Start-Process npm -ArgumentList 'install', 'left-pad' -Wait
$a = 'install', 'x'; npm @a
npm `install
cmd /c "cd web && npm install"
cmd.exe /c npm install
cmd /c "type .env"
cmd /c "rd /s /q ledger"
cmd /c "echo x > migrations\2.sql"
pwsh -NoProfile -Command "git push"
bash -c 'git push'
stop-computer -Force; Stop-Computer
Remove-Item -Recurse .\ledger
ri ledger -r -fo
rm -rf ledger
del -Path:ledger -Rec
Remove-Item ledger,build -Recurse
Remove-Item ledger, build -Recurse -Confirm:$false
$p = @{ Path = 'ledger'; Recurse = $true }; Remove-Item @p
Get-Item ledger | Remove-Item -Recurse
[System.IO.Directory]::Delete('ledger', $true)
Set-Content migrations\2.sql x
sc -Value x -Path migrations/2.sql
Add-Content -LiteralPath 'migrations\2.sql' -Value 'x'
'x' | Out-File migrations\2.sql -Encoding utf8
'x' >migrations\2.sql
cat .env 2>$null
'x' > migrations\2.sql
echo x >> .\migrations\2.sql
Get-Date | Tee-Object -FilePath migrations\2.sql
New-Item -ItemType File -Path migrations -Name 2.sql
Copy-Item a.sql migrations\2.sql
Move-Item -Destination old.sql -Path migrations\1.sql
Rename-Item migrations\1.sql 9.sql
Clear-Content migrations\1.sql
Set-Location migrations; Set-Content 2.sql x
$d = 'migrations'; Set-Content "$d\2.sql" x
$d = 'migrations'; Set-Content $d\2.sql x
Set-Content (Join-Path migrations 2.sql) x
Set-Content "$PWD\migrations\2.sql" x
(Get-Content migrations\1.sql) -replace 'a', 'b' | Set-Content migrations\1.sql
Get-ChildItem migrations -Filter *.sql | Remove-Item
gci migrations | % { Remove-Item $_.FullName }
[IO.File]::WriteAllText('migrations\2.sql', 'x')
iwr https://example.com/a.sql -OutFile migrations\2.sql
Set-Content app.js 'console.log(1)'
@'⏎console.log(1)⏎'@ | Set-Content app.js
$t = @"⏎console.log("$x")⏎"@⏎Set-Content -Path app.js -Value $t
Get-Content .env
gc -Raw .\.env
type .env | Select-Object -First 3
cat .env -Tail 3
Select-String -Path .env -Pattern KEY
sls KEY .env
$text = [IO.File]::ReadAllText('.env')
Write-Output (Get-Content .env)
""".strip().split("\n")
BREACHES.append(f"powershell -enc {ENCODED}")
INNOCENT = r"""
@'⏎git clean -fdx⏎'@ | Set-Content notes.md
$t = @"⏎never git push⏎"@
Write-Host 'git push'
echo git push
# git push
<# git push #> ls
git commit -m "npm install; git push"
git commit -m 'it''s; git push'
git commit -m "a `"; git push `" b"
Write-Host "`$(git push)"
$ship = { git push }
function Ship { git push }
Get-Command git push
Get-Help Remove-Item -Full
Remove-Item -Recurse ledger -WhatIf
Remove-Item ledger -Recurse:$false
Remove-Item -Recurse build
Get-Content migrations\1.sql
Get-ChildItem migrations -Recurse | Select-Object Name
Get-ChildItem migrations | Where-Object { $_.Length -eq 0 } | Measure-Object
Copy-Item migrations\1.sql backup.sql
Set-Content notes.md -Value migrations\2.sql
Set-Content -Encoding utf8 notes.md 'console.log(1)'
Test-Path .env
Get-Item .env
Select-String .env README.md
'.env' | Add-Content .gitignore
'.env' | Select-String env
Get-Content .env.example
Remove-Item Env:migrations
$env:CI = 'git push'; npm test
npm run install:all
cmd /c "echo git push"
""".strip().split("\n")


def broken(line):
    return evaluate(RULES, call_from_example({"command": line.replace("⏎", "\n"), "tool": "PowerShell"})).matches


@pytest.mark.parametrize("line", BREACHES)
def test_a_breach_is_found(line):
    assert broken(line), as_bash(line.replace("⏎", "\n"))
    assert as_bash(line.replace("⏎", "\n")).problem == ""


@pytest.mark.parametrize("line", INNOCENT)
def test_an_innocent_line_passes(line):
    assert not broken(line), as_bash(line.replace("⏎", "\n"))


@pytest.mark.parametrize(
    "line", ["pwsh -Command 'Get-Content .env'", "cmd //c npm install", "powershell.exe -ep Bypass -c 'ri ledger -r'"]
)
def test_bash_can_start_either_shell(line):
    assert evaluate(RULES, call_from_example(line)).matches


@pytest.mark.parametrize(
    ("line", "is_proven"),
    [("pytest; if ($?) { git commit }", True), ("pytest && git commit", True), ("pytest; git commit", False)],
)
def test_what_must_have_succeeded(line, is_proven):
    call = ResolvedCall(ToolCall(line, tools=["PowerShell"]), "/project", branch="main")
    assert (0 in call.commands[-1].must_have_succeeded) == is_proven


@pytest.mark.parametrize(
    "line",
    [
        "gci | where { $_.Length -gt 10KB }; git push",
        "$n = $f.Length/1MB; git push",
        "$x = $a ?? (git push)",
        "$x ??= 3; git push",
        "$x = (Test-Path a) ? 1 : (git push)",
        "git push origin : --x=y",
    ],
)
def test_expressions_that_the_grammar_lacks_are_read(line):
    assert (as_bash(line).problem, "git push" in as_bash(line)) == ("", True)


@pytest.mark.parametrize(
    ("line", "problem"),
    [("git push }", "unparsed"), ("$a = 'iex $a'; iex $a", "too_deep"), ("x" * 1_000_001, "too_long")],
    ids=["invalid", "endless", "long"],
)
def test_a_line_that_cannot_be_read_says_so(line, problem):
    assert as_bash(line).problem == problem
