"""Reads the lists in data/. A list is the lines under its `[name]`; a line that starts with `#` is a comment.

The hook reads some of them, and cannot afford to import a TOML or YAML parser.
"""

import os


def read(name: str) -> dict[str, str]:
    """Returns each list's text, by its name. What stands before the first name is under ""."""
    lists: dict[str, list[str]] = {"": []}
    lines = lists[""]
    with open(os.path.join(os.path.dirname(__file__), "data", f"{name}.txt"), encoding="utf-8") as file:
        for line in file:
            if line[0] == "[":
                lines = lists[line.strip("[]\n")] = []
            elif line[0] != "#":
                lines.append(line)
    return {title: "".join(lines).strip() for title, lines in lists.items()}


def phrases(listing: str) -> list[str]:
    """The entries of a comma-separated list. `edit{|s|ing}` stands for three."""
    return [" ".join(phrase.split()) for entry in listing.split(",") for phrase in spelt_out(entry) if phrase.strip()]


def spelt_out(entry: str) -> list[str]:
    before, brace, rest = entry.partition("{")
    options, _, after = rest.partition("}")
    return [before + option + end for option in options.split("|") for end in spelt_out(after)] if brace else [entry]
