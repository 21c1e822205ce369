"""A scratch git repository, driven through the real front doors."""

import contextlib
import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

from click.testing import CliRunner

from hardwon.base.workspace import Workspace
from hardwon.cli import main as cli
from hardwon.hook import main as hook
from hardwon.store import faults
from hardwon.upkeep import opening

BIN = Path(sys.executable).parent
_numbers = itertools.count(1)


class Project:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root):
        root.mkdir(parents=True)
        project = cls(root.resolve())
        project.git("init", "--initial-branch=main")
        return project

    def git(self, *args):
        return subprocess.run(["git", *args], cwd=self.root, check=True, capture_output=True, text=True).stdout

    def commit(self, files=None):
        for path, text in (files or {}).items():
            self.write(path, text)
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Work")
        time.sleep(0.015)  # file times are coarse

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    def rule(self, slug, fields="", title=None, body=""):
        """Writes a rule file. `fields` is its front matter."""
        head = f"---\n{fields.strip()}\n---\n" if fields else ""
        return self.write(f".hardwon/rules/{slug}.md", f"{head}# {title or slug}\n\n{body}\n")

    def cli(self, *args, stdin=""):
        """Runs `hardwon` in this process, from the root. The result has `returncode`, `stdout` and `stderr`."""
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        with contextlib.chdir(self.root), CliRunner().isolation(input=data) as (out, err, _):
            code = cli.run([str(arg) for arg in args])
            sys.stdout.flush()
            sys.stderr.flush()
            return subprocess.CompletedProcess(args, code, out.getvalue().decode(), err.getvalue().decode())

    def run(self, *args, stdin="", code=0):
        """The JSON that the command prints, once it has exited with `code`."""
        done = self.cli("--json", *args, stdin=stdin)
        assert done.returncode == code, done.stdout + done.stderr + self.faults()
        return json.loads(done.stdout)

    def spawn(self, *args, program="hardwon", stdin="", **options):
        """Runs a console script as a process of its own."""
        command = [BIN / program, *map(str, args)]
        return subprocess.run(command, cwd=self.root, input=stdin, capture_output=True, text=True, **options)

    def store(self):
        """`with project.store() as store:`"""
        return opening.open_store(Workspace.require(self.root))

    def faults(self):
        return "".join(f"\n{one['trace']}{one['message']}" for one in faults.read(Workspace(str(self.root))))

    def conversation(self, name=None):
        return Conversation(self, name or f"conversation-{next(_numbers)}")


class Conversation:
    """Sends Claude Code's payloads to the hook, in this process. A fault in the hook fails the test."""

    def __init__(self, project, name):
        self.project = project
        self.name = name
        self.cwd = project.root

    def payload(self, event, **fields):
        return json.dumps({"session_id": self.name, "cwd": str(self.cwd), "hook_event_name": event, **fields})

    def send(self, event, **fields):
        before = self.project.faults()
        with mock.patch.dict(os.environ, CLAUDE_PROJECT_DIR=str(self.project.root)):
            printed = hook.handle_payload(["claude"], self.payload(event, **fields).encode())
        assert self.project.faults() == before
        return Answer(json.loads(printed or "{}"))

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def say(self, prompt):
        return self.send("UserPromptSubmit", prompt=prompt)

    def stop(self, again=False, reply=""):
        return self.send("Stop", stop_hook_active=again, last_assistant_message=reply)

    def tries(self, tool, **given):
        """Before a tool."""
        self.call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"call-{next(_numbers)}"}
        return self.send("PreToolUse", **self.call)

    def bash(self, command):
        return self.tries("Bash", command=command)

    def writes(self, path, content=""):
        return self.tries("Write", file_path=str(self.project.root / path), content=content)

    def finishes(self, output="", code=0):
        """After the tool that it last tried."""
        if code:
            return self.send("PostToolUseFailure", **self.call, error=f"Exit code {code}\n{output}")
        return self.send("PostToolUse", **self.call, tool_response={"stdout": output, "stderr": ""})

    def ran(self, command, output="", code=0):
        """A command's two events. The command itself is only ever a string."""
        self.bash(command)
        return self.finishes(output, code)

    def changes(self, command, files):
        """A command whose effect is `files`: a text for each path, or None to delete it."""
        answer = self.bash(command)
        assert answer.decision == "", answer.reason
        for path, text in files.items():
            if text is None:
                (self.project.root / path).unlink()
            else:
                self.project.write(path, text)
        self.finishes()
        time.sleep(0.015)  # file times are coarse

    def wrote(self, path, content):
        answer = self.writes(path, content)
        assert answer.decision == "", answer.reason
        self.project.write(path, content)
        self.finishes()


class Answer:
    def __init__(self, printed):
        specific = printed.get("hookSpecificOutput", {})
        self.printed = printed
        self.decision = specific.get("permissionDecision") or printed.get("decision", "")
        self.reason = specific.get("permissionDecisionReason") or printed.get("reason", "")
        self.context = specific.get("additionalContext", "")
        self.notice = printed.get("systemMessage", "")
