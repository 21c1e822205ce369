"""Runs the registered commands as a client would: each entry of each settings file, through a shell."""

import json
import os
import subprocess
from pathlib import Path

from hardwon import clients
from tests.clients.samples import build
from tests.project import BIN

# Cursor runs the entries written for Claude Code too, under these names for its own events.
_CLAUDE_EVENTS = {"beforeSubmitPrompt": "UserPromptSubmit"}


class StandIn:
    def __init__(self, client, root, conversation="s1", **env):
        self.client, self.root, self.conversation = client, Path(root), conversation
        self.skips_project = False
        self.env = os.environ | {"PATH": f"{BIN}:/usr/bin:/bin", "CLAUDE_PROJECT_DIR": str(root)} | env

    def commands(self, event):
        found = self._commands(self.client, event)
        if self.client == "cursor":
            found += self._commands("claude", _CLAUDE_EVENTS.get(event, event[0].upper() + event[1:]))
        return found

    def _commands(self, client, event):
        project = [
            self.root / name for name in clients.CLIENTS[client].files if name.endswith(".json") and name[0] != "~"
        ]
        files = [Path(*clients.user_settings_location(client)), *([] if self.skips_project else project)]
        tables = [json.loads(path.read_text(encoding="utf-8")).get("hooks", {}) for path in files if path.exists()]
        entries = [one for table in tables for group in table.get(event, []) for one in group.get("hooks", [group])]
        return [entry.get("command") or entry["bash"] for entry in entries]

    def send(self, kind, extra=(), **fields):
        """The answers that are not empty. `kind` is a kind of event, or the client's name for one."""
        payload, args = build(self.client, kind, cwd=str(self.root), **fields)
        payload |= {key: self.conversation for key in ("session_id", "sessionId", "conversation_id") if key in payload}
        text = json.dumps(payload | dict(extra), ensure_ascii=False)
        commands = self.commands(payload.get("hook_event_name") or args[0])
        return [json.loads(printed) for command in commands if (printed := self._run(command, text))]

    def _run(self, command, payload):
        if self.client == "cursor":  # as the source of its command-line client does
            command, payload = f"{command} <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF", ""
        options = {"cwd": self.root, "env": self.env, "capture_output": True, "encoding": "utf-8"}
        done = subprocess.run(["/bin/sh", "-c", command], input=payload, **options)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.strip()

    def denials(self, line="npm i", **fields):
        answers = self.send("before", **(fields or {"given": {"command": line}}))
        return sum('"deny"' in json.dumps(answer) for answer in answers)
