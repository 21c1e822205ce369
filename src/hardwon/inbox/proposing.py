"""Submits rule files that an agent or a person wrote, with the items, messages and comments that led to them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from hardwon.base import conversation, spool
from hardwon.base.errors import BadInput
from hardwon.base.rule import Rule
from hardwon.base.strings import one_line
from hardwon.base.text.terms import search_terms
from hardwon.guard import examples
from hardwon.inbox.drafting.draft import MAX_BYTES, Draft
from hardwon.inbox.proof import evidence
from hardwon.inbox.proof.evidence import replay_item_calls
from hardwon.inbox.proof.proving import require_proven
from hardwon.inbox.queue import QUICK_CALLS, Inbox, SubmitResult, redacted_rule
from hardwon.inbox.repeats import history
from hardwon.rules import frontmatter, rulefile
from hardwon.rules.changes import Change
from hardwon.rules.rulefile import without_secrets
from hardwon.store import comments, items, proposals
from hardwon.store.database import Store
from hardwon.store.items import Item

MAX_DRAFTS = 200
File = tuple[str, str | BadInput]  # its name, and its text or why that cannot be read
_NEWEST = 5  # items of the conversation that are looked at
MAX_CITED = 200
_ID = re.compile(r"(item|message|comment):#?(\d{1,17})")


def propose(
    store: Store,
    files: Sequence[File],
    amend: str = "",
    item_ids: Sequence[str] = (),
    dry_run: bool = False,
    keep_going: bool = False,
) -> dict[str, SubmitResult]:
    """Proves and queues draft files, and returns each one's result. One failure stops all, unless `keep_going`.

    In a sandbox, the status of what would have been queued is "outbox".
    """
    latest = conversation.latest_conversation_id(store.workspace) or ""
    drafts = _parse_drafts(store, files, amend, item_ids)
    linked = [linked_to_inbox_items(store, draft, latest) for draft in drafts]
    found = Inbox(store).submit(linked, dry_run=dry_run or not store.writable, all_or_none=not keep_going)
    if not (dry_run or store.writable) and (keep_going or all(one.proof.ok for one in found)):
        texts = [_draft_as_file_text(draft) for draft, one in zip(drafts, found, strict=True) if one.proof.ok]
        given = {"texts": texts, "amend": amend, "items": list(item_ids), "conversation": latest}
        spool.leave_in_outbox(store.workspace, "propose", [given])
        found = [replace(one, status="outbox") if one.status == "proven" else one for one in found]
    return {name: one for (name, _), one in zip(files, found, strict=True)}


def queue_from_outbox(store: Store, texts: list[str], amend: str, item_ids: list[str], said_in: str) -> None:
    """Proves and queues drafts that a sandbox left in the outbox.

    They are proven again, since anything can write there.
    """
    waiting = {str(item.id) for item in items.list_pending(store)}
    kept = [name for name in item_ids if name.strip().lower().removeprefix("item:").removeprefix("#") in waiting]
    drafts = _parse_drafts(store, [("outbox", text) for text in texts], amend, kept)
    drafts = [replace(linked_to_inbox_items(store, draft, said_in), needs_examples=False) for draft in drafts]
    require_proven([one.proof for one in Inbox(store).submit(drafts, QUICK_CALLS, all_or_none=True)])


def submit_results_as_json(found: dict[str, SubmitResult], dry_run: bool) -> dict[str, Any]:
    data = {"proposals": [one.as_json() | {"file": name} for name, one in found.items()], "dry_run": dry_run}
    data["queued"] = any(one.status == "outbox" for one in found.values())  # in the outbox, as other commands mean it
    if not (listed := [problem for name, one in found.items() for problem in problems_with_file_name(name, one)]):
        return data
    some = any(one.status in ("queued", "outbox") for one in found.values())
    message = f"{'the rest was' if some else 'nothing was'} queued. Fix this, and propose again: {'; '.join(listed)}"
    return data | {"ok": False, "reason": "unproven", "message": message}


def problems_with_file_name(name: str, submitted: SubmitResult) -> list[str]:
    """Returns a draft's problems, each after the name of its file."""
    return [one if one in submitted.proof.draft.problems else f"{name}: {one}" for one in submitted.proof.problems]


def next_step_message(submitted: SubmitResult) -> str:
    """Returns the next step to tell the agent or person who proposed a draft."""
    if submitted.proposal and submitted.proof.fixable_dispute_reasons:
        return f"Queued as proposal {submitted.proposal.id}. {submitted.proof.how_to_narrow}"
    if submitted.proposal:
        return (
            f"Queued as proposal {submitted.proposal.id}. It is not in force until the person approves it:"
            f" hardwon review --accept {submitted.proposal.id}"
        )
    if submitted.status == "file":
        return "Its line cannot be enforced, so it is left to the instruction file, and nothing was queued."
    if submitted.status == "outbox":
        return f"{spool.WAITING} Then the person can approve it in a terminal: hardwon review"
    if submitted.status == "known" and (amended := submitted.proof.draft.amends):
        return f"rule:{amended.slug} already says this, so nothing was queued."
    return ""


