"""`learn` on generated conversations whose messages repeat, at two sizes. Each figure is one whole process."""

import os
import random

from benchmarks import timing, workspaces
from tests.transcripts import TOPICS, Transcript

SIZES = (200, 2000)  # conversations, of ten messages each
_ASKED = [
    (["does it need tests?", "add tests", "you forgot the tests"], "src/{}.test.ts", ""),
    (["make a changeset", "where is the changeset?"], ".changeset/{}.md", ""),
    (["lint fails", "fix the lint errors"], "", "pnpm lint"),
    (["commit and push", "continue"], "", "git commit -am work"),
]


def run():
    rows = []
    for size in SIZES:
        root, dice = workspaces.build(0), random.Random(size)
        words = [f"{one}{other[:3]}" for one in TOPICS for other in TOPICS]
        for day in range(size):
            _converse(Transcript(root, os.environ["HOME"], day / 10, f"conversation-{day}"), dice, words)
        for job in ("learn", "learn, with nothing new", "learn --digest"):
            measured = timing.hardwon(root, *job.partition(",")[0].split())
            figures = {"seconds": f"{measured.seconds:.2f}", "MB": round(measured.megabytes)}
            rows.append({"job": job, "messages": f"{10 * size:,}", **figures})
    return rows


def _converse(transcript, dice, words):
    for _ in range(5):
        topic = dice.choice(words)
        transcript.say(" ".join([topic, *dice.sample(words, dice.randint(3, 12))])).edit(f"src/{topic}.ts")
        transcript.run(f"pnpm build {topic}", "error TS2307: Cannot find module" if dice.random() < 0.1 else "")
        wordings, path, command = dice.choice(_ASKED)
        transcript.say(dice.choice(wordings))
        transcript.edit(path.format(topic)) if path else transcript.run(command)
