"""`learn`: reads transcripts, instruction files and daily logs, and queues what they suggest."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hardwon import clients
from hardwon.capture import logs, transcript_import
from hardwon.db.database import Store
from hardwon.disk import files
from hardwon.disk.workspace import Workspace
from hardwon.distill import instructions, proposing
from hardwon.model.errors import BadInput
from hardwon.model.proposal import Proposal
from hardwon.model.strings import checksum
from hardwon.workflows import extracting, opening

INSTRUCTION_FILES = (
    "AGENTS.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    ".claude/CLAUDE.md",
    ".github/copilot-instructions.md",
)
_PROSE = (".md", ".mdc", ".markdown", ".txt")
_TRANSCRIPTS = (".jsonl", ".json", ".db", ".sqlite")


@dataclass
class Learned:
    """`counts` holds what was new, by type of event and for "call". `skipped` names each line or file left out."""

    files: int = 0
    counts: dict[str, int] = field(default_factory=dict)
    skipped: list[dict[str, object]] = field(default_factory=list)


def learn(store: Store, paths: Sequence[Path] = (), progress: Callable[[int, int], None] | None = None) -> Learned:
    """With no path, all that belongs to this project. `progress` gets the bytes done and the bytes in all."""
    workspace = store.workspace
    if paths:
        sources = [found for path in paths for found in _sources(path)]
    else:
        own = [Path(workspace.root, name) for name in INSTRUCTION_FILES]
        sources = own_transcripts(workspace)
        sources += [(path, "") for path in own if path.is_file() and files.is_within(path, workspace.root)]
        sources += [(path, "") for path in logs.list_all(Path(workspace.root))]
    sources = list({os.path.realpath(path): (path, client) for path, client in reversed(sources)}.values())[::-1]
    learned = Learned(len(sources))
    spoken = [(path, client) for path, client in sources if client]
    total = sum(path.stat().st_size for path, _ in spoken)
    for done in transcript_import.catch_up(store, spoken, learned.counts, learned.skipped):
        if progress:
            progress(done, total)
    gleaning = extracting.LogFindings(store)
    for path in (path for path, client in sources if not client):
        try:
            if logs.is_log(path) and not _is_instructions(path):
                gleaning.read(path)
            else:
                _read_prose(store, path, learned)
        except (OSError, BadInput) as error:
            if len(sources) == 1:
                raise
            learned.skipped.append({"file": str(path), "line": 0, "reason": str(error)})
    gleaning.propose()
    opening.catch_up(store)
    store.checkpoint()
    return learned


def own_transcripts(workspace: Workspace) -> list[tuple[Path, str]]:
    """Each with its client's name."""
    roots = [Path(root) for root in workspace.worktrees()]
    readers = [(name, clients.transcripts(name)) for name in clients.NAMES]
    return [(path, name) for name, reader in readers if reader for path in reader.find(roots)]


def _sources(path: Path) -> list[tuple[Path, str]]:
    """Each file with the client whose transcript it is, or with none for prose."""
    if path.is_dir():
        inside = [one for one in sorted(path.rglob("*")) if one.is_file() and not _is_hidden(one.relative_to(path))]
        prose = [(one, "") for one in inside if one.suffix.lower() in _PROSE[:2] and _is_instructions(one)]
        prose += [(one, "") for one in inside if logs.is_log(one) and (one.parent == path or logs.FOLDER in one.parts)]
        return [(one, name) for one in inside if one.suffix in _TRANSCRIPTS and (name := _client_of(one))] + prose
    if not path.is_file():
        raise BadInput("not_found", f"{path}: no such file")
    if path.suffix.lower() in _PROSE:
        return [(path, "")]
    if client := _client_of(path):
        return [(path, client)]
    if not path.stat().st_size:
        return []
    raise BadInput("unknown_format", f"{path}:1: neither Markdown nor a transcript of a client that Hardwon knows")


def _is_hidden(path: Path) -> bool:
    return any(part in (".git", ".hardwon", "node_modules", ".venv") for part in path.parts)


def _is_instructions(path: Path) -> bool:
    return path.name.lower().endswith(("agents.md", "claude.md", "gemini.md", "instructions.md", ".local.md", ".mdc"))


def _client_of(path: Path) -> str:
    readers = ((name, clients.transcripts(name)) for name in clients.NAMES)
    return next((name for name, reader in readers if reader and reader.recognises(path)), "")


def _read_prose(store: Store, path: Path, learned: Learned) -> None:
    lines = instructions.enforceable_lines(path, Path(store.workspace.root))
    with store.transaction():
        inbox = proposing.Inbox(store)
        for line in (line for line in lines if not inbox.in_force(line.rule)):
            name = store.workspace.relative(line.file.resolve())
            rule = line.rule.with_fields(source=name if not os.path.isabs(name) else line.file.name)
            evidence = [{"text": line.text, "source": f"{name}:{line.line}"}]
            inbox.offer(Proposal(rule, "instructions", f"instructions {checksum(line.text, rule.title)}", evidence))
