"""Interprets one simple shell command: its expansions, redirects, the programs it starts, and builtins like `cd`."""

from __future__ import annotations

from hardwon.base import system
from hardwon.guard.prefilter import MAX_COMMANDS, TASK_TOOLS
from hardwon.guard.shell.expansion import (
    NEVER,
    ShellState,
    WordExpander,
    merge_branch_statuses,
    status_with_unknown_result,
)
from hardwon.guard.shell.reading import (
    HOST,
    SCRIPT,
    Command,
    CompoundCommand,
    LimitExceeded,
    ParsedLine,
    Redirect,
    RedirectedFile,
    Script,
    SimpleCommand,
    WorkBudget,
    assigned_name,
    folder_after_cd,
    program_name,
    unquoted_text,
)
from hardwon.guard.shell.starts import SHELLS, StartedCommand, started_commands
from hardwon.guard.shell.tokens import ScriptTokeniser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hardwon.guard.shell.expansion import Status
    from hardwon.guard.shell.scripts import ProjectScript

    # What redirects replaced, the files they opened, and how many commands there were by then.
    Streams = tuple[str | None, list[str | None] | None, list[RedirectedFile], int]

_DECLARATIONS = ("export", "local", "declare", "typeset", "readonly")
_MODES = {"<": "read", ">>": "append", "&>>": "append", "<>": "append"}
_MAX_SCRIPTS = 200  # followed for one line
_STDIN = ("-", "/dev/stdin", "/dev/fd/0")
BUILTINS = frozenset(
    {"cd", "pushd", "popd", "set", "shift", "unset", "read", "mapfile", "readarray"}
    | {"exit", "return", "break", "continue", "true", ":", "false"}
)


