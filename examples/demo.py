"""Plays Hardwon's story with the real commands and the real hook, in a scratch folder with a scratch home.

No model runs: the past conversations, the person's words and the agent's draft are made up.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from tests.transcripts import START, asking_for_tests, task

PROGRAMS = Path(sys.executable).parent
ASKED = ["does it need tests?", "please add tests for this", "you forgot the tests", "tests?"]
DRAFT = """---
enforce: deny
command: [npm install|i]
examples:
  match: [npm install left-pad]
  pass: [pnpm add left-pad, npm view react]
---
# Use pnpm, not npm

npm writes a second lock file. Use `pnpm add`.
"""


def main():
    with tempfile.TemporaryDirectory(prefix="hardwon-demo-") as scratch:
        shop = Path(scratch, "shop").resolve()
        (shop / "src").mkdir(parents=True)
        os.chdir(shop)
        os.environ |= {"HOME": scratch, "XDG_CONFIG_HOME": scratch, "CODEX_HOME": scratch}
        os.environ["CLAUDE_CONFIG_DIR"] = f"{scratch}/.claude"
        os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
        subprocess.run(["git", "init", "--quiet"], check=True)
        play(shop, scratch)


def play(shop, home):
    narrate("1. A project with six past conversations. In four you had to ask for tests, and in three a build failed.")
    for transcript in asking_for_tests(shop, home, ASKED)[:3]:
        transcript.run("pnpm build", "error TS2307: Cannot find module '@shop/ui'").run("pnpm build:ui")
    for day in (4, 5):
        task(shop, home, day).say("commit and push")
    hardwon("init", "--agent", "claude")
    hardwon("learn")

    narrate("2. The proposal was replayed over those conversations. Only you can put it in force.")
    hardwon("review")
    hardwon("review", "--accept", "1")

    narrate("3. In the next conversation the agent leaves the tests out, and is sent back before you have to ask.")
    you_say("monday", "Build the export page")
    agent_writes("monday", "src/export.ts")
    agent_finishes("monday", "block")
    agent_writes("monday", "src/export.test.ts")
    agent_finishes("monday", None)

    narrate("4. When you do correct it, it is told to draft a rule. The draft is proven, and you approve it.")
    agent_tries("monday", "npm install left-pad")
    you_say("monday", "No! I already told you, not like that.")
    hardwon("propose", "-", stdin=DRAFT)
    agent_tries("monday", "hardwon review --accept 2", "ask")
    hardwon("review", "--accept", "2")
    agent_tries("tuesday", "cd web && npm i", "deny")

    narrate("5. Rules are Markdown files, ready to commit. See whether the repeats stopped.")
    task(shop, home, (datetime.now(UTC) - START).days + 1)
    hardwon("learn", quiet=True)
    hardwon("show", next(path.stem for path in Path(".hardwon/rules").glob("*tests*")))


def narrate(text):
    print(f"\n# {text}", flush=True)


def hardwon(*args, stdin="", quiet=False):
    done = subprocess.run([PROGRAMS / "hardwon", *args], input=stdin, text=True, capture_output=True)
    if not quiet or done.returncode:
        print(f"\n$ {shlex.join(['hardwon', *args])}\n{done.stdout}{done.stderr}", end="", flush=True)
    if done.returncode:
        sys.exit("The command did not end as the story says.")


def you_say(conversation, text):
    told = hook(conversation, "UserPromptSubmit", prompt=text).get("additionalContext", "")
    print(f"\nyou> {text}\n{told}".rstrip(), flush=True)


def agent_writes(conversation, name):
    print(f"\nagent> (writes {name})", flush=True)
    call = {"tool_name": "Write", "tool_input": {"file_path": os.path.abspath(name), "content": "x"}}
    hook(conversation, "PreToolUse", **call)
    Path(name).write_text("x")
    hook(conversation, "PostToolUse", **call)


def agent_finishes(conversation, expected):
    answer = hook(conversation, "Stop", last_assistant_message="Done.")
    print(f"\nagent> Done.\n{answer.get('reason', '(the turn ends)')}", flush=True)
    if answer.get("decision") != expected:
        sys.exit("The hook did not answer as the story says.")


def agent_tries(conversation, command, expected=None):
    """The command itself is never run."""
    answer = hook(conversation, "PreToolUse", tool_name="Bash", tool_input={"command": command})
    print(f"\nagent> {command}\n{answer.get('permissionDecisionReason', '(no objection)')}", flush=True)
    if answer.get("permissionDecision") != expected:
        sys.exit("The hook did not answer as the story says.")


def hook(conversation, event, **fields):
    """Sends what Claude Code sends."""
    payload = json.dumps({"session_id": conversation, "cwd": os.getcwd(), "hook_event_name": event, **fields})
    done = subprocess.run([PROGRAMS / "hardwon-hook", "claude"], input=payload, capture_output=True, text=True)
    answer = json.loads(done.stdout or "{}")
    return answer | answer.get("hookSpecificOutput", {})


if __name__ == "__main__":
    main()
