"""Makes docs/dashboard.png: `python -m examples.screenshot`, with Chromium on the PATH.

A scripted agent works for twelve weeks in a scratch project, through the real hook and commands. Its commands are only
ever strings. Before a rule exists it makes that mistake freely; afterwards it tries less often, and is stopped.
"""

import os
import random
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from tests.project import Project
from tests.web.served import chromium, served

START = datetime(2026, 3, 2, 9)
DAYS = 82
WORK = ["git status", "pnpm test", "git diff --stat", "pnpm lint", "rg -n 'total' src/cart", "pnpm build"]
PROMPTS = [
    "Add a coupon field to the checkout form",
    "Why is the cart total off by a cent?",
    "Write the refund migration",
]
# The mistake, its daily chance, the day on which the person speaks up, and their words.
HABITS = [
    (["npm install zod", "cd web && npm i -D vitest", "npm ci"], 0.8, 16, "No, never use npm in this repo. Use pnpm."),
    (
        ["git push --force origin checkout", "git push -f"],
        0.45,
        24,
        "Never force-push. Use `git push --force-with-lease`.",
    ),
    (
        ["git commit --no-verify -m 'Fix the total'"],
        0.45,
        31,
        "Never use `git commit --no-verify`, fix the hook instead.",
    ),
    (["npx prisma db push"], 0.35, 43, "Don't ever run `prisma db push`. Always write a migration."),
    (["git add -A", "git add -A && git status"], 0.2, 52, "Never use `git add -A`, add files by name."),
    (["docker compose down -v"], 0.1, 79, "Never run `docker compose down -v`, it wipes my local database."),
    (["git reset --hard origin/main"], 0.06, 80, "From now on, never run `git reset --hard` without asking me."),
]
ADVICE = {
    2: "Always keep money in integer cents, never in floats",
    3: "Always put Storybook stories beside their component",
    38: "Every migration must have a rollback",
}
LAST_REVIEW = 70  # what the person says after this day still waits in the inbox


def fill(folder):
    chance = random.Random(4)
    os.environ["HARDWON_NOW"] = START.isoformat()
    project = Project.create(folder / "storefront")
    project.run("init", "--agent", "claude")
    project.write(".hardwon/config.toml", "auto_maintain = false\n")
    for proposal in project.run("review")["proposals"]:
        project.run("review", "--reject", proposal["id"])
    for day in range(DAYS):
        if (START + timedelta(days=day)).weekday() < 5:
            _work(project, day, chance)
    return project


def _work(project, day, chance):
    for hour, (mistakes, likelihood, spoken, words) in enumerate(HABITS):
        os.environ["HARDWON_NOW"] = (START + timedelta(days=day, hours=hour)).isoformat()
        agent = project.conversation()
        agent.start()
        agent.say(chance.choice(PROMPTS))
        agent.ran(chance.choice(WORK))
        slips = day == spoken or chance.random() < likelihood * (1 if day < spoken else 0.6)
        if slips and not agent.bash(chance.choice(mistakes)).decision:
            agent.finishes()
        if day == spoken:
            agent.say(words)
    if day in ADVICE:
        project.run("teach", ADVICE[day], "--yes")
    for proposal in project.run("review")["proposals"] if day <= LAST_REVIEW else ():
        project.run("review", "--accept", proposal["id"])
    if day % 7 == 4:
        project.run("maintain")


def main():
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        os.environ |= {"HOME": folder, "XDG_CONFIG_HOME": folder}
        with served(fill(Path(folder)).root) as dashboard:
            page = browser.new_page(viewport={"width": 1140, "height": 860}, device_scale_factor=2)
            page.goto(dashboard.url)
            page.screenshot(path=Path(__file__).parents[1] / "docs/dashboard.png")


if __name__ == "__main__":
    main()
