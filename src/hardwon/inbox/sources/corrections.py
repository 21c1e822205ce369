"""Finds the messages in which a person corrected the agent, stated a rule, or complained about a stop."""

from collections.abc import Iterator
from itertools import islice

from hardwon.base.event import Event
from hardwon.base.rule import LIMITS, MATCHERS, Rule
from hardwon.base.strings import checksum
from hardwon.base.text import disputes
from hardwon.base.text.terms import search_terms
from hardwon.base.tool_call import ToolCall
from hardwon.inbox import grammar
from hardwon.inbox.detect import listing
from hardwon.inbox.detect.listing import listed_rules
from hardwon.inbox.drafting.draft import Draft, matcher_fields_of, with_call_example
from hardwon.inbox.proof.backtests import describe_call
from hardwon.inbox.proof.known import KnownRules
from hardwon.inbox.proof.replay import replay
from hardwon.store import calls, events, items, marks, outcomes
from hardwon.store.calls import RecordedCall
from hardwon.store.database import Store
from hardwon.store.items import Evidence, Item, count_conversations

_MARK = "proposed through"
_BATCH = 1000  # corrections to a transaction
_ENOUGH_TERMS = 3  # with fewer, as in "we use pnpm", only the calls before it show what is meant


class CorrectionSource:
    """Reads one batch of new corrections. It drafts a rule only from a clear one, or one said twice."""

    def __init__(self, store: Store, known: KnownRules) -> None:
        self._store, self._known = store, known
        self._through = 0
        self._links: list[tuple[Event, str, str]] = []
        self._drafts: dict[str, Draft] = {}  # by item, so that a draft is proven with all of its evidence
        self._said: dict[str, list[Evidence]] = {}

    def read(self) -> Iterator[Item | Draft]:
        self._through = events.last_id(self._store)
        batch = list(islice(events.events_after(self._store, marks.get(self._store, _MARK, 0), ["correction"]), _BATCH))
        self._through = batch[-1].id if len(batch) == _BATCH else max([self._through, *(one.id for one in batch)])
        found = [one for event in batch for one in self._read_correction(event)]
        drafted = {key for key, draft in self._drafts.items() if not draft.rule.is_advice}
        yield from (one for one in found if not (isinstance(one, Item) and one.key in drafted))
        yield from self._drafts.values()

    def save_read_position(self) -> None:
        for event, kind, slug in self._links:
            events.link_to_rule_or_lesson(self._store, event, kind, f"rule:{slug}")
        marks.put(self._store, _MARK, max(self._through, marks.get(self._store, _MARK, 0)))

    def _read_correction(self, event: Event) -> Iterator[Item | Draft]:
        if "disputes" in event.data:
            yield from self._read_complaint(event)
            return
        if disputes.withdraws_rule(event.problem):
            return
        recent = calls.calls_before(self._store, event.conversation, event.at) if event.conversation else []
        listed = listed_rules(event.problem) if event.source == "person" else []
        for statement in listed or [str(event.data.get("statement", ""))]:
            yield from self._read_statement(event, statement, recent, bool(listed))

    def _read_statement(
        self, event: Event, statement: str, recent: list[RecordedCall], is_listed: bool
    ) -> Iterator[Item | Draft]:
        stated, actions = event.data.get("label") == "rule", [] if is_listed else [past.action for past in recent]
        reading = grammar.interpret_sentence(statement, actions) if statement.strip() else None
        if reading and reading.reason == "question" and stated:
            return
        drafted = with_call_example(reading.rule, actions) if reading and reading.is_rule else None
        if drafted and drafted.is_advice and len(set(search_terms(statement))) < (1 if stated else _ENOUGH_TERMS):
            drafted = None
        is_enforced = reading is not None and not reading.reason
        item = _correction_item(
            event, statement if is_listed and stated else event.problem, stated and drafted is not None, recent
        )
        if rule := self._rule_repeated_by(event, drafted):
            yield from self._draft_for_repeated_correction(event, rule, drafted, actions)
            if is_enforced or not rule.is_advice:
                return
        elif drafted and not listing.is_temporary(event.problem, statement):
            is_plain = stated and (is_enforced or listing.is_standing_instruction(event.problem, statement))
            if is_enforced:
                item.key = f"correction {checksum(matcher_fields_of(drafted))}"
            if self._keep_draft_if_supported(drafted, item, is_plain, is_enforced):
                return
        if event.source == "person":
            yield item

    def _keep_draft_if_supported(self, rule: Rule, item: Item, is_plain: bool, is_enforced: bool) -> bool:
        """Keeps a correction's draft if it is clearly a rule, was said in two conversations, or is already proposed."""
        stored, alike = items.by_key(self._store, item.key), self._known.similar_proposals(rule)
        said = self._said.setdefault(item.key, [*(stored.evidence if stored else [])])
        said += item.evidence
        earlier = [piece for one in alike if one.is_open for piece in one.evidence]
        is_repeated = (
            is_enforced and count_conversations(said + earlier) > 1 and not (stored and stored.status == "dismissed")
        )
        if not (is_plain or is_repeated or item.key in self._drafts or any(one.status == "pending" for one in alike)):
            return False
        if is_plain or item.key not in self._drafts:  # a stated rule is better worded than a passing correction
            rule = rule.with_fields(source="correction")
            key = f"correction {item.event} {checksum(rule.title)}"
            self._drafts[item.key] = Draft(rule, items=[stored or item], origin="correction", key=key)
        self._drafts[item.key].evidence = said
        return True

    def _rule_repeated_by(self, event: Event, drafted: Rule | None) -> Rule | None:
        """Returns the rule that a correction repeats, or None if the person has changed their mind."""
        rule = self._known.duplicate_in_force(drafted) if drafted else None
        rule = rule or self._store.rulebook.get(str(event.data.get("rule", "")))
        return None if rule and drafted and self._known.contradicts(drafted, rule.slug) else rule

    def _draft_for_repeated_correction(
        self, event: Event, rule: Rule, drafted: Rule | None, recent: list[ToolCall]
    ) -> Iterator[Draft]:
        if event.at < outcomes.created_at(self._store, rule):
            if rule.is_advice:  # an enforced rule's precedents are the calls themselves
                self._links.append((event, "precedent", rule.slug))
            return
        ignored = bool(event.data.get("repeated"))
        self._links.append((event, "validated", rule.slug))
        if ignored or event.data.get("label") != "rule":
            self._links.append((event, "violation", rule.slug))
        stronger, how = _strengthened_rule(rule, drafted, recent, ignored)
        if stronger:
            key, note = f"ignored {rule.slug} {checksum(how)}", f"You had to say rule:{rule.slug} again: {how}."
            yield Draft(stronger, rule, evidence=[_event_evidence(event)], origin="ignored", key=key, note=note)

    def _read_complaint(self, event: Event) -> Iterator[Item]:
        """Yields an item for a complaint that a rule is too strict, with the stopped call that it most likely means."""
        if (rule := self._store.rulebook.get(str(event.data["disputes"]))) is None:
            return
        said = set(search_terms(event.problem))
        played = replay(self._store, [rule], calls.of_conversation(self._store, event.conversation))
        stopped = [past for _, past, _ in played if past.at <= event.at]
        named = max(
            stopped, key=lambda past: (len(said.intersection(search_terms(describe_call(past)))), past.id), default=None
        )
        key = (
            f"complaint {checksum(rule.slug, describe_call(named) if named else '', event.problem.casefold().split())}"
        )
        item = _item_from_event("complaint", event.problem, key, event, [named] if named else [])
        item.rule = rule.slug
        yield item


