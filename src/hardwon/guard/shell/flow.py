"""Interprets a script's lists, pipelines and compound commands, tracking which commands must have succeeded."""

from __future__ import annotations

from hardwon.guard.shell.calls import SimpleCommandInterpreter
from hardwon.guard.shell.expansion import NEVER, ShellState, merge_branch_statuses, status_with_unknown_result
from hardwon.guard.shell.reading import CompoundCommand, ParsedLine, Script, SimpleCommand, unquoted_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.shell.expansion import Status


class ControlFlowInterpreter(SimpleCommandInterpreter):
    def interpret_line(self, line: str) -> ParsedLine:
        scope = ShellState()
        ok, _ = merge_branch_statuses(self.interpret_source_text(line, scope, (0, NEVER)), scope.exits)
        if self.budget.unparsed:
            self.reading.problem = "unparsed"
        for index, command in enumerate(self.reading.commands):
            command.proven = ok != NEVER and not self.budget.unparsed and bool(ok >> index & 1)
            if self.budget.unparsed:
                command.succeeded = 0
        return self.reading

    def interpret_script(self, script: Script, scope: ShellState, status: Status) -> Status:
        for chain, end in _split_at_operators(script, (";", "&")):
            if end == "&":
                self._interpret_and_or_list(chain, scope.subshell(), status)
                status = (status[0] & status[1], NEVER)
            else:
                status = self._interpret_and_or_list(chain, scope, status)
        return status

    def _interpret_and_or_list(self, chain: Script, scope: ShellState, status: Status) -> Status:
        """Interprets a chain of pipelines joined by `&&` and `||`."""
        tested, join, start = scope.tested, "", scope.cwd
        for pipeline, end in _split_at_operators(chain, ("&&", "||")):
            scope.tested = tested or bool(end) or pipeline[0] == "!"
            ok, failed = status
            if join == "||":
                # Only a failure leads here, which a `cd` just before would have been.
                reached, scope.cwd = scope.cwd, start
                status = merge_branch_statuses(self._interpret_pipeline(pipeline, scope, (NEVER, failed)), (ok, NEVER))
                scope.cwd = reached if reached != start else scope.cwd
            else:
                start = scope.cwd
                status = self._interpret_pipeline(pipeline, scope, (ok, NEVER) if join else status)
                status = merge_branch_statuses(status, (NEVER, failed)) if join else status
            join = end
        scope.tested = tested
        return status

    def _interpret_pipeline(self, pipeline: Script, scope: ShellState, status: Status) -> Status:
        stages = [stage for stage in pipeline if not isinstance(stage, str)]
        if len(stages) == 1:
            ok, failed = self._interpret_command(stages[0], scope, status)
        else:
            ok = failed = status[0] & status[1]
            stdin = scope.stdin
            for stage in stages:
                inner = scope.subshell()
                inner.stdin = stdin
                output: list[str | None] = []
                if stage is not stages[-1]:
                    inner.stdout = output
                succeeded, _ = merge_branch_statuses(
                    self._interpret_command(stage, inner, status), inner.exits, inner.returns
                )
                if stage is stages[-1] or "pipefail" in scope.options:
                    ok |= succeeded
                known = [text for text in output if text is not None]
                stdin = known[0] if len(known) == 1 else "".join(known) or None
        if pipeline.count("!") % 2:
            return failed, ok
        # A compound command's failure ends nothing itself; what failed inside it has already had that chance.
        ends = len(stages) != 1 or isinstance(stages[0], SimpleCommand) or stages[0].clauses[0][0] == "("
        if ends and "errexit" in scope.options and not scope.tested:
            scope.exits = merge_branch_statuses(scope.exits, (NEVER, failed))
            failed = NEVER
        return ok, failed

    def _interpret_command(self, command: SimpleCommand | CompoundCommand, scope: ShellState, status: Status) -> Status:
        self.budget.use_up(steps=1)
        return (
            self.interpret_simple_command(command, scope, status)
            if isinstance(command, SimpleCommand)
            else self.interpret_compound_command(command, scope, status)
        )

    def interpret_compound_command(self, command: CompoundCommand, scope: ShellState, status: Status) -> Status:
        with self.budget:
            streams = self.apply_redirects(command.redirects, scope, status)
            after = self._interpret_clauses(command.clauses, scope, status)
            self.restore_streams(streams, scope, status, len(self.reading.commands) - 1)
        return merge_branch_statuses(after, (NEVER, status[0] & status[1])) if command.redirects else after

    def _interpret_clauses(self, clauses: list[tuple[str, Script]], scope: ShellState, status: Status) -> Status:
        keyword, first = clauses[0]
        if keyword == "{":
            return self.interpret_script(first, scope, status)
        if keyword == "(":
            inner = scope.subshell()
            return merge_branch_statuses(self.interpret_script(first, inner, status), inner.exits, inner.returns)
        if keyword == "if":
            return self._interpret_if(clauses, scope, status)
        if keyword in ("while", "until", "for"):
            return self._interpret_loop(keyword, first, clauses[1][1], scope, status)
        if keyword == "case":
            return self._interpret_case(clauses, scope, status)
        name, body = first[0], clauses[-1][1][-1]
        if isinstance(name, SimpleCommand) and name.words and isinstance(body, CompoundCommand):
            scope.functions[unquoted_text(name.words[0])] = body
        return status[0] & status[1], NEVER

    def _interpret_condition(self, script: Script, scope: ShellState, status: Status) -> Status:
        tested, scope.tested = scope.tested, True
        status = self.interpret_script(script, scope, status)
        scope.tested = tested
        return status

    def _interpret_branch(self, script: Script, scope: ShellState, status: Status, folders: list[str]) -> Status:
        """Interprets one branch of an `if` or `case`, then restores the working folder for the next branch."""
        start = scope.cwd
        status = self.interpret_script(script, scope, status)
        if scope.cwd != start and status != (NEVER, NEVER):
            folders.append(scope.cwd)
        scope.cwd = start
        return status

    def _interpret_if(self, clauses: list[tuple[str, Script]], scope: ShellState, status: Status) -> Status:
        outcomes = []
        folders: list[str] = []
        for keyword, script in clauses:
            if keyword in ("if", "elif"):
                status = self._interpret_condition(script, scope, status)
            elif keyword == "then":
                outcomes.append(self._interpret_branch(script, scope, (status[0], NEVER), folders))
                status = (NEVER, status[1])
            elif keyword == "else":
                outcomes.append(self._interpret_branch(script, scope, status, folders))
                status = (NEVER, NEVER)
        scope.cwd = folders[0] if folders else scope.cwd
        return merge_branch_statuses(*outcomes, (status[1], NEVER))

    def _interpret_case(self, clauses: list[tuple[str, Script]], scope: ShellState, status: Status) -> Status:
        outcomes = [status_with_unknown_result(status)]
        folders: list[str] = []
        for keyword, script in clauses:
            if keyword == ")":
                outcomes.append(self._interpret_branch(script, scope, status_with_unknown_result(status), folders))
            else:
                self._expand_loop_header(script, scope, status)
        scope.cwd = folders[0] if folders else scope.cwd
        return merge_branch_statuses(*outcomes)

    def _expand_loop_header(self, script: Script, scope: ShellState, status: Status) -> list[str]:
        expansion = self.make_word_expander(scope, status)
        heads = [head for head in script if isinstance(head, SimpleCommand)]
        return [field for head in heads for word in head.words for field in expansion.expand_to_words(word)]

    def _interpret_loop(self, keyword: str, head: Script, body: Script, scope: ShellState, status: Status) -> Status:
        breaks, scope.breaks = scope.breaks, NEVER
        if keyword == "for":
            name, *values = self._expand_loop_header(head, scope, status) or [""]
            self._interpret_iterations(name, values, body, scope, status_with_unknown_result(status))
            known = status[0] & status[1]
        else:
            ok, failed = self._interpret_condition(head, scope, status)
            enters, leaves = (ok, failed) if keyword == "while" else (failed, ok)
            self.interpret_script(body, scope, (enters, enters))
            known = leaves & scope.breaks
        scope.breaks &= breaks  # `break 2` leaves the outer loop too
        return known, known

    def _interpret_iterations(
        self, name: str, values: list[str], body: Script, scope: ShellState, status: Status
    ) -> None:
        """Interprets a `for` loop's body once for each value, or only once if the values are unknown or too many."""
        rounds = self.rounds
        scope.variables.pop(name, None)
        if not 0 < len(values) <= rounds or any("$" in value or "`" in value for value in values):
            self.interpret_script(body, scope, status)
            return
        self.rounds //= len(values)
        for value in values:
            scope.variables[name] = [value]
            self.interpret_script(body, scope, status)
        self.rounds = rounds


def _split_at_operators(script: Script, operators: tuple[str, ...]) -> list[tuple[Script, str]]:
    """Splits a script at these operators. Each part comes with the operator that ends it."""
    runs = []
    start = 0
    for at, item in enumerate(script):
        if isinstance(item, str) and item in operators:
            runs.append((script[start:at], item))
            start = at + 1
    return [run for run in (*runs, (script[start:], "")) if run[0]]
