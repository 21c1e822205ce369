"""Proves, de-duplicates and queues every draft, whoever wrote it, through `Inbox.submit`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from hardwon.base.rule import Rule
from hardwon.base.strings import checksum
from hardwon.guard import examples
from hardwon.inbox import decisions
from hardwon.inbox.documents import instruction_files
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.proof.known import KnownRules, amendment_made_by
from hardwon.inbox.proof.proving import Proof, prove
from hardwon.inbox.sources import Source
from hardwon.rules.rulefile import without_secrets
from hardwon.store import items, proposals, queueing
from hardwon.store.database import Store
from hardwon.store.items import Item, count_conversations, line_without_code_block, merge_evidence
from hardwon.store.proposals import Proposal

QUICK_CALLS = 500  # replayed where somebody waits; `review` replays the rest
# Nobody asked for these drafts, so one that the proof disputes is not shown.
_UNASKED = ("correction", "instructions", "log", "request", "failure")
# These come again only if the rule that they became has gone since.
_RENEWABLE = ("lesson", "import", "stale", "retirement")
_KEYED = ("import", "stale", "retirement")  # only its key tells that one was proposed before
_LEAST_ASKED = 0.1  # of the conversations in which a reminder would speak up


@dataclass
class SubmitResult:
    """The outcome of submitting a draft.

    `status` is "queued", "known" (a rule already says it), "rejected" (earlier), "disputed", "unproven", "proven" or
    "file" (its line cannot be enforced, and is left to the instruction file). `proposal` is the one that holds the
    draft, or that was rejected.
    """

    proof: Proof
    status: str
    proposal: Proposal | None = None

    def as_json(self) -> dict[str, Any]:
        facts = {"id": self.proposal and self.proposal.id, "status": self.status}
        return facts | self.proof.as_json_with_draft() | {"items": [item.id for item in self.proof.draft.items]}


class Inbox:
    """Queues drafts and items. It reads the rules and proposals once, so create one for each task."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.known = KnownRules(store)

    def read_source(self, source: Source, latest: int | None = QUICK_CALLS) -> list[SubmitResult]:
        """Reads a source, stores its items and submits its drafts. `latest` limits the proof, as in `prove`."""
        found = list(source.read())

        def store_items() -> None:
            for item in (one for one in found if isinstance(one, Item)):
                self._store_item(item)
            source.save_read_position()

        return self.submit([one for one in found if isinstance(one, Draft)], latest, beside=store_items)

    def submit(
        self,
        drafts: Sequence[Draft],
        latest: int | None = None,
        *,
        dry_run: bool = False,
        all_or_none: bool = False,
        beside: Callable[[], None] = lambda: None,
    ) -> list[SubmitResult]:
        """Proves the drafts, and queues those that pass. `beside` runs first in the same transaction."""
        self._add_instruction_quotes(drafts)
        new = [draft for draft in drafts if not self._is_in_force(draft)]
        proofs = dict(zip(map(id, new), prove(self.store, new, latest, self.known) if new else [], strict=True))
        found = [
            SubmitResult(proof, _status_for_proof(proof))
            if (proof := proofs.get(id(draft)))
            else SubmitResult(Proof(draft), "known")
            for draft in drafts
        ]
        if dry_run or (all_or_none and not all(one.proof.ok for one in found)):
            return found
        with self.store.transaction():
            beside()
            for one in found:
                if one.status == "proven":
                    one.status, one.proposal = self._queue_proven_draft(one.proof)
                self._close_drafted_items(one)
        return found

    def _add_instruction_quotes(self, drafts: Sequence[Draft]) -> None:
        """Sets the `quote` of each draft that comes from a line of a tracked instruction file."""
        cited = [
            (draft, line)
            for draft in drafts
            if not (draft.amends or draft.personal) and (line := _instruction_line_of(draft))
        ]
        tracked = instruction_files.tracked_files(self.store.workspace.root, (file for _, (file, _) in cited))
        for draft, (file, quote) in cited:
            draft.rule = draft.rule.with_fields(source=file, quote=quote) if file in tracked else draft.rule

    def _is_in_force(self, draft: Draft) -> bool:
        is_new = draft.was_drafted_automatically and not draft.amends and draft.origin not in _RENEWABLE
        return is_new and self.known.duplicate_in_force(draft.rule) is not None

    def _queue_proven_draft(self, proof: Proof) -> tuple[str, Proposal | None]:
        draft, new = proof.draft, _new_proposal(proof.draft)
        # An import keeps its place beside a rule that it repeats, for the person to choose.
        alike = (
            proof.earlier
            if not draft.was_drafted_automatically
            else []
            if draft.origin in _KEYED
            else self.known.proposals_repeated_by(draft)
        )
        stored = [proposals.by_key(self.store, new.key), *(proposals.get(self.store, one.id) for one in alike)]
        earlier = list({one.id: one for one in stored if one}.values())
        if waiting := next(
            (one for one in earlier if one.status == "pending" and _is_covered_by_pending_proposal(one, new, draft)),
            None,
        ):
            waiting.evidence, waiting.target = (
                merge_evidence(waiting.evidence, new.evidence),
                waiting.target or new.target,
            )
            queueing.put(self.store, waiting)
            self.known.add_proposal(waiting)
            return "queued", waiting
        for one in earlier if draft.was_drafted_automatically else ():
            if one.status == "rejected":
                return "rejected", one
            if one.status == "accepted" and draft.origin not in _RENEWABLE:
                return "known", None
        earlier = [one for one in earlier if one.is_open or one.key == new.key]
        new.evidence = merge_evidence([piece for one in earlier for piece in one.evidence], new.evidence)
        new.target = new.target or next((one.target for one in earlier if one.target.startswith("lesson:")), "")
        queueing.replace(self.store, earlier, new)
        self.known.add_proposal(new, earlier)
        return "queued", new

    def _close_drafted_items(self, submitted: SubmitResult) -> None:
        draft = submitted.proof.draft
        is_answered = submitted.status not in ("unproven", "disputed")
        if submitted.status == "file":
            decisions.add_decisions(
                self.store.workspace, decisions.decisions_for_evidence(self.store.workspace, draft.all_evidence)
            )
        for item in draft.items:
            if submitted.status == "file":
                items.dismiss(self.store, item)
            elif is_answered and draft.origin == "correction" and draft.rule.is_advice and submitted.proposal:
                item.proposal = submitted.proposal.id  # an agent may yet find a matcher for it
                self._store_item(item)
            elif is_answered:
                items.mark_drafted(self.store, item)
            elif draft.was_drafted_automatically and not item.id:
                self._store_item(item)
        quoted = {(piece["conversation"], piece["text"]) for piece in draft.evidence if "message" in piece}
        for item in items.of_kind(self.store, "correction") if quoted and is_answered else ():
            if item.status == "pending" and (item.conversation, item.text) in quoted:
                items.mark_drafted(self.store, item)

    def _store_item(self, item: Item) -> None:
        """Stores an item, or adds its evidence to the one that has its key."""
        if item.id:
            items.update(self.store, item)
        elif not items.add(self.store, item) and item.evidence and (known := items.by_key(self.store, item.key)):
            known.evidence = merge_evidence(known.evidence, item.evidence)
            known.conversations = max(item.conversations, count_conversations(known.evidence))
            items.update(self.store, known)


