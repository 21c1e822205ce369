"""Proves a draft: tries it on its examples, past calls, commits and files, with the same code as the live guard."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from hardwon.base import clock
from hardwon.base.commit_log import CommitLog
from hardwon.base.errors import BadInput
from hardwon.base.rule import Rule
from hardwon.base.strings import one_line, plural
from hardwon.guard import tasks
from hardwon.guard.matchers import requires
from hardwon.guard.shell.patterns import Pattern
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.proof import accepted, backtests, existing, soundness
from hardwon.inbox.proof.accepted import CommitMatches
from hardwon.inbox.proof.backtests import Backtest
from hardwon.inbox.proof.evidence import (
    EvidenceCounts,
    matched_comments,
    problems_with_cited_calls,
    problems_with_cited_comments,
)
from hardwon.inbox.proof.existing import ExistingBreaches
from hardwon.inbox.proof.known import KnownRules
from hardwon.store import calls
from hardwon.store.calls import (
    count_conversations,
    count_of_kind,
    count_without_objection,
    earliest_time_by_conversation,
)
from hardwon.store.database import Store
from hardwon.store.items import Evidence, merge_evidence
from hardwon.store.proposals import Proposal

_BROAD_CALLS, _BROAD_SHARE = 8, 0.1
_DISPUTING_COMMITS, _DISPUTING_SHARE = 3, 0.01
_USUAL_SHARE = 2 / 3  # of the accepted commits
_ENOUGH = 50  # commits or calls


@dataclass
class Proof:
    """The result of proving a draft.

    `problems` refuse the draft and say what to fix; `warnings` are for the person to weigh.

    `draft` is as it would be queued: one that repeats a rule has become an amendment. `conflicts` holds the ids of the
    rules and proposals that it contradicts, and `earlier` the open proposals that it repeats. `covered_by` holds the
    slugs of other rules that already stop all its examples. `calls_tried` counts past calls of its kind, as far as the
    verdict needs, and `missing_folder` is one that it guards and that the project never had.
    """

    draft: Draft
    problems: list[str] = field(default_factory=list)
    backtest: Backtest = field(default_factory=Backtest)
    existing: ExistingBreaches = field(default_factory=ExistingBreaches)
    too_broad: bool = False
    conflicts: list[str] = field(default_factory=list)
    earlier: list[Proposal] = field(default_factory=list)
    was_rejected: bool = False
    covered_by: list[str] = field(default_factory=list)
    cited: EvidenceCounts = field(default_factory=EvidenceCounts)
    history: CommitMatches = field(default_factory=CommitMatches)
    calls_tried: int = 0
    missing_folder: str = ""
    scripts: list[str] = field(default_factory=list)  # of the project, that mention a command which it bans

    @property
    def ok(self) -> bool:
        return not self.problems

    @property
    def requires_rarely_changed_folder(self) -> bool:
        """Returns whether a draft guessed from a request requires a change in a folder that few commits touch."""
        tried, required = self.history.tried, requires.required_steps(self.draft.rule.values("requires"))
        is_guess = self.draft.origin == "request" and any(one.endswith("/**") for _, globs in required for one in globs)
        return is_guess and tried >= _ENOUGH and self.history.matched > _USUAL_SHARE * tried

    @property
    def fixable_dispute_reasons(self) -> list[str]:
        """Returns the reasons why the draft is disputed that its author could fix by narrowing it."""
        found, history = [], self.history
        is_often = history.matched >= _DISPUTING_COMMITS and history.matched > _DISPUTING_SHARE * history.commits
        if is_often and self.draft.rule.enforce == "deny":
            found.append(f"it would have denied {plural(history.matched, 'commit')} that the maintainers accepted")
        if self.requires_rarely_changed_folder:
            found.append("it may be too broad: most commits that the maintainers accepted leave this step out")
        if self.too_broad:
            found.append("it may be too broad: many of these calls ran with no objection")
        if self.missing_folder:
            found.append(f"this project never had a folder `{self.missing_folder}`")
        return found

    @property
    def disputes(self) -> list[str]:
        return self.fixable_dispute_reasons + [f"it contradicts {other}" for other in self.conflicts]

    @property
    def verdict(self) -> str:
        if self.disputes:
            return "disputed"
        if self.draft.retires:
            return "proven"
        is_tried = (self.history.concerned and self.history.tried >= _ENOUGH) or self.calls_tried >= _ENOUGH
        return "proven" if self.ok and (is_tried or self.cited.preceded or self.cited.both) else "untried"

    @property
    def verdict_in_words(self) -> str:
        if self.disputes:
            return f"Disputed: {'; '.join(self.disputes)}."
        if self.verdict == "proven":
            return "Proven."
        if self.history.pending:
            return "Untried so far."
        is_little = self.history.concerned or self.calls_tried
        return f"Untried: there was {'too little' if is_little else 'nothing'} to try it on."

    @property
    def how_to_narrow(self) -> str:
        """Returns a message that tells the drafter why the draft is disputed, or empty if it is not."""
        if not self.fixable_dispute_reasons:
            return ""
        return (
            f"Disputed: {'; '.join(self.fixable_dispute_reasons)}. Narrow it as the guide says, and propose it again."
        )

    @property
    def warnings(self) -> list[str]:
        return [
            *self.fixable_dispute_reasons,
            *self.minor_warnings,
            *(f"it contradicts {other}" for other in self.conflicts),
        ]

    @property
    def minor_warnings(self) -> list[str]:
        found = []
        if self.existing.files:
            times = plural(self.existing.matches, "time")
            found.append(f"what it bans is already in {plural(self.existing.files, 'tracked file')}, {times}")
        if self.scripts:
            found.append(f"these scripts mention what it bans: {', '.join(self.scripts[:10])}")
        return found + [f"rule:{slug} already stops its examples" for slug in self.covered_by]

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "problems": self.problems,
            "warnings": self.warnings,
            "backtest": self.backtest.as_json(),
            "existing": vars(self.existing),
            "too_broad": self.too_broad,
            "conflicts": self.conflicts,
            "history": vars(self.history),
            "verdict": self.verdict,
            "disputes": self.disputes,
        } | self.cited.as_json()

    def as_json_with_draft(self) -> dict[str, Any]:
        """Returns the draft and its proof as JSON."""
        draft, proof = self.draft, self.as_json()
        return {
            "rule": draft.rule.slug,
            "title": draft.rule.title,
            "body": draft.rule.body,
            "draft": draft.rule.fields,
            "amends": draft.amends and draft.amends.slug,
            "retires": draft.retires,
            "changes": draft.changes,
            "diff": draft.diff,
            "personal": draft.personal,
            "proof": proof,
        } | {name: proof[name] for name in ("backtest", "too_broad", "conflicts", "verdict")}

    def report_lines(self, samples: int = 3) -> list[tuple[str, str]]:
        """Returns the proof in words. Each line comes with its kind: "result", "sample", "warning" or "problem"."""
        rule, lines = self.draft.rule, list[tuple[str, str]]()
        if self.draft.retires and self.ok:
            return lines
        if self.ok and (self.disputes or not rule.is_advice):
            lines.append(("warning" if self.disputes else "result", self.verdict_in_words))
        if asked := self.cited.in_words(rule.is_advice):
            lines.append(("result", asked))
        if rule.is_advice and not self.draft.problems:
            lines.append(("result", "Advice: it is shown when it matters, and stops nothing."))
        elif self.backtest.actions:
            summary = self.backtest.summary
            summary = summary.replace("stopped", "spoken up at", 1) if rule.enforce in ("remind", "warn") else summary
            lines.append(("result", f"It {summary}."))
        for one in self.backtest.as_json(samples)["samples"]:
            lines.append(("sample", f"{clock.local_day(one['at'])}  {one_line(one['text'], 90)}"))
        if self.history.summary:
            lines.append(("result", self.history.summary))
        lines += [("sample", one_line(line, 180)) for line in self.history.sample_lines(samples)]
        for caution in self.minor_warnings:
            lines.append(("warning", f"{caution[0].upper()}{caution[1:]}."))
            for one in self.existing.samples[:samples] if "tracked file" in caution else ():
                lines.append(("sample", one_line(f"{one['path']}:{one['line']}  {one['text']}", 110)))
        return lines + [("problem", f"Not proven: {problem}") for problem in self.problems]


def prove(
    store: Store, drafts: Sequence[Draft], latest: int | None = None, known: KnownRules | None = None
) -> list[Proof]:
    """Proves drafts without storing anything. Pass them together, so that each call and file is read only once.

    Results that are not cached are computed from the latest `backtests.LATEST_CALLS` calls and the conversations that
    the drafts cite. `latest` asks for a quick first look: only that many calls, and no files or commits. With 0, no
    call is replayed.
    """
    known = known or KnownRules(store)
    proofs = [Proof(draft, soundness.find_draft_problems(draft, store.config.wrappers)) for draft in drafts]
    readable = [proof for proof in proofs if not (proof.draft.problems or proof.draft.retires)]
    for proof in readable:
        _compare_with_known(proof, known)
        bans = [
            entry for entry in proof.draft.rule.entries if entry.kinds == ("command",) and not entry.values("requires")
        ]
        words = [Pattern(text).prefilter_words() for entry in bans for text in entry.values("command")]
        proof.scripts = tasks.scripts_mentioning(list(filter(None, words)), store.workspace.root) if words else []
    for proof, conflicts in zip(readable, known.conflicts([proof.draft for proof in readable]), strict=True):
        proof.conflicts = conflicts
    rules = [proof.draft.rule for proof in readable]
    if latest != 0:
        window, total = latest or backtests.LATEST_CALLS, calls.count(store)
        pieces = (
            [piece for proof in readable for piece in proof.draft.all_evidence]
            if window >= backtests.LATEST_CALLS
            else []
        )
        cited = sorted({piece["conversation"] for piece in pieces if piece.get("conversation")})
        tested, scanned = (
            backtests.backtest_on_calls(store, rules, window, cited),
            existing.find_existing_breaches(store, rules, bool(latest)),
        )
        replayed = cache(lambda count: count_conversations(store, window if count < total else None, cited))
        for proof, backtest, found in zip(readable, tested, scanned, strict=True):
            proof.backtest, proof.existing = backtest, found
            evidence = [*proof.draft.all_evidence, *(piece for one in proof.earlier for piece in one.evidence)]
            proof.too_broad = _is_too_broad(store, backtest, evidence)
            first_hits = earliest_time_by_conversation(store, backtest.hits)
            on_lines = len(matched_comments(proof.draft.rule, evidence := merge_evidence([], evidence)))
            proof.cited = EvidenceCounts.from_evidence(evidence, first_hits, replayed(backtest.actions), on_lines)
        add_verdict_evidence(store, readable, only_cached=latest is not None and not store.may_wait)
    written = [proof for proof in readable if not proof.draft.was_drafted_automatically]
    for proof in written:
        proof.problems += problems_with_cited_comments(proof.draft.rule, proof.draft.all_evidence)
    for item in {item.key: item for proof in written for item in proof.draft.items}.values():
        answering = [proof for proof in written if item in proof.draft.items]
        checked = problems_with_cited_calls(store, item, [proof.draft.rule for proof in answering])
        for proof, problems in zip(answering, checked, strict=True):
            proof.problems += problems
    return proofs


def proofs_of_replayed_rules(store: Store, rules: Sequence[Rule], calls_tried: Sequence[int]) -> list[Proof]:
    """Builds proofs, with verdicts, for rules in force that `backtest` has already replayed over the calls."""
    proofs = [Proof(Draft(rule), backtest=Backtest(count)) for rule, count in zip(rules, calls_tried, strict=True)]
    add_verdict_evidence(store, proofs)
    return proofs


def add_verdict_evidence(store: Store, proofs: list[Proof], only_cached: bool = False) -> None:
    """Adds what a verdict needs to each proof: matches in past commits, calls tried, and any nonexistent folder."""
    log, counted = CommitLog(store.workspace), cache(lambda kind: count_of_kind(store, kind, 20 * _ENOUGH))
    for proof, found in zip(
        proofs, accepted.backtest_on_commits(store, log, [one.draft.rule for one in proofs], only_cached), strict=True
    ):
        rule, tested = proof.draft.rule, proof.backtest
        of_kind = max((counted(kind) for entry in rule.entries for kind in entry.kinds), default=0)
        proof.history, proof.calls_tried = found, max(0, min(of_kind, tested.actions - len(tested.unknown)))
        if proof.draft.origin != "starter" and rule.source != "starter" and not proof.draft.personal:
            proof.missing_folder = existing.folder_that_never_existed(store, log, rule, only_cached)


def require_proven(proofs: list[Proof]) -> None:
    if problems := [problem for proof in proofs for problem in proof.problems]:
        raise BadInput("unproven", f"not proven: {'; '.join(problems)}")


def _compare_with_known(proof: Proof, known: KnownRules) -> None:
    draft = proof.draft
    if draft.proposal is None and not draft.was_drafted_automatically:
        if draft.amends is None and proof.ok:
            draft = proof.draft = known.as_amendment(draft)
        earlier, proof.covered_by = known.proposals_repeated_by(draft), known.rules_covering(draft)
        proof.earlier = list({one.id: one for one in (*earlier, *draft.supersedes) if one.is_open}.values())
        is_waiting = any(one.status == "pending" for one in earlier)
        if draft.by_model and not is_waiting and (rejected := [one for one in earlier if one.status == "rejected"]):
            number, proof.was_rejected = rejected[-1].id, True
            proof.problems.append(
                f"the person rejected this as proposal {number}, so do not propose it again"
                f" (they can reopen it with `hardwon review --undo {number}`)"
            )


def _is_too_broad(store: Store, backtest: Backtest, evidence: list[Evidence]) -> bool:
    """Returns whether a draft matches many past calls that nobody objected to."""
    limit = max(_BROAD_CALLS, _BROAD_SHARE * backtest.actions)
    if len(backtest.hits) < limit:
        return False
    objections = {piece["conversation"]: piece["at"] for piece in evidence if piece.get("conversation")}
    return count_without_objection(store, backtest.hits, objections) >= limit
