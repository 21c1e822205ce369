"""Reports on each line of the instruction files: whether it is enforced, its token cost, and any problems."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from markdown_it import MarkdownIt

from hardwon.base.commit_log import RemovedPathsAndTasks, path_named_by_glob, task_run_by_command
from hardwon.base.errors import BadInput
from hardwon.base.rule import Rule
from hardwon.base.strings import estimate_tokens
from hardwon.inbox import following
from hardwon.inbox.documents.instruction_files import InstructionLines, normalise_for_comparison
from hardwon.inbox.documents.passages import without_sync_block_and_front_matter
from hardwon.inbox.drafting.similarity import SimilarityIndex
from hardwon.store import items, marks, outcomes, proposals
from hardwon.store.database import Store
from hardwon.store.items import Item, line_without_code_block

STATUSES = {
    "enforced": "enforced",
    "advice": "advice",
    "file": "left to the file",
    "pending": "pending",
    "stale": "stale",
}
_CONTRADICTIONS = "contradicting lines"
Row = dict[str, Any]
_PATH = re.compile(r"(?:\./)?[\w.][\w.@+-]*(?:/[\w.@+*{},-]+)*/?")
_FILE = re.compile(r"[\w.-]*\w\.[a-z]{1,5}")
_BRANCH = re.compile(r"[\s│├└─|`+\\-]*")  # of a drawn tree
_BARE = re.compile(r"(?<![^\s(])[\w.][\w.@+-]*/[\w./@+-]*[\w/](?![^\s.,;:)])")
_KNOWN_TO_BE_GONE = re.compile(r"(?i)\b(?:no longer|removed|deleted|formerly|used to|renamed|moved|(?:re-?)?create)\b")
_DRAWINGS = ("", "text", "txt", "plaintext", "tree", "bash", "sh", "shell", "console")


def read_lines(store: Store) -> InstructionLines:
    named = {item.file for item in items.of_kind(store, "instruction")}
    return InstructionLines.read_from_disk(
        store.workspace.root, named | {rule.source for rule in store.rulebook.all() if rule.quote}
    )


@dataclass
class StaleMention:
    """A path or script that an instruction file names and the project no longer has.

    `what` names it. `line` is the first line of its paragraph or list item, or its own line in a code block.
    """

    line: int
    text: str
    what: str
    renamed: str = ""

    @property
    def description(self) -> str:
        return f"{self.what} is now `{self.renamed}`" if self.renamed else f"{self.what} is gone"


def stale_mentions(root: str, lines: InstructionLines) -> list[tuple[str, StaleMention]]:
    """Finds the paths and scripts that instruction files mention but that no longer exist, with each one's file."""
    leftovers = RemovedPathsAndTasks(root)
    return [
        (name, one)
        for name, text in lines.texts.items()
        for one in _find_stale_mentions(text, "/".join(PurePosixPath(name).parts[:-1]), leftovers)
    ]


def report_rows(store: Store) -> list[Row]:
    """Returns a report row for each instruction line, and one for each stale rule whose line was deleted."""
    lines = read_lines(store)
    found = {line.source + line.quote: _line_row(line.file, line.passage.line, line.quote) for line in lines.all}

    def find_quoted_row(quote: str) -> Row | None:
        line = lines.find(quote) if quote else None
        return found[line.source + line.quote] if line else None

    waiting, counted = proposals.list_all(store, "pending"), outcomes.list_all(store)
    drafted: list[tuple[Row, Rule]] = []
    for item in items.list_pending(store):
        if item.kind == "instruction" and (row := find_quoted_row(item.quote)):
            row |= {"status": "pending", "item": item.id}
    for one in (one for one in waiting if not one.amends):
        for row in filter(
            None,
            (find_quoted_row(line_without_code_block(piece["text"])) for piece in one.evidence if "source" in piece),
        ):
            row |= {"status": "pending", "proposal": one.id}
            drafted.append((row, one.rule))
    for rule in store.rulebook.project_rules():
        if row := find_quoted_row(rule.quote):
            _add_rule_to_row(row, rule, counted[f"rule:{rule.slug}"])
            drafted.append((row, rule))
    listed = list(found.values())
    for drift in following.stale_rules(store, lines):
        rule = drift.rule
        row = find_quoted_row(drift.line.quote if drift.line else rule.quote)
        if row is None and drift.has_lost_quote:
            listed.append(row := _line_row(rule.source, 0, rule.quote) | {"tokens": 0})
        if row is not None:
            _add_rule_to_row(row, rule, counted[f"rule:{rule.slug}"])
            row["stale"] += drift.reasons
    _add_stale_mentions(listed, stale_mentions(store.workspace.root, lines))
    _add_contradictions(
        drafted,
        [(find_quoted_row(one), find_quoted_row(other)) for one, other in marks.get(store, _CONTRADICTIONS, [])],
    )
    for row in listed:
        row["status"], row["stale"] = "stale" if row["stale"] else row["status"], list(dict.fromkeys(row["stale"]))
    order = {name: at for at, name in enumerate(lines.texts)}
    return sorted(listed, key=lambda row: (order.get(row["file"], len(order)), not row["line"], row["line"]))


def note_contradiction(store: Store, opposed: list[Item]) -> None:
    """Stores a drafting agent's finding that some lines contradict each other."""
    if len(opposed) < 2 or any(item.kind != "instruction" for item in opposed):
        raise BadInput("bad_arguments", "a contradiction is between two or more items from instruction files")
    pairs = [
        [normalise_for_comparison(opposed[0].quote), normalise_for_comparison(other.quote)] for other in opposed[1:]
    ]
    with store.transaction():
        known = marks.get(store, _CONTRADICTIONS, [])
        marks.put(store, _CONTRADICTIONS, known + [pair for pair in pairs if pair not in known])


