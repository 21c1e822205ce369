"""What a shell knows while it runs a script."""

from __future__ import annotations

from hardwon.shell.reading import entered

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.shell.syntax import Compound

    # The commands known to have succeeded, as bits: if the last status was 0, and if it was not.
    Status = tuple[int, int]

# An outcome that cannot happen. All its bits are set, so it drops out when paths are joined with `&`.
NEVER = -1


def either(*outcomes: Status) -> Status:
    ok = failed = NEVER
    for outcome in outcomes:
        ok, failed = ok & outcome[0], failed & outcome[1]
    return ok, failed


def unknown(status: Status) -> Status:
    """Returns the status after a step whose own result proves nothing."""
    known = status[0] & status[1]
    return known, known


class Scope:
    def __init__(self) -> None:
        self.cwd = ""
        self.previous_cwd = ""
        self.pushed: list[str] = []
        self.variables: dict[str, list[str]] = {}  # each an array; "@" has the arguments
        self.functions: dict[str, Compound] = {}
        self.options: set[str] = set()  # those of `set -o`
        self.by_runner = False
        self.where = ""  # these two as in `Command`
        self.route: tuple[int, ...] = ()
        self.tested = False  # in a condition, where `set -e` does not apply
        self.stdin: str | None = None
        self.stdout: list[str | None] | None = None  # what is printed, if anything takes it; None for unknown text
        self.exits: Status = (NEVER, NEVER)  # how this shell may have ended early
        self.returns: Status = (NEVER, NEVER)  # and the function that it is in
        self.breaks = NEVER  # what is known at any `break` or `continue`

    def subshell(self) -> Scope:
        inner = Scope()
        vars(inner).update(vars(self), exits=inner.exits, returns=inner.returns)
        inner.pushed = list(self.pushed)
        inner.variables = dict(self.variables)
        inner.functions = dict(self.functions)
        inner.options = set(self.options)
        return inner

    def enter(self, folder: str) -> None:
        target = self.previous_cwd if folder == "-" else entered(self.cwd, folder)
        self.previous_cwd, self.cwd = self.cwd, target

    def set_options(self, arguments: list[str]) -> list[str]:
        """Applies the options of `set` or of a shell, and returns the words after them."""
        at = 0
        while at < len(arguments) and arguments[at][:1] in ("-", "+"):
            word = arguments[at]
            at += 1
            if word in ("-", "--"):
                break
            if word.startswith("--"):
                at += word in ("--rcfile", "--init-file")
                continue
            for letter in word[1:]:
                name = {"e": "errexit", "n": "noexec"}.get(letter, letter)
                if letter in "oO" and at < len(arguments):
                    name = arguments[at]
                    at += 1
                (self.options.add if word[0] == "-" else self.options.discard)(name)
        return arguments[at:]
