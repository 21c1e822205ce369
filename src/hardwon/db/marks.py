"""Small facts kept by name: how far a transcript was read, when a job last ran."""

import json
from typing import Any

from hardwon.db.database import Store
from hardwon.model.strings import storable


def get(store: Store, name: str, default: Any = None) -> Any:
    row = store.db.execute("SELECT value FROM marks WHERE name = ?", (storable(name),)).fetchone()
    return json.loads(row[0]) if row else default


def put(store: Store, name: str, value: Any) -> None:
    store.db.execute("REPLACE INTO marks VALUES (?, ?)", (storable(name), json.dumps(value)))
