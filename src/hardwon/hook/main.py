"""`hardwon-hook CLIENT`: a client's payload on stdin, its answer on stdout, and always exit code 0."""

from __future__ import annotations

import gc
import os
import sys
import time

MAX_PAYLOAD = 32 * 1024 * 1024
_CURSOR_SECONDS = 0.1  # Cursor is reported to lose the answer of a hook that exits sooner


def main() -> None:
    gc.disable()  # the process is over in milliseconds
    try:
        if sys.getfilesystemencoding() != "utf-8":  # clients name files in UTF-8, whatever the locale
            os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
        data = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
        if answer := run(sys.argv[1:], data):
            sys.stdout.buffer.write(answer.encode() + b"\n")
            sys.stdout.buffer.flush()
            if b'"cursor_version"' in data:
                time.sleep(_CURSOR_SECONDS)
    finally:
        # A client reads some exit codes as "block", and tearing the interpreter down costs a fifth of the call.
        os._exit(0)


def run(argv: list[str], data: bytes) -> str:
    """What to print. A fault is logged for `doctor`, and lets the agent go on."""
    if os.environ.get("HARDWON_OFF", "").strip().lower() not in ("", "0", "false", "no"):
        return ""
    from hardwon import clients
    from hardwon.model import quick_json

    folders = [os.environ.get("CLAUDE_PROJECT_DIR", ""), "."]
    flag = next((word for word in argv if word in (clients.GLOBAL, clients.PLUGIN)), "")
    try:
        if len(data) > MAX_PAYLOAD:
            raise ValueError(f"the payload is larger than {MAX_PAYLOAD >> 20} MB")
        payload = quick_json.loads(data.decode(errors="replace").removeprefix("\ufeff"))
        moment = clients.hooks(argv[0] if argv else "").read(payload, argv[1:])
        if moment is None:
            return ""
        folders = [moment.cwd, moment.origin]
        from hardwon.hook.respond import respond

        answer = clients.hooks(moment.client).answer(moment, respond(moment, argv[0], flag))
        return quick_json.dumps(answer) if answer else ""
    except Exception as error:
        from hardwon.disk import personal
        from hardwon.disk.workspace import Workspace
        from hardwon.state import faults

        find = personal.in_force if flag else Workspace.find
        if workspace := next(filter(None, map(find, filter(None, folders))), None):
            faults.log(workspace, " ".join(["hook", *argv[:1]]), error)
        return ""
