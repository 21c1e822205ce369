"""The `hardwon` skill, in the folders where clients look for a project's skills."""

from importlib.resources import files
from pathlib import Path

from hardwon.clients.settings.file import SettingsFile, mentions_us

_NOTE = "<!-- Written by `hardwon init` and removed by `hardwon uninstall`. Delete this line to keep your edits. -->"


def file_of(client: str) -> str:
    return f"{'.claude' if client == 'claude' else '.agents'}/skills/hardwon/SKILL.md"


def text() -> str:
    return (files(__package__) / "skill" / "SKILL.md").read_text(encoding="utf-8")


def install(root: Path, name: str) -> list[Path]:
    """Installs the skill for a client. A skill of the same name that is the user's own stays."""
    file = SettingsFile(root, name)
    if file.original is not None and _NOTE not in file.original:
        return []
    ours = f"{text()}\n{_NOTE}\n"
    if (file.original or "").splitlines() != ours.splitlines():
        file.write(ours)
    return [file.path]


def uninstall(root: Path, name: str) -> list[Path]:
    if mentions_us(root / name) and _NOTE in ((file := SettingsFile(root, name)).original or ""):
        file.delete()
        return [file.path]
    return []
