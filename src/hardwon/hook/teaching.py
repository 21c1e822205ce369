"""Lets a person put a rule in force without leaving the chat: the agent runs `teach`, and the client asks."""

import os
import shlex
import shutil
import sys

from hardwon.command_table import aliases
from hardwon.effects.call import ResolvedCall
from hardwon.guard.protection import lifting_commands
from hardwon.hook.context import HookContext
from hardwon.model.errors import BadInput
from hardwon.model.hook_event import MARK
from hardwon.model.strings import one_line

_MATCHERS = "[--command 'PATTERN' | --paths 'GLOB' | --content 'REGEX']"


def nudge(hook: HookContext) -> None:
    """Asks the agent, in one line, to record the rule that the person just stated."""
    beside = os.path.join(os.path.dirname(sys.executable), "hardwon")
    program = shlex.quote(beside) if not shutil.which("hardwon") and os.path.exists(beside) else "hardwon"
    sentence = "'the rule in one clear sentence'"
    how = (
        f"teach {sentence} {_MATCHERS} --yes" if hook.client.CAN_ASK else f"lesson add {sentence} --review {_MATCHERS}"
    )
    then = "the person will be asked to approve it" if hook.client.CAN_ASK else "the person will review it"
    hook.tell(
        f"{MARK} To record this rule, run `{program} {how}`, with a matcher only if it forbids a command, file or text;"
        f" {then}."
    )


def preview(hook: HookContext, call: ResolvedCall) -> None:
    """Puts the rule and its backtest into the dialog, when `teach` is all that the question is about."""
    lifting = lifting_commands(call)
    if [name for name, _ in lifting] != ["teach"]:
        return
    from hardwon.workflows import opening, teaching

    plain, options = aliases.split(lifting[0][1])
    fields: dict[str, list[str]] = {}
    for option, value in options:
        fields.setdefault(option.removeprefix("--"), []).append("true" if value is None else value)
    if "model" in fields:
        return  # the rule is not written yet
    hook.flush()
    try:
        with opening.opened(hook.workspace, opening.HOOK_PATIENCE) as store:
            proof = teaching.prepare(store, " ".join(plain), fields, "global" in fields).proof
    except BadInput as error:
        hook.reply.reason += f"\n\nAs it stands it will fail: {one_line(error.message, 300)}"
        return
    # The gist comes first, since one client shows only the start.
    where = " in all your projects" * ("global" in fields)
    lines = [f'{MARK} Put this rule in force{where}? "{proof.draft.rule.title}". It {proof.backtest.summary}.']
    lines += [proof.draft.text, *(line for _, line in proof.lines()[1:])]
    if len((text := "\n\n".join(lines)).encode()) < hook.room:
        hook.reply.reason = f"{text}\n\n{hook.reply.reason.removeprefix(MARK).strip()}"
