"""One `hardwon ... --model CLIENT` with the real client. Run under `unshare`, like `tests.live.namespace`.

Reads a job as JSON on stdin, and prints the body of every request that the model's server got.
"""

import json
import os
import shlex
import sys
import threading
from pathlib import Path

from tests.live.launchers import CLIENTS, KEY, seed
from tests.live.model import ScriptedModel, _Handler
from tests.live.namespace import loopback_up, run
from tests.live.wire import ScriptedCall
from tests.project import BIN


class _Recording(ScriptedModel):
    def answer(self, path, body):
        self.bodies.append(body)
        return super().answer(path, body)


class _RateLimited(_Handler):
    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self._reply(429, "application/json", json.dumps({"error": {"type": "rate_limit_error", "message": "Wait."}}))


def _install(job, url, home):
    """Puts the client on the PATH, aimed at the scripted model. Returns its environment."""
    launch, command = CLIENTS[job["client"]].launch(url, home, Path(job["project"])), shlex.quote(job["program"])
    script = f'exec {command} "$@"'
    if job["client"] == "codex":  # Hardwon has it ignore config.toml, so the provider goes on the command line
        provider = shlex.join(launch.argv[:5])
        script = f'if [ "$1" = exec ]; then shift; exec {command} {provider} "$@"; fi\n{script}'
    seed(wrapper := home / "bin" / job["client"], f"#!/bin/sh\n{script}\n")
    wrapper.chmod(0o755)
    if job["fault"] == "logged out":
        return {name: value for name, value in launch.env.items() if value != KEY}
    seed(home / ".codex/auth.json", {"OPENAI_API_KEY": KEY})
    return launch.env


def main():
    job = json.load(sys.stdin)
    loopback_up()
    home, model = Path(job["home"]), _Recording(CLIENTS[job["client"]].events)
    model.bodies, model.reply = [], job["reply"]
    model.pending = [ScriptedCall(**call) for call in job["calls"]]
    if job["fault"] == "rate limit":
        model.RequestHandlerClass = _RateLimited
    if job["fault"] == "offline":
        model.server_close()
    else:
        threading.Thread(target=model.serve_forever, daemon=True).start()
    (home / "tmp").mkdir(exist_ok=True)
    env = {**os.environ, "HOME": str(home), "TMPDIR": str(home / "tmp"), **_install(job, model.url, home)}
    code, output = run([BIN / "hardwon", *job["args"]], env, job["project"])
    json.dump({"code": code, "output": output, "requests": model.bodies}, sys.stdout)


if __name__ == "__main__":
    main()
