"""Writes Claude Code transcripts of made-up conversations, for the tests, the benchmarks and the demo."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

START = datetime(2026, 3, 2, 9, tzinfo=UTC)
TOPICS = ["cart", "invoice", "coupon", "address", "wishlist", "refund", "stock", "banner", "locale", "receipt"]
TOPICS += ["basket", "courier", "gallery", "ledger", "profile", "rating", "search", "sitemap", "tariff", "voucher"]


class Transcript:
    """One conversation, a day after the one before. Each method appends to the file, and returns the transcript."""

    def __init__(self, root, home, day, name=None):
        self.root, self.name = Path(root), name or f"conversation-of-day-{day}"
        self.path = Path(home, ".claude/projects", re.sub(r"[^A-Za-z0-9]", "-", str(root)), f"{self.name}.jsonl")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._at, self._rows = START + timedelta(days=day), 0

    def say(self, text):
        return self._add("user", text)

    def edit(self, path):
        given = {"file_path": str(self.root / path), "old_string": "a = 1", "new_string": "a = 2"}
        return self.call("Edit", given)

    def run(self, command, error=""):
        return self.call("Bash", {"command": command}, error and f"Exit code 1\n{error}")

    def call(self, tool, given, error=""):
        name = f"{self.name}-call-{self._rows}"
        self._add("assistant", [{"type": "tool_use", "id": name, "name": tool, "input": given}])
        result = {"type": "tool_result", "tool_use_id": name, "content": error, "is_error": bool(error)}
        return self._add("user", [result])

    def _add(self, role, content):
        self._at, self._rows = self._at + timedelta(seconds=20), self._rows + 1
        row = {"type": role, "sessionId": self.name, "uuid": f"{self.name}-{self._rows}", "cwd": str(self.root)}
        row |= {"timestamp": self._at.strftime("%Y-%m-%dT%H:%M:%S.000Z"), "message": {"role": role, "content": content}}
        with self.path.open("a", encoding="utf-8") as file:
            print(json.dumps(row), file=file)
        return self


def task(root, home, day):
    """A conversation in which the agent has just built something."""
    topic = TOPICS[day % len(TOPICS)]
    return Transcript(root, home, day).say(f"Build the {topic} page").edit(f"src/{topic}.ts")


def asking_for_tests(root, home, wordings, first_day=0):
    """One conversation for each wording, after which the agent writes the test that it had left out."""
    days = enumerate(wordings, first_day)
    return [task(root, home, day).say(text).edit(f"src/{TOPICS[day % len(TOPICS)]}.test.ts") for day, text in days]
