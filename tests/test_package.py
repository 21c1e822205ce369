"""The package as users get it: built, and installed away from the checkout."""

import ast
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.project import Project

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "src/hardwon"


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_it_works_when_installed_under_an_awkward_name(way, tmp_path, repo):
    clone = Project.create(tmp_path / "clone")
    shutil.copytree(SOURCE, clone.root / "src/hardwon")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, clone.root)
    clone.git("add", ".")
    clone.git("commit", "-m", "Release")
    package = f"git+{clone.root.as_uri()}"
    if way == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, clone.root)
        (package,) = tmp_path.glob("*.whl")
    folder = tmp_path / "Ann O'Neil é"
    venv.create(folder)
    # The dependencies are borrowed, so that the test needs no network. The checkout's own .pth file is not read.
    site = next(folder.glob("lib/*/site-packages"))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    for name in ("tree_sitter", "tree_sitter_bash") if way == "wheel" else ():
        (site / name).symlink_to(Path(sysconfig.get_path("purelib"), name))
    install = ["install", "--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed", package]
    run(folder / "bin/python", "-m", "pip", *install)
    installed = Path(run(folder / "bin/python", "-c", "import hardwon; print(hardwon.__file__)").strip()).parent
    assert installed.is_relative_to(folder)
    assert files_of(installed) == files_of(SOURCE)

    for args in (["init", "--agent", "claude"], ["teach", "never use npm", "--yes"]):
        run(folder / "bin/hardwon", *args, cwd=repo.root)
    hook = json.loads((repo.root / ".claude/settings.local.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]
    assert ("launcher.py" in hook["command"]) == (way == "wheel")
    repo.rule("todo", "enforce: deny\nline: 'TO+DO'")
    environment = {"PATH": os.defpath, "HOME": str(tmp_path)}
    for command in ("(echo TODO)", "for n in 1; do npm i; done", "npm i"):
        payload = repo.conversation().payload("PreToolUse", tool_name="Bash", tool_input={"command": command})
        assert '"deny"' in run(hook["command"], shell=True, input=payload, env=environment)
    assert json.loads(run(folder / "bin/hardwon", "--json", "doctor", cwd=repo.root))["report"]["failedCount"] == 0
    (installed / "hook/launcher.py").unlink()
    assert '"deny"' in run(hook["command"], shell=True, input=payload, env=environment)
    shutil.rmtree(folder)
    assert run(hook["command"], shell=True, input=payload) == ""


def files_of(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def test_no_module_imports_what_only_posix_has():
    imported = set()
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            imported |= {alias.name for alias in node.names} if isinstance(node, ast.Import) else set()
            imported |= {node.module} if isinstance(node, ast.ImportFrom) else set()
    assert not imported & {"fcntl", "termios", "tty", "pty", "pwd", "grp", "resource", "posix", "syslog"}


def test_the_demo_plays_the_story():
    printed = run(sys.executable, "-m", "examples.demo", cwd=ROOT)
    told = ("You keep saying", "[Hardwon] Before you finish", "[Hardwon] Stopped", "Asked in 4 of 6 conversations")
    assert [text for text in told if text not in printed] == []
