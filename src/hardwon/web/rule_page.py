"""A rule's page: where it came from, what it has done, and a person's word on it."""

from starlette.responses import Response

from hardwon.curate import archiving, metrics, rule_feedback
from hardwon.db import activity, lookup
from hardwon.db.database import Store
from hardwon.model.errors import BadInput, HardwonError
from hardwon.model.rule import Rule
from hardwon.web import charts
from hardwon.web.overview import WEEKS
from hardwon.web.paging import Page
from hardwon.web.rendering import rule_url
from hardwon.web.request_context import Message, RequestContext, expected
from hardwon.workflows import describing
from hardwon.workflows.describing import Json

PAGE_SIZE = 8


def show(request: RequestContext, error: HardwonError | None = None) -> Response:
    store = request.store
    facts = describing.show(store, f"rule:{request.path['slug']}")
    target, rule = facts["id"], Rule(facts["rule"], facts["title"], facts["body"], facts["fields"])
    fired = Page(request.query, activity.count_firings(store, target), PAGE_SIZE, "firings")
    changed = Page(request.query, len(facts["history"]), PAGE_SIZE, "history")
    weeks = metrics.weekly(store, WEEKS, target)
    return request.page(
        "rule_page.html",
        error,
        rule=rule,
        facts=facts,
        curve=_curve(store, rule, facts),
        saves=charts.bars(weeks, "saves", "repeated"),
        repeated=charts.bars(weeks, "repeated", "saves"),
        fired=fired,
        firings=activity.firings(store, target, fired.start, fired.size),
        wrong=activity.marked_wrong(store, target),
        changed=changed,
        history=changed.of(facts["history"][::-1]),
        reason=request.form.get("reason", ""),
    )


def change(request: RequestContext) -> Response:
    item = lookup.find(request.store, request.path["slug"], "rule")
    try:
        return request.redirect(rule_url(item.name), _change(request.store, item.id, request.form))
    except Exception as error:
        return show(request, expected(error))


def _change(store: Store, target: str, form: dict[str, str]) -> Message:
    match form.get("do"), form.get("firing", ""), form.get("reason", "").strip():
        case "confirm", _, _:
            rule_feedback.confirm(store, target)
            return Message("Confirmed: its confidence is restored.")
        case "archive", _, "":
            raise BadInput("missing_reason", "say why it is archived, for the history")
        case "archive", _, reason:
            return Message(f"Archived to `{archiving.archive(store, target, reason).dest_path}`.")
        case "restore", _, reason:
            return Message(f"Restored to `{archiving.restore(store, target, reason).dest_path}`.")
        case "wrong", firing, _ if firing.isdecimal():
            marked = rule_feedback.mark_wrong(store, target, int(firing[:18]))
            if marked["still_fires"]:
                narrow = f"narrow its pattern or add `unless` in `{marked['path']}`"
                return Message(f"Marked as wrong. The rule still matches that call: {narrow}.", "warn")
            return Message("Marked as wrong. The call is now an example that must pass.")
    raise BadInput("bad_arguments", "a rule can be confirmed, archived or restored, or a firing marked as wrong")


def _curve(store: Store, rule: Rule, facts: Json) -> charts.Curve:
    """The roll-ups know a validation's day; only of the latest, which may be the team's, do they know the time."""
    latest = facts["last_validated"] or ""
    days = [day for day in activity.validated_days(store, facts["id"]) if day < latest[:10]]
    validations = [f"{day}T12:00:00.000Z" for day in days] + [latest] * bool(latest)
    return charts.curve(
        rule.confidence, store.config.decay_rate, rule.created or facts["origin"]["created"], validations
    )
