"""Common rules that `init --starter` proposes."""

from hardwon.db.database import Store
from hardwon.distill.proposing import Inbox
from hardwon.model.proposal import Proposal
from hardwon.model.rule import Rule

_NEVER = {"type": "NEVER", "enforce": "deny"}
RULES = (
    Rule(
        "no-force-push",
        "Do not force-push",
        "It can drop other people's commits. Use `git push --force-with-lease`.",
        _NEVER
        | {
            "category": "git",
            "command": ["git push --force|-f", "git push ... +*"],
            "examples": {"match": ["git push -f origin main"], "pass": ["git push --force-with-lease"]},
        },
    ),
    Rule(
        "no-env-edits",
        "Do not write to .env files",
        "They hold secrets that git cannot bring back. Change `.env.example`, and tell the person what to set.",
        _NEVER
        | {
            "category": "security",
            "paths": [".env", ".env.*", "!.env.example", "!.env.sample", "!.env.template"],
            "examples": {"match": ["echo DEBUG=1 >> .env"], "pass": [{"path": ".env.example", "content": "DEBUG="}]},
        },
    ),
    Rule(
        "stage-files-by-name",
        "Stage files by name",
        "`git add -A` also takes scratch files and secrets. Name the files that belong to the change.",
        _NEVER
        | {
            "category": "git",
            "command": ["git add -A|--all", "git add ."],
            "examples": {"match": ["git add -A"], "pass": ["git add src/app.py"]},
        },
    ),
    Rule(
        "no-skipping-commit-hooks",
        "Do not skip the commit hooks",
        "Mend what the hook reports.",
        _NEVER
        | {
            "category": "git",
            "command": ["git commit --no-verify|-n"],
            "examples": {"match": ["git commit -n -m wip"], "pass": ["git commit -m wip"]},
        },
    ),
)


def propose(store: Store) -> None:
    with store.transaction():
        inbox = Inbox(store)
        for rule in (rule for rule in RULES if not inbox.in_force(rule)):
            evidence = [{"text": "A rule that many projects have.", "source": "starter"}]
            inbox.offer(Proposal(rule.with_fields(source="starter"), "starter", f"starter {rule.slug}", evidence))
