"""Where clients keep their own files, and which project a folder belongs to."""

import os
from pathlib import Path

from hardwon import clients


def user_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()


def home_of(client: str) -> Path:
    return Path(clients.user_settings(client)[0])


def within(folder: str, roots: list[Path]) -> bool:
    if not os.path.isabs(folder) or "\0" in folder:
        return False
    real = Path(os.path.realpath(folder))
    return any(real.is_relative_to(os.path.realpath(root)) for root in roots)
