"""Shares rule usage counts with a team, so that a rule which only helps a colleague does not look unused."""

import os
from importlib.util import find_spec
from typing import Any

from hardwon.base import clock
from hardwon.base.errors import BadInput
from hardwon.store import lookup, marks, outcomes
from hardwon.store.database import Store

URL_VARIABLE = "HARDWON_TEAM_URL"
_RESENT_DAYS = 7


def sync(store: Store) -> dict[str, Any]:
    """Sends this machine's daily counts for the project's rules, and fetches everyone else's totals."""
    url, project = os.environ.get(URL_VARIABLE, "").strip(), store.config.project
    if not url:
        raise BadInput("no_team", f"set {URL_VARIABLE} to the team's PostgreSQL URL")
    if not project:
        raise BadInput("no_project", 'name the project in .hardwon/config.toml, as project = "shop", and commit that')
    if not find_spec("psycopg"):
        raise BadInput("no_team_extra", "teams need the `team` extra: install Hardwon again, as .[team]")
    from hardwon.store import team

    items = [*lookup.list_in_force(store, "rule"), *lookup.list_archived(store, "rule")]
    counts = outcomes.daily_team_counts(store, [item.name for item in items if item.folder == store.workspace.rules])
    machine = marks.get(store, "database id")  # random: it says nothing about who or where
    with team.connect(url) as server:
        recent = clock.iso_timestamp(clock.now() - _RESENT_DAYS * clock.DAY)[:10]
        sent = team.upload_daily_counts(server, project, machine, counts, recent, marks.get(store, "restored", ""))
        totals, others = team.other_machines_totals(server, project, machine)
    now = clock.iso_timestamp()
    # Only the day is shared. Its end is taken for the time, so that a use is never dated too early.
    timed = [(rule, kind, day and min(f"{day}T23:59:59.999Z", now), count) for rule, kind, day, count in totals]
    done = {"project": project, "machines": others + 1, "sent": sent, "fetched": len(totals), "synced_at": now}
    with store.transaction():
        outcomes.replace_team_counts(store, timed)
        marks.put(store, "team sync", done)
    return done


def status(store: Store) -> dict[str, Any]:
    """Returns the team's status from what is stored here. It does not contact the server."""
    never = {"project": store.config.project, "machines": 0, "synced_at": None}
    return {"configured": bool(os.environ.get(URL_VARIABLE)), **never, **marks.get(store, "team sync", {})}
