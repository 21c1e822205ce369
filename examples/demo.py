"""Plays Hardwon's story with the real commands, on a made-up history, in a scratch folder with a scratch home."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAMS = Path(sys.executable).parent
HISTORY = Path(__file__).resolve().with_name("history.jsonl")


def main():
    with tempfile.TemporaryDirectory(prefix="hardwon-demo-") as scratch:
        shop = Path(scratch, "shop").resolve()
        (shop / "web").mkdir(parents=True)
        os.chdir(shop)
        os.environ |= {"HOME": scratch, "XDG_CONFIG_HOME": scratch, "CLAUDE_CONFIG_DIR": scratch, "CODEX_HOME": scratch}
        subprocess.run(["git", "init", "--quiet"], check=True)
        shutil.copy(HISTORY, scratch)

        narrate("1. Set up a repository.")
        hardwon("init", "--agent", "claude")
        narrate(
            '2. In a past conversation the agent ran `npm install`, and you said "No, never use npm here, use pnpm".'
        )
        hardwon("learn", "../history.jsonl")
        hardwon("review")
        narrate("3. Accept it. The rule is a Markdown file, ready to commit.")
        hardwon("review", "--accept", "1")
        narrate("4. In a new conversation, the agent's client asks the hook before each call.")
        for command, expected in (("cd web && npm i", "deny"), ('git commit -m "Drop npm install"', None)):
            if agent_tries(command, shop) != expected:
                sys.exit("The hook did not answer as the story says.")
        narrate("5. See what the rule has done.")
        hardwon("show", next(shop.glob(".hardwon/rules/*npm*.md")).stem)


def narrate(text):
    print(f"\n# {text}", flush=True)


def hardwon(*args):
    print(f"\n$ {shlex.join(['hardwon', *args])}", flush=True)
    subprocess.run([PROGRAMS / "hardwon", *args], stdin=subprocess.DEVNULL, check=True)


def agent_tries(command, folder):
    """Sends what Claude Code sends. The command itself is never run."""
    payload = {"session_id": "new", "cwd": str(folder), "hook_event_name": "PreToolUse"}
    payload |= {"tool_name": "Bash", "tool_input": {"command": command}}
    hook = [PROGRAMS / "hardwon-hook", "claude"]
    printed = subprocess.run(hook, input=json.dumps(payload), capture_output=True, text=True, check=True).stdout
    answer = json.loads(printed or "{}").get("hookSpecificOutput", {})
    print(f"\nagent> {command}\n{answer.get('permissionDecisionReason', '(no objection)')}", flush=True)
    return answer.get("permissionDecision")


if __name__ == "__main__":
    main()
