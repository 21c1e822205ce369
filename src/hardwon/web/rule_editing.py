"""Editing on a rule's page."""

from starlette.responses import Response

from hardwon.db import lookup, rule_changes
from hardwon.db.database import Store
from hardwon.inbox import editing
from hardwon.model.errors import BadInput
from hardwon.model.rule import Rule
from hardwon.web.editor import QUICK_CALLS, Editor
from hardwon.web.request_context import Message, RequestContext
from hardwon.web.rule_form import BadBox


def editor_of(request: RequestContext, slug: str) -> Editor:
    """Builds a rule's editor.

    A broken file can be edited only as text. Raises BadInput if it cannot even be read as that.
    """
    file, form = rule_changes.read(request.store, slug), request.form
    as_text = "text" in form or request.query.get("edit") == "text" or (file.rule is None and "title" not in form)
    stored = file.rule or Rule(slug, slug)
    return Editor(request.store, f"rule:{slug}", stored, file.version, form, file.text if as_text else None)


def prove(request: RequestContext) -> Response:
    """Renders the parts of the form that follow from its fields. Changes nothing."""
    editor = editor_of(request, lookup.find(request.store, request.path["slug"], "rule").name)
    preview(request.store, editor, QUICK_CALLS if "quick" in request.query else None)
    return request.page("live.html", editor=editor)


def preview(store: Store, editor: Editor, latest: int | None) -> None:
    try:
        edit = editing.preview(store, editor.stored.slug, editor.change(), latest=latest)
    except BadInput as error:
        editor.error = BadBox("text", error.message) if "text" in editor.shown else error
    else:
        editor.show_proof(store, edit.proof, edit.amendment.diff)
        editor.warnings = edit.amendment.warnings if "text" in editor.shown else []


def save(request: RequestContext, editor: Editor) -> Message:
    editor.require_version(request.form)
    saved = editing.save(request.store, editor.stored.slug, editor.change(), editor.version, "edited in the dashboard")
    return Message(
        "Saved. It holds from the next call." if saved.changed else "Nothing was changed.", saved=(editor.key,)
    )
