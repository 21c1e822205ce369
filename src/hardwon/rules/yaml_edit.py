"""Changes values in YAML text and leaves every other character as it was.

Round-trip libraries write the whole document again: they change indentation and lose comments inside `[...]` and
beside removed items. So this makes one small replacement at a time, at the positions that the parser reports.
"""

import json
import re
from difflib import SequenceMatcher
from typing import Any

import yaml
from yaml import CollectionNode, MappingNode, Node, ScalarNode, SequenceNode

from hardwon.rules.frontmatter import Loader, dump, dump_inline

_MAX_STEPS = 2000
Member = tuple[Node | None, Node]  # a mapping's key and value, or None and a list's item


def load(source: str) -> dict[str, Any]:
    return yaml.load(source, Loader) or {}


def update_in_place(source: str, wanted: dict[str, Any], loose: bool) -> str:
    """Edits the YAML in `source` until it equals `wanted`. With `loose`, a lone value counts as a list of one.

    Anchors and other rare syntax can defeat it, so the caller checks the result. Raises ValueError or YAMLError.
    """
    if not load(source):
        return source + (dump(wanted) if wanted else "")
    for _ in range(_MAX_STEPS):
        if (changed := _YamlEditor(source, loose).next_edit(wanted)) is None:
            return source
        source = changed
    raise ValueError("too many changes")


def rewrite_with_comments(source: str, wanted: dict[str, Any]) -> str:
    """Serialises `wanted` as new YAML, keeping all the comments of `source` above it."""
    return _YamlEditor(source, False).comments(0, len(source), 0) + (dump(wanted) if wanted else "")


