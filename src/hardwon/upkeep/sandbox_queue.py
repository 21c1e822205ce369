"""Queues submissions in the working tree when a sandbox makes .git read-only. The next hook or command stores them.

Anything can write there, so an entry is only ever the arguments of a command that any agent may run.
"""

import os
from collections.abc import Mapping
from typing import IO, Any

from hardwon.base import clock, files, spool
from hardwon.base.errors import CorruptData
from hardwon.base.spool import leave_in_outbox, outbox_folder, outbox_is_symlink
from hardwon.guard.secrets import redact, redact_json
from hardwon.store import intake
from hardwon.store.database import Store


def submit(store: Store, kind: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Stores an agent's submission. In a sandbox it validates it and writes it to the outbox, and sets `queued`."""
    from hardwon.upkeep import submissions  # a hook with an empty outbox does not need it

    known, put = submissions.prepare(
        store, submissions.Submission(kind, given, clock.iso_timestamp(), store.workspace.branch)
    )
    if store.writable:
        return known | put() | {"queued": False}
    # Matchers stay as they are: a pattern that describes a secret is none.
    kept = {name: given[name] for name in submissions.DRAFT if kind == "lesson add" and name in given}
    leave_in_outbox(store.workspace, kind, [redact_json(dict(given)) | kept])
    return known | {"queued": True}


def queue_json_event_lines(store: Store, stream: IO[bytes], name: str) -> dict[str, Any]:
    """Handles `record -` in a sandbox: writes the valid JSON lines to the outbox, and reports the invalid ones."""
    from hardwon.inbox.capture import reports

    good, skipped = [], []
    for number, _, report in reports.json_lines(stream):
        try:
            if isinstance(report, ValueError):
                raise report
            reports.event_from_report(report)
            good.append(redact_json(report))
        except (ValueError, RecursionError) as error:
            skipped.append({"file": name, "line": number, "reason": redact(str(error))})
    if skipped and not good:
        raise CorruptData("bad_lines", f"{name}:{skipped[0]['line']}: {skipped[0]['reason']}; no line could be read")
    leave_in_outbox(store.workspace, "record", good)
    done = reports.RecordingSummary(len(good), skipped=skipped[: reports.MAX_SKIPPED], skipped_count=len(skipped))
    return vars(done) | {"queued": True}


def store_queued_submissions(store: Store) -> None:
    """Stores what a sandbox left in the outbox.

    Files that git tracks are left alone, since a clone could have supplied them.
    """
    outbox = outbox_folder(store.workspace)
    if (
        not (names := files.list_folder(outbox, spool.SUFFIX))
        or store.workspace.checkout is None
        or outbox_is_symlink(outbox)
    ):
        return
    from hardwon.base import git

    # Asked from inside the folder, so that a submodule answers for itself.
    if (untracked := git.run_and_list_names(outbox, "ls-files", "-z", "--others")) is not None:
        paths = {name: os.path.join(outbox, name) for name in set(names).intersection(untracked)}
        ours = {name for name, path in paths.items() if os.path.isfile(path) and not os.path.islink(path)}
        intake.store_spooled_files(store, outbox, _store_entry, ours.__contains__)


def _store_entry(store: Store, entry: dict[str, Any]) -> None:
    from hardwon.upkeep import submissions

    at = clock.iso_timestamp(min(clock.to_epoch_seconds(entry["at"]), clock.now()))
    submission = submissions.Submission(entry["kind"], entry["given"], at, str(entry["branch"]))
    submissions.prepare(store, submission)[1]()
