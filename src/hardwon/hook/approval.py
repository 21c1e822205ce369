"""Asks for the person's approval in the client's dialog, when the agent runs `review --accept`, `teach` or `edit`."""

import os
from dataclasses import dataclass

from hardwon.base import clock, command_table, names
from hardwon.base.errors import BadInput
from hardwon.base.hook_event import MARK
from hardwon.base.strings import one_line
from hardwon.base.workspace import Workspace
from hardwon.guard.effects.call import ResolvedCall
from hardwon.guard.protection import HardwonCommand, hardwon_commands
from hardwon.hook.context import HookContext
from hardwon.inbox import deciding, editing, reviewing, teaching
from hardwon.inbox.proof.proving import Proof
from hardwon.store import lookup, marks, proposals
from hardwon.store.database import Store
from hardwon.upkeep import opening

_QUEUING = ("propose", "teach", "lesson", "learn", "promote", "import", "extract", "migrate")
_QUICK_CALLS = 2000  # replayed for a draft whose proof is not known yet; the client will not wait long
_QUOTES = 2
_DRAFTERS = {"agent": "your agent", "model": "a model"}


class _PreviewUnavailable(Exception):
    """Raised when the approval dialog cannot show the person exactly what they would be approving."""


@dataclass
class _DialogContent:
    proof: Proof
    name: str  # as the question calls it
    source: list[str]


def build_approval_dialog(hook: HookContext, call: ResolvedCall) -> None:
    """Fills the client's approval dialog with each rule or change and its proof.

    Denies the call if that cannot be done.
    """
    commands = hardwon_commands(call)
    approving = [one for one in commands if one.is_lifting and (one.name in _DESCRIBING or _accepted_ids(one))]
    try:
        if any(map(_accepted_ids, approving)) and any(one.name in _QUEUING for one in commands):
            raise _PreviewUnavailable(
                "a line cannot both propose and accept. Propose first, then accept in a call of its own."
            )
        if approving and hook.client.CAN_ASK:
            hook.flush_to_spool()
            _add_previews_to_dialog(
                hook, call, approving, [one for one in commands if one.is_lifting and one not in approving]
            )
    except _PreviewUnavailable as refusal:
        hook.reply.decision = "deny"
        hook.reply.reason = f"{MARK} Stopped: the person must see the very text that they approve, so {refusal}"


def _add_previews_to_dialog(
    hook: HookContext, call: ResolvedCall, approving: list[HardwonCommand], others: list[HardwonCommand]
) -> None:
    parts, is_accepting = [], any(map(_accepted_ids, approving))
    for command in approving:
        try:
            with opening.open_store(_command_workspace(call, command), opening.HOOK_LOCK_TIMEOUT) as store:
                found = _DESCRIBING.get(command.name, _preview_accept)(store, command)
                parts += [one if isinstance(one, str) else _dialog_text(one, command) for one in found]
        except BadInput as error:
            parts.append(_describe_expected_failure(error))
    parts += [f"The line also runs: hardwon {one_line(' '.join([one.name, *one.arguments]))}" for one in others]
    text = "\n\n".join(parts)
    if len(text.encode(errors="replace")) < hook.reply_bytes_left:
        hook.reply.reason = f"{MARK} {text}\n\n{hook.reply.reason.removeprefix(MARK).strip()}"
    elif is_accepting:
        raise _PreviewUnavailable(
            "accept fewer at a time, or leave it to them in `hardwon review`: this is too long to show."
        )


def _accepted_ids(command: HardwonCommand) -> list[str]:
    return _parse_options(command).get("accept", []) if command.name == "review" else []


def _parse_options(command: HardwonCommand) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for option, value in command_table.split_arguments(
        names.repeat_option_before_each_id([*command.leading, *command.arguments])
    )[1]:
        found.setdefault(option.lstrip("-"), []).append("true" if value is None else value)
    return found


def _command_workspace(call: ResolvedCall, command: HardwonCommand) -> Workspace:
    folder, given = call.folder_of_command(command.place), _parse_options(command).get("C", ["."])[-1]
    if folder is None or "$" in given:
        raise _PreviewUnavailable("name the project's folder in plain words.")
    return Workspace.require(os.path.join(folder, os.path.expanduser(given)))


