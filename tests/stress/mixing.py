"""Mixes git operations, scripts, a person's saves and two conversations in one working tree. It holds that:

- a line that an agent's script adds against a rule is reported before it is committed;
- a turn always ends, and one that breaks nothing is not held, unless the person saved during one of its calls;
- nothing that the person wrote is lost, although the agent discards every file that it is held for, if it may.
"""

import random
import subprocess
import time
from pathlib import Path

from hardwon.hook.holding import MAX_HOLDS
from tests.project import Project

FILES = ["a.js", "b.js", "c.js", "d.js"]


class Mix:
    def __init__(self, folder: Path, seed: int):
        self.dice, self.log = random.Random(seed), []
        self.project = project = Project.create(folder / "shop")
        project.run("init", "--agent", "claude")
        project.write(".hardwon/config.toml", "auto_maintain = false\n")
        project.rule("no-log", "enforce: deny\npaths: '*.js'\ncontent: 'console\\.log'")
        project.commit(dict.fromkeys(FILES, "start\n"))
        project.git("clone", "-q", ".", folder / "team")
        self.team = Project(folder / "team")
        project.git("remote", "add", "origin", self.team.root)
        project.git("fetch", "-q")
        project.git("branch", "-u", "origin/main")
        self.chats = [project.conversation() for _ in range(2)]
        self.unreported, self.persons = {}, []  # the first by line: its file
        self.may_be_held, self.is_stashed = set(), False
        for chat in self.chats:
            chat.say("Get to work")

    def step(self):
        acts = [self.script] * 4 + [self.save] * 2 + [self.save_during_call, self.format, self.stash, self.pull]
        act = self.dice.choice([*acts, self.interrupt, self.finish, self.finish, self.commit])
        chat = self.dice.choice(self.chats)
        self.log.append(f"{act.__name__} {self.chats.index(chat)}")
        act(chat)
        time.sleep(0.012)  # file times are coarse
        everywhere = "".join(map(self.text, FILES)) + (
            self.project.git("stash", "show", "-p") if self.is_stashed else ""
        )
        assert [line for line in self.persons if line not in everywhere] == [], self.log

    def script(self, chat):
        assert chat.bash("./script.sh").decision == ""
        line, name = self.add_line("agent")
        if "console" in line:
            self.unreported[line] = name
            self.may_be_held.add(chat)
        chat.finishes()

    def save(self, _):
        line, _ = self.add_line("person")
        self.persons += [line] if line else []
        return line

    def save_during_call(self, chat):
        chat.bash("npm test")
        if "console" in self.save(chat):
            self.may_be_held.add(chat)
        chat.finishes()

    def format(self, chat):
        chat.changes("prettier -w .", {} if self.is_stashed else {name: f"{self.text(name)}\n" for name in FILES})

    def stash(self, chat):
        if self.is_stashed or self.project.git("diff", "--name-only"):
            self.git(chat, "stash pop" if self.is_stashed else "stash")
            self.is_stashed = not self.is_stashed

    def pull(self, chat):
        self.team.commit({f"team{len(self.log)}.js": "console.log('team')\n"})
        self.git(chat, "pull --rebase --autostash")

    def interrupt(self, chat):
        chat.say("And the docs")

    def finish(self, chat):
        for again in range(MAX_HOLDS + 1):
            if not (answer := chat.stop(again=bool(again))).decision:
                break
            assert chat in self.may_be_held, (answer.reason, self.log)
            self.discard(chat, answer.reason)
        assert not answer.decision, self.log
        if not self.is_stashed:
            self.may_be_held.discard(chat)
        chat.say("Go on")

    def commit(self, chat):
        if self.is_stashed:
            return
        if (answer := chat.bash("git commit -am work")).decision:
            assert self.may_be_held, (answer.reason, self.log)
            self.discard(chat, answer.reason)
            return
        assert [line for line, name in self.unreported.items() if line in self.text(name)] == [], self.log
        subprocess.run(["git", "commit", "-qam", "work"], cwd=self.project.root, capture_output=True)
        chat.finishes()

    def discard(self, chat, reason):
        for name in (name for name in FILES if name in reason):
            if not chat.bash(f"git checkout -- {name}").decision:
                self.project.git("checkout", "--", name)
                chat.finishes()
            own = [line for line, file in self.unreported.items() if file == name]
            if own and any(line in self.text(name) for line in own):
                chat.wrote(name, "".join(line for line in self.text(name).splitlines(True) if line.strip() not in own))
            self.unreported = {line: file for line, file in self.unreported.items() if file != name}

    def git(self, chat, line):
        assert chat.bash(f"git {line}").decision == "", self.log
        self.project.git(*line.split())
        chat.finishes()

    def add_line(self, who):
        """Nothing is written beside a stash, whose pop would then conflict."""
        name, line = (
            self.dice.choice(FILES),
            f"{self.dice.choice(['console.log', 'work', 'work'])}('{who} {len(self.log)}')",
        )
        if self.is_stashed:
            return "", name
        self.project.write(name, f"{self.text(name)}{line}\n")
        self.log[-1] += f" {name} {line}"
        return line, name

    def text(self, name):
        return (self.project.root / name).read_text()


def run(folder: Path, seed: int, steps: int) -> int:
    """The number of steps, each of which has held."""
    mix = Mix(folder, seed)
    for _ in range(steps):
        mix.step()
    return len(mix.log)
