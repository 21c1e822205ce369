"""The notes that Claude Code keeps of a person's feedback, in its memory folder for a project."""

import re
from pathlib import Path

from hardwon.clients.claude.setup import home
from hardwon.clients.payload import parsed, text
from hardwon.disk import files
from hardwon.model.errors import BadInput

MAX_BYTES = 100_000
# Read by the line: a model writes this front matter, and its descriptions are often not valid YAML.
_NOTE = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)(.*)", re.DOTALL)
_IS_FEEDBACK = re.compile(r"""(?im)(?:^\s*|[{,]\s*)type:\s*["']?feedback\b""")
_DESCRIPTION = re.compile(r"""(?im)^description:[ \t]*["']?(\w.*?)["']?[ \t]*$""")


def find(roots: list[Path]) -> list[Path]:
    """Finds Claude Code's memory notes, of any type."""
    names = {re.sub(r"[^A-Za-z0-9]", "-", str(path)) for root in roots for path in (root, root.resolve())}
    folders = [home() / "projects" / name / "memory" for name in sorted(names)]
    # Not the shared settings: a cloned repository must not choose which of the person's files are read.
    folders += filter(None, map(_moved, [roots[0] / ".claude/settings.local.json", home() / "settings.json"]))
    return [path for folder in folders for path in sorted(folder.glob("*.md")) if path.is_file()]


def feedback(path: Path) -> str:
    """The note's description and body, or nothing if it is of another type. Raises BadInput and OSError."""
    note = _NOTE.match(files.read_text(path, MAX_BYTES, "a note"))
    if not note or not _IS_FEEDBACK.search(note[1]):
        return ""
    return "\n\n".join([*_DESCRIPTION.findall(note[1])[:1], note[2].strip()]).strip()


def _moved(settings: Path) -> Path | None:
    try:
        folder = Path(text(parsed(files.read_text(settings, 10 * MAX_BYTES, "settings")), "autoMemoryDirectory"))
        return folder.expanduser() if folder.expanduser().is_absolute() else None
    except (OSError, BadInput, RuntimeError):
        return None
