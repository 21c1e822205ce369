"""Reads a draft's file together with the items, messages and comments that its `because` cites."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from hardwon.db import comments, items
from hardwon.db.database import Store
from hardwon.inbox import history
from hardwon.inbox.drafting.draft import MAX_BYTES, Draft
from hardwon.inbox.proof import commented
from hardwon.model.item import Item
from hardwon.model.rule import Rule
from hardwon.model.strings import one_line
from hardwon.rules import frontmatter, rulefile

MAX_CITED = 200
_ID = re.compile(r"(item|message|comment):#?(\d{1,17})")


def parse(store: Store, text: str, name: str, answered: Sequence[Item] = (), amends: Rule | None = None) -> Draft:
    """Returns the draft, with a problem for each id that names nothing. A complaint makes it an amendment."""
    because, line = _because(text)
    ids = [found for one in because[:MAX_CITED] if (found := _ID.fullmatch(one))]
    cited = [items.get(store, int(found[2])) for found in ids if found[1] == "item"]
    listed = {item.key: item for item in (*answered, *cited) if item and item.status != "dismissed"}.values()
    numbers = [int(found[2]) for found in ids if found[1] == "message"]
    messages = history.read(store, numbers) if numbers else []
    reviewed = comments.get_many(store, [int(found[2]) for found in ids if found[1] == "comment"])
    # Only a change to the rule that stopped a call can answer a complaint.
    complained = store.rulebook.get_many([item.rule for item in listed if item.kind == "complaint"])
    draft = Draft.parse(text, name, list(listed), amends or next(iter(complained), None))
    known = {f"item:{item.id}" for item in listed} | {f"message:{one.id}" for one in messages}
    known |= {f"comment:{one.id}" for one in reviewed}
    problems = [f"{name}:{line}: because: {_unknown(one)}" for one in because[:MAX_CITED] if one not in known]
    if len(because) > MAX_CITED:
        problems = [f"{name}:{line}: because: cite at most {MAX_CITED}"]
    quotes = [*(one.quote for one in messages), *(one.quote for one in reviewed)]
    draft = replace(draft, evidence=quotes, because=because, problems=[*draft.problems, *problems])
    return replace(draft, rule=commented.with_examples(draft.rule, draft.all_evidence))


def _because(text: str) -> tuple[list[str], int]:
    """Returns the ids as they are written, in lower case, and their line."""
    with suppress(frontmatter.Malformed):  # the draft itself says what is wrong
        front = rulefile.Layout(text[:MAX_BYTES]).front
        for key in (key for key in front.fields if key.strip().lower() == "because"):
            words = re.sub(r":[\s#]*", ":", _flat(front.fields[key]).lower()).replace(",", " ").split()
            return list(dict.fromkeys(words)), front.line(key)
    return [], 1


def _flat(value: Any) -> str:
    """Returns a citation as text. YAML reads `item: 3` as a mapping."""
    if isinstance(value, dict):
        return " ".join(f"{key}:{_flat(one)}" for key, one in value.items())
    return " ".join(map(_flat, value)) if isinstance(value, list) else str(value or "")


def _unknown(name: str) -> str:
    if not (found := _ID.fullmatch(name)):
        return f"{one_line(name, 40)!r} is no id, such as item:3 or message:12"
    if found[1] == "item":
        return f"{name} does not exist or was dismissed; `hardwon learn --pending` lists the items"
    return f"{name} cannot be read; `hardwon learn --digest` lists the {found[1]}s"
