"""Reads and writes the YAML of a rule's front matter."""

import math
import re
from typing import Any

import yaml

from hardwon.base.field_table import normalise_field_name

MAX_DEPTH = 20
MAX_ALIASES = 8
OPENING = re.compile(r"\s*^---[ \t]*\n", re.M)
CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$\n?", re.M)
_PLAIN_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map", "null", "bool", "int", "float")}


class MalformedYaml(ValueError):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class Loader(yaml.CSafeLoader):
    """A YAML loader that keeps `no`, `010`, `1:30` and dates as typed text, and builds only JSON's types."""

    yaml_implicit_resolvers = {}  # noqa: RUF012
    yaml_constructors = {  # noqa: RUF012
        tag: build for tag, build in yaml.CSafeLoader.yaml_constructors.items() if tag is None or tag in _PLAIN_TAGS
    }


for _tag, _pattern in {
    "bool": "true|True|TRUE|false|False|FALSE",
    "null": "~|null|",
    "int": "0|-?[1-9][0-9]{0,17}",
    "float": r"-?(?:0|[1-9][0-9]{0,17})\.[0-9]+(?:e[-+][0-9]{1,2})?",
}.items():
    Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


class FrontMatter:
    """Parses front matter into `fields`, and remembers their line numbers. Raises MalformedYaml."""

    def __init__(self, source: str, lines_above: int) -> None:
        self.fields: dict[str, Any] = {}
        self._root: yaml.Node | None = None
        self._first = lines_above
        self._read(source)

    def line_number_of(self, *path: int | str) -> int:
        """Returns the line number of the value at a path of keys and indexes, or of its nearest existing parent."""
        node, line = self._root, 1
        for step in path:
            if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
                found = [(item, item) for item in node.value[step : step + 1]]
            elif isinstance(node, yaml.MappingNode):
                name = normalise_field_name(step)
                found = [pair for pair in node.value if normalise_field_name(pair[0].value) == name]
            else:
                break
            if found:  # nothing is for position 0 of a lone entry, whose fields come next
                key, node = found[0]
                line = self._first + key.start_mark.line + 1
        return line

    def _read(self, source: str) -> None:
        try:
            self._check_size(source)
            loader = Loader(source)
            node = loader.get_single_node()
            if node is None:
                return
            if not isinstance(node, yaml.MappingNode):
                raise MalformedYaml(self._first + 1, "the front matter is not a list of `name: value` lines")
            self._root = node
            self._check_keys(node)
            self.fields = _to_json_types(loader.construct_document(node), 0)
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark if "flow" in (error.context or "") else error.problem_mark
            hint = (
                "put a value that starts with * or holds `: ` or a backslash in single quotes, and indent with spaces"
            )
            raise MalformedYaml(self._first + (mark.line if mark else 0) + 1, f"{error.problem} ({hint})") from None
        except MalformedYaml:
            raise
        except (yaml.YAMLError, ValueError, KeyError, IndexError) as error:
            raise MalformedYaml(self._first + 1, " ".join(str(error).split())) from None

    def _check_keys(self, node: yaml.Node, depth: int = 0) -> None:
        """Refuses a repeated key.

        YAML keeps only the last of two equal keys, which would drop a matcher without a word.
        """
        seen = set()
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            name = str(key.value).lower()
            if name in seen:
                line = self._first + key.start_mark.line + 1
                raise MalformedYaml(line, f"{name} is given twice; use a list for several values")
            seen.add(name)
            if depth == 0 and name == "match":
                for entry in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    self._check_keys(entry, 1)

    def _check_size(self, source: str) -> None:
        depth = aliases = 0
        for event in yaml.parse(source, Loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            aliases += isinstance(event, yaml.AliasEvent)
            if depth > MAX_DEPTH or aliases > MAX_ALIASES:
                limit = f"nests deeper than {MAX_DEPTH}" if depth > MAX_DEPTH else f"has over {MAX_ALIASES} aliases"
                line = event.start_mark.line if event.start_mark else 0
                raise MalformedYaml(self._first + line + 1, f"the front matter {limit}")


class MarkdownDocument(FrontMatter):
    """Splits another tool's Markdown file into its front matter fields and its `body`."""

    def __init__(self, text: str) -> None:
        text = text.replace("\r\n", "\n")
        opening = OPENING.match(text)
        closing = opening and CLOSING.search(text, opening.end())
        if opening and not closing:
            raise MalformedYaml(1, "the front matter has no closing ---")
        source = text[opening.end() : closing.start()] if opening and closing else ""
        super().__init__(source, opening[0].count("\n") if opening else 0)
        self.body = text[closing.end() :] if closing else text


def _to_json_types(value: Any, depth: int) -> Any:
    if depth > MAX_DEPTH:  # an alias within itself
        raise ValueError(f"the front matter nests deeper than {MAX_DEPTH}")
    if isinstance(value, dict):
        return {str(key): _to_json_types(one, depth + 1) for key, one in value.items()}
    if isinstance(value, list):
        return [_to_json_types(one, depth + 1) for one in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


class _Dumper(yaml.SafeDumper):
    yaml_implicit_resolvers = {  # noqa: RUF012  (so that a date needs no quotes)
        first: [pair for pair in pairs if not pair[0].endswith("timestamp")]
        for first, pairs in yaml.SafeDumper.yaml_implicit_resolvers.items()
    }

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # One line for each value, so that no value can look like the closing fence.
        return self.represent_scalar("tag:yaml.org,2002:str", data, None if data.isprintable() else '"')

    def represent_dict(self, data: Any) -> yaml.MappingNode:
        return self.represent_mapping("tag:yaml.org,2002:map", data, flow_style=bool(self.default_flow_style))


_Dumper.add_representer(str, _Dumper.represent_str)
_Dumper.add_representer(dict, _Dumper.represent_dict)


def dump(value: dict[str, Any] | list[Any]) -> str:
    """Serialises a value as block-style YAML, writing nested lists of scalars on one line."""
    if isinstance(value, list) and not any(isinstance(one, dict | list) for one in value):
        return _dump(value, False)
    return _dump(value, None)


def dump_inline(value: Any, in_flow: bool = False) -> str:
    """Serialises a value as one line of YAML. Set `in_flow` if it will go inside brackets, which need more quoting."""
    if in_flow or isinstance(value, dict | list):
        return _dump([value], True).strip()[1:-1]
    return _dump([value], False).strip()[2:]


def _dump(value: Any, flow: bool | None) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=flow, width=2**20)
