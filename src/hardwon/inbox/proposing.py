"""`propose`: rule files that an agent or a person wrote go to the inbox."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hardwon.db import items, rule_changes
from hardwon.db.database import Store
from hardwon.inbox.drafting import citing, linking
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.proof.proving import require_proven
from hardwon.inbox.queue import QUICK_CALLS, Inbox, Submitted, storable
from hardwon.model.errors import BadInput
from hardwon.model.rule import Rule
from hardwon.rules import rulefile
from hardwon.rules.changes import Change
from hardwon.state import conversation, outbox

MAX_DRAFTS = 200
File = tuple[str, str | BadInput]  # its name, and its text or why that cannot be read


def propose(
    store: Store,
    files: Sequence[File],
    amend: str = "",
    item_ids: Sequence[str] = (),
    dry_run: bool = False,
    keep_going: bool = False,
) -> dict[str, Submitted]:
    """Returns what became of each file, by name. If one is unproven none is queued, unless `keep_going`.

    In a sandbox, the status of what would have been queued is "outbox".
    """
    latest = conversation.latest(store.workspace) or ""
    drafts = _drafts(store, files, amend, item_ids)
    linked = [linking.with_sources(store, draft, latest) for draft in drafts]
    found = Inbox(store).submit(linked, dry_run=dry_run or not store.writable, all_or_none=not keep_going)
    if not (dry_run or store.writable) and (keep_going or all(one.proof.ok for one in found)):
        texts = [_text(draft) for draft, one in zip(drafts, found, strict=True) if one.proof.ok]
        given = {"texts": texts, "amend": amend, "items": list(item_ids), "conversation": latest}
        outbox.leave(store.workspace, "propose", [given])
        found = [replace(one, status="outbox") if one.status == "proven" else one for one in found]
    return {name: one for (name, _), one in zip(files, found, strict=True)}


def from_outbox(store: Store, texts: list[str], amend: str, item_ids: list[str], said_in: str) -> None:
    """Proves the drafts again, since anything can write to the outbox. They may have lost examples to redaction."""
    waiting = {str(item.id) for item in items.list_pending(store)}
    kept = [name for name in item_ids if name.strip().lower().removeprefix("item:").removeprefix("#") in waiting]
    drafts = _drafts(store, [("outbox", text) for text in texts], amend, kept)
    drafts = [replace(linking.with_sources(store, draft, said_in), needs_examples=False) for draft in drafts]
    require_proven([one.proof for one in Inbox(store).submit(drafts, QUICK_CALLS, all_or_none=True)])


def as_json(found: dict[str, Submitted], dry_run: bool) -> dict[str, Any]:
    data = {"proposals": [one.as_json() | {"file": name} for name, one in found.items()], "dry_run": dry_run}
    data["queued"] = any(one.status == "outbox" for one in found.values())  # in the outbox, as other commands mean it
    if not (listed := [problem for name, one in found.items() for problem in problems(name, one)]):
        return data
    some = any(one.status in ("queued", "outbox") for one in found.values())
    message = f"{'the rest was' if some else 'nothing was'} queued. Mend this, and propose again: {'; '.join(listed)}"
    return data | {"ok": False, "reason": "unproven", "message": message}


def problems(name: str, submitted: Submitted) -> list[str]:
    """Returns a draft's problems, each after the name of its file."""
    return [one if one in submitted.proof.draft.problems else f"{name}: {one}" for one in submitted.proof.problems]


def next_step(submitted: Submitted) -> str:
    """Returns what to tell whoever proposed it, which is mostly an agent."""
    if submitted.proposal and submitted.proof.objections:
        return f"Queued as proposal {submitted.proposal.id}. {submitted.proof.how_to_narrow}"
    if submitted.proposal:
        return (
            f"Queued as proposal {submitted.proposal.id}. It is not in force until the person approves it:"
            f" hardwon review --accept {submitted.proposal.id}"
        )
    if submitted.status == "file":
        return "Its line cannot be enforced, so it is left to the instruction file, and nothing was queued."
    if submitted.status == "outbox":
        return f"{outbox.WAITING} Then the person can approve it in a terminal: hardwon review"
    if submitted.status == "known" and (amended := submitted.proof.draft.amends):
        return f"rule:{amended.slug} already says this, so nothing was queued."
    return ""


def _drafts(store: Store, files: Sequence[File], amend: str, item_ids: Sequence[str]) -> list[Draft]:
    if len(files) > MAX_DRAFTS:
        raise BadInput("too_many", f"propose at most {MAX_DRAFTS} drafts at a time")
    answered = [items.pending(store, name) for name in item_ids]
    slug = amend.strip().removeprefix("rule:") or next((item.rule for item in answered if item.kind == "complaint"), "")
    amended = store.rulebook.get(slug) or store.rulebook.get(slug.lower()) if slug else None
    if slug and amended is None:
        raise BadInput("not_found", f"rule:{slug} is not in force; `hardwon list` names the rules")
    if amended and len(files) > 1:
        raise BadInput("bad_arguments", "an amendment is one file")
    return [
        citing.parse(store, text, name, answered, amended)
        if isinstance(text, str)
        else Draft(Rule("draft", ""), problems=[text.message], origin="agent")
        for name, text in files
    ]


def _text(draft: Draft) -> str:
    """Returns a file that gives the same draft, fit to be stored."""
    rule = storable(draft)
    if draft.amends:
        change = Change.between(rule_changes.without_secrets(draft.amends), rule)
        rule = Rule(rule.slug, rule.title, change.body or "", change.fields)
    return rulefile.render(rule.with_fields(because=list(draft.because)) if draft.because else rule)
