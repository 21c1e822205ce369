"""Makes and checks slugs and ids, and reads lists of ids as a person types them: `1 2 3`, `1,2`, `1-9`, `all`."""

import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field

from hardwon.base.errors import BadInput
from hardwon.base.strings import one_line
from hardwon.base.text.word_lists import without_combining_marks

MAX_SLUG = 60
_KINDS = {"rule": "rule", "lesson": "lesson", "learning": "lesson", "brain": "brain"}
OPTIONS = ("--accept", "--reject", "--undo", "--show", "--keep", "--dismiss", "--draft", "--conflict")
_PART = re.compile(r"(?:proposal:|item:)?#?(\d{1,17})(?:[-–]#?(\d{1,17}))?|all")


def slugify(text: str) -> str:
    """Returns a short file name of ASCII letters, digits and hyphens. Text in other scripts adds a checksum."""
    plain = without_combining_marks(text.casefold())
    slug = "-".join(re.findall(r"[a-z0-9]+", re.sub("['’]", "", plain)))
    if len(slug) > MAX_SLUG:
        slug = slug[: MAX_SLUG + 1].rsplit("-", 1)[0][:MAX_SLUG]
    if slug in ("", "readme") or any(c.isalpha() and not c.isascii() for c in plain):
        return f"{slug or 'rule'}-{zlib.crc32(plain.encode(errors='replace')):08x}"
    return slug


def split_id(text: str) -> tuple[str, str]:
    """Splits an id into its kind ("rule", "lesson", "brain", or empty for a bare name) and its name."""
    prefix, colon, rest = text.strip().partition(":")
    kind = _KINDS.get(prefix.lower(), "") if colon else ""
    name = split_id(rest)[1] if kind and rest.count(":") < 3 else text.strip()
    if not is_safe_name(name):
        raise BadInput("invalid_id", f"{text!r} is not an id: use rule:<slug>, lesson:<id> or brain:<slug>")
    return kind, name


def is_safe_name(name: str) -> bool:
    """Returns whether a name is safe as a relative path: printable, short, and unable to leave its folder."""
    parts = name.split("/")
    return name.isprintable() and len(name) <= 240 and not {"", ".", ".."} & set(parts) and not {*"\\:"} & {*name}


@dataclass
class IdList:
    """Holds a selection of ids that a person typed, such as `1,4-7` or `all`.

    `named` lists the single ids. `ranges` holds (first, last) pairs, where last is None for `all`.
    """

    named: list[int] = field(default_factory=list)
    ranges: list[tuple[int, int | None]] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.named or self.ranges)

    def selects_by_range(self, number: int) -> bool:
        """Returns whether an id is selected only through a range or `all`, and was not listed by itself."""
        is_within = any(first <= number and (last is None or number <= last) for first, last in self.ranges)
        return is_within and number not in self.named

    def resolve_against(self, available: Iterable[int]) -> list[int]:
        return [*self.named, *sorted(filter(self.selects_by_range, available))]


def parse_ids(words: Iterable[str], noun: str) -> IdList:
    found = IdList()
    for word in words:
        for part in re.sub(r"\s*([-–:])\s*", r"\1", word.lower()).replace(",", " ").split() or [word]:
            if not (match := _PART.fullmatch(part)):
                raise BadInput(
                    "not_found", f"there is no {noun} {one_line(part, 40)}; give ids as in 1,2 or 1-9 or all"
                )
            if match[1] and not match[2]:
                found.named += [int(match[1])] if int(match[1]) not in found.named else []
            elif match[1] and int(match[1]) > int(match[2]):
                raise BadInput("bad_arguments", f"the range {part} runs backwards")
            else:
                found.ranges.append((int(match[1]), int(match[2])) if match[1] else (0, None))
    return found


def repeat_option_before_each_id(arguments: list[str]) -> list[str]:
    """Rewrites `--accept 1 2` as `--accept 1 --accept 2`."""
    found: list[str] = []
    option = ""
    for word in arguments:
        if word.startswith("-"):
            option = name if (name := word.partition("=")[0]) in OPTIONS else ""
        elif option and found[-1] != option:
            found.append(option)
        found.append(word)
    return found


def format_ids(numbers: Iterable[int]) -> str:
    """Formats numbers as a list that `parse_ids` reads, such as `1-3,7`."""
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ",".join(map(str, run)) for run in runs)
