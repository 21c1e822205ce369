"""The one proof for every draft, whoever wrote it. It goes through the same code as the live guard."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from hardwon.db import call_ids
from hardwon.db.database import Store
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.proof import backtests, existing, item_calls, soundness
from hardwon.inbox.proof.backtests import Backtest
from hardwon.inbox.proof.cited import Cited
from hardwon.inbox.proof.existing import Existing
from hardwon.inbox.proof.known import Known
from hardwon.model import clock
from hardwon.model.errors import BadInput
from hardwon.model.item import joined
from hardwon.model.proposal import Proposal
from hardwon.model.strings import one_line, plural

_BROAD_CALLS, _BROAD_SHARE = 8, 0.1


@dataclass
class Proof:
    """`problems` refuse the draft and say what to mend; `warnings` are for the person to weigh.

    `draft` is as it would be queued: one that repeats a rule has become an amendment. `conflicts` holds the ids of the
    rules and proposals that it contradicts, and `earlier` the open proposals that it repeats. `covered_by` holds the
    slugs of other rules that already stop all its examples.
    """

    draft: Draft
    problems: list[str] = field(default_factory=list)
    backtest: Backtest = field(default_factory=Backtest)
    existing: Existing = field(default_factory=Existing)
    too_broad: bool = False
    conflicts: list[str] = field(default_factory=list)
    earlier: list[Proposal] = field(default_factory=list)
    was_rejected: bool = False
    covered_by: list[str] = field(default_factory=list)
    cited: Cited = field(default_factory=Cited)

    @property
    def ok(self) -> bool:
        return not self.problems

    @property
    def warnings(self) -> list[str]:
        found = ["it may be too broad: many of these calls ran with no objection"] * self.too_broad
        if self.existing.files:
            times = plural(self.existing.matches, "time")
            found.append(f"what it bans is already in {plural(self.existing.files, 'tracked file')}, {times}")
        found += [f"rule:{slug} already stops its examples" for slug in self.covered_by]
        return found + [f"it contradicts {other}" for other in self.conflicts]

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "problems": self.problems,
            "warnings": self.warnings,
            "backtest": self.backtest.as_json(),
            "existing": vars(self.existing),
            "too_broad": self.too_broad,
            "conflicts": self.conflicts,
        } | self.cited.as_json()

    def with_draft(self) -> dict[str, Any]:
        """The draft and its proof, as every command gives them in JSON."""
        draft, proof = self.draft, self.as_json()
        return {
            "rule": draft.rule.slug,
            "title": draft.rule.title,
            "body": draft.rule.body,
            "draft": draft.rule.fields,
            "amends": draft.amends and draft.amends.slug,
            "changes": draft.changes,
            "diff": draft.diff,
            "personal": draft.personal,
            "proof": proof,
        } | {name: proof[name] for name in ("backtest", "too_broad", "conflicts")}

    def lines(self, samples: int = 3) -> list[tuple[str, str]]:
        """The proof in words. Each line comes with its kind: "result", "sample", "warning" or "problem"."""
        rule, lines = self.draft.rule, []
        if not self.draft.problems:
            result = "Advice: it is shown when it matters, and stops nothing."
            summary = self.backtest.summary
            summary = summary.replace("stopped", "spoken up at", 1) if rule.enforce in ("remind", "warn") else summary
            lines.append(("result", result if rule.is_advice else f"It {summary}."))
            if asked := self.cited.in_words(rule.is_advice):
                lines.insert(0, ("result", asked))
        for one in self.backtest.as_json(samples)["samples"]:
            lines.append(("sample", f"{clock.local_day(one['at'])}  {one_line(one['text'], 90)}"))
        for warning in self.warnings:
            lines.append(("warning", f"{warning[0].upper()}{warning[1:]}."))
            for one in self.existing.samples[:samples] if "tracked file" in warning else ():
                lines.append(("sample", one_line(f"{one['path']}:{one['line']}  {one['text']}", 110)))
        return lines + [("problem", f"Not proven: {problem}") for problem in self.problems]


def prove(store: Store, drafts: Sequence[Draft], latest: int | None = None, known: Known | None = None) -> list[Proof]:
    """Changes nothing. Give all drafts at once: each call and each file is read once for all of them.

    `latest` is for a quick first look: what is not cached is tried on so many calls, and on no files. With 0, no
    call is replayed.
    """
    known = known or Known(store)
    proofs = [Proof(draft, soundness.problems(draft, store.config.wrappers)) for draft in drafts]
    readable = [proof for proof in proofs if not proof.draft.problems]
    for proof in readable:
        _compare(proof, known)
    for proof, conflicts in zip(readable, known.conflicts([proof.draft for proof in readable]), strict=True):
        proof.conflicts = conflicts
    rules = [proof.draft.rule for proof in readable]
    if latest != 0:
        tested, scanned = backtests.run(store, rules, latest), existing.scan(store, rules, only_cached=bool(latest))
        replayed = cache(lambda calls: call_ids.count_conversations(store, latest if calls == latest else None))
        for proof, backtest, found in zip(readable, tested, scanned, strict=True):
            proof.backtest, proof.existing = backtest, found
            evidence = [*proof.draft.all_evidence, *(piece for one in proof.earlier for piece in one.evidence)]
            proof.too_broad = _is_too_broad(store, backtest, evidence)
            first_hits = call_ids.first_by_conversation(store, backtest.hits)
            proof.cited = Cited.of(joined([], evidence), first_hits, replayed(backtest.actions))
    written = [proof for proof in readable if not proof.draft.is_found]
    for item in {item.key: item for proof in written for item in proof.draft.items}.values():
        answering = [proof for proof in written if item in proof.draft.items]
        checked = item_calls.problems(store, item, [proof.draft.rule for proof in answering])
        for proof, problems in zip(answering, checked, strict=True):
            proof.problems += problems
    return proofs


def require_proven(proofs: list[Proof]) -> None:
    if problems := [problem for proof in proofs for problem in proof.problems]:
        raise BadInput("unproven", f"not proven: {'; '.join(problems)}")


def _compare(proof: Proof, known: Known) -> None:
    draft = proof.draft
    if draft.proposal is None and not draft.is_found:
        if draft.amends is None and proof.ok:
            draft = proof.draft = known.as_amendment(draft)
        earlier, proof.covered_by = known.earlier(draft), known.covering(draft)
        proof.earlier = list({one.id: one for one in (*earlier, *draft.supersedes) if one.is_open}.values())
        is_waiting = any(one.status == "pending" for one in earlier)
        if draft.by_model and not is_waiting and (rejected := [one for one in earlier if one.status == "rejected"]):
            number, proof.was_rejected = rejected[-1].id, True
            proof.problems.append(
                f"the person rejected this as proposal {number}, so do not propose it again"
                f" (they can reopen it with `hardwon review --undo {number}`)"
            )


def _is_too_broad(store: Store, backtest: Backtest, evidence: list[dict[str, Any]]) -> bool:
    """Whether it matches much that ran with no objection after it in the same conversation."""
    limit = max(_BROAD_CALLS, _BROAD_SHARE * backtest.actions)
    if len(backtest.hits) < limit:
        return False
    objections = {piece["conversation"]: piece["at"] for piece in evidence if piece.get("conversation")}
    return call_ids.count_unopposed(store, backtest.hits, objections) >= limit
