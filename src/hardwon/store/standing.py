"""The one thing that choosing rules needs from the database, read without waiting and without failing."""

import json
import os
import sqlite3

from hardwon.store.rulebook import address
from hardwon.store.workspace import Workspace

VALIDATIONS = ("validated", "save", "lesson_seen", "lesson_applied")
_SQL = """SELECT substr(target, 6), max(last_at)
    FROM (SELECT target, type, last_at FROM totals UNION ALL SELECT target, type, last_at FROM team_totals)
    WHERE target IN (SELECT 'rule:' || value FROM json_each(?)) AND type IN ('validated', 'save') GROUP BY target"""


def last_validated(workspace: Workspace, slugs: list[str]) -> dict[str, str]:
    try:
        # It only ranks, so a view that lacks the last moments is good enough, and needs no lock.
        db = sqlite3.connect(address(os.path.join(workspace.private, "hardwon.db")), uri=True)
        try:
            return dict(db.execute(_SQL, (json.dumps(slugs),)))
        finally:
            db.close()
    except sqlite3.Error:
        return {}
