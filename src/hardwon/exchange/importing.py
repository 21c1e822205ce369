"""Implements `import`: each rule of a pack is put in force, queued for review, or skipped as known."""

import difflib
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from hardwon.base import clock
from hardwon.base.errors import BadInput
from hardwon.base.rule import Rule
from hardwon.base.strings import one_line
from hardwon.exchange import existing_rules, records
from hardwon.exchange.existing_rules import ExistingRules, filename_safe_slug
from hardwon.exchange.packs import Pack
from hardwon.exchange.records import ImportedRule
from hardwon.guard.secrets import redact
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.drafting.similarity import SimilarityIndex
from hardwon.inbox.grammar import parse_title
from hardwon.inbox.proof import soundness
from hardwon.inbox.queue import Inbox
from hardwon.inbox.sources.imports import ImportSource, import_identity
from hardwon.rules import rulefile
from hardwon.rules.rulefile import without_secrets
from hardwon.store import events, file_transaction, rule_changes
from hardwon.store.database import Store
from hardwon.store.file_transaction import FileTransaction

_PROVENANCE = ("imported_from", "imported_id", "imported_at", "imported_commit", "import_hash")
_UNSAID = (*_PROVENANCE, "imported_before", "created", "confidence", "source", "quote")  # alone, no update
Json = dict[str, Any]


@dataclass
class ImportResult:
    """Reports the outcome of an import.

    `queued` counts new proposals. `lowered` holds the rules that warn until a person confirms their level.

    `dropped` holds the rules in force that came from this origin, and that it no longer has.
    """

    origin: str
    trust: float
    skipped: list[Json]
    imported: int = 0
    queued: int = 0
    unchanged: int = 0
    rules: list[str] = field(default_factory=list)
    conflicts: list[Json] = field(default_factory=list)
    duplicates: list[Json] = field(default_factory=list)
    updates: list[Json] = field(default_factory=list)
    lowered: list[Json] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)


def import_pack(store: Store, pack: Pack, least_trust: float, confirmed: bool, dry_run: bool) -> ImportResult:
    """Imports a pack of rules. `confirmed` means that a person approved the rules' levels and any updates."""
    with file_transaction.transaction(store, dry_run) as changing:
        taking = _Importer(changing, pack, least_trust, confirmed)
        uses = Counter(entry.id for entry in pack.entries)
        for entry in pack.entries:
            name = entry.id if entry.id and uses[entry.id] == 1 else _id_and_title_key(entry)
            try:
                taking.import_entry(entry, name)
            except BadInput as error:
                if error.reason not in ("bad_rule", "too_large", "unproven"):
                    raise
                taking.done.skipped.append({"file": entry.file, "line": entry.line, "reason": redact(error.message)})
        taking.queue_for_review()
        if not (pack.is_filtered or pack.skipped):
            taking.done.dropped = taking.rules_dropped_from_pack()
    store.checkpoint()
    return taking.done


