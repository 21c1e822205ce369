"""Serves a rule's page: its origin, its firings, its editor, and a person's decisions on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from starlette.responses import Response

from hardwon.base.errors import BadInput, HardwonError
from hardwon.base.event import Event
from hardwon.base.rule import Rule
from hardwon.inbox import editing
from hardwon.store import archiving, events, file_transaction, lookup, rule_changes
from hardwon.store.database import Store
from hardwon.store.lookup import ItemReference
from hardwon.upkeep import describing, metrics, rule_feedback
from hardwon.upkeep.describing import Json
from hardwon.web import overview
from hardwon.web.editor import QUICK_CALLS, EditFormState, error_message
from hardwon.web.overview import WEEKS
from hardwon.web.rendering import rule_url
from hardwon.web.request_context import FlashMessage, Pagination, RequestContext, as_expected_error_or_raise
from hardwon.web.rule_form import FormFieldError

PAGE_SIZE = 8
_EDITS = ("save", "test", "add")


def show(request: RequestContext, error: HardwonError | None = None, editor: EditFormState | None = None) -> Response:
    """Renders a rule's page. `editor` holds what was posted, if that was an edit."""
    store, item = request.store, _requested_item(request)
    is_editing = editor is not None or "edit" in request.query
    if editor is None and not item.archived:
        editor = build_editor(request, item.name)
    try:
        facts = describing.describe_item(store, item)
    except BadInput as broken:
        row = {"rule": item.name, "path": store.workspace.relative(item.path)}
        return request.render_page("broken_rule.html", error, row=row, problem=broken.message, editor=editor)
    target, rule = facts["id"], Rule(facts["rule"], facts["title"], facts["body"], facts["fields"])
    fired = Pagination(request.query, events.count_firings(store, target), PAGE_SIZE, "firings")
    changed = Pagination(request.query, len(facts["history"]), PAGE_SIZE, "history")
    weeks = metrics.weekly_event_counts(store, WEEKS, target)
    return request.render_page(
        "rule_page.html",
        error,
        rule=rule,
        facts=facts,
        editor=editor,
        is_editing=is_editing,
        curve=_confidence_chart(store, rule, facts),
        saves=overview.weekly_bars(weeks, "saves", "repeated"),
        repeated=overview.weekly_bars(weeks, "repeated", "saves"),
        fired=fired,
        firings=_firing_rows(store, rule, not item.archived, fired, request.form),
        changed=changed,
        history=changed.slice_of(facts["history"][::-1]),
        reason=request.form.get("reason", ""),
    )


def handle_post(request: RequestContext) -> Response:
    item, action = _requested_item(request), request.form.get("do")
    if action in _EDITS and not item.archived:
        return _handle_edit_form(request, build_editor(request, item.name))
    if action == "suggest":
        return show(request)
    try:
        message = _apply_action(request.store, item, {"firing": request.query.pop("firing", "")} | request.form)
    except Exception as error:
        return show(request, as_expected_error_or_raise(error))
    request.query.pop("file", None)  # it has left the archive
    return request.redirect(rule_url(item.name), message)


def _requested_item(request: RequestContext) -> ItemReference:
    store, file = request.store, request.query.get("file")
    archived = (
        [one for one in lookup.list_archived(store, "rule") if store.workspace.relative(one.path) == file]
        if file
        else []
    )
    return archived[0] if archived else lookup.find(store, request.path["slug"], "rule")


def _handle_edit_form(request: RequestContext, editor: EditFormState) -> Response:
    fault = None
    if request.form["do"] == "save":
        try:
            message = save(request, editor)
        except Exception as error:
            fault = error_message(as_expected_error_or_raise(error))
        else:
            request.query.pop("edit", None)
            return request.redirect(rule_url(editor.stored.slug), message)
    compute_edit_preview(request.store, editor, None if request.form["do"] == "test" else QUICK_CALLS)
    return show(request, fault, editor)


def _apply_action(store: Store, item: ItemReference, form: dict[str, str]) -> FlashMessage:
    action, reason = "wrong" if "narrow" in form else form.get("do"), form.get("reason", "").strip()
    if action == "restore":
        return (
            _archive_or_restore(store, item, False, reason)
            if item.archived
            else FlashMessage("It is in force already.", "warn")
        )
    if item.archived:
        raise BadInput("changed_since", "nothing was changed: this rule has been archived since the page was loaded")
    match action:
        case "confirm":
            rule_feedback.confirm(store, item.id)
            return FlashMessage("Confirmed: its confidence is restored.")
        case "archive":
            if not reason:
                raise BadInput("missing_reason", "say why it is archived, for the history")
            if "version" in form and form["version"] != rule_changes.read(store, item.name).version:
                raise BadInput("changed_since", "not archived: it has changed since the page was loaded; look again")
            return _archive_or_restore(store, item, True, reason)
        case "wrong":
            return _mark_wrong(store, item.name, form["firing"], form)
        case "undo":
            return _undo_mark_wrong(store, item.name, form["firing"])
    raise BadInput(
        "bad_arguments", "a rule can be confirmed, edited, archived or restored, or a firing marked as wrong"
    )


def _archive_or_restore(store: Store, item: ItemReference, to_archive: bool, reason: str) -> FlashMessage:
    with file_transaction.transaction(store) as changing:
        moved = archiving.archive_or_restore(changing, item, to_archive, reason)
    return FlashMessage(f"{'Archived' if to_archive else 'Restored'} to `{moved.dest_path}`.")


