"""Records runs of the commands that rules require. A background run counts once its exit code is reported."""

from __future__ import annotations

from hardwon.base.hook_event import MARK
from hardwon.base.strings import checksum
from hardwon.base.tool_call import ToolCall
from hardwon.guard import requirements
from hardwon.guard.effects.commands import matching_commands
from hardwon.guard.judging import rules_requiring_this_call
from hardwon.guard.matchers import requires, tool
from hardwon.guard.secrets import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.base.rule import Rule
    from hardwon.base.workspace import Workspace
    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.hook.context import HookContext


def record_required_run_result(
    hook: HookContext, workspace: Workspace, call: ResolvedCall, rules: list[Rule], status: str, is_late: bool = False
) -> None:
    """Records a finished call for the rules that require it.

    `is_late` says that the call ran in the background, so that files may have changed meanwhile.
    """
    entries = [entry for rule in rules for entry in rule.entries]
    done = set()
    for entry in entries:
        steps, counted = requires.required_steps(entry.values("requires")), entry.values("paths")
        checks = [values[0] for sort, values in steps if sort == "command"]
        for sort, values in steps:
            if (key := requirements.step_key(sort, values, counted)) in done:
                continue
            done.add(key)
            if sort == "ran" and matching_commands(values, call, through_runners=True):
                hook.conversation.done[checksum(sort, values)] = True
            elif sort == "tool" and status == "ok" and tool.matches_tool_name(values, call.action.tools):
                requirements.RequiredStepTracker(workspace, call.worktree(workspace.root)).record_step_success(
                    sort, values, counted
                )
            elif sort == "command" and call.action.hides_exit_code:
                continue
            elif sort == "command" and status == "ok":
                _record_successful_run(hook, workspace, call, values[0], counted, None if is_late else checks)
            elif sort == "command" and status == "failed":
                _record_failed_run(hook, workspace, call, values[0], counted)


def _record_successful_run(
    hook: HookContext,
    workspace: Workspace,
    call: ResolvedCall,
    pattern: str,
    counted: list[str],
    checks: list[str] | None,
) -> None:
    place = requirements.index_of_successful_run(pattern, counted, call)
    if place is None or (root := call.root_for_command(place)) is None:
        return
    failed = hook.conversation.failed[name := checksum(pattern, root)]
    if failed and requirements.runs_fewer_tests(_redacted_test_selection(call, place), failed[1:]):
        text = f"{MARK} `{failed[0]}` failed earlier. A narrower run does not make up for that: it must pass as it was."
        hook.tell_model(text if text not in hook.reply.context else "")
        return
    hook.conversation.failed[name] = []
    required, began = requirements.RequiredStepTracker(workspace, call.worktree(root)), hook.agent.call_began
    if not (
        began
        and (checks is None or requirements.edits_may_follow(place, checks, call))
        and required.has_edits_since(counted, began)
    ):
        required.record_step_success(
            "command", [pattern], counted, requirements.packages_covered_by_command(call, place)
        )
        if began:
            required.record_report_files(began)


def _record_failed_run(
    hook: HookContext, workspace: Workspace, call: ResolvedCall, pattern: str, counted: list[str]
) -> None:
    """Records that a required command failed, which cancels its earlier success."""
    place = requirements.index_of_failed_run(pattern, call)
    if place is None or (root := call.root_for_command(place)) is None:
        return
    proofs = requirements.open_run_records(workspace, root)
    proofs.set(requirements.step_key("command", [pattern], counted), None)
    proofs.save()
    earlier, selection = (
        hook.conversation.failed[name := checksum(pattern, root)],
        _redacted_test_selection(call, place),
    )
    if not (earlier and requirements.runs_fewer_tests(selection, earlier[1:])):
        hook.conversation.failed[name] = [redact(" ".join(call.commands[place].words))[:200], *selection]


def _redacted_test_selection(call: ResolvedCall, place: int) -> list[str]:
    """Returns the redacted arguments that limit a run to some tests.

    The whole command is redacted first, since the value of `--password` does not look like a secret by itself.
    """
    command = call.commands[place]
    safe = redact(" ".join(command.words))
    return [
        redact(word)[:200] if word in safe else checksum(word) for word in requirements.selected_tests(command)[:50]
    ]


def record_background_run_start(hook: HookContext, action: ToolCall, task: str) -> None:
    began = hook.agent.call_began or hook.file_time
    run = {"command": redact(action.command), "cwd": action.cwd, "tools": action.tools, "began": began}
    hook.conversation.background_runs[task] = run


def record_ended_background_runs(hook: HookContext) -> None:
    for task, code in hook.event.ended_tasks.items():
        if run := hook.conversation.background_runs[task]:
            hook.conversation.background_runs[task] = {}
            hook.agent.call_began = run["began"]
            for book, call in hook.scopes.resolve_in_each_workspace(
                ToolCall(run["command"], cwd=run["cwd"], tools=run["tools"])
            ):
                record_required_run_result(
                    hook,
                    book.workspace,
                    call,
                    rules_requiring_this_call(book, call),
                    "failed" if code else "ok",
                    is_late=True,
                )
