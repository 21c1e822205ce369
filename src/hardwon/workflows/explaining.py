"""`why`: whether a rule was shown or fired in the last conversation, and why."""

from typing import Any

from hardwon import matchers
from hardwon.db import events, lookup
from hardwon.db.database import Store
from hardwon.effects import branches
from hardwon.model.errors import BadInput
from hardwon.model.event import USES
from hardwon.model.rule import Rule
from hardwon.recall import choosing
from hardwon.state.conversation import Conversation, latest
from hardwon.workflows import describing

_VIA = {
    "start": "at the start",
    "prompt": "on a prompt",
    "action": "when a tool call concerned it",
    "complaint": "after a complaint that it was ignored",
    "file": "by the client, in an instruction file",
    "stop": "at the end of a turn",
}
_FIRED = {"stopped": "It stopped, or asked about", "warning": "It warned about", "violation": "It was broken again by"}


def why(store: Store, name: str) -> dict[str, Any]:
    item = lookup.find(store, name, "rule")
    conversation = latest(store.workspace)
    uses = [one for one in events.latest(store, USES, item.id, 200) if one.conversation == conversation][::-1]
    loads = [one for one in uses if one.type == "rule_loaded"]
    firings = [one for one in uses if one.type != "rule_loaded"]
    reasons = [f"It was shown {_VIA.get(one.data.get('via', ''), 'when a call matched it')}." for one in loads]
    reasons += [f"{_FIRED.get(one.type, 'The person let through')}: {one.problem}" for one in firings]
    try:
        rule = describing.rule_of(store, item)
    except BadInput as error:
        reasons.append(f"Its file is broken, so it is off: {error.message}")
    else:
        problems = store.rulebook.held + store.rulebook.warnings
        reasons += [one for one in problems if one.startswith(f"{store.workspace.relative(item.path)}:")]
        if item.archived:
            reasons.append("It is archived.")
        elif conversation is None:
            reasons.append("No hook has run here yet. `hardwon doctor` checks that they are installed.")
        else:
            reasons += _not_used(
                store, rule, Conversation.load(store.workspace, conversation), bool(loads), bool(firings)
            )
    facts = {"id": item.id, "rule": item.name, "conversation": conversation, "shown": bool(loads)}
    return facts | {"fired": bool(firings), "reasons": list(dict.fromkeys(reasons))}


def _not_used(store: Store, rule: Rule, remembered: Conversation, shown: bool, fired: bool) -> list[str]:
    client, budget = remembered.client, store.config.budget
    if not rule.applies_to(client, store.config.agent_handle):
        return [f"It is only for the agents {', '.join(rule.agents)}, and that conversation was with {client}."]
    reasons = []
    limits = [entry.values("branches") for entry in rule.entries] or [rule.branches]
    if all(globs and not branches.is_among(globs, store.workspace.branch) for globs in limits):
        named = ", ".join(dict.fromkeys(glob for globs in limits for glob in globs))
        reasons.append(f"It holds only on {named}, and the branch is {store.workspace.branch}.")
    if not shown:
        if too_long := choosing.too_long(rule, budget):
            reasons.append(f"{too_long}.")
        elif remembered.agent().left_out[rule.slug]:
            reasons.append(f"Other rules filled the budget of {budget} tokens: raise its `priority`, or `budget`.")
        elif rule.load == "always":
            reasons.append("It loads always, but came into force after the conversation's last prompt.")
        else:
            scope = f", and no file in {', '.join(rule.scope)} was read or written" if rule.scope else ""
            reasons.append(f"No prompt or command had its words{scope}. Add `triggers`, a `scope`, or `load: always`.")
    if not fired and rule.enforce != "remind":
        reasons.append("It is advice, with no matcher to fire." if rule.is_advice else "No call matched it.")
        reasons += [f"It watches {matchers.describe(entry)}." for entry in rule.entries]
    return reasons