class SimpleCommandInterpreter:
    def __init__(self, wrappers: Sequence[str], folder: str = "", root: str = "") -> None:
        self.folder, self.root = folder, root
        self.scripts_budget = WorkBudget()  # apart, so that a huge script costs only itself
        self.scripts_left = _MAX_SCRIPTS
        self.followed: set[tuple[str, str]] = set()  # since the line's own command that started a script
        self.wrappers = [[program_name(words[0]), *words[1:]] for words in map(str.split, wrappers) if words]
        self.reading = ParsedLine()
        self.budget = WorkBudget()
        self.rounds = 32  # how many times a loop's body may still be read
        self.calling: list[CompoundCommand] = []
        self.piped = self.reading.piped
        self.substituted: Status | None = None  # the status of the latest `$(...)`

    def interpret_script(self, script: Script, scope: ShellState, status: Status) -> Status:
        raise NotImplementedError

    def interpret_compound_command(self, command: CompoundCommand, scope: ShellState, status: Status) -> Status:
        raise NotImplementedError

    def interpret_source_text(self, text: str, scope: ShellState, status: Status) -> Status:
        if (problem := getattr(text, "problem", "")) in ("too_long", "too_deep"):  # of a `BashTranslation`
            raise LimitExceeded(problem)
        self.budget.unparsed |= bool(problem)
        return self.interpret_script(
            ScriptTokeniser(text.replace("\0", "").replace("\r\n", "\n"), self.budget).read_script(), scope, status
        )

    def make_word_expander(self, scope: ShellState, status: Status) -> WordExpander:
        def run_substitution(script: Script) -> str | None:
            inner = scope.subshell()
            inner.options.discard("errexit")
            output = inner.stdout = []
            with self.budget:
                self.substituted = merge_branch_statuses(
                    self.interpret_script(script, inner, status), inner.exits, inner.returns
                )
            return None if None in output else "".join(filter(None, output))

        expansion = WordExpander(scope, self.budget, run_substitution)
        expansion.piped, expansion.unresolved = self.piped, self.reading.unresolved
        return expansion

    def interpret_simple_command(self, command: SimpleCommand, scope: ShellState, status: Status) -> Status:
        expansion = self.make_word_expander(scope, status)
        count = next((n for n, word in enumerate(command.words) if not assigned_name(word)), len(command.words))
        declares = count < len(command.words) and unquoted_text(command.words[count]) in _DECLARATIONS
        words = []
        for word in command.words[count:]:
            words += (
                [expansion.assign(word, scope.variables)]
                if declares and assigned_name(word)
                else expansion.expand_to_words(word)
            )
        self.substituted = None
        environment = {} if words else scope.variables
        for word in command.words[:count]:
            expansion.assign(word, environment)
        # With no command, the status is that of the last substitution: `out=$(pytest)` fails if pytest does.
        whole = count and command.words[count - 1][-1].kind == "output"
        after = self.substituted if whole and self.substituted else status_with_unknown_result(status)
        streams = self.apply_redirects(command.redirects, scope, status)
        index = len(self.reading.commands)
        if words:
            variables = scope.variables
            scope.variables = variables | environment if environment else variables
            after = self._dispatch_command(words, scope, status)
            scope.variables = variables
        self.restore_streams(streams, scope, status, index)
        return (
            merge_branch_statuses(after, (NEVER, status[0] & status[1])) if command.redirects and not words else after
        )

    def apply_redirects(self, redirects: list[Redirect], scope: ShellState, status: Status) -> Streams:
        stdin, stdout, files = scope.stdin, scope.stdout, []
        for redirect in redirects:
            operator, expansion = redirect.operator, self.make_word_expander(scope, status)
            if operator.startswith("<<"):
                text = expansion.expand_without_splitting(redirect.target) + ("\n" if operator == "<<<" else "")
                scope.stdin = text if redirect.descriptor in ("", "0") else scope.stdin
                continue
            for path in expansion.expand_to_words(redirect.target):
                if operator == "<":
                    scope.stdin = self.piped.get(path)
                if operator == "<&" or (operator == ">&" and (path.rstrip("-") or "0").isdigit()):
                    continue
                files.append(RedirectedFile(path, _MODES.get(operator, "write"), scope.cwd))
                if operator[0] != "<" and redirect.descriptor in ("", "1"):
                    scope.stdout = files[-1].printed
        return stdin, stdout, files, len(self.reading.commands)

    def restore_streams(self, streams: Streams, scope: ShellState, status: Status, index: int) -> None:
        """Restores stdin and stdout after a command's redirects, and records that it opened the redirected files."""
        scope.stdin, scope.stdout, files, count = streams
        if files and len(self.reading.commands) == count:
            index = count
            self._record_command([":"], scope, status)  # a redirect alone acts like one on `:`
        for file in files:
            file.index = index
        self.reading.opened += [] if scope.where else files

    def _record_command(self, words: list[str], scope: ShellState, status: Status) -> Command:
        if len(self.reading.commands) >= MAX_COMMANDS:
            raise LimitExceeded("too_long")
        command = Command(words, scope.cwd, scope.by_runner)
        command.stdin = scope.stdin
        if scope.route:
            command.where, command.route = scope.where, scope.route
        command.succeeded = max(0, status[0] & status[1])
        self.reading.commands.append(command)
        return command

    def _dispatch_command(self, words: list[str], scope: ShellState, status: Status) -> Status:
        place = len(self.reading.commands)
        command = self._record_command(words, scope, status)
        function = scope.functions.get(words[0])
        if function and function not in self.calling:
            ok, failed = self._interpret_function_call(function, words[1:], scope, status)
        elif words[0] in BUILTINS:
            ok, failed = apply_builtin(words, scope, status)
        elif command.program in SHELLS or words[0] in ("source", "."):
            ok, failed = self._interpret_shell_or_source(command, scope, status)
        elif command.program in TASK_TOOLS and (scripts := self._project_scripts_run_by(command)):
            ok, failed = self._interpret_project_scripts(scripts, place, scope, status)
        elif starts := started_commands(command, self.wrappers):
            ok, failed = merge_branch_statuses(
                *(self._interpret_started_command(start, place, scope, status) for start in starts)
            )
        else:
            ok, failed = status_with_unknown_result(status)
            if scope.stdout is not None:
                from hardwon.guard.shell.printed import printed_text

                scope.stdout.append(printed_text(command, self.piped))
                self.budget.use_up(characters=len(scope.stdout[-1] or ""))
        return ok | 1 << place, failed

    def _interpret_function_call(
        self, body: CompoundCommand, arguments: list[str], scope: ShellState, status: Status
    ) -> Status:
        returns, outer = scope.returns, scope.variables.get("@")
        scope.returns, scope.variables["@"] = (NEVER, NEVER), arguments
        self.calling.append(body)
        status = merge_branch_statuses(self.interpret_compound_command(body, scope, status), scope.returns)
        self.calling.pop()
        scope.returns = returns
        scope.variables.pop("@", None)
        if outer is not None:
            scope.variables["@"] = outer
        return status

    def _interpret_shell_or_source(self, command: Command, scope: ShellState, status: Status) -> Status:
        inner, arguments = scope, command.words[1:]
        if command.program in SHELLS:
            inner = _scope_for_child_process(scope)
            arguments = inner.set_options(arguments)
        if "c" in inner.options and inner is not scope:
            text = arguments[0] if arguments else None
            inner.variables |= {"0": arguments[1:2] or command.words[:1], "@": arguments[2:]}
        elif not arguments or arguments[0] in _STDIN or "s" in inner.options:
            text, inner.stdin = scope.stdin, None
        else:
            text = self.piped.get(arguments[0])
        if text is None or "noexec" in inner.options:
            return status_with_unknown_result(status)
        with self.budget:
            after = self.interpret_source_text(text, inner, (status[0] & status[1], NEVER))
        return after if inner is scope else merge_branch_statuses(after, inner.exits, (NEVER, status[0] & status[1]))

    def _project_scripts_run_by(self, command: Command) -> list[ProjectScript]:
        command.task = next((word for word in command.words[1:] if word != "run" and word[:1] != "-"), "")
        if not self.root or command.where == HOST:
            return []
        from hardwon.guard.shell.scripts import scripts_started_by

        scripts = scripts_started_by(command, self.folder, self.root)
        command.task = scripts[0].name if scripts else command.task
        return scripts

    def _interpret_project_scripts(
        self, scripts: list[ProjectScript], place: int, scope: ShellState, status: Status
    ) -> Status:
        """Interprets the steps of project scripts, up to one that must fail.

        Each script is read once, so cycles end.
        """
        if self.budget is not self.scripts_budget:
            self.followed.clear()
        ok = known = status[0] & status[1]
        for script in scripts:
            if script.key in self.followed or not self.scripts_left:
                continue
            self.followed.add(script.key)
            self.scripts_left -= 1
            for step in script.steps:
                inner = _scope_for_child_process(scope)
                inner.cwd = folder_after_cd("", system.relative(script.folder, self.folder))
                inner.where, inner.route, inner.stdout = scope.where or SCRIPT, (*scope.route, place), None
                ok = self._interpret_project_script_line(step, inner, ok)
            for command in self.reading.commands[place + 1 :] if script.programs else ():
                command.by_runner |= command.program in script.programs  # `npm test` runs jest as `npx jest` does
        if scope.stdout is not None:
            scope.stdout.append(None)
        return known if ok == NEVER else ok, known

    def _interpret_project_script_line(self, line: str, scope: ShellState, succeeded: int) -> int:
        """Interprets one line of a project script, skipping it if it cannot be parsed.

        Returns the set of commands known to have succeeded if the line succeeds.
        """
        outer, budget, count = self.budget, self.scripts_budget, len(self.reading.commands)
        state, self.budget = (budget.depth, budget.unparsed), budget
        try:
            budget.unparsed = False
            with budget:
                ok = merge_branch_statuses(self.interpret_source_text(line, scope, (succeeded, NEVER)), scope.exits)[0]
            is_read = not budget.unparsed and len(self.reading.commands) < MAX_COMMANDS // 2
        except LimitExceeded:
            is_read = False
        self.budget, (budget.depth, budget.unparsed) = outer, state
        if not is_read:
            del self.reading.commands[count:]
        return ok if is_read and ok != NEVER else succeeded

    def _interpret_started_command(
        self, start: StartedCommand, place: int, scope: ShellState, status: Status
    ) -> Status:
        inner = scope if start.in_shell else _scope_for_child_process(scope)
        if start.is_route:
            inner.where = HOST if scope.where == HOST else start.where or scope.where
            inner.route = (*scope.route, place)
        if not start.in_shell:
            inner.by_runner |= start.by_runner
            inner.cwd = folder_after_cd(scope.cwd, start.folder) if start.folder else scope.cwd
            inner.variables |= start.environment
        with self.budget:
            if start.script is not None:
                after = self.interpret_source_text(start.script, inner, status)
            else:
                self.budget.use_up(steps=len(start.words))
                after = self._dispatch_command(start.words, inner, status)
        if start.replaces:
            scope.exits = merge_branch_statuses(scope.exits, after)
            return NEVER, NEVER
        if start.is_trap:  # an `exit 0` there can replace any later status
            scope.exits = merge_branch_statuses(scope.exits, (inner.exits[0], NEVER))
        if start.in_shell:
            return after
        return (
            merge_branch_statuses(after, inner.exits, (NEVER, status[0] & status[1]))
            if start.passes_status
            else status_with_unknown_result(status)
        )


