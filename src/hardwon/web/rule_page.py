"""A rule's page: where it came from, what it has done, and a person's decisions on it."""

from starlette.responses import Response

from hardwon.curate import metrics, rule_feedback
from hardwon.db import activity, archiving, file_transaction, lookup, rule_changes
from hardwon.db.database import Store
from hardwon.db.lookup import Item
from hardwon.model.errors import BadInput, HardwonError
from hardwon.model.rule import Rule
from hardwon.web import charts, firings, rule_editing
from hardwon.web.editor import QUICK_CALLS, Editor, refusal
from hardwon.web.overview import WEEKS
from hardwon.web.paging import Page
from hardwon.web.rendering import rule_url
from hardwon.web.request_context import Message, RequestContext, expected
from hardwon.workflows import describing
from hardwon.workflows.describing import Json

PAGE_SIZE = 8
_EDITS = ("save", "test", "add")


def show(request: RequestContext, error: HardwonError | None = None, editor: Editor | None = None) -> Response:
    """Renders a rule's page. `editor` holds what was posted, if that was an edit."""
    store, item = request.store, _item(request)
    is_editing = editor is not None or "edit" in request.query
    if editor is None and not item.archived:
        editor = rule_editing.editor_of(request, item.name)
    try:
        facts = describing.show_item(store, item)
    except BadInput as broken:
        row = {"rule": item.name, "path": store.workspace.relative(item.path)}
        return request.page("broken_rule.html", error, row=row, problem=broken.message, editor=editor)
    target, rule = facts["id"], Rule(facts["rule"], facts["title"], facts["body"], facts["fields"])
    fired = Page(request.query, activity.count_firings(store, target), PAGE_SIZE, "firings")
    changed = Page(request.query, len(facts["history"]), PAGE_SIZE, "history")
    weeks = metrics.weekly(store, WEEKS, target)
    return request.page(
        "rule_page.html",
        error,
        rule=rule,
        facts=facts,
        editor=editor,
        is_editing=is_editing,
        curve=_curve(store, rule, facts),
        saves=charts.bars(weeks, "saves", "repeated"),
        repeated=charts.bars(weeks, "repeated", "saves"),
        fired=fired,
        firings=firings.rows(store, rule, not item.archived, fired, request.form),
        changed=changed,
        history=changed.of(facts["history"][::-1]),
        reason=request.form.get("reason", ""),
    )


def change(request: RequestContext) -> Response:
    item, action = _item(request), request.form.get("do")
    if action in _EDITS and not item.archived:
        return _edit(request, rule_editing.editor_of(request, item.name))
    if action == "suggest":
        return show(request)
    try:
        message = _change(request.store, item, {"firing": request.query.pop("firing", "")} | request.form)
    except Exception as error:
        return show(request, expected(error))
    request.query.pop("file", None)  # it has left the archive
    return request.redirect(rule_url(item.name), message)


def _item(request: RequestContext) -> Item:
    store, file = request.store, request.query.get("file")
    archived = (
        [one for one in lookup.archived(store, "rule") if store.workspace.relative(one.path) == file] if file else []
    )
    return archived[0] if archived else lookup.find(store, request.path["slug"], "rule")


def _edit(request: RequestContext, editor: Editor) -> Response:
    fault = None
    if request.form["do"] == "save":
        try:
            message = rule_editing.save(request, editor)
        except Exception as error:
            fault = refusal(expected(error))
        else:
            request.query.pop("edit", None)
            return request.redirect(rule_url(editor.stored.slug), message)
    rule_editing.preview(request.store, editor, None if request.form["do"] == "test" else QUICK_CALLS)
    return show(request, fault, editor)


def _change(store: Store, item: Item, form: dict[str, str]) -> Message:
    action, reason = "wrong" if "narrow" in form else form.get("do"), form.get("reason", "").strip()
    if action == "restore":
        return _move(store, item, False, reason) if item.archived else Message("It is in force already.", "warn")
    if item.archived:
        raise BadInput("changed_since", "nothing was changed: this rule has been archived since the page was loaded")
    match action:
        case "confirm":
            rule_feedback.confirm(store, item.id)
            return Message("Confirmed: its confidence is restored.")
        case "archive":
            if not reason:
                raise BadInput("missing_reason", "say why it is archived, for the history")
            if "version" in form and form["version"] != rule_changes.read(store, item.name).version:
                raise BadInput("changed_since", "not archived: it has changed since the page was loaded; look again")
            return _move(store, item, True, reason)
        case "wrong":
            return firings.mark(store, item.name, form["firing"], form)
        case "undo":
            return firings.undo(store, item.name, form["firing"])
    raise BadInput(
        "bad_arguments", "a rule can be confirmed, edited, archived or restored, or a firing marked as wrong"
    )


def _move(store: Store, item: Item, to_archive: bool, reason: str) -> Message:
    with file_transaction.transaction(store) as changing:
        moved = archiving.move(changing, item, to_archive, reason)
    return Message(f"{'Archived' if to_archive else 'Restored'} to `{moved.dest_path}`.")


def _curve(store: Store, rule: Rule, facts: Json) -> charts.Curve:
    """The roll-ups know a validation's day; only of the latest, which may be the team's, do they know the time."""
    latest = facts["last_validated"] or ""
    days = [day for day in activity.validated_days(store, facts["id"]) if day < latest[:10]]
    validations = [f"{day}T12:00:00.000Z" for day in days] + [latest] * bool(latest)
    return charts.curve(
        rule.confidence, store.config.decay_rate, rule.created or facts["origin"]["created"], validations
    )
