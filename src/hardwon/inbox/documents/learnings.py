"""Reads plain Markdown notes in `.learnings/`. The self-improving-agent skill's own files are read by `migrate`."""

from itertools import pairwise
from pathlib import Path

from hardwon.base import files

FOLDER = ".learnings"
OF_THE_SKILL = ("learnings.md", "errors.md", "feature_requests.md")


def find_learning_notes(root: Path) -> list[Path]:
    found = (path for path in sorted((root / FOLDER).rglob("*")) if is_learning_note(path))
    return [path for path in found if path.is_file() and files.is_within(path, root)]


def is_learning_note(path: Path) -> bool:
    is_markdown = path.suffix.lower() == ".md" and FOLDER in path.absolute().parts
    return is_markdown and path.name.lower() not in (*OF_THE_SKILL, "readme.md")


def split_into_sections(markdown: str) -> list[tuple[int, str, str]]:
    """Returns the line, the headings and the text of each section that has text."""
    from markdown_it import MarkdownIt  # `init` and `audit` need only the names above

    tokens, lines = MarkdownIt("commonmark").disable("lheading").parse(markdown), markdown.split("\n")
    starts = [
        (one.map[0], int(one.tag[1]), text.content)
        for one, text in pairwise(tokens)
        if one.type == "heading_open" and one.map
    ]
    found, headings = [], dict[int, str]()
    for (start, level, heading), (end, _, _) in pairwise([(-1, 0, ""), *starts, (len(lines), 0, "")]):
        headings = {above: text for above, text in headings.items() if above < level} | {level: heading}
        if text := "\n".join(lines[start + 1 : end]).strip("-\n \t"):
            found.append((max(start, 0) + 1, " > ".join(filter(None, headings.values())), text))
    return found
