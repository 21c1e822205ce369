"""The one thing that choosing rules needs from the database, read without waiting and without failing."""

import _sqlite3 as sqlite3  # as in `rulebook`
import os

from hardwon.disk.workspace import Workspace
from hardwon.model import quick_json
from hardwon.rules.rulebook import address

VALIDATIONS = ("validated", "save", "lesson_seen", "lesson_applied")
_SQL = """SELECT slug, strftime('%s', max(last_at)) + 0 FROM (
        SELECT value AS slug, last_at FROM json_each(:slugs) CROSS JOIN totals AS t WHERE {wanted}
        UNION ALL SELECT value, last_at FROM json_each(:slugs) CROSS JOIN team_totals AS t WHERE {wanted}
    ) GROUP BY slug""".format(wanted="t.target = 'rule:' || value AND t.type IN ('validated', 'save')")


def last_validated(workspace: Workspace, slugs: list[str]) -> dict[str, float]:
    """Returns when each rule was last validated, in seconds since the epoch."""
    try:
        # It only ranks, so a view that lacks the last moments is good enough, and needs no lock.
        db = sqlite3.connect(address(os.path.join(workspace.private, "hardwon.db")), uri=True)
        try:
            return dict(db.execute(_SQL, {"slugs": quick_json.dumps(slugs)}))
        finally:
            db.close()
    except sqlite3.Error:
        return {}
