"""Defines `edit`. The editor opens a copy of the rule, which is kept until saved, so that nothing typed is lost."""

import os
import shlex
from typing import Any

import click

from hardwon.base import files
from hardwon.base.errors import BadInput
from hardwon.base.strings import checksum
from hardwon.base.workspace import Workspace
from hardwon.cli import frame, output, proofs
from hardwon.cli.proposing import add_rule_field_options
from hardwon.inbox import editing
from hardwon.inbox.editing import EditWithProof
from hardwon.rules import rulefile
from hardwon.rules.changes import Change
from hardwon.store import lookup, rule_changes
from hardwon.store.database import Store
from hardwon.store.rule_changes import RuleFile


@frame.command(
    "edit", details="With no field option it opens the rule in $EDITOR. It shows the change with its proof, then asks."
)
@click.argument("name", metavar="RULE", shell_complete=frame.complete_rule_ids)
@click.option("--yes", "-y", is_flag=True, help="Save without asking.")
@click.option("--title", help="The rule in one sentence.")
@click.option("--body", help="The reason, or what to do instead.")
@add_rule_field_options
@click.option("--add", is_flag=True, help="Add the values to the lists, in place of replacing them.")
@click.option("--unset", multiple=True, metavar="FIELD", help="Remove a field; can be repeated.")
@click.option("--file", "source", metavar="FILE", help="Take the whole new text from this file.")
@frame.dry_run
def edit(name: str, yes: bool, source: str | None, dry_run: bool, **given: Any) -> None:
    options = {
        key: value if isinstance(value, tuple) else [value] for key, value in given.items() if value or value == ""
    }
    if options.keys() == {"add"} or (options and source):
        raise BadInput("bad_arguments", "--add goes with a field option, and --file with none")
    with frame.open_current_store() as store:
        item = lookup.find(store, name, "rule")
        if item.archived:
            raise BadInput("not_found", f"{item.id} is archived; `hardwon restore {item.name}` brings it back")
        file = rule_changes.read(store, item.name)
        done: EditWithProof | None
        if options or source:
            change = rulefile.read_text(source) if source else editing.change_from_options(store, file.slug, options)
            done, saved = _edit_by_options(store, file, change, yes, dry_run)
        else:
            done, saved = _edit_in_editor(store, file, yes, dry_run)
    amendment = done.amendment if done else None
    data = {"rule": file.slug, "path": file.name, "changed": saved, "dry_run": dry_run}
    data |= (
        {"diff": amendment.diff, "changes": amendment.field_differences} if amendment else {"diff": "", "changes": {}}
    )
    told = f"{output.dry_run_verb(dry_run, 'Saved', 'save')} {file.name}" if saved else "Nothing was changed."
    output.print_result(
        data | {"proof": done and done.proof.as_json()}, lambda: output.print_line(told, "good" if saved else "")
    )


def _edit_by_options(
    store: Store, file: RuleFile, change: Change | str, yes: bool, dry_run: bool
) -> tuple[EditWithProof, bool]:
    done = _preview_change(store, file, change)
    if not done.amendment.is_text_changed:
        return done, False
    if not done.proof.ok:
        fails_example = isinstance(change, Change) and "example" in str(done.proof.problems)
        hint = ". Give new ones with --examples, or --unset examples" if fails_example else ""
        raise BadInput("unproven", f"not proven: {'; '.join(done.proof.problems)}{hint}")
    if not (yes or dry_run):
        if not output.is_interactive():
            raise BadInput("not_confirmed", "nothing was changed. Add --yes to save it")
        if not click.confirm("Save it?", True):
            return done, False
    if not dry_run:
        editing.save(store, file.slug, change, file.version)
    return done, True


def _edit_in_editor(store: Store, file: RuleFile, yes: bool, dry_run: bool) -> tuple[EditWithProof | None, bool]:
    """Opens a copy of the rule in the editor, so that the rule stays in force until the change is proven."""
    asks = output.is_interactive()
    if not (asks or os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise BadInput("bad_arguments", "there is no terminal and no $EDITOR; give field options with --yes")
    path = _latest_unsaved_copy(store.workspace, file.slug, file.version) if asks else ""
    if not (path and click.confirm("Go on with your unsaved edit?", True)):
        path = _write_editor_copy(store.workspace, file.slug, file.version, file.text)
    kept = f"Your text is kept. To use it: {shlex.join(['hardwon', 'edit', file.slug, '--file', path])}"
    try:
        done, key = _prompt_until_decided(store, file, path, asks, yes or dry_run)
        if key == "s" and not dry_run:
            editing.save(store, file.slug, rulefile.read_text(path), file.version)
    except BadInput as error:
        raise BadInput(error.reason, f"{error.message}\n{kept}") from None
    except click.ClickException as error:
        raise BadInput("editor_failed", f"{error.message}; the rule is unchanged\n{kept}") from None
    if key == "q" or (key == "s" and dry_run):
        output.print_line(kept, err=True)
    else:
        files.remove(path)
    return done, key == "s"


def _prompt_until_decided(
    store: Store, file: RuleFile, path: str, asks: bool, yes: bool
) -> tuple[EditWithProof | None, str]:
    """Reopens the editor until the person saves ("s"), discards ("d") or quits ("q"). Returns the edit and that key."""
    while True:
        click.edit(filename=path)
        done = None
        try:
            done = _preview_change(store, file, rulefile.read_text(path))
        except BadInput as error:
            if not asks or error.reason == "changed_since":
                raise
            output.print_line(error.message, "bad")
        if done and not done.amendment.is_text_changed:
            return done, "d"
        is_ok = bool(done and done.proof.ok)
        if not asks or (yes and is_ok):
            return done, "s"  # saving refuses what is not proven
        keys = click.Choice((["s"] if is_ok else []) + ["e", "d", "q"], case_sensitive=False)
        question = ("[s]ave, " if is_ok else "") + "[e]dit again, [d]iscard, [q]uit and keep it for later"
        if (key := click.prompt(question, "s" if is_ok else "e", type=keys, show_choices=False)) != "e":
            return done, key


def _preview_change(store: Store, file: RuleFile, change: Change | str) -> EditWithProof:
    done = editing.preview(store, file.slug, change, file.version)
    if done.amendment.is_text_changed and not output.invocation().json:
        output.print_diff(done.amendment.diff)
        proofs.show_proof_lines([*done.proof.report_lines(), *(("warning", one) for one in done.amendment.warnings)])
    return done


def _write_editor_copy(workspace: Workspace, slug: str, version: str, text: str) -> str:
    """Writes a copy of the rule for the editor, and returns its path."""
    name = f"{slug.rpartition('/')[2][:60]}.{os.urandom(3).hex()}{_editor_copy_suffix(slug, version)}"
    files.write_atomic(path := os.path.join(workspace.private_folder("edits"), name), text, follow=False)
    return path


def _latest_unsaved_copy(workspace: Workspace, slug: str, version: str) -> str:
    """Returns the path of the newest unsaved editor copy of this version of a rule, or empty if there is none."""
    folder = os.path.join(workspace.private, "edits")
    paths = [os.path.join(folder, name) for name in files.list_folder(folder, _editor_copy_suffix(slug, version))]
    return max((path for path in paths if not os.path.islink(path)), key=os.path.getmtime, default="")


def _editor_copy_suffix(slug: str, version: str) -> str:
    return f".{checksum(slug, version)[:8]}.md"
