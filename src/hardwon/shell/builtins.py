"""The shell's own commands that change its state or end it."""

from __future__ import annotations

from hardwon.shell.scope import NEVER, Scope, either, unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.shell.scope import Status

BUILTINS = frozenset(
    {"cd", "pushd", "popd", "set", "shift", "unset", "read", "mapfile", "readarray"}
    | {"exit", "return", "break", "continue", "true", ":", "false"}
)


def builtin(words: list[str], scope: Scope, status: Status) -> Status:
    name, *arguments = words
    known = status[0] & status[1]
    operands = [word for word in arguments if word == "-" or not word.startswith("-")]
    if name in ("true", ":"):
        return known, NEVER
    if name == "false":
        return NEVER, known
    if name in ("exit", "return"):
        return _leave(name, arguments, scope, status)
    if name in ("break", "continue"):
        scope.breaks &= known
        return NEVER, NEVER
    if name in ("cd", "pushd", "popd"):
        _move(name, operands, scope)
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
    return unknown(status)


def _leave(name: str, arguments: list[str], scope: Scope, status: Status) -> Status:
    code = arguments[0] if arguments else "$?"
    if code.isascii() and code.isdigit() and len(code) < 9:
        known = status[0] & status[1]
        status = (NEVER, known) if int(code) % 256 else (known, NEVER)
    elif code != "$?":
        status = unknown(status)
    if name == "exit":
        scope.exits = either(scope.exits, status)
    elif "@" in scope.variables:
        scope.returns = either(scope.returns, status)
    else:
        return unknown(status)  # outside a function, `return` is an error and the script goes on
    return NEVER, NEVER


def _move(name: str, operands: list[str], scope: Scope) -> None:
    if name == "cd":
        scope.enter(operands[0] if operands else "~")
    elif name == "pushd" and operands:
        scope.pushed.append(scope.cwd)
        scope.enter(operands[0])
    elif scope.pushed:
        scope.previous_cwd, scope.cwd = scope.cwd, scope.pushed.pop()
        if name == "pushd":
            scope.pushed.append(scope.previous_cwd)
