"""Copies another tool's brains, phrases and settings, without replacing the user's own."""

import json
import os
from collections.abc import Callable
from pathlib import Path

import tomlkit

from hardwon.db import archiving, events, lookup
from hardwon.db.file_transaction import FileTransaction
from hardwon.exchange.existing_rules import usable_slug
from hardwon.exchange.migration.source_data import SourceData
from hardwon.model.redaction import redact_all
from hardwon.rules import configfile

Count = Callable[[str, bool], bool]  # is told the kind of thing and whether it is new


def files(changing: FileTransaction, found: SourceData, count: Count) -> None:
    store = changing.store
    folder = os.path.join(store.workspace.folder, "brains")
    brains = {item.name: item.path for item in (*lookup.archived(store, "brain"), *lookup.in_force(store, "brain"))}
    for old in found.files:
        name, text = usable_slug(old.name), json.dumps(redact_all(old.value), indent=2, ensure_ascii=False) + "\n"
        if not old.is_brain:
            path = os.path.join(store.workspace.folder, name)
        elif old.archived_on:
            path = brains.get(name) or archiving.archive_path(folder, "brain", name, old.archived_on)
        else:
            path = brains.get(name) or os.path.join(folder, name + lookup.SUFFIXES["brain"])
        is_first = events.is_new(store, f"{found.tool} file {name} {text}")
        if count("brains" if old.is_brain else "settings", not os.path.lexists(path)):
            changing.write(path, text)
        elif is_first and Path(path).read_text(encoding="utf-8-sig", errors="replace") != text:
            found.skip(old.file, None, f"{store.workspace.relative(path)} exists, and stays as it is")


def settings(changing: FileTransaction, found: SourceData, count: Count) -> None:
    if not found.settings:
        return
    store, path = changing.store, Path(configfile.path(changing.store.workspace))
    before = path.read_bytes().decode("utf-8-sig") if path.is_file() else ""
    document, own = tomlkit.parse(before), vars(store.config)
    for key, (given, file) in found.settings.items():
        try:
            value = configfile.checked(key, given)
        except ValueError:
            found.skip(file, None, f"{given!r} is no value for `{key}`")
            continue
        # A setting that the user has since removed is not put back.
        if value == getattr(store.config, key) or not events.is_new(store, f"{found.tool} setting {key} {value}"):
            continue
        if key in own:
            found.skip(file, None, f"`{key}` stays {own[key]!r}, as you set it, and not {value!r}")
        elif count("settings", True):
            document[key] = value
    if (after := tomlkit.dumps(document)) != before:
        changing.write(str(path), after)