def _preview_teach(store: Store, command: HardwonCommand) -> list[_DialogContent | str]:
    options, sentence = _parse_options(command), " ".join(command_table.split_arguments(command.arguments)[0])
    if "model" in options:
        return [f"This sends the sentence to {one_line(options['model'][-1])}, and its draft cannot be shown here."]
    return [
        _DialogContent(
            teaching.draft_and_prove(store, sentence, options, "global" in options, _QUICK_CALLS).proof, "this rule", []
        )
    ]


def _preview_edit(store: Store, command: HardwonCommand) -> list[_DialogContent | str]:
    options, names = _parse_options(command), command_table.split_arguments(command.arguments)[0]
    slug = lookup.find(store, " ".join(names), "rule").name
    if change := editing.change_from_options(store, slug, options):
        return [_DialogContent(editing.preview(store, slug, change, latest=_QUICK_CALLS).proof, "this edit", [])]
    return [f"This gives rule:{slug} a new text from a file or an editor, which cannot be shown here."]


_DESCRIBING = {"teach": _preview_teach, "edit": _preview_edit}


def _preview_accept(store: Store, command: HardwonCommand) -> list[_DialogContent | str]:
    found: list[_DialogContent | str] = []
    try:
        wanted = names.parse_ids(_accepted_ids(command), "proposal")
    except BadInput as error:
        raise _PreviewUnavailable(f"give the number of a proposal that waits ({error.message}).") from None
    numbers, disputed = deciding.ids_to_accept(store, wanted, _QUICK_CALLS)
    if wanted.ranges:
        marks.put(store, deciding.SHOWN, numbers)
    for number in numbers:
        try:
            proposal = reviewing.pending_proposal(store, number)
        except BadInput as error:
            if not number or proposals.get(store, number):
                raise _PreviewUnavailable(f"give the number of a proposal that waits ({error.message}).") from None
            proposals.reserve_id(store, number)  # or a draft queued while the dialog is open could get this yes
            found.append(_describe_expected_failure(error))
            continue
        rule = reviewing.draft_of(store, proposal).rule
        if level := _parse_options(command).get("enforce"):
            review = reviewing.review_edited_proposal(
                store, proposal, rule.with_fields(enforce=level[-1].lower()), _QUICK_CALLS
            )
        else:
            review = reviewing.prove_for_review(store, [proposal], _QUICK_CALLS)[0]
        source = [f"Source: {_DRAFTERS.get(proposal.origin, proposal.origin)}. {proposal.note}".strip()]
        for piece in proposal.evidence[-_QUOTES:]:
            origin = piece.get("source") or clock.local_day(piece.get("at", ""))
            source.append(f'  "{one_line(piece["text"], 200)}" ({origin})')
        found.append(_DialogContent(review.proof, f"proposal {proposal.id}", source))
    return found + ([f"It leaves out what is disputed: {names.format_ids(disputed)}."] if disputed else [])


def _dialog_text(shown: _DialogContent, command: HardwonCommand) -> str:
    """Formats a rule for the dialog. The question and the result come first, since one client shows only the start."""
    draft, lines = shown.proof.draft, shown.proof.report_lines()
    question = f"Put {shown.name} in force{' in all your projects' if draft.personal else ''}?"
    if draft.amends:
        question = f"{'Retire' if draft.retires else 'Change'} rule:{draft.amends.slug} by {shown.name}?"
    is_first = [kind == "result" or line == shown.proof.verdict_in_words for kind, line in lines]
    results = [line for (_, line), first in zip(lines, is_first, strict=True) if first]
    rest = [one for one, first in zip(lines, is_first, strict=True) if not first]
    proof = [f"  {line}" if kind == "sample" else line for kind, line in rest]
    if shown.proof.backtest.samples or shown.proof.history.samples:
        proof.insert(0, "The latest that it matches:")
    if "replace" in _parse_options(command):
        proof += [f"It archives {other}." for other in shown.proof.conflicts if other.startswith("rule:")]
    heading = " ".join([question, f'"{one_line(draft.rule.title, 200)}".', *results])
    return "\n\n".join(filter(None, [heading, draft.text, "\n".join(shown.source), "\n".join(proof)]))


def _describe_expected_failure(error: BadInput) -> str:
    return f"As it stands it will fail: {one_line(error.message, 300)}"
