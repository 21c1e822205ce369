"""Runs the `hardwon` command: finds the subcommand, and turns every error into one line and an exit code."""

import contextlib
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from hardwon.base import __version__, command_table
from hardwon.base.errors import BadInput, HardwonError
from hardwon.cli import frame, output

# The module of `hardwon.cli` that holds each command. It is imported only when the command runs.
MODULES = {
    "setup": ("init", "uninstall", "completion"),
    "learning": ("learn",),
    "reviewing": ("review",),
    "proposing": ("teach", "guide", "propose"),
    "capturing": ("record", "feedback"),
    "lessons": ("lesson", "promote", "merge", "feature", "distill", "note", "extract"),
    "recalling": ("context", "list", "show", "history", "why", "search", "loaded"),
    "guarding": ("check", "backtest", "allow"),
    "editing": ("edit",),
    "curating": ("wrong", "archive", "restore", "confirm", "forget", "notify"),
    "doctor": ("doctor", "track", "compact", "maintain"),
    "measuring": ("audit", "decay", "patterns", "metrics"),
    "sharing": ("export", "import", "sync", "migrate", "team"),
    "serving": ("ui", "report", "mcp"),
}


class LazyCommandGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(command_table.COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = next((module for module, names in MODULES.items() if cmd_name in names), None)
        if module is None:
            return None
        found = vars(import_module(f"hardwon.cli.{module}")).values()
        return next(one for one in found if isinstance(one, click.Command) and one.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        daily, *others = command_table.STAGES
        with formatter.section(daily):
            formatter.write_dl(
                [(name, text) for name, (stage, _, text) in command_table.COMMANDS.items() if stage == daily]
            )
        with formatter.section("More (hardwon COMMAND --help)"):
            names = {
                stage: [name for name, row in command_table.COMMANDS.items() if row[0] == stage] for stage in others
            }
            formatter.write_dl([(stage, ", ".join(listed)) for stage, listed in names.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        names = [CompletionItem(name, help=row[2]) for name, row in command_table.COMMANDS.items()]
        return [item for item in names if item.value.startswith(incomplete)] + click.Command.shell_complete(
            self, ctx, incomplete
        )


@click.group(
    cls=LazyCommandGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@frame.common_options
@click.version_option(__version__, "--version", message="hardwon %(version)s")
@click.pass_context
def hardwon(ctx: click.Context) -> None:
    """Tell your coding agent once. With no command, prints the status and the next step."""
    if ctx.invoked_subcommand is None:
        from hardwon.cli.setup import show_status

        show_status()


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":  # as the hook does, so that both give a file the same name
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    gc.set_threshold(50_000, 30)  # by default it keeps searching through records that hold no cycles
    code = run(sys.argv[1:])
    gc.freeze()  # or Python searches them once more as it exits
    sys.exit(code)


def run(argv: list[str]) -> int:
    """Runs a command line, and returns its exit code."""
    leading, name, arguments = command_table.resolve_alias(argv)
    words = [*leading, *([name] if name else []), *arguments]
    invocation = output.Invocation(json="--json" in words[: words.index("--") if "--" in words else None])
    try:
        _check_command_is_allowed(name, arguments)
        return int(hardwon.main(words, "hardwon", standalone_mode=False, obj=invocation) or 0)
    except click.Abort:
        return 130
    except Exception as error:
        fault = _to_hardwon_error(error, invocation)
        output.print_error(fault, invocation.json)
        return fault.exit_code


def _check_command_is_allowed(name: str, arguments: list[str]) -> None:
    if name and name not in command_table.COMMANDS:
        import difflib

        near = difflib.get_close_matches(name, [*command_table.COMMANDS, *command_table.ALIASES], 1)
        hint = f"did you mean {near[0]}?" if near else "see `hardwon --help`"
        raise BadInput("unknown_command", f"there is no command {name!r}; {hint}")
    in_hook = next((one for one in command_table.HOOK_VARIABLES if os.environ.get(one) == "1"), None)
    if in_hook and command_table.is_for_people_only(name, arguments):
        raise BadInput("people_only", f"`{name}` is for people only, and {in_hook} says that a hook is running it")


def _to_hardwon_error(error: Exception, invocation: output.Invocation) -> HardwonError:
    if isinstance(error, click.ClickException):
        ctx = getattr(error, "ctx", None)
        return BadInput("bad_arguments", error.format_message() + (f" See `{ctx.command_path} --help`." if ctx else ""))
    from hardwon.base.workspace import Workspace
    from hardwon.store import database, faults

    if expected := database.as_expected_error(error):
        return expected
    message = f"unexpected {type(error).__name__}: {error}"
    with contextlib.suppress(OSError):
        if workspace := Workspace.find(invocation.folder):
            faults.log(workspace, "command", error)
            message += f" (details in {faults.path(workspace)})"
    return HardwonError("internal_error", message)