def _line_row(file: str, line: int, text: str) -> Row:
    row = {"source": f"{file}:{line}" if line else file, "file": file, "line": line, "text": text, "rules": []}
    return row | {"status": "file", "broken": 0, "tokens": estimate_tokens(text), "stale": [], "contradicts": []}


def _add_rule_to_row(row: Row, rule: Rule, outcome: outcomes.UsageStats) -> None:
    if rule.slug not in row["rules"]:
        row["rules"].append(rule.slug)
        row["status"] = "advice" if rule.is_advice and row["status"] != "enforced" else "enforced"
        row["broken"] += outcome.count("stopped", "warning", "violation", "precedent")


def _add_stale_mentions(listed: list[Row], found: list[tuple[str, StaleMention]]) -> None:
    by_place = defaultdict(list)
    for row in listed:
        by_place[row["file"], row["line"]].append(row)
    for file, one in found:
        if not by_place[file, one.line]:  # it is in a code block
            listed.append(row := _line_row(file, one.line, one.text))
            by_place[file, one.line].append(row)
        by_place[file, one.line][0]["stale"].append(one.description)


def _add_contradictions(drafted: list[tuple[Row, Rule]], reported: list[tuple[Row | None, Row | None]]) -> None:
    similar = SimilarityIndex((at, rule) for at, (_, rule) in enumerate(drafted))
    proven = [(row, drafted[at][0]) for row, rule in drafted for at in similar.conflicts(rule)]
    for first, second in [*proven, *reported]:
        for one, other in ((first, second), (second, first)):
            if one and other and one is not other and other["source"] not in one["contradicts"]:
                one["contradicts"].append(other["source"])


def _find_stale_mentions(markdown: str, folder: str, leftovers: RemovedPathsAndTasks) -> list[StaleMention]:
    """Finds the paths and scripts that a text names and that are gone.

    `folder` is the file's own, from which its paths may start too.
    """
    paths, found = [], []
    for line, text, words, is_path in _find_paths_and_commands(without_sync_block_and_front_matter(markdown)):
        if _KNOWN_TO_BE_GONE.search(text):
            continue
        if not is_path and (what := leftovers.describe_removed_task(words)):
            found.append(StaleMention(line, text, what))
        elif (
            is_path
            and (path := path_named_by_glob(f"/{words[0].removeprefix('./')}"))
            and not leftovers.exists_in_any_folder(path)
        ):
            paths.append((line, text, path, list(dict.fromkeys([posixpath.join(folder, path), path]))))
    # A path that git never had is mostly an example, unless its top folder is gone.
    gone = leftovers.removed_paths(name for *_, path, places in paths for name in (*places, path.partition("/")[0]))
    for line, text, path, places in paths:
        top = path.partition("/")[0]
        if known := [one for one in places if one in gone]:
            found.append(StaleMention(line, text, f"`{path}`", gone[known[0]]))
        elif top in gone and not folder:
            found.append(StaleMention(line, text, f"`{path}`"))
    return sorted({(one.line, one.what): one for one in found}.values(), key=lambda one: one.line)


def _find_paths_and_commands(markdown: str) -> Iterator[tuple[int, str, list[str], bool]]:
    """Yields each path or command that the Markdown mentions: its line number, line text, words, and whether it is a
    path.
    """
    start = 0
    for token in MarkdownIt("commonmark").enable("table").parse(markdown):
        start = token.map[0] + 1 if token.map else start
        if token.type == "fence" and token.info.strip().lower() in _DRAWINGS:
            yield from _mentions_in_block(token.content, start + 1)
        for child in token.children or ():
            text = " ".join(token.content.split())
            if child.type == "code_inline":
                yield from ((start, text, words, is_path) for words, is_path in _mentions_in_code(child.content))
            target = str(child.attrs.get("href", "")).partition("#")[0]
            for name in (
                _BARE.findall(child.content) if child.type == "text" else ([target] if _is_path(target) else [])
            ):
                yield start, text, [name], True


def _mentions_in_block(block: str, first: int) -> Iterator[tuple[int, str, list[str], bool]]:
    parents: list[tuple[int, str]] = []  # the folders of a drawn tree, with their indentation
    for number, line in enumerate(block.split("\n"), first):
        depth = len(_BRANCH.match(line)[0])  # type: ignore[index]
        code = line[depth:].partition(" #")[0].strip()
        name = code.partition(" ")[0]
        if (name.endswith("/") and _PATH.fullmatch(name)) or (depth and parents and _FILE.fullmatch(name)):
            parents = [one for one in parents if one[0] < depth]
            path = posixpath.join(parents[-1][1], name) if parents else name
            parents += [(depth, path)] if name.endswith("/") else []
            yield number, " ".join(line[depth:].split()), [path], True
        else:
            yield from ((number, code, words, is_path) for words, is_path in _mentions_in_code(code.removeprefix("$ ")))


def _mentions_in_code(code: str) -> Iterator[tuple[list[str], bool]]:
    for words in filter(None, map(str.split, re.split(r"&&|[;|]", code))):
        if task_run_by_command(words)[0]:
            yield words, False
        yield from (([word], True) for word in words if _is_path(word) and (len(words) == 1 or "/" in word))


def _is_path(word: str) -> bool:
    return bool(_PATH.fullmatch(word) and ".." not in word and ("/" in word or _FILE.fullmatch(word)))