def _confidence_chart(store: Store, rule: Rule, facts: Json) -> overview.ConfidenceCurve:
    """Builds a rule's confidence chart. Only the latest validation has an exact time; the others have a day."""
    latest = facts["last_validated"] or ""
    days = [day for day in events.validated_days(store, facts["id"]) if day < latest[:10]]
    validations = [f"{day}T12:00:00.000Z" for day in days] + ([latest] if latest else [])
    return overview.confidence_curve(
        rule.confidence, store.config.decay_rate, rule.created or facts["origin"]["created"], validations
    )


@dataclass
class FiringRow:
    """One firing, as listed on a rule's page.

    `needs_reply` is set if the rule fired on a reply. Replies are not stored, so to narrow the rule the person must
    type the text that should pass.
    """

    event: Event
    can_be_marked: bool
    is_wrong: bool
    still_fires: bool = False
    narrowings: list[str] = field(default_factory=list)
    needs_reply: bool = False
    reply: str = ""
    problem: str = ""


def _firing_rows(
    store: Store, rule: Rule, is_active: bool, page: Pagination, form: Mapping[str, str]
) -> list[FiringRow]:
    target = f"rule:{rule.slug}"
    wrong, found = events.wrong_firing_ids(store, target), []
    for event in events.firings(store, target, page.start, page.size):
        can_be_marked = is_active and event.type in rule_feedback.MARKABLE and rule_feedback.can_be_marked_wrong(event)
        found.append(row := FiringRow(event, can_be_marked, event.id in wrong))
        if row.can_be_marked and row.is_wrong:
            row.reply = form.get("reply", "") if form.get("firing") == str(event.id) else ""
            _add_narrowing_options(store, rule, row)
    return found


def _mark_wrong(store: Store, slug: str, firing: str, form: Mapping[str, str]) -> FlashMessage:
    """Marks a firing as wrong. With `narrow`, the form also names one of the narrowings that its page offered."""
    number, narrow = _parse_number(firing), _parse_number(form.get("narrow", "0"))
    version = form.get("version", "") if narrow else ""
    marked = rule_feedback.mark_wrong(store, slug, number, narrow=narrow, reply=form.get("reply", ""), version=version)
    undo = f"{rule_url(slug)}?firing={number}"
    if marked["still_fires"]:
        return FlashMessage("Marked as wrong. The rule still matches that call.", "warn", undo=undo)
    done = f"Narrowed: {marked['narrowed']}." if marked["narrowed"] else "Marked as wrong."
    return FlashMessage(f"{done} That call passes. {marked['verdict_in_words']}".strip(), undo=undo)


def _undo_mark_wrong(store: Store, slug: str, firing: str) -> FlashMessage:
    if kept := rule_feedback.undo_mark_wrong(store, slug, _parse_number(firing))["kept"]:
        return FlashMessage(f"The mark is taken back. What was edited since stays: {', '.join(kept)}.", "warn")
    return FlashMessage("The mark is taken back, with any change that it made to the rule.")


def _add_narrowing_options(store: Store, rule: Rule, row: FiringRow) -> None:
    firing = rule_feedback.firing_from_event(store, rule, row.event)
    row.still_fires, row.needs_reply = firing.is_matched_by(rule), firing.example is None
    try:
        firing = rule_feedback.firing_from_event(store, rule, row.event, row.reply) if row.reply else firing
    except BadInput as error:
        row.problem = error.message
    row.narrowings = [one.words for one in firing.narrowings()] if row.still_fires else []


def _parse_number(text: str) -> int:
    if not text.isdecimal():
        raise BadInput("bad_arguments", "the form is damaged; reload the page")
    return int(text[:18])


def build_editor(request: RequestContext, slug: str) -> EditFormState:
    """Builds a rule's editor.

    A broken file can be edited only as text. Raises BadInput if it cannot even be read as that.
    """
    file, form = rule_changes.read(request.store, slug), request.form
    as_text = "text" in form or request.query.get("edit") == "text" or (file.rule is None and "title" not in form)
    stored = file.rule or Rule(slug, slug)
    return EditFormState(request.store, f"rule:{slug}", stored, file.version, form, file.text if as_text else None)


def render_live_proof(request: RequestContext) -> Response:
    """Proves an edited rule, and renders the parts of the form that change. Saves nothing."""
    editor = build_editor(request, lookup.find(request.store, request.path["slug"], "rule").name)
    compute_edit_preview(request.store, editor, QUICK_CALLS if "quick" in request.query else None)
    return request.render_page("live.html", editor=editor)


def compute_edit_preview(store: Store, editor: EditFormState, latest: int | None) -> None:
    try:
        edit = editing.preview(store, editor.stored.slug, editor.change_from_input(), latest=latest)
    except BadInput as error:
        editor.error = FormFieldError("text", error.message) if "text" in editor.shown else error
    else:
        editor.set_proof(store, edit.proof, edit.amendment.diff)
        editor.warnings = edit.amendment.warnings if "text" in editor.shown else []


def save(request: RequestContext, editor: EditFormState) -> FlashMessage:
    editor.require_current_version(request.form)
    saved = editing.save(
        request.store, editor.stored.slug, editor.change_from_input(), editor.version, "edited in the dashboard"
    )
    return FlashMessage(
        "Saved. It holds from the next call." if saved.is_text_changed else "Nothing was changed.", saved=(editor.key,)
    )
