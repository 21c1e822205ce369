"""Finds the rule, lesson or brain that an id names, in force or in the archive."""

import difflib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from hardwon.base import files, names
from hardwon.base.errors import BadInput
from hardwon.base.listing import ARCHIVE
from hardwon.base.workspace import personal_rules_folder
from hardwon.store import history, lessons
from hardwon.store.database import Store

SUFFIXES = {"rule": ".md", "brain": ".brain.json"}


@dataclass(frozen=True)
class ItemReference:
    """A rule, lesson or brain that an id names.

    A rule or brain has a `path`, which lies in or below `folder`.
    """

    kind: str
    name: str
    archived: bool = False
    path: str = ""
    folder: str = ""

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.name}"


def find(store: Store, text: str, *kinds: str, prefer_archived: bool = False) -> ItemReference:
    """Finds a rule, lesson or brain by its id.

    Also accepts a bare name, a file name without its folder, or another tool's id. Raises BadInput.
    """
    kind, name = names.split_id(text)
    if kind and kinds and kind not in kinds:
        raise BadInput("wrong_kind", f"{text} is a {kind}, but this takes a {' or a '.join(kinds)}")
    kinds = (kind,) if kind else kinds or ("rule", "lesson", "brain")
    name = name.lower()
    items = [item for one in kinds if one != "lesson" for item in list_in_force(store, one) + list_archived(store, one)]
    if "lesson" in kinds and (lesson := lessons.get(store, name)):
        items.append(ItemReference("lesson", lesson.id, lesson.status in ("archived", "merged")))
    found = [item for item in items if item.name.lower() == name]
    if not found and "rule" in kinds:
        renamed = {rule.slug for rule in store.rulebook.all() if name in _alias_names(rule.fields.get("aliases"))}
        found = [item for item in items if item.kind == "rule" and item.name in renamed]
        found = found or [item for item in items if item.kind == "rule" and item.archived and _has_alias(item, name)]
    found = found or [item for item in items if item.name.rpartition("/")[2] == name]
    if len(ids := sorted({item.id for item in found})) > 1:
        raise BadInput("ambiguous_id", f"{text} could be {' or '.join(ids)}")
    if found:
        return min(found, key=lambda item: item.archived != prefer_archived)
    known = {item.name: item.id for item in items}
    known |= {one: f"lesson:{one}" for one in (list(lessons.titles(store))[-2000:] if "lesson" in kinds else ())}
    near = difflib.get_close_matches(name, known, 1, 0.5) or [one for one in known if name in one][:1]
    hint = f"did you mean {known[near[0]]}?" if near else "see `hardwon list --all`"
    raise BadInput("not_found", f"no {' or '.join(kinds)} is called {name!r}; {hint}")


def list_in_force(store: Store, kind: str) -> list[ItemReference]:
    if kind == "rule":
        personal = personal_rules_folder()
        return [
            ItemReference(kind, slug, False, path, personal if path.startswith(personal) else store.workspace.rules)
            for slug, path in store.rulebook.paths_by_slug().items()
        ]
    folder = os.path.join(store.workspace.folder, "brains")
    found = _list_item_files(store, Path(folder), kind).items()
    return [ItemReference(kind, name, False, path, folder) for name, path in found if ARCHIVE not in name.split("/")]


def list_archived(store: Store, kind: str) -> list[ItemReference]:
    """Returns the archived items of a kind, the latest first."""
    items = []
    for folder in [
        os.path.join(store.workspace.folder, kind + "s"),
        *([personal_rules_folder()] if kind == "rule" else []),
    ]:
        for name, path in _list_item_files(store, Path(folder, ARCHIVE), kind).items():
            name = re.sub(r"^\d{4}-\d\d-\d\d/", "", name)
            items.append(ItemReference(kind, _name_before_archiving(store, kind, name, path), True, path, folder))
    return sorted(items, key=lambda item: (os.path.dirname(item.path), len(item.path), item.path), reverse=True)


def _name_before_archiving(store: Store, kind: str, name: str, path: str) -> str:
    """Returns an archived item's original name, using the history to tell whether archiving added its `-N` suffix."""
    stem = re.sub(r"-\d+$", "", name)
    moves = (
        [entry["data"].get("dest_path") for entry in history.entries(store, f"{kind}:{stem}")] if stem != name else []
    )
    return stem if store.workspace.relative(path) in moves else name


def _list_item_files(store: Store, folder: Path, kind: str) -> dict[str, str]:
    found = {}
    trusted = str(folder).startswith(personal_rules_folder())
    for top, _, listed in os.walk(folder):
        for path in (Path(top, name) for name in sorted(listed) if name.lower().endswith(SUFFIXES[kind])):
            name = path.relative_to(folder).as_posix().lower().removesuffix(SUFFIXES[kind])
            inside = trusted or files.is_within(path, os.path.dirname(store.workspace.folder))
            if inside and names.is_safe_name(name) and not path.name.lower().startswith(("readme.", ".")):
                found[name] = str(path)
    return found


def _has_alias(item: ItemReference, alias: str) -> bool:
    from hardwon.rules import rulefile  # brings YAML, which finding a rule in force does not need

    try:
        return alias in _alias_names(rulefile.read(item.path, item.name)[0].fields.get("aliases"))
    except BadInput:
        return False


def _alias_names(value: object) -> list[str]:
    return [str(one).lower() for one in (value if isinstance(value, list) else [value]) if one]
