"""Talks to the team's PostgreSQL server, which holds only counts by project, machine, rule, type and day."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from hardwon.base.errors import BadInput

Connection = psycopg.Connection[tuple[Any, ...]]
Count = tuple[str, str, str, int]  # rule, type, day, count

CONNECT_SECONDS = 5
_SCHEMA = """
CREATE TABLE IF NOT EXISTS hardwon_daily (
    project text, machine text, day date, rule text, type text, count bigint NOT NULL,
    PRIMARY KEY (project, machine, day, rule, type)
);
-- Each machine's own sums, so that fetching the team's does not grow with the days.
CREATE TABLE IF NOT EXISTS hardwon_totals (
    project text, machine text, rule text, type text, count bigint NOT NULL, last_day date,
    PRIMARY KEY (project, machine, rule, type)
)
"""
_MINE = "project = %(project)s AND machine = %(machine)s"
_UPSERT = """INSERT INTO hardwon_daily SELECT %(project)s, %(machine)s, day, rule, type, count
    FROM unnest(%(rules)s::text[], %(types)s::text[], %(days)s::date[], %(counts)s::bigint[])
        AS sent (rule, type, day, count)
    ON CONFLICT (project, machine, day, rule, type) DO UPDATE SET count = excluded.count
    WHERE hardwon_daily.count != excluded.count
        AND (hardwon_daily.count < excluded.count OR excluded.day::text > %(restored)s)"""
_SUM_UP = f"""INSERT INTO hardwon_totals
    SELECT project, machine, rule, type, sum(count), max(day) FILTER (WHERE count > 0) FROM hardwon_daily
    WHERE {_MINE} GROUP BY project, machine, rule, type
    ON CONFLICT (project, machine, rule, type) DO UPDATE SET count = excluded.count, last_day = excluded.last_day
    WHERE (hardwon_totals.count, hardwon_totals.last_day) IS DISTINCT FROM (excluded.count, excluded.last_day)"""


@contextmanager
def connect(url: str) -> Iterator[Connection]:
    """Connects to the team's database. A server error is raised as a one-line message without the password."""
    try:
        parts = conninfo_to_dict(url)
    except psycopg.Error:  # its message quotes the URL
        raise BadInput(
            "bad_team_url", "HARDWON_TEAM_URL is not like postgresql://user:password@host/database"
        ) from None
    try:
        limits: dict[str, Any] = {"connect_timeout": CONNECT_SECONDS, "tcp_user_timeout": 30_000}
        unset = {name: value for name, value in limits.items() if name not in parts}
        with psycopg.connect(url, autocommit=True, **unset) as server:
            server.execute("SET statement_timeout = '60s'; SET idle_in_transaction_session_timeout = '60s'")
            server.execute("SET DateStyle = ISO")  # days are compared and returned as text
            _create_tables(server)
            yield server
    except (psycopg.Error, UnicodeError) as error:
        cause = str(error).strip().partition("\n")[0]
        # An unescaped @ or / in a password leaves pieces of it in what libpq takes for the host or the database.
        if url.count("@") > 1 or "/" in url.partition("://")[2].rpartition("@")[0]:
            cause = "write any @ or / in the URL's password as %40 or %2F"
        elif password := parts.get("password"):
            cause = cause.replace(str(password), "***")
        raise BadInput("team_unreachable", f"cannot sync with the team's server: {cause}") from None


def upload_daily_counts(
    server: Connection, project: str, machine: str, counts: list[Count], always_from: str, restored: str = ""
) -> int:
    """Uploads this machine's daily counts, and returns how many changed. Sending the same counts again is safe.

    Of the days before `always_from`, only those whose sums differ from the server's are sent. Up to the day on which
    the database was `restored` from a backup, the server may know more, so no count is lowered.
    """
    me = {"project": project, "machine": machine}
    sums: dict[str, int] = {}
    for _, _, day, count in counts:
        sums[day] = sums.get(day, 0) + count
    with server.transaction():
        server.execute("SELECT pg_advisory_xact_lock(hashtext(%(project)s), hashtext(%(machine)s))", me)
        stored = server.execute(f"SELECT day::text, sum(count) FROM hardwon_daily WHERE {_MINE} GROUP BY day", me)
        theirs: dict[str, int] = dict(stored)
        due = [row for row in counts if row[2] >= always_from or theirs.get(row[2]) != sums[row[2]]]
        columns = {name: [row[n] for row in due] for n, name in enumerate(("rules", "types", "days", "counts"))}
        if changed := server.execute(_UPSERT, me | columns | {"restored": restored}).rowcount:
            server.execute(_SUM_UP, me)
    return changed


def other_machines_totals(server: Connection, project: str, machine: str) -> tuple[list[Count], int]:
    """Returns the other machines' totals, each with its last day, and how many machines there are besides this one."""
    theirs = "FROM hardwon_totals WHERE project = %(project)s AND machine != %(machine)s"
    me = {"project": project, "machine": machine}
    sql = f"SELECT rule, type, coalesce(max(last_day)::text, ''), sum(count)::bigint {theirs} GROUP BY rule, type"
    totals = [(row[0], row[1], row[2], row[3]) for row in server.execute(sql, me)]
    return totals, len(server.execute(f"SELECT DISTINCT machine {theirs}", me).fetchall())


def _create_tables(server: Connection) -> None:
    """Creates the tables only if they are missing, so that everyday accounts need no right to create."""
    if server.execute("SELECT 1 WHERE to_regclass('hardwon_totals') IS NULL").fetchone():
        with server.transaction():
            # IF NOT EXISTS alone fails when two machines come first at once.
            server.execute("SELECT pg_advisory_xact_lock(hashtext('hardwon tables'))")
            server.execute(_SCHEMA)
