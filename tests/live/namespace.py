"""One turn of a real client. Run under `unshare`, so that the scripted model is all it can reach.

Reads a job as JSON on stdin, and prints the requests that the model got.
"""

import contextlib
import fcntl
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from tests.live.launchers import CLIENTS
from tests.live.model import ScriptedModel
from tests.live.wire import OWN_URL, ScriptedCall

TURN_SECONDS = 180


def loopback_up():
    if [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))]:
        sys.exit("not in a network namespace of its own")
    siocsifflags, iff_up = 0x8914, 0x1
    with socket.socket() as sock:
        fcntl.ioctl(sock, siocsifflags, struct.pack("16sH22x", b"lo", iff_up))


def run(argv, env, folder):
    """Afterwards ends whatever the client left in its process group."""
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(
            argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(TURN_SECONDS)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        code = child.wait()
        output.seek(0)
        return code, output.read().decode(errors="replace")


def main():
    job = json.load(sys.stdin)
    loopback_up()
    client, home, project = CLIENTS[job["client"]], Path(job["home"]), Path(job["project"])
    model = ScriptedModel(client.events)
    model.pending = [ScriptedCall(**call) for call in json.loads(json.dumps(job["calls"]).replace(OWN_URL, model.url))]
    model.reply = job["reply"]
    threading.Thread(target=model.serve_forever, daemon=True).start()
    launch = client.launch(model.url, home, project)
    (home / "tmp").mkdir(exist_ok=True)
    env = {"HOME": str(home), "TMPDIR": str(home / "tmp"), "PWD": str(project), "SHELL": "/bin/bash"}
    argv = [job["program"], *launch.argv, *(launch.resume if job["resume"] else launch.first), job["prompt"]]
    code, output = run(argv, {**os.environ, **env, **launch.env}, project)
    json.dump({"code": code, "output": output, "unused": len(model.pending), "requests": model.requests}, sys.stdout)


if __name__ == "__main__":
    main()
