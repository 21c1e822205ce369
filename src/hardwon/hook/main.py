"""Runs `hardwon-hook CLIENT`: reads a payload on stdin, prints the answer, and always exits with code 0."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would load enum
import gc
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.base.hook_event import HookEvent, HookReply

MAX_PAYLOAD = 32 * 1024 * 1024
_SECONDS = 25  # clients wait 30, and then let the call run
_EXIT_DELAY = 0.1  # seconds; see `Client.waits_if`


class _TimedOut(BaseException):
    """Raised when the hook runs out of time. It derives from `BaseException`, so that no step can catch it."""


def main() -> None:
    gc.disable()  # the process is over in milliseconds
    try:
        if sys.getfilesystemencoding() != "utf-8":  # clients name files in UTF-8, whatever the locale
            os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
        data = sys.stdin.buffer.read(MAX_PAYLOAD + 1)
        if hasattr(_signal, "alarm"):
            _signal.signal(_signal.SIGALRM, _raise_timeout)
            _signal.alarm(_SECONDS)
        if answer := handle_payload(sys.argv[1:], data):
            sys.stdout.buffer.write(answer.encode() + b"\n")
            sys.stdout.buffer.flush()
            from hardwon.clients import CLIENTS

            if any(client.waits_if and client.waits_if in data for client in CLIENTS.values()):
                time.sleep(_EXIT_DELAY)
    finally:
        # A client reads some exit codes as "block", and tearing the interpreter down costs a fifth of the call.
        os._exit(0)


def handle_payload(argv: list[str], data: bytes) -> str:
    """Handles one payload, and returns what to print. A fault is logged for `doctor`, and lets the agent go on."""
    from hardwon import clients
    from hardwon.base import quick_json

    is_off = os.environ.get("HARDWON_OFF", "").strip().lower() not in clients.LEAVING_ON
    client = clients.CLIENTS.get("".join(argv[:1]))
    folders = [os.environ.get(client.project_variable, "") if client else "", "."]
    flag = next((word for word in argv if word in (clients.GLOBAL, clients.PLUGIN)), "")
    try:
        if len(data) > MAX_PAYLOAD:
            raise ValueError(f"the payload is larger than {MAX_PAYLOAD >> 20} MB")
        payload = quick_json.loads(data.decode(errors="replace").removeprefix("\ufeff"))
        event = clients.hooks_module(argv[0] if argv else "").parse_payload(payload, argv[1:])
        if event is None:
            return ""
        folders = [event.cwd, event.origin]
        reply = _reply_when_disabled(event) if is_off else _respond_in_time(event, argv[0], flag)
        answer = clients.hooks_module(event.client).format_reply(event, reply)
        return quick_json.dumps(answer) if answer else ""
    except Exception as error:
        if is_off:
            return ""
        from hardwon.base.workspace import Workspace, workspace_in_force
        from hardwon.store import faults

        find = workspace_in_force if flag else Workspace.find
        if workspace := next(filter(None, map(find, filter(None, folders))), None):
            faults.log(workspace, " ".join(["hook", *argv[:1]]), error)
        return ""


def _respond_in_time(event: HookEvent, written_for: str, flag: str) -> HookReply:
    from hardwon.base.hook_event import MARK, HookReply
    from hardwon.hook.respond import respond

    try:
        return respond(event, written_for, flag)
    except _TimedOut:
        if event.kind == "before":
            return HookReply("ask", f"{MARK} Time ran out before this call was checked against the rules.")
        return HookReply(notice="Hardwon: time ran out, so this step was not checked against the rules")


def _reply_when_disabled(event: HookEvent) -> HookReply:
    """Returns the hook's reply while HARDWON_OFF is set.

    If the variable comes from a client's settings file, which can arrive with a clone, the person is told so at the
    start of each conversation.
    """
    from hardwon.base.hook_event import HookReply
    from hardwon.base.workspace import Workspace

    if event.kind != "start" or event.subagent or not event.fresh or not (found := Workspace.find(event.cwd)):
        return HookReply()
    from hardwon.clients import health

    return HookReply(notice="".join(f"Hardwon: {text}" for text in health.reasons_hardwon_is_off(found.root)[:1]))


def _raise_timeout(*_: object) -> None:
    raise _TimedOut
