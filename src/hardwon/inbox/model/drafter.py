"""Has a model draft a batch of items. A draft that fails its proof goes back once, and is then kept as advice."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from hardwon.db.database import Store
from hardwon.inbox import grammar
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.model import answer
from hardwon.inbox.model.calling import Model
from hardwon.inbox.model.prompt import Prompts
from hardwon.inbox.proof import soundness
from hardwon.inbox.proof.proving import Proof, prove
from hardwon.model.item import Item
from hardwon.model.redaction import redact
from hardwon.model.rule import MATCHING, Rule
from hardwon.model.strings import one_line, plural


@dataclass
class Drafted:
    """`draft` is as it was written; its proof's may be an amendment. `note` says why it was kept as advice."""

    draft: Draft
    proof: Proof
    answered: answer.Answered
    note: str = ""


class Drafter:
    def __init__(self, store: Store, model: Model, is_taught: bool = False) -> None:
        """What the person teaches may repeat a proposal that they once rejected."""
        self._store, self._model, self._is_taught = store, model, is_taught
        self._prompts = Prompts(store)
        self.calls = 0

    def draft(self, batch: Sequence[Item], progress: Callable[[str], None]) -> Iterator[list[Drafted]]:
        """Yields the proven drafts of each call, so that they can be stored before the next. Raises BadInput."""
        numbered = dict(enumerate(batch, 1))
        first = self._proven(self._ask(self._prompts.first(batch)), numbered)
        yield [one for one in first if one.proof.ok]
        if not (failed := [one for one in first if not one.proof.ok and not one.proof.was_rejected]):
            return
        covered = {number for one in first if one.proof.ok for number in one.answered.numbers}
        wanted = {number for one in failed for number in one.answered.numbers or numbered.keys() - covered}
        again = {number: numbered[number] for number in sorted(wanted)}
        refused = [
            {"file": one.answered.file, "items": one.answered.numbers, "problems": one.proof.problems} for one in failed
        ]
        stored = {one.answered.file for one in first if one.proof.ok}
        if not again:
            return
        progress(f"Sending back {plural(len(failed), 'draft')} that failed the proof ...")
        answers = self._ask(self._prompts.retry(again, refused))
        second = self._proven([one for one in answers if one.file not in stored], again)
        redrafted = {number for one in second for number in one.answered.numbers}
        last = [*second, *(one for one in failed if redrafted.isdisjoint(one.answered.numbers))]
        yield [one for one in last if one.proof.ok] + self._as_advice([one for one in last if not one.proof.ok])

    def _ask(self, prompt: str) -> list[answer.Answered]:
        self.calls += 1
        return answer.read(self._model.ask(prompt))

    def _proven(self, answers: list[answer.Answered], numbered: dict[int, Item]) -> list[Drafted]:
        drafts = []
        for one in answers:
            one.numbers = [number for number in one.numbers or [*numbered] * (len(numbered) == 1) if number in numbered]
            items = [numbered[number] for number in one.numbers]
            amends = next(iter(self._store.rulebook.get_many([item.rule for item in items if item.rule])), None)
            drafts.append(draft := Draft.parse(one.file, "the draft", items, amends))
            draft.problems += ["`items` has no item's number"] * (not items)
        return [Drafted(*found) for found in zip(drafts, self._prove(drafts), answers, strict=True)]

    def _prove(self, drafts: list[Draft]) -> list[Proof]:
        proofs = prove(self._store, drafts)
        for proof in proofs if self._is_taught else ():
            if proof.was_rejected:
                proof.problems, proof.was_rejected = soundness.problems(proof.draft, self._store.config.wrappers), False
        return proofs

    def _as_advice(self, failed: list[Drafted]) -> list[Drafted]:
        """An amendment has no form as advice, so its item stays pending."""
        failed = [one for one in failed if one.draft.items and not (one.draft.amends or one.proof.was_rejected)]
        drafts = [_advice(one.draft) for one in failed]
        return [
            Drafted(draft, proof, one.answered, f"Kept as advice, because the model's draft was refused: {_why(one)}")
            for one, draft, proof in zip(failed, drafts, self._prove(drafts), strict=True)
            if proof.ok
        ]


def as_advice(rule: Rule, folders: Sequence[str] = ()) -> Rule:
    """The files that it watched bring it up, or else the folders that it holds in."""
    watched = [glob for glob in rule.values("paths") if not glob.startswith("!")]
    scope = list(dict.fromkeys(rule.scope or watched or (f"{folder}/**" for folder in folders if folder)))
    kept = {name: value for name, value in rule.fields.items() if name not in MATCHING}
    return Rule(rule.slug, rule.title, rule.body, kept | ({"scope": scope} if scope else {}))


def _advice(draft: Draft) -> Draft:
    """In the item's own words, if the draft could not be read."""
    rule = grammar.draft(draft.items[0].text) if draft.problems else draft.rule
    return replace(draft, rule=as_advice(rule, [item.folder for item in draft.items]), problems=[])


def _why(failed: Drafted) -> str:
    return one_line(redact("; ".join(failed.proof.problems)), 400)
