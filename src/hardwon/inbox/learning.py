"""Implements `learn`: reads transcripts, instruction files, notes and daily logs, and queues what they suggest."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hardwon import clients
from hardwon.base.errors import BadInput
from hardwon.base.workspace import Workspace
from hardwon.clients.claude import transcripts
from hardwon.inbox import catching_up, following
from hardwon.inbox.capture.transcripts import import_new_transcript_entries
from hardwon.inbox.comments import is_comments_file, read_comments_file
from hardwon.inbox.documents import daily_logs, instruction_files, learnings
from hardwon.inbox.proof.backtests import LATEST_CALLS
from hardwon.inbox.queue import Inbox
from hardwon.inbox.sources.documents import FileSource, InstructionSource, LogSource, NoteSource
from hardwon.store import comments, items, proposals
from hardwon.store.database import Store

_PROSE = (".md", ".mdc", ".markdown", ".txt")
_TRANSCRIPTS = (".jsonl", ".zst", ".json", ".db", ".sqlite")
# A file's kind is one of these, or the name of the client whose transcript it is.
_INSTRUCTIONS, _NOTE, _LOG, _COMMENTS = "instructions", "note", "log", "comments"
_DOCUMENTS: dict[str, type[FileSource]] = {_INSTRUCTIONS: InstructionSource, _NOTE: NoteSource, _LOG: LogSource}

File = tuple[Path, str]  # with its kind


@dataclass
class LearnResult:
    """Reports what `learn` read.

    `counts` holds what was new, by type of event and for "call". `skipped` names each line or file left out.

    `proposed` is the number of proposals that this run added, and `pending` of all the items that wait for a draft.
    """

    files: int = 0
    transcripts: int = 0
    instructions: list[str] = field(default_factory=list)
    notes: int = 0
    logs: int = 0
    comments: int = 0
    counts: dict[str, int] = field(default_factory=dict)
    skipped: list[dict[str, object]] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    proposed: int = 0
    pending: int = 0


def learn(store: Store, paths: Sequence[Path] = (), progress: Callable[[int, int], None] | None = None) -> LearnResult:
    """Reads transcripts and instruction files, and queues the items and proposals found in them.

    With no paths, it reads everything that belongs to this project. `progress` gets the bytes read and the total.
    """
    sources = (
        [found for path in paths for found in _learnable_files_at(path)] if paths else _project_sources(store.workspace)
    )
    transcripts = [(path, kind) for path, kind in sources if kind not in (*_DOCUMENTS, _COMMENTS)]
    exports = [path for path, kind in sources if kind == _COMMENTS]
    documents: dict[str, File] = {}
    for path, kind in sources:
        if kind in _DOCUMENTS:
            documents.setdefault(os.path.realpath(path), (path, kind))  # CLAUDE.md is often a link to AGENTS.md
    learned, waiting = LearnResult(), proposals.count_pending(store)
    learned.comments = sum(comments.put(store, read_comments_file(path)) for path in exports)
    learned.transcripts = import_new_transcript_entries(store, transcripts, learned.counts, learned.skipped, progress)
    _read_documents(store, list(documents.values()), learned, is_alone=len(paths) == len(sources) == 1)
    catching_up.draft_from_corrections(store, LATEST_CALLS)
    catching_up.find_repeats(store)
    catching_up.group_review_comments(store)
    following.add_missing_source_quotes(store)
    learned.stale = [one.text for one in following.propose_fixes_for_stale_rules(store)]
    following.close_decided_items(store)
    store.checkpoint()
    learned.files = learned.transcripts + len(learned.instructions) + learned.notes + learned.logs + len(exports)
    learned.proposed, learned.pending = max(0, proposals.count_pending(store) - waiting), items.count_pending(store)
    return learned


def refresh_items(store: Store) -> list[dict[str, object]]:
    """Updates the pending items from the project's documents and the hook's records. Returns the skipped files."""
    skipped = refresh_documents(store)
    catching_up.find_repeats(store)
    catching_up.group_review_comments(store)
    return skipped


def refresh_documents(store: Store) -> list[dict[str, object]]:
    learned = LearnResult()
    if store.writable:
        _read_documents(store, _project_documents(store.workspace), learned, is_alone=False)
        following.propose_fixes_for_stale_rules(store)
        following.close_decided_items(store)
    return learned.skipped


def project_transcripts(workspace: Workspace) -> list[File]:
    """Lists this project's transcripts, each with its client's name."""
    roots = [Path(root) for root in workspace.worktrees()]
    readers = [(name, clients.transcripts_module(name)) for name in clients.NAMES]
    return [(path, name) for name, reader in readers if reader for path in reader.find_transcripts(roots)]


def _project_sources(workspace: Workspace) -> list[File]:
    daily = [(path, _LOG) for path in daily_logs.find_daily_logs(Path(workspace.root))]
    return [*project_transcripts(workspace), *_project_documents(workspace), *daily]


def _project_documents(workspace: Workspace) -> list[File]:
    found = [(path, _INSTRUCTIONS) for path in instruction_files.find(Path(workspace.root))]
    kept = [
        *transcripts.find_notes([Path(root) for root in workspace.worktrees()]),
        *learnings.find_learning_notes(Path(workspace.root)),
    ]
    return found + [(path, _NOTE) for path in kept]


def _read_documents(store: Store, found: list[File], learned: LearnResult, is_alone: bool) -> None:
    """Reads documents into the inbox. An unreadable one is skipped, unless the person named only it."""
    sources = {kind: source(store, [path for path, one in found if one == kind]) for kind, source in _DOCUMENTS.items()}
    for source in sources.values():
        Inbox(store).read_source(source, LATEST_CALLS)
        for path, error in source.skipped:
            if is_alone:
                raise error
            learned.skipped.append({"file": str(path), "line": error.line, "reason": error.problem})
    learned.instructions = list(dict.fromkeys(sources[_INSTRUCTIONS].names))
    learned.notes, learned.logs = len(sources[_NOTE].names), len(sources[_LOG].names)


def _learnable_files_at(path: Path) -> list[File]:
    if path.is_dir():
        inside = [one for one in _files_below(path) if one.is_file()]
        found = [(one, name) for one in inside if one.suffix in _TRANSCRIPTS and (name := _client_of_transcript(one))]
        found += [(one, _INSTRUCTIONS) for one in inside if instruction_files.is_instruction_file(one)]
        near = [one for one in inside if one.parent == path or {daily_logs.FOLDER, learnings.FOLDER} & {*one.parts}]
        found += [(one, _LOG) for one in near if daily_logs.is_log(one) and not learnings.is_learning_note(one)]
        return found + [(one, _NOTE) for one in near if _is_learning_or_feedback_note(one)]
    if not path.is_file():
        raise BadInput("not_found", f"{path}: no such file")
    if instruction_files.is_instruction_file(path):
        return [(path, _INSTRUCTIONS)]
    if path.suffix.lower() in _PROSE:
        return [
            (path, _NOTE if _is_learning_or_feedback_note(path) else _LOG if daily_logs.is_log(path) else _INSTRUCTIONS)
        ]
    if is_comments_file(path):
        return [(path, _COMMENTS)]
    if client := _client_of_transcript(path):
        return [(path, client)]
    if not path.stat().st_size:
        return []
    raise BadInput(
        "unknown_format", f"{path}:1: neither Markdown, review comments nor a transcript of a client that Hardwon knows"
    )


def _files_below(folder: Path) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not instruction_files.is_vendored(f"{name}/"))
        found += [Path(parent, name) for name in sorted(names)]
    return found


def _is_learning_or_feedback_note(path: Path) -> bool:
    try:
        return path.suffix.lower() == ".md" and (
            learnings.is_learning_note(path) or bool(transcripts.read_feedback_note(path))
        )
    except (OSError, BadInput):
        return False


def _client_of_transcript(path: Path) -> str:
    readers = ((name, clients.transcripts_module(name)) for name in clients.NAMES)
    return next((name for name, reader in readers if reader and reader.recognises(path)), "")