class _Importer:
    def __init__(self, changing: FileTransaction, pack: Pack, least_trust: float, confirmed: bool) -> None:
        self.changing, self.store, self.pack, self.confirmed = changing, changing.store, pack, confirmed
        self.done = ImportResult(pack.origin, pack.trust_score, list(pack.skipped))
        self.distrust = (
            f"Its trust, {pack.trust_score}, is below {least_trust}." if pack.trust_score < least_trust else ""
        )
        self.existing = ExistingRules(self.store, import_identity)
        self.in_force = {rule.slug: rule for rule in self.store.rulebook.all()}
        self.similar = SimilarityIndex(self.in_force.items())
        self.held = ImportSource(self.store, pack.origin)
        self.met: set[str] = set()

    def rules_dropped_from_pack(self) -> list[str]:
        if self.pack.origin == "stdin":  # one piped file says nothing of the last
            return []
        theirs = (rule for rule in self.in_force.values() if rule.fields.get("imported_from") == self.pack.origin)
        return [rule.slug for rule in theirs if import_identity(rule) not in self.met]

    def import_entry(self, entry: ImportedRule, name: str) -> None:
        rule = self._with_provenance(entry.rule, redact(name))
        slug = self.existing.slug_imported_from(import_identity(rule))
        own = self.in_force.get(slug)
        if own and name == entry.id != entry.rule.slug and _is_unrelated_rule(own, rule):
            # Every workspace has an R-001, and exporters that give no name look alike.
            self.import_entry(entry, _id_and_title_key(entry))
            return
        self.met.add(import_identity(rule))
        if not slug:
            self._add_new(entry, rule)
        elif own and own.fields.get("import_hash", rule.fields["import_hash"]) != rule.fields["import_hash"]:
            self._update_existing(Rule(slug, rule.title, rule.body, {"created": own.created} | rule.fields), own)
        else:
            self._note_duplicate(rule, slug)
            if own and existing_rules.was_lowered_to_warn(own, rule) and self.confirmed:
                existing_rules.restore_level(self.changing, own)
                self.done.restored.append(slug)
            elif own and existing_rules.was_lowered_to_warn(own, rule):
                self.done.lowered.append(existing_rules.level_summary(slug, rule))

    def _add_new(self, entry: ImportedRule, rule: Rule) -> None:
        key = f"import {import_identity(rule)} {rule.fields['import_hash']}"
        twin = self.in_force.get(rule.slug)
        if self.held.proposal_status(key) == "rejected" or (
            twin and _without_provenance(twin) == _without_provenance(rule)
        ):
            self._note_duplicate(rule, twin.slug if twin else "")
            return
        soundness.require_valid_draft(Draft(rule), self.store.config.wrappers)
        opposed = self.similar.conflicts(rule)
        alike = [] if opposed else self.similar.duplicates(rule)
        if opposed or alike or self.distrust:
            note = (
                self._describe_similar_rule("contradicts", opposed)
                or self._describe_similar_rule("repeats", alike)
                or self.distrust
            )
            self.held.add_for_review(rule, key, note)
            if opposed or alike:
                (self.done.conflicts if opposed else self.done.duplicates).append(
                    _similar_rule_report_row(rule, opposed or alike, key)
                )
            return
        rule.slug = self.existing.reserve_slug(import_identity(rule), without_secrets(rule).slug)
        fit = rule if self.confirmed else existing_rules.lower_to_warn(rule)
        written = rule_changes.create(self.changing, fit, "imported", f"from {self.pack.origin}")[0]
        self.held.close_proposal(written, key)
        if validation := entry.validation_event(f"rule:{written.slug}"):
            events.add(self.store, validation)
        self.in_force[written.slug] = written
        self.similar.add(written.slug, rule)
        self.done.imported += 1
        self.done.rules.append(written.slug)
        if fit is not rule:
            self.done.lowered.append(existing_rules.level_summary(written.slug, rule))

    def _update_existing(self, rule: Rule, own: Rule) -> None:
        key = f"import {import_identity(rule)} {rule.fields['import_hash']} over {own.fields['import_hash']}"
        if self.held.proposal_status(key) == "rejected":
            self._note_duplicate(rule, own.slug)
            return
        soundness.require_valid_draft(Draft(rule, own), self.store.config.wrappers)
        opposed = self.similar.conflicts(rule)
        before, after = (
            rulefile.render(_without_provenance(one)).splitlines()
            for one in (own, rule_changes.validate_and_render(rule, rule.slug)[0])
        )
        diff = [line for line in list(difflib.unified_diff(before, after, n=0, lineterm=""))[2:] if line[0] in "+-"]
        applied = self.confirmed and not (opposed or self.distrust)
        if applied:
            self.held.close_proposal(
                rule_changes.amend_to_match(self.changing, rule, f"updated from {self.pack.origin}"), key
            )
            self.similar.add(own.slug, rule)
        else:
            note = f"An update of rule:{own.slug}: {one_line(' '.join(diff), 300)}"
            self.held.add_for_review(rule, key, note, own)
        if opposed:
            self.done.conflicts.append(_similar_rule_report_row(rule, opposed, key))
        self.done.updates.append({"rule": own.slug, "diff": diff, "applied": applied, "proposal": key})

    def _note_duplicate(self, rule: Rule, slug: str) -> None:
        self.done.unchanged += 1
        if slug:
            self.done.duplicates.append(_similar_rule_report_row(rule, [slug], ""))

    def queue_for_review(self) -> None:
        """Queues the imported rules that need review, and adds their proposal ids to the import report."""
        submitted = Inbox(self.store).read_source(self.held, latest=0)
        ids = {one.proof.draft.key: one.proposal and one.proposal.id for one in submitted}
        self.done.queued = sum(
            bool(number) and self.held.proposal_status(key) != "pending" for key, number in ids.items()
        )
        for listed in (*self.done.conflicts, *self.done.duplicates, *self.done.updates):
            listed["proposal"] = ids.get(listed["proposal"])

    def _describe_similar_rule(self, verb: str, slugs: list[str]) -> str:
        return f"It {verb} rule:{slugs[0]} ({one_line(self.in_force[slugs[0]].title, 60)})." if slugs else ""

    def _with_provenance(self, rule: Rule, name: str) -> Rule:
        fields = {"source": "import"} | {key: value for key, value in rule.fields.items() if key not in _PROVENANCE}
        fields.pop("quote", None)  # it is a line of another project
        if earlier := {key: rule.fields[key] for key in _PROVENANCE if key in rule.fields}:
            before = fields.get("imported_before")
            fields["imported_before"] = [*(before if isinstance(before, list) else []), earlier]
        said = _without_provenance(rule)
        ours = (
            self.pack.origin,
            name,
            clock.today(),
            self.pack.commit,
            records.short_json_hash(said.title, said.body, said.fields),
        )
        fields |= {key: value for key, value in zip(_PROVENANCE, ours, strict=True) if value}
        return Rule(filename_safe_slug(rule.slug), rule.title, rule.body, fields)


def _id_and_title_key(entry: ImportedRule) -> str:
    return f"{entry.id} {records.short_json_hash(entry.rule.title)}".strip()


def _is_unrelated_rule(one: Rule, other: Rule) -> bool:
    shared = (
        one.title == other.title
        or one.body == other.body != ""
        or parse_title(one.title).terms & parse_title(other.title).terms
    )
    return not shared


def _without_provenance(rule: Rule) -> Rule:
    return Rule(rule.slug, rule.title, rule.body, {k: v for k, v in rule.fields.items() if k not in _UNSAID})


def _similar_rule_report_row(rule: Rule, slugs: list[str], key: str) -> Json:
    """Builds the import report's row for a rule that resembles existing rules.

    `proposal` holds a temporary key, which is replaced by the proposal's id once the rule is queued.
    """
    return {"id": rule.fields["imported_id"], "title": redact(rule.title), "rules": slugs[:10], "proposal": key}
