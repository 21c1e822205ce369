"""`python -m tests.docs` rewrites the manual's command reference and its tables of fields from the code."""

import re
from pathlib import Path

import click

from hardwon import clients
from hardwon.base.command_table import COMMANDS, PEOPLE, STAGES
from hardwon.base.field_table import ENTRY_FIELDS, RULE_FIELDS
from hardwon.cli.main import hardwon
from hardwon.clients import installation

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs/commands.md"
PLUGIN_SKILL = ROOT / "plugin/skills/hardwon/SKILL.md"
MARKER = "<!-- From here on, written by `python -m tests.docs`. -->"

TOPICS = {
    "command": "commands, commits, messages",
    "write": "writes",
    "read": "reads",
    "fetch": "`fetch`",
    "web_search": "`web_search`",
    "subagent": "`subagent`",
    "mcp": "MCP tools",
    "reply": "`reply`",
    "finish": "`finish`, unseen changes",
}
# For the manual's table, where "yes" or "no" would mislead.
NOTES = {
    "codex": {"read": "by the shell", "fetch": "has none"},
    "opencode": {"reply": "follow-up", "finish": "follow-up"},
    "cursor": {"mcp": "by tool only"},
}


def reference():
    lines = [MARKER]
    for title, is_daily in (("Every day", True), ("Other commands", False)):
        lines += ["", f"## {title}", ""]
        for name, (stage, tier, summary) in COMMANDS.items():
            command = hardwon.get_command(None, name)
            parts = getattr(command, "commands", {"": command}) if (stage == STAGES[0]) == is_daily else {}
            for part, one in parts.items():
                does = " ".join(one.help.split("\n\n")[0].split()) if part else summary
                usage = " ".join(filter(None, [name, part, *dict.fromkeys(_parameters(one))]))
                lines.append(f"- `{usage}`{'†' if tier == PEOPLE else ''} {does}")
    return "\n".join(lines) + "\n"


def with_field_tables(text):
    def table(found):
        own = [field for field in RULE_FIELDS.values() if not field.kinds]
        rows = map(_row, own if found[1] == "rule" else ENTRY_FIELDS.values())
        return "\n".join([f"<!-- {found[1]} fields -->", "| field | meaning |", "|---|---|", *rows, "<!-- end -->"])

    return re.sub(r"(?s)<!-- (rule|entry) fields -->.*?<!-- end -->", table, text)


def _row(field):
    choices = ", ".join(f"`{one}`" + " (default)" * (one == field.default) for one in field.choices)
    default = f"Default: {field.default}" * (field.shape == "number" and field.top)
    meaning = ". ".join(filter(None, [field.help, default])) + f": {choices}" * (field.shape == "choice")
    return f"| `{field.name}`{'†' if field.kinds and field.top else ''} | {meaning} |".replace("|-", "\\|-")


def _parameters(command):
    for one in command.params:
        shown = one.make_metavar(click.Context(command))
        if isinstance(one, click.Argument):
            yield shown
        elif command.name in ("teach", "edit") and one.opts[0][2:] in RULE_FIELDS:
            yield "[FIELDS]"
        elif one.opts[0] not in ("--json", "-C") and not one.hidden:
            option = one.opts[0] if one.is_flag else f"{one.opts[0]} {shown.strip('[]').replace('INTEGER RANGE', 'N')}"
            yield option if one.required else f"[{option}]"


def coverage_table():
    def cell(client, topic):
        return NOTES.get(client, {}).get(topic) or ("no" if topic in dict(clients.CLIENTS[client].gaps) else "yes")

    rows = [["a rule about", *(f"`{name}`" for name in clients.NAMES)], ["---"] * (len(clients.NAMES) + 1)]
    rows += [[label, *(cell(name, topic) for name in clients.NAMES)] for topic, label in TOPICS.items()]
    return "\n".join(["<!-- coverage -->", *(f"| {' | '.join(row)} |" for row in rows), "<!-- end -->"])


if __name__ == "__main__":
    PLUGIN_SKILL.write_text(installation.skill_text(), encoding="utf-8")
    text = (ROOT / "docs/clients.md").read_text(encoding="utf-8")
    text = re.sub(r"(?s)<!-- coverage -->.*?<!-- end -->", coverage_table(), text)
    (ROOT / "docs/clients.md").write_text(text, encoding="utf-8")
    PAGE.write_text(PAGE.read_text(encoding="utf-8").partition(MARKER)[0] + reference(), encoding="utf-8")
    page = ROOT / "docs/rules.md"
    page.write_text(with_field_tables(page.read_text(encoding="utf-8")), encoding="utf-8")
