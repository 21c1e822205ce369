"""The spellings of AIOSON and of the learning-loop skill, rewritten onto Hardwon's commands."""

from __future__ import annotations

import os

from hardwon.model.record import Record

# Options that take no value. Any other is taken to have one.
SWITCHES = (
    *("--json", "--dry-run", "--help", "-h", "--version", "--verbose", "--include-archived", "--no-distill", "--fix"),
    *("--yes", "-y", "--global", "--all", "--exit-code", "--new", "--review", "--replace", "--add", "--narrow"),
)


class Alias(Record):
    """`slots` names the option that each plain argument becomes; an empty name leaves it plain.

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
RENAMED = {"setup": "init"}  # takes the same arguments


def rewrite(argv: list[str]) -> tuple[list[str], str, list[str]]:
    """The options before the command, the command's own name (empty if none is given), and its arguments."""
    at = 0
    while at < len(argv) and argv[at].startswith("-"):
        at += 2 if argv[at] == "-C" else 1
    leading, name, rest = argv[:at], "".join(argv[at : at + 1]), argv[at + 1 :]
    if (alias := ALIASES.get(name)) is None:
        return leading, RENAMED.get(name, name), rest
    plain, options = split(rest)
    spare = len(plain) > alias.required and not alias.folder_last
    if len(plain) > len(alias.slots) or (spare and _names_workspace(plain[0])):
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


def split(arguments: list[str]) -> tuple[list[str], list[tuple[str, str | None]]]:
    """The plain arguments, and each option with its value."""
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


def _names_workspace(word: str) -> bool:
    """Whether an argument is a project's path.

    A bare word may be a category or an action that some folder happens to share, such as `docs`.
    """
    if os.path.isdir(word):
        return "/" in word or word in (".", "..") or os.path.isdir(os.path.join(word, ".hardwon"))
    return word.startswith(("/", "./", "../", "~")) and " " not in word and not os.path.isfile(word)
