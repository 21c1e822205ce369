"""`learn --model`: says what will be sent and to whom, asks, and reports what came back."""

from typing import Any

import click

from hardwon.cli import output
from hardwon.db.database import Store
from hardwon.inbox.model import prompt, sending
from hardwon.inbox.model.calling import Model
from hardwon.model.errors import BadInput
from hardwon.model.strings import one_line, plural


def draft_pending(store: Store, model: Model, yes: bool, dry_run: bool) -> dict[str, Any]:
    """Returns what `--json` adds."""
    with sending.unsent(store) as batches:
        prompts, sent = [], sending.Sent()
        calls = f"{plural(len(batches), 'call')} (up to {2 * len(batches)}, if drafts fail their proof)"
        plan = f"{sending.in_words(batches)} and a profile of the project, in {calls}, to {model.recipient}"
        if not batches:
            output.progress("No item is left to send.")
        elif dry_run:
            prompts = list(map(prompt.Prompts(store).first, batches))
            for place, text in enumerate([] if output.invocation().json else prompts, 1):
                output.say(f"\n----- Prompt {place} of {len(prompts)} -----\n{text}")
            output.progress(f"Would send {plan}.")
        elif not (yes or output.is_interactive()):
            raise BadInput("not_confirmed", f"nothing was sent. Add --yes to send {plan}; --dry-run shows the prompts")
        elif yes or click.confirm(f"Send {plan}?"):
            if yes:
                output.progress(f"Sending {plan}.")
            sent = sending.send(store, model, batches, output.progress)
            _tell_sent(sent)
    facts = {"sent": sent.items, "sent_messages": sent.messages, "calls": sent.calls, "drafted": sent.drafted}
    return facts | {"recipient": model.recipient, "prompts": prompts, "dry_run": dry_run}


def _tell_sent(sent: sending.Sent) -> None:
    if not output.invocation().json:
        output.say(f"The model drafted {plural(len(sent.drafted), 'rule')} in {plural(sent.calls, 'call')}.")
        for one in sent.drafted:
            outcomes = {"known": "A rule in force says it already.", "file": "It is left to the instruction file."}
            if note := " ".join(filter(None, [one["note"], outcomes.get(one["status"])])):
                output.say(f"  {one_line(one['title'], 70)}: {note}", "warn" if one["note"] else "dim")