class _YamlEditor:
    """Makes one edit to YAML text. Each method returns the new text, or None if nothing differs."""

    def __init__(self, text: str, loose: bool) -> None:
        self.text = text
        self.loose = loose
        self.loader = Loader(text)

    def next_edit(self, wanted: dict[str, Any]) -> str | None:
        root = self.loader.get_single_node()
        return self._edit_mapping(root, wanted) if isinstance(root, MappingNode) else None

    def comments(self, start: int, end: int, indent: int) -> str:
        """Returns the comments between two positions, each on a line of its own."""
        if "#" not in self.text[start:end]:
            return ""
        masked = list(self.text)
        for token in yaml.scan(self.text, Loader):
            if isinstance(token, yaml.ScalarToken):
                first = self._line_end(_start_index(token)) if token.style in ("|", ">") else _start_index(token)
                masked[first : _end_index(token)] = re.sub(r".", " ", self.text[first : _end_index(token)])
        return "".join(f"{' ' * indent}{found}\n" for found in re.findall(r"#.*", "".join(masked[start:end])))

    def _edit_value(self, parent: CollectionNode, member: Member, wanted: Any) -> str | None:
        node = member[1]
        if self._comparison_key(self.loader.construct_object(node, deep=True)) == self._comparison_key(wanted):
            return None
        if self.loose and isinstance(wanted, list) and len(wanted) == 1 and not isinstance(node, SequenceNode):
            wanted = wanted[0] if node.value else wanted
        if wanted and node.value:
            if isinstance(node, MappingNode) and isinstance(wanted, dict):
                return self._edit_mapping(node, wanted)
            if isinstance(node, SequenceNode) and isinstance(wanted, list):
                return self._edit_sequence(node, wanted)
            if isinstance(node, MappingNode) and isinstance(wanted, list) and not node.flow_style:
                start, end = _start_index(node), self._end_of_node(node)
                return self._replace_span(start, end, "- " + self.text[start:end].replace("\n", "\n  "))
        return self._replace_member(parent, member, wanted)

    def _edit_mapping(self, node: MappingNode, wanted: dict[str, Any]) -> str | None:
        present = {str(key.value): (key, value) for key, value in node.value}
        place = len(present)  # a new key goes after the one before it in `wanted`
        for name, value in wanted.items():
            if name not in present:
                return self._insert_member(node, place, {name: value})
            place = list(present).index(name) + 1
            if (changed := self._edit_value(node, present[name], value)) is not None:
                return changed
        return next((self._remove_member(node, member) for name, member in present.items() if name not in wanted), None)

    def _edit_sequence(self, node: SequenceNode, wanted: list[Any]) -> str | None:
        have = [self._comparison_key(self.loader.construct_object(item, deep=True)) for item in node.value]
        for kind, old, old_end, new, new_end in SequenceMatcher(
            None, have, list(map(self._comparison_key, wanted)), autojunk=False
        ).get_opcodes():
            if kind == "insert":
                return self._insert_member(node, old, [wanted[new]])
            if kind == "delete" or old_end - old > new_end - new:
                return self._remove_member(node, (None, node.value[old_end - 1]))
            if kind == "replace":
                return self._edit_value(node, (None, node.value[old]), wanted[new])
        return None

    def _replace_member(self, parent: CollectionNode, member: Member, wanted: Any) -> str:
        key, node = member
        start, end = _start_index(node), self._end_of_node(node)
        nested = isinstance(wanted, dict) or (isinstance(wanted, list) and any(isinstance(one, dict) for one in wanted))
        if parent.flow_style or (start < end and "\n" not in self.text[start:end] and not (nested and key)):
            written = dump_inline(wanted, in_flow=bool(parent.flow_style))
            kept = self.comments(start, end, _column(node))
            return self._replace_span(start, end, written + (f"  {kept.lstrip()}{' ' * _column(node)}" if kept else ""))
        start, end, column = self._member_span(member)
        lead = self.text[start : start + column]
        written = _indented(dump({key.value: wanted} if key else [wanted]), column)
        return self._replace_span(start, end, self.comments(start, end, column) + lead + written[column:])

    def _insert_member(self, parent: CollectionNode, index: int, one: dict[str, Any] | list[Any]) -> str:
        members = _members(parent)
        last = index == len(members)
        neighbour = members[index - last]
        if parent.flow_style:
            written = dump_inline(one)[1:-1]
            at = self._end_of_node(neighbour[1]) if last else _start_index(neighbour[0] or neighbour[1])
            return self._replace_span(at, at, f", {written}" if last else f"{written}, ")
        # After the item before it, since a comment above an item belongs to that item.
        start, end, column = self._member_span(members[max(index - 1, 0)])
        at = end if index else start
        return self._replace_span(at, at, _indented(dump(one), column))

    def _remove_member(self, parent: CollectionNode, member: Member) -> str:
        if not parent.flow_style:
            start, end, column = self._member_span(member)
            kept, lead = self.comments(start, end, column), self.text[start : start + column]
            if lead.strip():  # the first key of a list's item, whose dash must stay
                rest = self.text[end:]
                moved = re.match(rf" {{{column}}}(?=[^\s#])", rest)
                return self.text[:start] + kept + (lead + rest[column:] if moved else f"{lead.rstrip()}\n{rest}")
            return self._replace_span(start, end, kept)
        start, end = _start_index(member[0] or member[1]), self._end_of_node(member[1])
        if kept := self.comments(start, end, _column(member[1])):
            kept = f" {kept.lstrip()}{' ' * _column(member[1])}"
        if comma := re.compile(r"((?:\s|#.*\n)*),[ \t]?").match(self.text, end):
            return self._replace_span(
                start, comma.end(), kept + comma[1] + (" " if self.text.startswith("#", comma.end()) else "")
            )
        before = self.text[:start]
        if "\n" not in before[len(before.rstrip()) :]:
            before = before.rstrip().removesuffix(",")
        return before + kept + self.text[end:]

    def _member_span(self, member: Member) -> tuple[int, int, int]:
        """Returns the start and end offsets of a YAML mapping entry or list item, and the column of its key or dash."""
        key, node = member
        at = _start_index(key or node)
        if key is None:
            at = [found.end() - 1 for found in re.finditer(r"(?m)^[ -]*-(?=\s)", self.text[: at + 1])][-1]
        start = self.text.rfind("\n", 0, at) + 1
        return start, self._line_end(max(self._end_of_node(node), at)) + 1, at - start

    def _end_of_node(self, node: Node) -> int:
        """Returns where a node ends, without the comments and empty lines that the parser counts as part of it."""
        if isinstance(node, ScalarNode):
            return _start_index(node) + len(self.text[_start_index(node) : _end_index(node)].rstrip())
        assert isinstance(node, CollectionNode)
        return _end_index(node) if node.flow_style else self._end_of_node(_members(node)[-1][1])

    def _line_end(self, at: int) -> int:
        return self.text.index("\n", at)

    def _replace_span(self, start: int, end: int, written: str) -> str:
        return self.text[:start] + written + self.text[end:]

    def _comparison_key(self, value: Any) -> str:
        return json.dumps(_unwrap_single_item_lists(value) if self.loose else value, sort_keys=True)


def _unwrap_single_item_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _unwrap_single_item_lists(one) for key, one in value.items()}
    if isinstance(value, list):
        return _unwrap_single_item_lists(value[0]) if len(value) == 1 else list(map(_unwrap_single_item_lists, value))
    return value


def _members(node: CollectionNode) -> list[Member]:
    return node.value if isinstance(node, MappingNode) else [(None, item) for item in node.value]


def _indented(text: str, column: int) -> str:
    return "".join(" " * column + line for line in text.splitlines(keepends=True))


def _start_index(node: Any) -> int:
    return int(node.start_mark.index)


def _end_index(node: Any) -> int:
    return int(node.end_mark.index)


def _column(node: Any) -> int:
    return int(node.start_mark.column)
