"""Lists of ids as a person types them: `1 2 3`, `1,2`, `1-9` and `all`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from hardwon.model.errors import BadInput
from hardwon.model.strings import one_line

OPTIONS = ("--accept", "--reject", "--undo", "--show", "--keep", "--dismiss", "--draft", "--conflict")
_PART = re.compile(r"(?:proposal:|item:)?#?(\d{1,17})(?:[-–]#?(\d{1,17}))?|all")


@dataclass
class IdList:
    """`named` are the single ids. `ranges` holds the first and last id of each; `all` has no last."""

    named: list[int] = field(default_factory=list)
    ranges: list[tuple[int, int | None]] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.named or self.ranges)

    def spans(self, number: int) -> bool:
        """Whether a range or `all` takes in an id that is not also named."""
        is_within = any(first <= number and (last is None or number <= last) for first, last in self.ranges)
        return is_within and number not in self.named

    def of(self, available: Iterable[int]) -> list[int]:
        return [*self.named, *sorted(filter(self.spans, available))]


def parse(words: Iterable[str], noun: str) -> IdList:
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


def spread(arguments: list[str]) -> list[str]:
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


def in_words(numbers: Iterable[int]) -> str:
    """Returns a list that `parse` reads, such as `1-3,7`."""
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ",".join(map(str, run)) for run in runs)
