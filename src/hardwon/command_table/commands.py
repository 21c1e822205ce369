"""Every command, with its stage and tier. Help, the refusals, the guard and the docs all read this one table.

silent     anyone may run it, and it makes no fuss
notified   anyone may run it; it changes the workspace, and leaves a notice or a report of what it did
people     it makes, changes or lifts a rule: an agent's call gets `ask`, and a hook's is refused
"""

from __future__ import annotations

SILENT, NOTIFIED, PEOPLE = "silent", "notified", "people"
STAGES = ("Every day", "Set up", "Capture", "Distill", "Recall", "Guard", "Curate", "Share")
COMMANDS = {
    "init": ("Every day", NOTIFIED, "Set up this project and its agent clients."),
    "learn": ("Every day", SILENT, "Show what you keep repeating, and find rules in it."),
    "review": ("Every day", PEOPLE, "Accept, edit or reject proposed rules."),
    "teach": ("Every day", PEOPLE, "Make a rule from plain words."),
    "doctor": ("Every day", NOTIFIED, "Find unused rules, broken files and missing hooks."),
    "ui": ("Every day", PEOPLE, "Open the dashboard."),
    "edit": ("Every day", PEOPLE, "Change a rule, and see the change proven."),
    "uninstall": ("Set up", PEOPLE, "Take Hardwon out of the clients' settings."),
    "migrate": ("Set up", PEOPLE, "Bring over another tool's rules and history."),
    "completion": ("Set up", SILENT, "Print the script for shell completion."),
    "record": ("Capture", SILENT, "Record a mistake, success or discovery."),
    "feedback": ("Capture", SILENT, "Tell whether a message corrects, praises or states a rule."),
    "note": ("Capture", SILENT, "Keep a note that the agent sees at every start."),
    "extract": ("Capture", SILENT, "List what a daily log holds that is not yet captured."),
    "forget": ("Capture", PEOPLE, "Remove the text of an event, a message or an item for good."),
    "lesson": ("Distill", SILENT, "Add a lesson, or say that one was applied."),
    "guide": ("Distill", SILENT, "Print how to write a rule, for a model to read."),
    "propose": ("Distill", SILENT, "Prove drafted rules, and queue them for review."),
    "promote": ("Distill", NOTIFIED, "Turn recurring lessons into rules that warn."),
    "merge": ("Distill", PEOPLE, "Join two lessons or two rules."),
    "feature": ("Distill", NOTIFIED, "Start, close and list features."),
    "distill": ("Distill", NOTIFIED, "Distil the features that missed it."),
    "context": ("Recall", SILENT, "Print the rules for a prompt or a file."),
    "search": ("Recall", SILENT, "Search rules, lessons and brains."),
    "loaded": ("Recall", SILENT, "Record that an agent read a rule or a brain."),
    "list": ("Every day", SILENT, "List rules, lessons or events."),
    "show": ("Every day", SILENT, "Show a rule or lesson with its origin and counts, or an event."),
    "history": ("Recall", SILENT, "Show what happened to a rule, or to all."),
    "why": ("Recall", SILENT, "Explain why a rule did or did not appear."),
    "check": ("Every day", SILENT, "Try a command, an edit or staged changes against the rules."),
    "backtest": ("Guard", SILENT, "Replay rules over past calls."),
    "allow": ("Every day", PEOPLE, "Let a stopped call through a rule."),
    "wrong": ("Every day", PEOPLE, "Mark a rule's firing as wrong."),
    "archive": ("Curate", PEOPLE, "Retire a rule, lesson or brain."),
    "restore": ("Curate", PEOPLE, "Bring one back from the archive."),
    "confirm": ("Curate", PEOPLE, "Say that a rule or lesson still holds."),
    "notify": ("Curate", NOTIFIED, "Give the person a notice."),
    "audit": ("Curate", SILENT, "Grade the learning loop."),
    "track": ("Curate", SILENT, "Link mistakes to rules, and successes to lessons."),
    "decay": ("Curate", SILENT, "List confidence, and what has gone stale."),
    "patterns": ("Curate", SILENT, "Find clusters, regressions and unusual days."),
    "metrics": ("Curate", SILENT, "Show repeated mistakes and saves, by week and by rule."),
    "compact": ("Curate", NOTIFIED, "Move old events to archive files."),
    "maintain": ("Curate", NOTIFIED, "Run whatever upkeep is due."),
    "export": ("Share", SILENT, "Write the rules as portable JSON."),
    "import": ("Share", PEOPLE, "Take rules from a file, a folder or a git URL."),
    "sync": ("Share", NOTIFIED, "Write the rules into an instruction file."),
    "team": ("Share", SILENT, "Share counts with a team."),
    "mcp": ("Share", SILENT, "Serve the Model Context Protocol on stdio."),
    "report": ("Share", SILENT, "Write the dashboard as one HTML file."),
}
# These commands are for people only with one of these options.
_DECIDING = {
    "init": ("--global",),
    "review": ("--accept", "--reject", "--undo"),
    "learn": ("--model", "--dismiss", "--keep", "--digest", "--undo"),
    "doctor": ("--redact",),
}
# A client's hook sets one of these for whatever it starts.
HOOK_VARIABLES = ("HARDWON_HOOK", "AIOSON_RUNTIME_HOOK")


def is_for_people(name: str, arguments: list[str]) -> bool:
    if name in _DECIDING:
        return any(word.partition("=")[0] in _DECIDING[name] for word in arguments)
    return name in COMMANDS and COMMANDS[name][1] == PEOPLE
