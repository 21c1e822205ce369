"""`hardwon` alone: the project's status, and the next useful step."""

from pathlib import Path
from typing import Any

from hardwon import clients
from hardwon.clients import installation
from hardwon.db import calls, items, outcomes, proposals
from hardwon.db.database import Store
from hardwon.state import faults


def status(store: Store) -> dict[str, Any]:
    book, root = store.rulebook, Path(store.workspace.root)
    health = {name: installation.health(name, root) for name in clients.NAMES}
    hooked = [name for name, found in health.items() if found.installed]
    own = any(clients.setup(name).health(root).installed for name in hooked)
    waiting, pending = proposals.count_pending(store), items.count_pending(store)
    problems = (
        len(book.broken)
        + len(faults.read(store.workspace))
        + sum(len(health[n].problems + health[n].outdated) for n in hooked)
    )
    steps = [
        (not hooked or not (own or store.workspace.is_set_up), "hardwon init", "connect your agent client"),
        (problems, "hardwon doctor", "something needs attention"),
        (waiting, "hardwon review", "accept or reject the waiting proposals"),
        (pending, "hardwon learn --pending", "see what repeats, and what no rule has been drafted for yet"),
        (not book.size and not calls.count(store), "hardwon learn", "find rules in your past conversations"),
        (not book.size, 'hardwon teach "never use npm, use pnpm"', "or just correct your agent"),
        (True, "hardwon ui", "see what each rule has stopped"),
    ]
    command, why = next((command, why) for due, command, why in steps if due)
    saves = sum(outcome.count("save") for outcome in outcomes.list_all(store).values())
    counts = {"rules": book.size, "broken": len(book.broken), "proposals": waiting, "pending": pending, "saves": saves}
    return {"root": store.workspace.root, "clients": hooked, **counts, "next": {"command": command, "why": why}}
