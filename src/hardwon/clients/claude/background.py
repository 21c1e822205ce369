"""Reads Claude Code's notifications about commands that ran in the background."""

from __future__ import annotations

from hardwon.clients.payload import leading_number


def ended_tasks(message: str) -> dict[str, int]:
    """Returns the exit code of each task that the message reports as ended."""
    found = {}
    for block in message.split("<task-notification>")[1:]:
        task, status, summary = (
            block.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0] for tag in ("task-id", "status", "summary")
        )
        code = leading_number(summary.rpartition("exit code ")[2].rstrip(")."))
        if task and code is not None and status in ("completed", "failed"):
            found[task] = code or int(status == "failed")
    return found
