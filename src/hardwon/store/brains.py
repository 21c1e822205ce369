"""Reads brains: files of reference notes, called nodes, that agents search and load."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from hardwon.base.errors import BadInput
from hardwon.base.strings import one_line, storable
from hardwon.store import lookup
from hardwon.store.database import Store

MAX_BYTES = 4 * 1024 * 1024
_NOT_TEXT = ("id", "title", "v")  # `v` is a verdict, such as BEST_PRACTICE


@dataclass
class Node:
    id: str
    title: str
    text: str


def read(store: Store, path: str) -> list[Node]:
    """Reads a brain's nodes. Raises BadInput, with the file and line."""
    line = 1
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > MAX_BYTES:
            raise ValueError(f"not a regular file of at most {MAX_BYTES // 2**20} MB")
        brain = json.loads(Path(path).read_text(encoding="utf-8-sig"))
        nodes = _lower_keys(brain).get("nodes") if isinstance(brain, dict) else None
        if not isinstance(nodes, list) or not all(isinstance(node, dict) for node in nodes):
            raise ValueError('expected an object whose "nodes" is a list of objects')
        return [_parse_node(_lower_keys(node), number) for number, node in enumerate(nodes, 1)]
    except json.JSONDecodeError as error:
        line, problem = error.lineno, f"not JSON: {error.msg}"
    except UnicodeDecodeError:
        problem = "not UTF-8; save the file as UTF-8"
    except (OSError, ValueError, RecursionError) as error:
        problem = str(getattr(error, "strerror", error))
    raise BadInput("bad_brain", f"{store.workspace.relative(path)}:{line}: {problem}")


def problems(store: Store) -> list[str]:
    """Returns why each broken brain in force cannot be read."""
    found = []
    for item in lookup.list_in_force(store, "brain"):
        try:
            read(store, item.path)
        except BadInput as error:
            found.append(error.message)
    return found


def _lower_keys(fields: dict[str, object]) -> dict[str, object]:
    return {key.lower(): value for key, value in fields.items()}


def _parse_node(fields: dict[str, object], number: int) -> Node:
    values = [fields[key] for key in sorted(fields, key=lambda key: key != "s") if key not in _NOT_TEXT]
    texts = [one for value in values for one in (value if isinstance(value, list) else [value]) if isinstance(one, str)]
    name = one_line(storable(str(fields.get("id") or number)))
    return Node(name, str(fields.get("title") or name), "\n".join(texts))
