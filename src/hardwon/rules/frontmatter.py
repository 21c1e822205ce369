"""Markdown with YAML front matter."""

import math
import re
from typing import Any

import yaml

MAX_DEPTH = 20
MAX_ALIASES = 8
_FENCED = re.compile(r"\A\s*^---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.S | re.M)
_PLAIN_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map", "null", "bool", "int", "float")}


class Malformed(ValueError):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


class _Loader(yaml.CSafeLoader):
    """Reads `no`, `010`, `1:30` and dates as the text that was typed, and builds nothing but JSON's types."""

    yaml_implicit_resolvers = {}  # noqa: RUF012
    yaml_constructors = {  # noqa: RUF012
        tag: build for tag, build in yaml.CSafeLoader.yaml_constructors.items() if tag is None or tag in _PLAIN_TAGS
    }


for _name, _pattern in {
    "bool": "true|True|TRUE|false|False|FALSE",
    "null": "~|null|",
    "int": "0|-?[1-9][0-9]{0,17}",
    "float": r"-?(?:0|[1-9][0-9]{0,17})\.[0-9]+(?:e[-+][0-9]{1,2})?",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_name}", re.compile(f"(?:{_pattern})$"), None)


class Document:
    """`fields`, the `body` below them, and the lines that each top-level field spans. Raises Malformed."""

    def __init__(self, text: str) -> None:
        self.text = text.replace("\r\n", "\n")
        self.fields: dict[str, Any] = {}
        self.spans: dict[str, tuple[int, int]] = {}
        fenced = _FENCED.match(self.text) if self.text.lstrip().startswith("---") else None
        if fenced is None and re.match(r"\s*---[ \t]*\n", self.text):
            raise Malformed(1, "the front matter has no closing ---")
        self.body = self.text[fenced.end() :] if fenced else self.text
        self._first = self.text.count("\n", 0, fenced.start(1)) if fenced else 0
        self._end = self.text.count("\n", 0, fenced.end(1)) if fenced else 0
        if fenced:
            self._read(fenced[1])

    def line(self, field: str) -> int:
        return self.spans.get(field.lower(), (0, 0))[0] + 1

    def with_field(self, name: str, value: Any) -> str:
        """The text with one field set, or removed for None, and every other line as it was."""
        written = [] if value is None else dump({name: value}).splitlines()
        if not self._end:
            return "\n".join(["---", *written, "---", self.text]) if written else self.text
        lines = self.text.split("\n")
        start, end = self.spans.get(name, (self._end, self._end))
        return "\n".join([*lines[:start], *written, *lines[end:]])

    def _read(self, source: str) -> None:
        try:
            self._check_size(source)
            loader = _Loader(source)
            node = loader.get_single_node()
            if node is None:
                return
            if not isinstance(node, yaml.MappingNode):
                raise Malformed(self._first + 1, "the front matter is not a list of `name: value` lines")
            lines = source.split("\n")
            starts = [key.start_mark.line for key, _ in node.value]
            for (key, _), start, end in zip(node.value, starts, [*starts[1:], len(lines)], strict=True):
                while end > start + 1 and (not lines[end - 1].strip() or lines[end - 1].startswith("#")):
                    end -= 1
                if (name := str(key.value).lower()) in self.spans:
                    raise Malformed(self._first + start + 1, f"{name} is given twice; use a list for several values")
                self.spans[name] = (self._first + start, self._first + end)
            self.fields = _json_like(loader.construct_document(node), 0)
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark if "flow" in (error.context or "") else error.problem_mark
            hint = (
                "put a value that starts with * or holds `: ` or a backslash in single quotes, and indent with spaces"
            )
            raise Malformed(self._first + (mark.line if mark else 0) + 1, f"{error.problem} ({hint})") from None
        except Malformed:
            raise
        except (yaml.YAMLError, ValueError, KeyError, IndexError) as error:
            raise Malformed(self._first + 1, " ".join(str(error).split())) from None

    def _check_size(self, source: str) -> None:
        depth = aliases = 0
        for event in yaml.parse(source, _Loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            aliases += isinstance(event, yaml.AliasEvent)
            if depth > MAX_DEPTH or aliases > MAX_ALIASES:
                limit = f"nests deeper than {MAX_DEPTH}" if depth > MAX_DEPTH else f"has over {MAX_ALIASES} aliases"
                line = event.start_mark.line if event.start_mark else 0
                raise Malformed(self._first + line + 1, f"the front matter {limit}")


def _json_like(value: Any, depth: int) -> Any:
    if depth > MAX_DEPTH:  # an alias within itself
        raise ValueError(f"the front matter nests deeper than {MAX_DEPTH}")
    if isinstance(value, dict):
        return {str(key): _json_like(one, depth + 1) for key, one in value.items()}
    if isinstance(value, list):
        return [_json_like(one, depth + 1) for one in value]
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
        return self.represent_mapping("tag:yaml.org,2002:map", data, flow_style=False)


_Dumper.add_representer(str, _Dumper.represent_str)
_Dumper.add_representer(dict, _Dumper.represent_dict)


def dump(fields: dict[str, Any]) -> str:
    return yaml.dump(fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=2**20)
