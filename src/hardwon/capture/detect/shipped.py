"""The shipped tables, which `python -m training` writes. They load on every prompt, so no Python runs for each key."""

from __future__ import annotations

import os

FOLDER = os.path.join(os.path.dirname(__file__), "tables")
_loaded: dict[str, dict[str, str]] = {}


def table(name: str) -> dict[str, str]:
    """A line is a value, then all of its keys, separated by tabs."""
    if name not in _loaded:
        found: dict[str, str] = {}
        for line in _text(name).splitlines():
            value, *keys = line.split("\t")
            found.update(dict.fromkeys(keys, value))
        _loaded[name] = found
    return _loaded[name]


def weights() -> dict[str, str]:
    """A line is a feature, a tab and its weights."""
    if "weights" not in _loaded:
        cells = iter(_text("weights").replace("\n", "\t").split("\t"))
        _loaded["weights"] = dict(zip(cells, cells, strict=False))
    return _loaded["weights"]


def _text(name: str) -> str:
    with open(os.path.join(FOLDER, f"{name}.tsv"), encoding="utf-8") as file:
        return file.read()
