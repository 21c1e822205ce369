"""Implements `init`, `uninstall`, `completion`, and `hardwon` with no command."""

from dataclasses import asdict

import click

from hardwon import clients
from hardwon.base.strings import plural
from hardwon.base.workspace import Workspace
from hardwon.cli import frame, output
from hardwon.upkeep import setup

_agents = click.option(
    "--agent",
    "agents",
    multiple=True,
    type=click.Choice(clients.NAMES, case_sensitive=False),
    help="Only this client; can be repeated.",
)


@frame.command("init", details="It makes what is missing and keeps all that is yours, so it is safe to run again.")
@click.argument("folder", required=False)
@_agents
@click.option("--shared", is_flag=True, help="Write settings that are fit to commit.")
@click.option("--starter", is_flag=True, help="Propose a few common rules.")
@click.option("--mcp", is_flag=True, help="Register the MCP server too.")
@click.option("--global", "everywhere", is_flag=True, help="Hook into your user settings, for your personal rules.")
def init(folder: str | None, agents: tuple[str, ...], shared: bool, starter: bool, mcp: bool, everywhere: bool) -> None:
    if everywhere:
        if folder or shared or starter or mcp:
            raise click.UsageError("--global sets up no project, so it takes no folder, --shared, --starter or --mcp.")
        _init_global(agents)
        return
    start = folder or output.invocation().folder
    done = setup.init(start, agents, exactly_here=bool(folder), shared=shared, starter=starter, mcp=mcp)
    steps = [("hardwon learn", "find rules in past conversations and instruction files")]
    if done.proposals:
        steps.append(("hardwon review", f"{plural(done.proposals, 'proposal')} waiting"))
    if done.sources:
        steps.append(("hardwon migrate", f"bring over {', '.join(done.sources)}"))
    steps += [('hardwon teach "..."', "or just correct your agent, then run `hardwon review`")]

    def print_result() -> None:
        output.print_line(f"{'Made' if done.created else 'Found'} the workspace {done.workspace.folder}", "good")
        _print_clients(done.installed)
        output.print_line(f"Found {plural(done.transcripts, 'past conversation')}.\n\nNext:")
        for command, why in steps:
            output.print_line(f"  {command:21}{why}")

    facts = {"root": done.workspace.root, "created": done.created, "clients": [asdict(one) for one in done.installed]}
    found = {"transcripts": done.transcripts, "proposals": done.proposals, "sources": done.sources}
    output.print_result(facts | found | {"next": [command for command, _ in steps]}, print_result)


def _init_global(agents: tuple[str, ...]) -> None:
    installed = setup.init_global(agents)
    steps = {
        'hardwon teach --global "..."': "make a personal rule, which holds in every project",
        "hardwon init": "in a project: use its rules, and learn from your corrections there",
    }

    def print_result() -> None:
        _print_clients(installed)
        output.print_line("\nNext:")
        for command, why in steps.items():
            output.print_line(f"  {command:30}{why}")

    output.print_result({"clients": [asdict(one) for one in installed], "next": list(steps)}, print_result)


def _print_clients(installed: list[setup.InstalledClient]) -> None:
    for client in installed:
        skill = f", with a skill in {client.skill}" if client.skill else ""
        output.print_line(f"{client.title}: set up in {', '.join(client.files)}{skill}")
        for warning in client.warnings:
            output.print_line(f"  {warning}", "warn")


@frame.command("uninstall", details="Your rules and history stay.")
@_agents
@click.option("--global", "everywhere", is_flag=True, help="From your user settings, not from this project's.")
def uninstall(agents: tuple[str, ...], everywhere: bool) -> None:
    changed = setup.uninstall_global(agents) if everywhere else setup.uninstall(frame.workspace(), agents)
    told = f"Took Hardwon out of {', '.join(changed)}." if changed else "No client's settings hold Hardwon."
    output.print_result({"changed": changed}, f"{told} Your rules and history stay.")


@frame.command("completion", details='Put `eval "$(hardwon completion bash)"` in your shell\'s start-up file.')
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    from click import shell_completion

    kind = shell_completion.get_completion_class(shell) or shell_completion.BashComplete
    script = kind(click.get_current_context().find_root().command, {}, "hardwon", "_HARDWON_COMPLETE").source()
    output.print_result({"script": script}, script)


def show_status() -> None:
    if Workspace.find(output.invocation().folder) is None:
        step = {"command": "hardwon init", "why": "set up this project"}
        output.print_result({"root": None, "next": step}, "Hardwon is not set up here.\nNext: hardwon init")
        return
    with frame.open_current_store() as store:
        found = setup.status(store)
    counts = [plural(found["rules"], "rule"), plural(found["saves"], "save")]
    if found["proposals"]:
        counts.append(f"{plural(found['proposals'], 'proposal')} waiting")
    if found["broken"]:
        counts.append(plural(found["broken"], "broken file"))
    hooks = f"Hooks: {', '.join(found['clients']) or 'none'}."
    output.print_result(
        found, f"{', '.join(counts)}. {hooks}\nNext: {found['next']['command']}  ({found['next']['why']})"
    )
