"""Decides whether a rule recommends the script or wrapper command through which a banned command runs.

"Never deploy" bans an act by any route. "Use `make test`, not `go test`" bans only the other routes.
"""

from __future__ import annotations

from hardwon.guard.prefilter import TASK_TOOLS
from hardwon.guard.shell import Command, parse_line
from hardwon.guard.shell.patterns import matches
from hardwon.guard.shell.reading import CONTAINER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hardwon.base.rule import Rule
    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.guard.shell.patterns import Pattern

_EXCEPTING = ("outside", "without", "except", "unless")  # "never outside the container" recommends the container
_PLACING = frozenset({"in", "inside", "within", "through", "via", "outside", "use"})
_FOR_CONTAINERS = ("container", "containers", "docker", "compose")


def rule_recommends_wrapper(rule: Rule, patterns: list[Pattern], call: ResolvedCall, place: int) -> bool:
    """Returns whether the rule recommends a script or wrapper through which the command at `place` runs.

    Its `pass` examples and its text are both searched.
    """
    inner = call.commands[place]
    route = [call.commands[at] for at in inner.route]
    fitting = [one for one in patterns if matches(one, inner)]
    is_bare = not any(one.terms for one in fitting)
    examples = [one if isinstance(one, str) else one.get("command", "") for one in rule.examples.get("pass", ())]
    for commands in (parse_line(example).commands for example in examples):
        for one in commands:
            if one.task and any(_is_same_script(one, step, is_bare) for step in route):
                return True
            if any(matches(pattern, one, through_runners=True) for pattern in fitting):
                carriers = {_remote_runner_name(commands[at]) for at in one.route}
                if not carriers.isdisjoint(map(_remote_runner_name, route)) or (one.by_runner and is_bare):
                    return True
    return any(_is_recommended_in_text(f"{rule.title}.\n{rule.body}", step, inner, is_bare) for step in route)


def _remote_runner_name(carrier: Command) -> str:
    return "docker" if carrier.program.startswith(("docker", "podman")) else carrier.program


def _is_same_script(example: Command, step: Command, is_bare: bool) -> bool:
    """Returns whether a rule's `pass` example runs the same script as `step`.

    If the rule bans a whole program, any script run by the same tool, such as `make`, counts as the same.
    """
    is_same_tool = TASK_TOOLS[example.program] == TASK_TOOLS.get(step.program)
    return is_same_tool and (is_bare or _words_mention_script(example.words[1:], step))


def _words_mention_script(words: Sequence[str], step: Command) -> bool:
    """Returns whether the words name a step's script. `test` also names its variants, such as `test:unit`."""
    return step.task in words or step.task.partition(":")[0] in words


def _is_recommended_in_text(text: str, step: Command, inner: Command, is_bare: bool) -> bool:
    """Returns whether a rule's text recommends this script or wrapper, by mentioning it without forbidding it."""
    if step.task:
        names = {name for name, tool in TASK_TOOLS.items() if tool == TASK_TOOLS[step.program]}
    else:
        names = {step.program, *(_FOR_CONTAINERS if inner.where == CONTAINER else ())}
    words = [word.strip("`'\".,;:()!*").rpartition("/")[2] for word in text.lower().split()]
    mentions = {
        at
        for at, word in enumerate(words)
        if word in names
        and (not step.task or (is_bare and word == step.program) or _words_mention_script(words[at : at + 4], step))
    }
    # "Run it in the container" names a route, and "it broke the container" does not.
    mentions = {
        at for at in mentions if "container" not in words[at] or not _PLACING.isdisjoint(words[max(0, at - 3) : at])
    }
    if not mentions:
        return False
    from hardwon.base.text.negation import is_negated
    from hardwon.base.text.tokens import tokenise

    # One plain word in place of each mention, so that the tokens can be told apart.
    marked = [
        given.replace(word, "hardwonroute") if at in mentions else given
        for at, (given, word) in enumerate(zip(text.lower().replace("`", "'").split(), words, strict=True))
    ]
    tokens = tokenise(" ".join(marked).replace(" '", " ").replace("' ", " "))
    return any(
        not is_negated(tokens, at) or any(one.folded in _EXCEPTING for one in tokens[max(0, at - 4) : at])
        for at, token in enumerate(tokens)
        if "hardwonroute" in token.text
    )
