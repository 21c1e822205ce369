"""Lists every command with its stage and tier, and AIOSON's and the learning-loop skill's spellings of them.

Help, the refusals, the guard and the docs all read this one table. The tiers:

silent     anyone may run it
notified   anyone may run it; it changes the workspace, and leaves a notice or a report of what it did
people     it makes, changes or lifts a rule: an agent's call gets `ask`, and a hook's is refused
"""

from __future__ import annotations

import os

from hardwon.base.record import Record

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
# Options that take no value. Any other is taken to have one.
SWITCHES = (
    *("--json", "--dry-run", "--help", "-h", "--version", "--verbose", "--include-archived", "--no-distill", "--fix"),
    *("--yes", "-y", "--global", "--all", "--exit-code", "--new", "--review", "--replace", "--add", "--narrow"),
)
RENAMED = {"setup": "init"}  # takes the same arguments


def is_for_people_only(name: str, arguments: list[str]) -> bool:
    if name in _DECIDING:
        return any(word.partition("=")[0] in _DECIDING[name] for word in arguments)
    return name in COMMANDS and COMMANDS[name][1] == PEOPLE


class Alias(Record):
    """Maps another tool's command to one of Hardwon's.

    `slots` names the option that each plain argument becomes; an empty name leaves it plain.

    The first `required` must be given. A project folder may come before them, or with `folder_last` after them. The
    value of the option `subject` becomes a plain argument.
    """

    def __init__(
        self, command: str, *slots: str, required: int = 0, subject: str = "", folder_last: bool = False
    ) -> None:
        self.command = command
        self.slots = slots
        self.required = required
        self.subject = subject
        self.folder_last = folder_last


ALIASES = {
    "context:load": Alias("loaded", subject="--target"),
    "memory:search": Alias("search", "", required=1, folder_last=True),
    "memory:archive": Alias("archive", subject="--id"),
    "memory:restore": Alias("restore", subject="--id"),
    "learning:auto-promote": Alias("promote"),
    "feature:close": Alias("feature close", subject="--slug"),
    "doctor": Alias("doctor"),
    "notify": Alias("notify"),
    "extract": Alias("extract", ""),
    "detect-patterns": Alias("patterns", "--days"),
    "confidence-decay": Alias("decay"),
    "export-rules": Alias("export"),
    "import-rules": Alias("import", "", required=1),
    "promote-rules": Alias("promote"),
    "self-audit": Alias("audit"),
    "update-metrics": Alias("metrics"),
    "feedback-detector": Alias("feedback --json", ""),
    "track-violations": Alias("track"),
    "track-applications": Alias("track"),
    "rule-check": Alias("check", "", required=1),
    "guard": Alias("check --log", ""),
    "archive-events": Alias("compact", "--days"),
    "wal-capture": Alias("note", "--type", "", required=2),
    "inject-rules": Alias("context --all", "--category"),
}


def resolve_alias(argv: list[str]) -> tuple[list[str], str, list[str]]:
    """Splits a command line into global options, command name and arguments, translating other tools' command names."""
    at = 0
    while at < len(argv) and argv[at].startswith("-"):
        at += 2 if argv[at] == "-C" else 1
    leading, name, rest = argv[:at], "".join(argv[at : at + 1]), argv[at + 1 :]
    if (alias := ALIASES.get(name)) is None:
        return leading, RENAMED.get(name, name), rest
    plain, options = split_arguments(rest)
    spare = len(plain) > alias.required and not alias.folder_last
    if len(plain) > len(alias.slots) or (spare and _is_project_path(plain[0])):
        leading = [*leading, "-C", plain.pop(-1 if alias.folder_last else 0)]
    options += [(slot, value) for slot, value in zip(alias.slots, plain, strict=False) if slot]
    plain = [value for n, value in enumerate(plain) if n >= len(alias.slots) or not alias.slots[n]]
    plain += [value or "" for option, value in options if option == alias.subject]
    if plain and alias.subject == "--target":
        batch = ",".join(value or "" for option, value in options if option == "--batch")
        plain += [f"{plain[0].partition(':')[0]}:{slug.strip()}" for slug in batch.split(",") if slug.strip()]
    name, *words = alias.command.split()
    for option, value in options:
        if option not in (alias.subject, "--batch"):
            words += [option] if value is None else [option, value]
    return leading, name, [*words, "--", *plain] if plain else words


def split_arguments(arguments: list[str]) -> tuple[list[str], list[tuple[str, str | None]]]:
    """Returns the plain arguments, and each option with its value."""
    plain: list[str] = []
    options: list[tuple[str, str | None]] = []
    words = iter(arguments)
    for word in words:
        name, equals, value = word.partition("=")
        if word == "--":
            plain += words
        elif word in SWITCHES:
            options.append((word, None))
        elif word == "-C" or (name.startswith("--") and name[2:3].isalpha() and " " not in name):
            options.append((name, value if equals else next(words, None)))
        else:
            plain.append(word)
    return plain, options


def _is_project_path(word: str) -> bool:
    """Returns whether a command-line argument is the path of a project folder.

    A bare word may be a category or an action that some folder happens to share, such as `docs`.
    """
    if os.path.isdir(word):
        return "/" in word or word in (".", "..") or os.path.isdir(os.path.join(word, ".hardwon"))
    return word.startswith(("/", "./", "../", "~")) and " " not in word and not os.path.isfile(word)
