"""Provides what every command shares: `--json`, `-C`, and opening the workspace."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from hardwon.base.command_table import COMMANDS
from hardwon.cli import output
from hardwon.cli.output import Invocation, invocation

if TYPE_CHECKING:
    from hardwon.base.workspace import Workspace
    from hardwon.rules.rulebook import Rulebook
    from hardwon.store.database import Store

Function = TypeVar("Function", bound=Callable[..., Any])
_ABOUT_RULES = ("list", "show", "history", "check", "allow", "edit", "archive", "restore", "review", "doctor")
dry_run = click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")


def common_options(function: Function) -> Function:
    def set_folder(ctx: click.Context, _: click.Parameter, folders: tuple[str, ...]) -> None:
        if folders:
            ctx.ensure_object(Invocation).folder = os.path.expanduser(folders[-1])

    help = "Find the workspace from DIR."
    function = click.option("-C", metavar="DIR", multiple=True, expose_value=False, callback=set_folder, help=help)(
        function
    )
    return click.option("--json", is_flag=True, expose_value=False, help="Print one JSON object.")(function)


class IdListCommand(click.Command):
    """A click command whose options accept several ids in a row, as in `--accept 1 2 3`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        from hardwon.base import names

        return super().parse_args(ctx, names.repeat_option_before_each_id(args))


def command(
    name: str, parent: click.Group | None = None, cls: type[click.Command] | None = None, details: str = ""
) -> Callable[[Callable[..., Any]], click.Command]:
    """Declares a command. Its help is the command table's summary and `details`; a subcommand's is its docstring."""

    def declare(function: Callable[..., Any]) -> click.Command:
        if parent:
            return parent.command(name, cls=cls)(common_options(function))
        return click.command(name, cls=cls, help=_help_text(name, details))(common_options(function))

    return declare


def group(name: str) -> click.Group:
    return click.group(name, help=_help_text(name))(common_options(lambda: None))


def _help_text(name: str, details: str = "") -> str:
    return f"{COMMANDS[name][2]}\n\n{details}".strip()


def complete_rule_ids(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    """Lists the rule ids that shell completion offers."""
    from hardwon.base.workspace import Workspace
    from hardwon.rules.rulebook import Rulebook

    if (found := Workspace.find(".")) is None:
        return []
    with closing(Rulebook(found)) as book:
        names = [name for slug in book.slugs() for name in (slug, f"rule:{slug}")[: 1 + (":" in typed)]]
    return [name for name in names if name.startswith(typed) and shlex.quote(name) == name]


def cwd() -> str:
    return os.path.realpath(invocation().folder)


def workspace() -> Workspace:
    """Returns the workspace that the running command applies to.

    Where `init` has not run, commands about rules get the personal workspace, and write no file in the project.
    """
    from hardwon.base.workspace import PersonalWorkspace, Workspace, personal_rules_folder

    ctx, folder = click.get_current_context(), invocation().folder
    found = Workspace.find(folder)
    if not os.path.isdir(folder) or (found and found.is_set_up):
        return Workspace.require(folder)
    personal = PersonalWorkspace(folder)
    if ctx.params.get("personal") and not (found and os.path.isdir(found.private)):
        return personal
    # The hook names these two, so they look where it does.
    hooked = [one for one in (found, personal) if one and os.path.isdir(os.path.join(one.private, "conversations"))]
    if hooked and ctx.info_name in ("allow", "context"):
        return hooked[0]
    has_personal = os.path.isdir(personal_rules_folder()) or os.path.isdir(personal.private)
    if found or not has_personal or ctx.info_name not in _ABOUT_RULES:
        return Workspace.require(folder)
    if not invocation().json and not ctx.meta.get("said personal"):
        ctx.meta["said personal"] = True
        click.echo("There is no workspace here, so these are your personal rules alone.", err=True)
    return personal


@contextmanager
def open_current_store() -> Iterator[Store]:
    from hardwon.upkeep.opening import open_store

    with open_store(workspace()) as opened_store:
        opened_store.announce = output.print_notice
        opened_store.config  # noqa: B018  (a bad setting stops the command before it changes anything)
        yield opened_store


@contextmanager
def open_rulebook(may_be_gone: bool = False) -> Iterator[Rulebook]:
    """Opens the rule files without the database, for commands that must work even if the database is damaged.

    With `may_be_gone`, a git repository is accepted even if its current branch has deleted `.hardwon/`.
    """
    from hardwon.base.workspace import Checkout, Workspace
    from hardwon.rules import configfile
    from hardwon.rules.rulebook import Rulebook

    checkout = Checkout.find(cwd()) if may_be_gone and not Workspace.find(cwd()) else None
    found = Workspace(checkout.top) if checkout else workspace()
    if os.path.isdir(os.path.join(found.private, "undo")) and os.listdir(os.path.join(found.private, "undo")):
        with open_current_store():  # puts right what a killed command left
            pass
    with closing(Rulebook(found)) as book:
        if any("config.toml" in problem for problem in book.broken):
            configfile.read(found)
        yield book