def _parse_drafts(store: Store, files: Sequence[File], amend: str, item_ids: Sequence[str]) -> list[Draft]:
    if len(files) > MAX_DRAFTS:
        raise BadInput("too_many", f"propose at most {MAX_DRAFTS} drafts at a time")
    answered = [items.require_pending_item(store, name) for name in item_ids]
    slug = amend.strip().removeprefix("rule:") or next((item.rule for item in answered if item.kind == "complaint"), "")
    amended = store.rulebook.get(slug) or store.rulebook.get(slug.lower()) if slug else None
    if slug and amended is None:
        raise BadInput("not_found", f"rule:{slug} is not in force; `hardwon list` names the rules")
    if amended and len(files) > 1:
        raise BadInput("bad_arguments", "an amendment is one file")
    return [
        parse_with_citations(store, text, name, answered, amended)
        if isinstance(text, str)
        else Draft(Rule("draft", ""), problems=[text.message], origin="agent")
        for name, text in files
    ]


def _draft_as_file_text(draft: Draft) -> str:
    """Serialises a draft as the text of a rule file, with its secrets removed."""
    rule = redacted_rule(draft)
    if draft.amends:
        change = Change.between(without_secrets(draft.amends), rule)
        rule = Rule(rule.slug, rule.title, change.body or "", change.fields)
    return rulefile.render(rule.with_fields(because=list(draft.because)) if draft.because else rule)


def linked_to_inbox_items(store: Store, draft: Draft, conversation: str) -> Draft:
    """Links a draft to the pending item that it answers, and to any automatic proposal that it supersedes."""
    if draft.problems or not conversation:
        return draft
    if not (draft.items or draft.because):
        said = [item for item in items.list_pending(store) if item.conversation == conversation][:_NEWEST]
        draft = replace(draft, items=[item for item in said if _draft_addresses_item(store, draft, item)][:1])
    if draft.amends:
        return draft
    superseded = [
        one
        for status in ("pending", "latent")
        for one in proposals.list_all(store, status)
        if one.origin == "correction"
        and any(piece.get("conversation") == conversation for piece in one.evidence)
        and (_stops_examples_of(one.rule, draft.rule) or _stops_examples_of(draft.rule, one.rule))
    ]
    return replace(draft, supersedes=superseded)


def _draft_addresses_item(store: Store, draft: Draft, item: Item) -> bool:
    if item.kind == "complaint":
        return draft.amends is not None and draft.amends.slug == item.rule
    if item.calls and not draft.rule.is_advice:
        return bool(replay_item_calls(store, item, [draft.rule])[1])
    said, title = set(search_terms(item.text)), set(search_terms(draft.rule.title))
    return len(said & title) > min(len(said), len(title)) / 2


def _stops_examples_of(rule: Rule, other: Rule) -> bool:
    cases = other.examples.get("match", [])
    return bool(cases) and all(examples.entries_matching(rule, case) for case in cases)


def parse_with_citations(
    store: Store, text: str, name: str, answered: Sequence[Item] = (), amends: Rule | None = None
) -> Draft:
    """Parses a draft and resolves the ids that it cites. Citing a complaint makes it an amendment."""
    because, line = _cited_ids(text)
    ids = [found for one in because[:MAX_CITED] if (found := _ID.fullmatch(one))]
    cited = [items.get(store, int(found[2])) for found in ids if found[1] == "item"]
    listed = {item.key: item for item in (*answered, *cited) if item and item.status != "dismissed"}.values()
    numbers = [int(found[2]) for found in ids if found[1] == "message"]
    messages = history.read_messages(store, numbers) if numbers else []
    reviewed = comments.get_many(store, [int(found[2]) for found in ids if found[1] == "comment"])
    # Only a change to the rule that stopped a call can answer a complaint.
    complained = store.rulebook.get_many([item.rule for item in listed if item.kind == "complaint"])
    draft = Draft.parse(text, name, list(listed), amends or next(iter(complained), None))
    known = {f"item:{item.id}" for item in listed} | {f"message:{one.id}" for one in messages}
    known |= {f"comment:{one.id}" for one in reviewed}
    problems = [
        f"{name}:{line}: because: {_describe_unknown_citation(one)}" for one in because[:MAX_CITED] if one not in known
    ]
    if len(because) > MAX_CITED:
        problems = [f"{name}:{line}: because: cite at most {MAX_CITED}"]
    quotes = [*(one.as_evidence for one in messages), *(one.as_evidence for one in reviewed)]
    draft = replace(draft, evidence=quotes, because=because, problems=[*draft.problems, *problems])
    return replace(draft, rule=evidence.with_comment_examples(draft.rule, draft.all_evidence))


def _cited_ids(text: str) -> tuple[list[str], int]:
    """Returns the ids in a draft's `because` field, in lower case, and the field's line."""
    with suppress(frontmatter.MalformedYaml):  # the draft itself says what is wrong
        front = rulefile.FileLayout(text[:MAX_BYTES]).front
        for key in (key for key in front.fields if key.strip().lower() == "because"):
            words = re.sub(r":[\s#]*", ":", _citation_text(front.fields[key]).lower()).replace(",", " ").split()
            return list(dict.fromkeys(words)), front.line_number_of(key)
    return [], 1


def _citation_text(value: Any) -> str:
    """Returns a citation as text. YAML reads `item: 3` as a mapping."""
    if isinstance(value, dict):
        return " ".join(f"{key}:{_citation_text(one)}" for key, one in value.items())
    return " ".join(map(_citation_text, value)) if isinstance(value, list) else str(value or "")


def _describe_unknown_citation(name: str) -> str:
    if not (found := _ID.fullmatch(name)):
        return f"{one_line(name, 40)!r} is no id, such as item:3 or message:12"
    if found[1] == "item":
        return f"{name} does not exist or was dismissed; `hardwon learn --pending` lists the items"
    return f"{name} cannot be read; `hardwon learn --digest` lists the {found[1]}s"