def _scope_for_child_process(scope: ShellState) -> ShellState:
    inner = scope.subshell()
    inner.options = set()
    inner.tested = False
    inner.variables.pop("@", None)
    return inner


def apply_builtin(words: list[str], scope: ShellState, status: Status) -> Status:
    name, *arguments = words
    known = status[0] & status[1]
    operands = [word for word in arguments if word == "-" or not word.startswith("-")]
    if name in ("true", ":"):
        return known, NEVER
    if name == "false":
        return NEVER, known
    if name in ("exit", "return"):
        return _apply_exit(name, arguments, scope, status)
    if name in ("break", "continue"):
        scope.breaks &= known
        return NEVER, NEVER
    if name in ("cd", "pushd", "popd"):
        _change_directory(name, operands, scope)
    elif name == "set":
        rest = scope.set_options(arguments)
        if rest or "--" in arguments:
            scope.variables["@"] = rest
    elif name == "shift":
        count = arguments[0] if arguments else "1"
        if (before := scope.variables.pop("@", None)) is not None and count in tuple("123456789"):
            scope.variables["@"] = before[int(count) :]
    else:
        for variable in operands:
            (scope.functions if name == "unset" and "-f" in arguments else scope.variables).pop(variable, None)
    return status_with_unknown_result(status)


def _apply_exit(name: str, arguments: list[str], scope: ShellState, status: Status) -> Status:
    code = arguments[0] if arguments else "$?"
    if code.isascii() and code.isdigit() and len(code) < 9:
        known = status[0] & status[1]
        status = (NEVER, known) if int(code) % 256 else (known, NEVER)
    elif code != "$?":
        status = status_with_unknown_result(status)
    if name == "exit":
        scope.exits = merge_branch_statuses(scope.exits, status)
    elif "@" in scope.variables:
        scope.returns = merge_branch_statuses(scope.returns, status)
    else:
        return status_with_unknown_result(status)  # outside a function, `return` is an error and the script goes on
    return NEVER, NEVER


def _change_directory(name: str, operands: list[str], scope: ShellState) -> None:
    if name == "cd":
        scope.enter_folder(operands[0] if operands else "~")
    elif name == "pushd" and operands:
        scope.pushed.append(scope.cwd)
        scope.enter_folder(operands[0])
    elif scope.pushed:
        scope.previous_cwd, scope.cwd = scope.cwd, scope.pushed.pop()
        if name == "pushd":
            scope.pushed.append(scope.previous_cwd)
