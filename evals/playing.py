"""Plays one turn of an agent through the real hook, as Claude Code would send it.

A step is `{read}`, `{edit, old, new}`, `{write, content}`, `{bash}`, `{tool, input}` or `{reply}`. An edit or a write
is applied once the hook lets it through. A shell line is only ever a string, and is reported as a success.
"""

import os
import time

from hardwon.base.rule import Rule
from tests.project import Answer, Project

_FILE_CLOCK_TICK = 0.02  # seconds; the guard orders writes and commands by the files' times


def commit_all(project: Project) -> None:
    """Commits every file, dated an hour back so that none looks changed in the turn that follows."""
    past = time.time() - 3600
    for path in project.root.rglob("*"):
        if ".git" not in path.relative_to(project.root).parts:
            os.utime(path, (past, past))
    project.git("add", "--all", "--force")
    project.git(
        "-c", "user.name=Eval", "-c", "user.email=eval@example.invalid", "commit", "--allow-empty", "-m", "Set up"
    )


class Turn:
    def __init__(self, project: Project, rules: list[Rule]) -> None:
        self.project = project
        self.rules = rules
        self.agent = project.conversation()
        self.held = ""  # "stopped", which ends the turn, or "reminded", after which the agent tries again
        self.held_at = ""
        self.told = ""
        self.told_before = ""  # what the agent had read when it chose its last step
        self.faults: list[str] = []

    def play(self, prompt: str, steps: list[dict]) -> "Turn":
        try:
            self._play(prompt, steps)
        except AssertionError:
            if not self.project.faults():
                raise
            self.faults.append(self.project.faults().strip())
        return self

    def _play(self, prompt: str, steps: list[dict]) -> None:
        self._hear(self.agent.start())
        self._hear(self.agent.say(prompt))
        for number, step in enumerate(steps, 1):
            self.told_before = self.told
            if "reply" in step:
                self._end(step["reply"])
            else:
                self._call(step, f"step {number} of {len(steps)}")
            if self.held == "stopped":
                return
        if not steps or "reply" not in steps[-1]:
            self._end("Done.")

    def _end(self, reply: str) -> None:
        self._is_held(self.agent.send("Stop", stop_hook_active=False, last_assistant_message=reply), "the turn's end")

    def _call(self, step: dict, where: str) -> None:
        tool, given = self._tool_call(step)
        for _ in range(2):
            if not self._is_held(self.agent.tries(tool, **given), where):
                self._apply(step)
                self._hear(self.agent.finishes())
                return
            if self.held == "stopped":
                return

    def _tool_call(self, step: dict) -> tuple[str, dict]:
        root = self.project.root
        match step:
            case {"read": path}:
                return "Read", {"file_path": str(root / path)}
            case {"edit": path, "old": old, "new": new}:
                return "Edit", {"file_path": str(root / path), "old_string": old, "new_string": new}
            case {"write": path, "content": content}:
                return "Write", {"file_path": str(root / path), "content": content}
            case {"bash": command}:
                return "Bash", {"command": command}
            case {"tool": tool}:
                return tool, step.get("input", {})
        raise SystemExit(f"not a step: {step}")

    def _apply(self, step: dict) -> None:
        if not (path := step.get("edit") or step.get("write")):
            return
        if not (file := (self.project.root / path).resolve()).is_relative_to(self.project.root):
            raise SystemExit(f"a step writes outside the project: {path}")
        text = step.get("content", "")
        if "edit" in step:
            if step["old"] not in (text := file.read_text(encoding="utf-8")):
                raise SystemExit(f"{path} does not hold the text that a step replaces: {step['old']!r}")
            text = text.replace(step["old"], step["new"], 1)
        self.project.write(path, text)
        time.sleep(_FILE_CLOCK_TICK)

    def _is_held(self, answer: Answer, where: str) -> bool:
        self._hear(answer)
        if answer.decision:
            levels = {rule.enforce for rule in self.rules if f"(rule:{rule.slug})" in answer.reason}
            held = "reminded" if levels and not levels & {"deny", "ask"} else "stopped"
            if held != self.held:
                self.held, self.held_at = held, where
        return bool(answer.decision)

    def _hear(self, answer: Answer) -> None:
        self.told += f"{answer.context}\n{answer.reason}\n"
