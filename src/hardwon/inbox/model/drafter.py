"""Has a model draft rules from pending items, and queues those that pass their proof. Failures get one retry."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from filelock import FileLock, Timeout

from hardwon.base.errors import BadInput, LockTimeout
from hardwon.base.strings import one_line, plural
from hardwon.guard.secrets import redact
from hardwon.inbox import digest, grammar, instruction_lines, proposing
from hardwon.inbox.drafting.draft import Draft, as_advice
from hardwon.inbox.model import calling
from hardwon.inbox.model.calling import Model
from hardwon.inbox.model.prompt import Batch, PromptBuilder
from hardwon.inbox.proof import accepted, soundness
from hardwon.inbox.proof.proving import Proof, prove
from hardwon.inbox.queue import Inbox
from hardwon.store import comments, items, messages
from hardwon.store.database import Store
from hardwon.store.items import Item


@dataclass
class ModelDraft:
    """A rule drafted by a model, with its proof.

    `draft` is what the model wrote. The proof's own draft may have been turned into an amendment.
    """

    draft: Draft
    proof: Proof
    answered: calling.RuleFromModel

    @property
    def cited_ids(self) -> list[int | str]:
        return [*self.answered.numbers, *self.draft.because]


class Drafter:
    def __init__(self, store: Store, model: Model, is_taught: bool = False) -> None:
        """Prepares to draft with a model. With `is_taught`, a draft may repeat a proposal that was rejected."""
        self._store, self._model, self._is_taught = store, model, is_taught
        self._prompts = PromptBuilder(store)
        self.calls = 0

    def draft(self, batch: Batch, progress: Callable[[str], None]) -> Iterator[list[ModelDraft]]:
        """Yields the proven drafts of each call, so that they can be stored before the next. Raises BadInput."""
        numbered = dict(enumerate(batch.items, 1))
        first = self._parse_and_prove(self._ask(self._prompts.first_prompt(batch), numbered), numbered)
        good = [one for one in first if one.proof.ok and not one.proof.fixable_dispute_reasons]
        disputed = [one for one in first if one.proof.ok and one.proof.fixable_dispute_reasons]
        failed = [one for one in first if not one.proof.ok and not one.proof.was_rejected]
        yield good
        if not (back := [*failed, *disputed]):
            return
        covered = {number for one in good for number in one.answered.numbers}
        uncited = [one for one in back if one.answered.numbers or not one.draft.because]
        wanted = {number for one in uncited for number in one.answered.numbers or numbered.keys() - covered}
        again = {number: numbered[number] for number in sorted(wanted)}
        if not again and not any(one.draft.because for one in back):
            return
        progress(f"Sending back {plural(len(back), 'draft')} that the proof refused or disputed ...")
        try:
            answers = self._ask(self._prompts.retry_prompt(again, list(map(_problems_for_retry, back))), again)
        except BadInput:
            yield disputed
            raise
        stored = {one.answered.file for one in good}
        second = self._parse_and_prove([one for one in answers if one.file not in stored], again)
        # A disputed draft is better than a fixed one that is broken.
        fixed = {source for one in second if one.proof.ok for source in one.cited_ids}
        kept = [one for one in disputed if fixed.isdisjoint(one.cited_ids)]
        settled = {source for one in kept for source in one.cited_ids}
        second = [one for one in second if one.proof.ok or settled.isdisjoint(one.cited_ids)]
        redrafted = {source for one in second for source in one.cited_ids}
        last = [*second, *kept, *(one for one in failed if redrafted.isdisjoint(one.cited_ids))]
        yield [one for one in last if one.proof.ok] + self._turn_failed_drafts_into_advice(
            [one for one in last if not one.proof.ok]
        )

    def _ask(self, prompt: str, numbered: dict[int, Item]) -> list[calling.RuleFromModel]:
        self.calls += 1
        rules, contradictions = calling.read_answer(self._model.ask(prompt))
        for numbers in contradictions:
            with suppress(BadInput):  # they are no instructions
                instruction_lines.note_contradiction(self._store, [numbered[one] for one in numbers if one in numbered])
        return rules

    def _parse_and_prove(self, answers: list[calling.RuleFromModel], numbered: dict[int, Item]) -> list[ModelDraft]:
        drafts = []
        for one in answers:
            is_only_item = len(numbered) == 1 and "because:" not in one.file
            one.numbers = [
                number for number in one.numbers or ([*numbered] if is_only_item else []) if number in numbered
            ]
            draft = proposing.parse_with_citations(
                self._store, one.file, "the draft", [numbered[number] for number in one.numbers]
            )
            if not (draft.items or draft.because):
                draft.problems.append("`items` has no item's number")
            drafts.append(replace(draft, origin="model"))
        return [ModelDraft(*found) for found in zip(drafts, self._prove(drafts), answers, strict=True)]

    def _prove(self, drafts: list[Draft]) -> list[Proof]:
        proofs = prove(self._store, drafts)
        for proof in proofs if self._is_taught else ():
            if proof.was_rejected:
                proof.problems, proof.was_rejected = (
                    soundness.find_draft_problems(proof.draft, self._store.config.wrappers),
                    False,
                )
        return proofs

    def _turn_failed_drafts_into_advice(self, failed: list[ModelDraft]) -> list[ModelDraft]:
        """Converts drafts that failed their proof to advice.

        A failed amendment is dropped, and its item stays pending.
        """
        failed = [one for one in failed if one.draft.all_evidence and not (one.draft.amends or one.proof.was_rejected)]
        drafts = [
            _to_advice(one.draft, f"Kept as advice, because the model's draft was refused: {_failure_reason(one)}")
            for one in failed
        ]
        proven = zip(drafts, self._prove(drafts), (one.answered for one in failed), strict=True)
        return [ModelDraft(*one) for one in proven if one[1].ok]


def _problems_for_retry(drafted: ModelDraft) -> dict[str, Any]:
    proof = drafted.proof
    found = {"file": drafted.answered.file, "items": drafted.answered.numbers, "problems": proof.problems}
    if not proof.ok:
        return found
    calls = [one["text"] for one in proof.backtest.as_json()["samples"]] if proof.too_broad else []
    return found | {
        "problems": proof.fixable_dispute_reasons,
        "samples": [*proof.history.sample_lines(accepted.SAMPLES), *calls],
    }


def _to_advice(draft: Draft, note: str) -> Draft:
    """Converts a draft to advice. If the model's text could not be parsed, the person's own words are used."""
    rule = (
        grammar.draft_rule(draft.items[0].text if draft.items else draft.evidence[0]["text"])
        if draft.problems
        else draft.rule
    )
    return replace(draft, rule=as_advice(rule, [item.folder for item in draft.items]), problems=[], note=note)


def _failure_reason(failed: ModelDraft) -> str:
    return one_line(redact("; ".join(failed.proof.problems)), 400)


@dataclass
class DraftingResult:
    """Reports what a model drafted.

    Each of `drafted` has its `items`, its `proposal` (None if a rule says it already), a `title` and a `note`.
    """

    items: int = 0
    messages: int = 0
    calls: int = 0
    drafted: list[dict[str, Any]] = field(default_factory=list)


@contextmanager
def lock_unsent_items(store: Store) -> Iterator[list[Batch]]:
    """Takes a lock, and yields batches of the items and messages that have not yet been sent to a model."""
    try:
        with FileLock(os.path.join(store.workspace.private_folder("locks"), "model.lock"), timeout=0):
            waiting = [item for item in items.list_pending(store) if not item.sent]
            yield PromptBuilder(store).batches(waiting, [one for one in digest.uncited_messages(store) if not one.sent])
    except Timeout:
        raise LockTimeout("locked", "another `hardwon learn --model` is running in this project") from None


def draft_and_queue_batches(
    store: Store, model: Model, batches: list[Batch], progress: Callable[[str], None]
) -> DraftingResult:
    """Sends batches to a model, and queues its drafts.

    What each call gave is stored before the next is made. Raises BadInput if one fails.
    """
    drafter, sent = Drafter(store, model), DraftingResult()
    try:
        for place, batch in enumerate(batches, 1):
            progress(f"Batch {place} of {len(batches)}: {describe_batches([batch])} ...")

            def mark_sent(batch: Batch = batch) -> None:
                items.mark_sent_to_model(store, batch.items)
                messages.mark_sent_to_model(store, _ids_of_kind_in_batch(batch, "message"))
                comments.mark_sent_to_model(store, _ids_of_kind_in_batch(batch, "comment"))

            for proven in drafter.draft(batch, progress):
                for one in Inbox(store).submit([one.draft for one in proven], latest=0, beside=mark_sent):
                    draft = one.proof.draft
                    facts = {"items": [item.id for item in draft.items], "proposal": one.proposal and one.proposal.id}
                    sent.drafted.append(facts | {"title": draft.rule.title, "note": draft.note, "status": one.status})
            sent.items, sent.messages = sent.items + len(batch.items), sent.messages + len(batch.messages)
    except BadInput as error:
        kept = f" (kept {plural(len(sent.drafted), 'draft')}; run it again for the rest)" if sent.drafted else ""
        raise BadInput(error.reason, error.message + kept) from None
    sent.calls = drafter.calls
    return sent


def describe_batches(batches: list[Batch]) -> str:
    kinds = Counter(one["id"].partition(":")[0] for batch in batches for one in batch.messages)
    parts = [plural(sum(len(batch.items) for batch in batches), "item")]
    parts += [f"{plural(kinds['message'], 'message')} that you typed"] if kinds["message"] else []
    return ", ".join(parts + ([plural(kinds["comment"], "review comment")] if kinds["comment"] else []))


def _ids_of_kind_in_batch(batch: Batch, kind: Literal["message", "comment"]) -> list[int]:
    """Returns the ids of the messages, or of the comments, that a batch shows."""
    found = [int(one["id"].partition(":")[2]) for one in batch.messages if one["id"].startswith(kind)]
    return found + [piece[kind] for item in batch.items for piece in item.evidence if kind in piece]
