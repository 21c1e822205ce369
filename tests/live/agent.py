"""A real client at work in a scratch project."""

import functools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.live.launchers import CLIENTS

CHECKOUT = Path(__file__).parents[2]
INSTALLED = CHECKOUT / ".clients"
UNSHARE = [shutil.which("unshare") or "unshare", "-n" if sys.platform == "linux" and os.geteuid() == 0 else "-rn"]


class Agent:
    def __init__(self, name, root, home):
        self.name, self.root, self.home = name, root, home
        self.program = INSTALLED / "node_modules/.bin" / name
        node = INSTALLED / "runtime/node_modules/.bin"
        if not (self.program.exists() and (node / "node").exists()):
            pytest.skip(f"{name} and its node are not installed: run ./dev clients (needs npm)")
        if not _can_isolate():
            pytest.skip("needs unshare and network namespaces")
        self.env = {"PATH": os.pathsep.join([str(home / "bin"), str(node), "/usr/bin", "/bin"]), "LANG": "C.UTF-8"}
        self.shell = CLIENTS[name].shell

    def write(self, path, text):
        return CLIENTS[self.name].write(str(self.root / path), text)

    def manage(self, *args):
        """Runs one of the client's own commands, which needs no model."""
        argv, env = [*UNSHARE, self.program, *args], {**self.env, "HOME": str(self.home)}
        done = subprocess.run(argv, cwd=self.root, env=env, input="", capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr

    def turn(self, prompt, *calls, resume=False, reply="Done."):
        """The person types `prompt` and the model makes `calls`. Returns the text of each request to the model."""
        job = {"client": self.name, "program": str(self.program), "home": str(self.home), "project": str(self.root)}
        job |= {"prompt": prompt, "calls": [vars(call) for call in calls], "resume": resume, "reply": reply}
        argv = [*UNSHARE, sys.executable, "-m", "tests.live.namespace"]
        done = subprocess.run(argv, input=json.dumps(job), cwd=CHECKOUT, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        played = json.loads(done.stdout)
        self.output = played["output"]
        assert (played["code"], played["unused"]) == (0, 0), played["output"]
        return [json.dumps(request, ensure_ascii=False) for request in played["requests"]]


@functools.cache
def _can_isolate():
    return bool(shutil.which("unshare")) and subprocess.run([*UNSHARE, "true"], capture_output=True).returncode == 0
