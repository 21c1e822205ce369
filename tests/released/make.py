"""`python -m tests.released.make` keeps a workspace of this version, with its answers, for later ones to open."""

import json
import os
import shutil
import tempfile
from pathlib import Path

from hardwon import __version__
from tests.project import Project

FOLDER = Path(__file__).parent
NOW = "2026-06-01T12:00:00Z"
# Where each part lies in a project. They are kept under other names, so that git and agent clients leave them alone.
PARTS = {"workspace": ".hardwon", "private": ".git/hardwon", "claude": ".claude"}
QUESTIONS = [
    "list rules --all",
    "list lessons --all",
    "list events --all",
    "show rule:never-use-npm-here-use-pnpm",
    "history",
    "review",
    "feature list",
    "note --list",
    "search migrations --include-archived",
    "backtest",
    "decay --dry-run",
    "metrics --weeks 26",
    "learn --pending",
]


def fill(project):
    os.environ["HARDWON_NOW"] = "2026-01-05T09:00:00Z"
    project.run("init", "--agent", "claude", "--shared")
    project.write(".hardwon/config.toml", 'project = "shop"\nauto_maintain = false\nwrappers = ["rtk"]\n')
    project.write(".hardwon/brains/tax.brain.json", '{"nodes": [{"id": "t1", "title": "Tax migrations run last"}]}\n')
    project.rule("generated", "enforce: deny\npaths: src/gen/**\nowner: platform", "Não edite o código gerado")
    project.rule("old", title="Squash migrations weekly")
    project.run("feature", "start", "checkout")
    chat = project.conversation("first")
    chat.ran("npm install")
    chat.say("No, never use npm here, use pnpm")
    project.run("review", "--accept", "1")
    project.run("record", "mistake", "--problem", "Forgot the seed", "--tags", "database")
    for title in ["Run migrations before the tests"] * 3 + ["提交前运行测试"]:
        project.run("lesson", "add", title)
    project.run("feature", "close", "checkout", "--verdict", "PASS")

    os.environ["HARDWON_NOW"] = "2026-05-28T09:00:00Z"
    project.run("archive", "old", "--reason", "unused")
    project.run("note", "We ship on Tuesday", "--type", "decision")
    project.run("teach", "Never force push")
    chat = project.conversation("second")
    chat.bash("cd web && npm i")
    chat.ran("pytest", "bash: pytest: command not found", code=127)
    chat.ran("uv run pytest")
    project.run("compact")
    project.rule("secrets", "enforce: deny\nmatch:\n  - {when: read, paths: '.env*'}\n  - {tool: fetch}", "Stay inside")
    chat.tries("Read", file_path=".env")
    chat.tries("WebFetch", url="https://example.invalid")
    chat.wrote("src/cart.py", "total = 0\n")
    chat.say("No, never do that again")
    project.run("edit", "generated", "--paths", "src/proto/**", "--yes")
    draft = "---\nunless: npm view\nexamples: {match: [npm ci], pass: [npm view a]}\n---\n"
    project.run("propose", "-", "--amend", "never-use-npm-here-use-pnpm", stdin=draft)
    for name in "abc":
        project.conversation(name).ran("make db", "Error: connect ECONNREFUSED 127.0.0.1:5432", code=2)
    project.run("learn")
    project.conversation("third").bash("npm ci")  # stays in the spool


def unpack(release, project):
    for name, place in PARTS.items():
        shutil.copytree(release / name, project.root / place)


def answers(project):
    return {question: project.run(*question.split()) for question in QUESTIONS}


def main():
    release = FOLDER / __version__
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"HOME": scratch, "XDG_CONFIG_HOME": scratch}
        fill(project := Project.create(Path(scratch, "shop")))
        for name, place in PARTS.items():
            shutil.copytree(
                project.root / place,
                release / name,
                ignore=shutil.ignore_patterns("cache", "locks", "*.lock", "skills"),
            )
        os.environ["HARDWON_NOW"] = NOW
        unpack(release, copy := Project.create(Path(scratch, "copy")))
        text = json.dumps(answers(copy), indent=1, ensure_ascii=False)
        (release / "answers.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
