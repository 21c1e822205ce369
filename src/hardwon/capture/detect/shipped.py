"""The shipped tables, which `python -m training` writes. A line is a value, then its keys, all separated by tabs."""

from __future__ import annotations

import os

FOLDER = os.path.join(os.path.dirname(__file__), "tables")
_loaded: dict[str, dict[str, str]] = {}


def rows(name: str) -> list[list[str]]:
    with open(os.path.join(FOLDER, f"{name}.tsv"), encoding="utf-8") as file:
        return [line.split("\t") for line in file.read().splitlines()]


def table(name: str) -> dict[str, str]:
    if name not in _loaded:
        _loaded[name] = {key: row[0] for row in rows(name) for key in row[1:]}
    return _loaded[name]
