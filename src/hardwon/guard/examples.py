"""A rule's own examples, tried against it."""

from collections.abc import Sequence

from hardwon.effects.call import ResolvedCall
from hardwon.guard.matching import match
from hardwon.model.rule import Rule
from hardwon.model.tool_call import FileChange, ToolCall

Example = str | dict[str, str]
_ROOT = "/project"


def fires(rule: Rule, example: Example, branch: str = "main", wrappers: Sequence[str] = ()) -> bool:
    """An example is a shell line, or a mapping with `command`, or with `path` and maybe `content` and `before`.

    Nothing that a rule requires has run before it, and its file is new unless it gives `before`.
    """
    parts = {"command": example} if isinstance(example, str) else example
    changes = []
    if "path" in parts:
        changes = [FileChange(parts["path"], "edit", parts.get("content", ""), parts.get("before", ""))]
    action = ToolCall(parts.get("command", ""), changes, cwd=parts.get("cwd", ""))
    call = ResolvedCall(action, _ROOT, wrappers, parts.get("branch", branch))
    if "before" not in parts:
        call.created = [name for edit in call.edits for name in edit.names]
    return match(rule, call, lambda rule: rule.requires) is not None


def failing(rule: Rule, wrappers: Sequence[str] = ()) -> list[tuple[str, Example]]:
    """The examples that do not hold, each with the side that it is listed under. They run on one of its branches."""
    named = [glob for glob in rule.branches if not glob.startswith("!")]
    branch = named[0].replace("*", "x") if named else "some-branch"
    sides = [(side, example) for side, examples in rule.examples.items() for example in examples]
    return [(side, example) for side, example in sides if fires(rule, example, branch, wrappers) != (side == "match")]


def from_action(action: ToolCall, is_new: bool = False) -> Example:
    """A recorded call as an example."""
    if not action.changes:
        return action.command
    change = action.changes[0]
    return {"path": change.path, "content": change.after} | ({} if is_new else {"before": change.before})