def _strengthened_rule(
    rule: Rule, drafted: Rule | None, recent: list[ToolCall], ignored: bool
) -> tuple[Rule | None, str]:
    """Returns a stricter version of an ignored rule, and a description of the change."""
    if rule.is_advice:
        own = grammar.draft_rule(rule.title, recent)
        if matching := next((one for one in (drafted, own) if one and not one.is_advice), None):
            names = (*MATCHERS, *LIMITS, "enforce", "examples")
            taken = {name: matching.fields[name] for name in names if name in matching.fields}
            return rule.with_fields(**taken), "it can be enforced"
        if ignored and rule.load != "always":
            return rule.with_fields(load="always"), "show it at the start of every conversation"
    elif rule.enforce != "deny" and (ignored or (drafted and drafted.enforce == "deny")):
        return rule.with_fields(enforce="deny"), f"stop the call, in place of `{rule.enforce}`"
    return None, ""


def _correction_item(event: Event, text: str, is_rule: bool, recent: list[RecordedCall]) -> Item:
    """Builds the item for a correction.

    A correction that states a whole rule gets no calls attached, since a draft would have to match one of them.
    """
    words = set(search_terms(text))
    if is_rule and len(words) >= _ENOUGH_TERMS:
        recent = [past for past in recent if len(words.intersection(search_terms(describe_call(past)))) > 1]
        key = checksum(text.casefold().split())
    else:
        key = checksum(text.casefold().split(), [describe_call(past) for past in recent[:1]])
    return _item_from_event("correction", text, f"correction {key}", event, recent)


def _item_from_event(kind: str, text: str, key: str, event: Event, recent: list[RecordedCall]) -> Item:
    item = Item(
        kind, text, key, conversation=event.conversation, event=event.id, at=event.at, evidence=[_event_evidence(event)]
    )
    item.calls, item.conversations = [past.id for past in recent], int(bool(event.conversation))
    return item


def _event_evidence(event: Event) -> Evidence:
    return {"text": event.problem, "at": event.at, "conversation": event.conversation, "event": event.id}
