"""The text that tells an agent which rules it breaks."""

from __future__ import annotations

from hardwon.model.strings import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.model.verdict import Match

_FILES_NAMED = 10
_UNSEEN = (
    "While a command of yours ran, this rule was broken in: {}. If your command did it, put those lines right."
    " If not, it may be the person's work: leave it as it is, and tell them."
)


def one_per_rule(matches: list[Match]) -> list[Match]:
    firsts: dict[tuple[str, str], Match] = {}
    for match in matches:
        firsts.setdefault((match.rule.slug, match.rule.title), match)
    return list(firsts.values())


def of_rules(matches: list[Match], room: int) -> list[str]:
    """Returns a paragraph for each rule, with its files.

    One that does not fit in `room` bytes is given by its title.
    """
    parts = []
    for first in one_per_rule(matches):
        rule = first.rule
        files = _files([match for match in matches if match.rule == rule and match.path])
        for text in (first.text, f"{rule.title[:200]} (see `hardwon show rule:{rule.slug}`)"):
            if (size := len(f"{text}{files}".encode(errors="replace")) + 2) <= room:
                parts.append(text + files)
                room -= size
                break
    return parts


def _files(matches: list[Match]) -> str:
    places = [one_line(match.path, 120) + f":{match.line}" * bool(match.line) for match in matches]
    more = f" and {len(places) - _FILES_NAMED} more" * (len(places) > _FILES_NAMED)
    wording = _UNSEEN if any(match.kind == "tree" for match in matches) else "Files: {}" if places[1:] else "File: {}"
    return "\n" + wording.format(", ".join(places[:_FILES_NAMED]) + more) if places else ""