def redacted_rule(draft: Draft) -> Rule:
    """Returns the draft's rule without secrets, and without new examples that depended on a secret."""
    rule = without_secrets(draft.rule)
    old = without_secrets(draft.amends).examples if draft.amends else {}
    if rule.examples == draft.rule.examples:
        return rule
    untrue = [(side, one) for side, one in examples.failing_examples(rule) if one not in old.get(side, [])]
    kept = {side: [one for one in cases if (side, one) not in untrue] for side, cases in rule.examples.items()}
    return rule.with_fields(examples={side: cases for side, cases in kept.items() if cases})


def _instruction_line_of(draft: Draft) -> tuple[str, str] | None:
    """Returns the file and the text of the first instruction that a draft comes from."""
    found = [(item.file, item.quote) for item in draft.items if item.kind == "instruction"]
    if draft.origin == "instructions":
        found += [
            (piece["source"].rpartition(":")[0], line_without_code_block(piece["text"])) for piece in draft.evidence
        ]
    return next(iter(found), None)


def _status_for_proof(proof: Proof) -> str:
    if not proof.ok:
        return "unproven"
    if proof.draft.amends and not proof.draft.changes and proof.draft.origin not in ("import", "retirement"):
        return "known"
    if _only_repeats_instruction_line(proof.draft):
        return "file"
    return "disputed" if proof.draft.origin in _UNASKED and _is_disputed(proof) else "proven"


def _only_repeats_instruction_line(draft: Draft) -> bool:
    """Returns whether a draft is only advice that repeats a line which the client already loads."""
    is_only_lines = all(item.kind == "instruction" for item in draft.items) and not draft.evidence
    return draft.by_model and draft.rule.is_advice and bool(draft.rule.quote) and is_only_lines and not draft.amends


def _is_disputed(proof: Proof) -> bool:
    cited = proof.cited
    if proof.draft.origin == "request":  # it is meant to speak up often, and must spare the request when it does
        is_off_target = cited.first < cited.asked / 2 or cited.both < _LEAST_ASKED * cited.matched
        return bool(proof.conflicts) or proof.requires_rarely_changed_folder or is_off_target
    return bool(proof.disputes)


def _new_proposal(draft: Draft) -> Proposal:
    rule = redacted_rule(draft)
    if not draft.amends and "source" not in rule.fields:
        files = [item.file for item in draft.items if item.kind == "instruction" and not item.file.startswith("/")]
        reviews = ["review" for piece in draft.all_evidence if "url" in piece]
        rule = rule.with_fields(source=[*files, *reviews, draft.origin][0])
    key = draft.key or f"{draft.origin} {checksum(rule.slug, rule.title, rule.body, rule.fields, draft.personal)}"
    target = f"rule:{draft.amends.slug}" if draft.amends else draft.lesson
    new = Proposal(
        rule, draft.origin, key, merge_evidence([], draft.all_evidence), target, draft.note, personal=draft.personal
    )
    new.amendment = amendment_made_by(replace(draft, rule=rule))
    return new


def _is_covered_by_pending_proposal(waiting: Proposal, new: Proposal, draft: Draft) -> bool:
    """Returns whether a waiting proposal already covers a new one, and so only needs its evidence."""
    if waiting.personal != new.personal:
        return False
    if new.rule.is_advice != waiting.rule.is_advice and not new.amends:
        return new.rule.is_advice
    if draft.was_drafted_automatically:
        return not draft.chosen or waiting.rule == new.rule
    return waiting.key == new.key
