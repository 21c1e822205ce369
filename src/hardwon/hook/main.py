"""`hardwon-hook CLIENT`: a client's payload on stdin, its answer on stdout, and always exit code 0."""

from __future__ import annotations

import gc
import os
import sys

MAX_PAYLOAD = 32 * 1024 * 1024


def main() -> None:
    gc.disable()  # the process is over in milliseconds
    try:
        if answer := run(sys.argv[1:], sys.stdin.buffer.read(MAX_PAYLOAD + 1)):
            sys.stdout.buffer.write(answer.encode() + b"\n")
            sys.stdout.buffer.flush()
    finally:
        # A client reads some exit codes as "block", and tearing the interpreter down costs a fifth of the call.
        os._exit(0)


def run(argv: list[str], data: bytes) -> str:
    """What to print. A fault is logged for `doctor`, and lets the agent go on."""
    if os.environ.get("HARDWON_OFF", "").strip().lower() not in ("", "0", "false", "no"):
        return ""
    import json

    from hardwon import clients

    folders = [os.environ.get("CLAUDE_PROJECT_DIR", ""), "."]
    try:
        if len(data) > MAX_PAYLOAD:
            raise ValueError(f"the payload is larger than {MAX_PAYLOAD >> 20} MB")
        payload = json.loads(data.decode(errors="replace").removeprefix("\ufeff"))
        moment = clients.hooks(argv[0] if argv else "").read(payload, argv[1:])
        if moment is None:
            return ""
        folders = [moment.cwd, moment.origin]
        from hardwon.hook.respond import respond

        answer = clients.hooks(moment.client).answer(moment, respond(moment))
        return json.dumps(answer) if answer else ""
    except Exception as error:
        from hardwon.disk.workspace import Workspace
        from hardwon.state import faults

        if workspace := next(filter(None, map(Workspace.find, filter(None, folders))), None):
            faults.log(workspace, " ".join(["hook", *argv[:1]]), error)
        return ""
