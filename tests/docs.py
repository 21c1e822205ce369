"""`python -m tests.docs` rewrites the reference part of docs/commands.md from the real commands."""

from pathlib import Path

import click

from hardwon.cli.main import hardwon
from hardwon.command_table.commands import COMMANDS, STAGES

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs/commands.md"
MARKER = "<!-- From here on, written by `python -m tests.docs`. -->"


def reference():
    lines = [MARKER]
    for stage in STAGES:
        lines += ["", f"## {stage}", "", "| command | tier | does |", "|---|---|---|"]
        for name, (own, tier, summary) in COMMANDS.items():
            command = hardwon.get_command(None, name)
            parts = getattr(command, "commands", {"": command}) if own == stage else {}
            for part, one in parts.items():
                does = " ".join(one.help.split("\n\n")[0].split()) if part else summary
                usage = " ".join(filter(None, [name, part, *_parameters(one)])).replace("|", "\\|")
                lines.append(f"| `{usage}` | {tier} | {does} |")
    return "\n".join(lines) + "\n"


def _parameters(command):
    for one in command.params:
        shown = one.make_metavar(click.Context(command))
        if isinstance(one, click.Argument):
            yield shown
        elif one.opts[0] not in ("--json", "-C") and not one.hidden:
            option = one.opts[0] if one.is_flag else f"{one.opts[0]} {shown.strip('[]')}"
            yield option if one.required else f"[{option}]"


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text(encoding="utf-8").partition(MARKER)[0] + reference(), encoding="utf-8")
