"""Plays Hardwon's story with the real commands and the real hook, in a scratch folder with a scratch home.

No model runs: the person's words and the agent's drafts are written here.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAMS = Path(sys.executable).parent
DRAFT = """---
enforce: deny
command: [npm]
examples:
  match: [npm install left-pad]
  pass: [pnpm add left-pad, npm --version]
---
# Use pnpm, not npm

npm writes a second lock file. Use `pnpm add`.
"""
MENDED = DRAFT.replace("command: [npm]", "command: [npm]\nunless: [npm --version]")
AMENDMENT = "---\nunless: [npm --version, npm view]\n---\n"
RULE = "use-pnpm-not-npm"


def main():
    with tempfile.TemporaryDirectory(prefix="hardwon-demo-") as scratch:
        shop = Path(scratch, "shop").resolve()
        (shop / "web").mkdir(parents=True)
        os.chdir(shop)
        os.environ |= {"HOME": scratch, "XDG_CONFIG_HOME": scratch, "CLAUDE_CONFIG_DIR": scratch, "CODEX_HOME": scratch}
        os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
        subprocess.run(["git", "init", "--quiet"], check=True)
        play()


def play():
    narrate("1. Set up a repository.")
    hardwon("init", "--agent", "claude")

    narrate("2. The agent does something wrong, and you say so. Hardwon tells it to draft a rule.")
    agent_tries("monday", "npm install left-pad")
    you_say("monday", "No! I already told you, not like that.")

    narrate("3. The agent's first draft fails its own example, so nothing is queued.")
    hardwon("propose", "-", stdin=DRAFT, code=1)
    narrate("4. The mended draft is proven: by its examples, the corrected call, the history and the other rules.")
    hardwon("propose", "-", stdin=MENDED)

    narrate("5. Only you can put it in force. Your client shows this dialog, and you say yes.")
    agent_tries("monday", "hardwon review --accept 1", "ask")
    hardwon("review", "--accept", "1")

    narrate("6. In a new conversation, the next attempt is stopped before it runs.")
    agent_tries("tuesday", "cd web && npm i", "deny")
    agent_tries("tuesday", 'git commit -m "Drop npm install"')

    narrate("7. A wrong stop leads to an amendment, which you see as a diff.")
    agent_tries("tuesday", "npm view react", "deny")
    you_say("tuesday", "That rule is wrong, `npm view` is fine")
    hardwon("propose", "-", "--amend", RULE, stdin=AMENDMENT)
    hardwon("review", "--accept", "2")
    agent_tries("tuesday", "npm view react")

    narrate("8. The rule is a Markdown file, ready to commit. See what it has done.")
    hardwon("show", RULE)


def narrate(text):
    print(f"\n# {text}", flush=True)


def hardwon(*args, stdin="", code=0):
    print(f"\n$ {shlex.join(['hardwon', *args])}", flush=True)
    done = subprocess.run([PROGRAMS / "hardwon", *args], input=stdin, text=True, stderr=subprocess.STDOUT)
    if done.returncode != code:
        sys.exit("The command did not end as the story says.")


def you_say(conversation, text):
    print(f"\nyou> {text}\n{hook(conversation, 'UserPromptSubmit', prompt=text)['additionalContext']}", flush=True)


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
    return json.loads(done.stdout or "{}").get("hookSpecificOutput", {})


if __name__ == "__main__":
    main()
