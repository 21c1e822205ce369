"""Brings the inbox up to date with what the hook saw. Each step is cheap, and imports little, when nothing is new."""

import os
from pathlib import Path

from hardwon import clients
from hardwon.base.strings import checksum
from hardwon.store import calls, comments, events, marks, messages, proposals
from hardwon.store.database import Store

_MARK = "repeats as of"
# Up to these, looking for repeats takes a fraction of a second.
_FEW_MESSAGES, _FEW_CALLS, _FEW_BYTES = 200, 2000, 3_000_000


def draft_from_corrections(store: Store, latest: int | None = None) -> None:
    """Drafts rules from the corrections that the hook has captured since the last run.

    `latest` is the number of recent calls to try each draft on; the default is small.
    """
    while events.has_event_after(store, marks.get(store, "proposed through", 0), "correction"):
        from hardwon.inbox.queue import QUICK_CALLS, Inbox
        from hardwon.inbox.sources.corrections import CorrectionSource

        inbox = Inbox(store)
        inbox.read_source(CorrectionSource(store, inbox.known), latest or QUICK_CALLS)


def find_repeats(store: Store) -> None:
    """Reads the transcripts of the conversations that the hook saw, and looks for repeats if anything is new."""
    from hardwon.inbox.proof.backtests import LATEST_CALLS

    if not store.writable:
        return
    if unread := messages.conversations_with_unlocated_messages(store):
        if found := find_transcript_files(store, unread):
            from hardwon.inbox.capture import transcripts

            transcripts.import_new_transcript_entries(store, found, {}, [])
            draft_from_corrections(store)
        messages.mark_not_in_transcript(store, [conversation for _, conversation, _ in unread])
    if (stamp := proposals.repeats_cache_key(store)) != marks.get(store, _MARK):
        from hardwon.inbox.queue import Inbox
        from hardwon.inbox.sources.failures import FailureSource
        from hardwon.inbox.sources.requests import RequestSource

        for source in (RequestSource(store), FailureSource(store)):
            Inbox(store).read_source(source, LATEST_CALLS)
        marks.put(store, _MARK, [stamp[0], proposals.repeats_cache_key(store)[1]])


def group_review_comments(store: Store) -> None:
    """Groups the review comments, if there are new ones or new decisions on them."""
    if not (store.writable and (count := comments.count(store))):
        return
    from hardwon.inbox import decisions

    stamp = [
        count,
        checksum(sorted(decisions.read_decision_ids(store.workspace))),
        proposals.repeats_cache_key(store)[1],
    ]
    if stamp != marks.get(store, "reviews as of"):
        from hardwon.inbox.queue import Inbox
        from hardwon.inbox.sources.reviews import ReviewSource

        Inbox(store).read_source(ReviewSource(store))
        marks.put(store, "reviews as of", stamp)


def may_have_new_repeats(store: Store) -> bool:
    """Cheap check: False means that nothing is new, or that there are too few conversations for a repeat."""
    is_new = (
        bool(messages.conversations_with_unlocated_messages(store))
        or proposals.repeats_cache_key(store)[0] != marks.get(store, _MARK, [None])[0]
    )
    return is_new and proposals.has_enough_to_find_repeats(store)


def can_find_repeats_quickly(store: Store) -> bool:
    """Returns whether `find_repeats` is quick enough for a hook to wait for it."""
    if messages.count(store) > _FEW_MESSAGES or calls.last_id(store) > _FEW_CALLS:
        return False
    return (
        sum(
            path.stat().st_size
            for path, _ in find_transcript_files(store, messages.conversations_with_unlocated_messages(store))
        )
        <= _FEW_BYTES
    )


def find_transcript_files(store: Store, unread: list[tuple[str, str, str]]) -> list[tuple[Path, str]]:
    """Maps the transcript file of each conversation to its client, searching for those whose path the hook lacked."""
    found: dict[Path, str] = {}
    for client in {client for client, _, _ in unread}:
        if (reader := clients.transcripts_module(client)) is None:
            continue
        told = {name: Path(path) for one, name, path in unread if one == client and os.path.isfile(path)}
        found |= {path: client for path in told.values() if reader.recognises(path)}
        if missing := {name for one, name, _ in unread if one == client} - told.keys():
            for path in reader.find_transcripts([Path(root) for root in store.workspace.worktrees()]):
                # A database holds all conversations, and Gemini CLI names a file by the start of the id.
                if path.suffix == ".db" or any(name[:8] in path.parent.name + path.name for name in missing):
                    found[path] = client
    return list(found.items())
