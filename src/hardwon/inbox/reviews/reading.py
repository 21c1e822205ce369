"""Reads review comments in GitHub's shape: who counts, what was said, and which lines it is about."""

import json
import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hardwon.db.comments import Comment
from hardwon.disk import files
from hardwon.model import clock, dates
from hardwon.model.errors import BadInput
from hardwon.model.item import clipped
from hardwon.model.secret_cues import holds_secrets
from hardwon.model.strings import storable

MAX_BYTES = 200_000_000
_MAX_BODY, _MAX_LINES = 20_000, 30
_SUGGESTION = re.compile(r"(?ms)^[ \t]*(`{3,})suggestion[^\n]*\n(.*?)^[ \t]*\1`*[ \t]*$")
_FOLDS = re.compile(r"(?i)(</?details\b[^>]*>)")
_HIDDEN = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_SMALL_PRINT = re.compile(r"(?is)<(sub|sup|a|picture)\b.*?</\1>|!\[[^\]]*\]\([^)]*\)|<img\b[^>]*>")
# A bot's label line is all emphasis or links; its footer asks for a reaction or follows a rule.
_LABEL = re.compile(r"(?m)^(?:\s*(?:_[^_\n]+_|\[[^\]\n]*\]\([^)\n]*\)|\|))+\s*$|^.*[👍👎].*$")
_FOOTER = re.compile(r"(?s)\n\s*(?:---+|\*\*\*+|___+)\s*\n(?!.*```).{0,400}\Z")
_MENTION = re.compile(r"(```.*?```|`[^`\n]*`)|(?<![\w/.])@[A-Za-z0-9][\w-]*(?:\[bot\]|/[\w-]+)?(?![\w(]|\.\w)", re.S)


def is_export(path: Path) -> bool:
    """Whether a file holds review comments, or is an empty list."""
    with path.open("rb") as file:
        start = files.text_from(file)[:100_000].lstrip()
    return start.startswith("[") and (
        any(f'"{key}"' in start for key in ("diff_hunk", "author_association")) or not start.strip("[] \n")
    )


def read_file(path: Path) -> list[Comment]:
    """Reads one array, several in a row, or an array of arrays. Raises BadInput."""
    text, found, at = files.read_text(path, MAX_BYTES, "a file of review comments"), [], 0
    decoder, space = json.JSONDecoder(), re.compile(r"\s*")
    while (at := space.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, end = decoder.raw_decode(text, at)
        except (json.JSONDecodeError, RecursionError) as error:
            line, problem = getattr(error, "lineno", 1), getattr(error, "msg", "it is nested too deeply")
            raise BadInput.in_file("bad_json", path, line, f"this is not JSON: {problem}") from None
        pages = value if isinstance(value, list) else [value]
        found += [one for page in pages for one in (page if isinstance(page, list) else [page])]
        if not isinstance(value, list):
            raise BadInput.in_file("bad_json", path, text.count("\n", 0, at) + 1, "expected a list of review comments")
        at = end
    return list(comments(found))


def comments(listed: Iterable[Any]) -> Iterator[Comment]:
    """Yields those that count: not a stranger's, unless it is a review bot."""
    for given in (one for one in listed if isinstance(one, dict)):
        user = given["user"] if isinstance(given.get("user"), dict) else {}
        is_bot = user.get("type") == "Bot" or str(user.get("login")).endswith("[bot]")
        is_stranger = str(given.get("author_association", "")).upper().startswith(("NONE", "FIRST_TIME", "MANNEQUIN"))
        if (is_bot or not is_stranger) and (comment := _comment(given, is_bot)):
            yield comment


def _comment(given: dict[str, Any], is_bot: bool) -> Comment | None:
    body, path = (storable(str(given.get(key) or "")) for key in ("body", "path"))
    body = body[:_MAX_BODY].replace("\r\n", "\n")
    url = given.get("html_url") or (given.get("pull_request_url") and f"{given['pull_request_url']}#{given.get('id')}")
    try:
        number, reply_to = int(given["id"]), int(given.get("in_reply_to_id") or 0)
        at = clock.stamp(dates.parse(str(given["created_at"])))
    except (KeyError, TypeError, ValueError):
        return None
    suggested, is_secret = _SUGGESTION.search(body), holds_secrets(path)
    text = clipped(_said(_SUGGESTION.sub("", body), is_bot))
    if not (url and (text or suggested)) or max(abs(number), abs(reply_to)) >= 2**63:
        return None
    lines = "" if reply_to or is_secret else clipped(_lines(given))
    suggestion = clipped(textwrap.dedent(suggested[2]).rstrip("\n")) if suggested and not is_secret else None
    is_removed = given.get("side") == "LEFT"
    return Comment(storable(str(url))[:500], number, reply_to, at, path[:500], text, lines, is_removed, suggestion)


def _said(body: str, is_bot: bool) -> str:
    parts, depth = [], 0
    for part in _FOLDS.split(_HIDDEN.sub("", body)):
        if _FOLDS.fullmatch(part):
            depth = max(0, depth + (-1 if part[1] == "/" else 1))
        elif not depth:
            parts.append(part)
    text = "".join(parts)
    if is_bot:
        text = _LABEL.sub("", _FOOTER.sub("", _SMALL_PRINT.sub("", text)))
    text = _MENTION.sub(lambda found: found[1] or "@someone", text)
    return re.sub(r"\n\s*\n\s*", "\n\n", text).strip()


def _lines(given: dict[str, Any]) -> str:
    """Returns the lines commented on, which end the hunk."""
    first, last = given.get("original_start_line"), given.get("original_line")
    if not first:
        first, last = given.get("start_line"), given.get("line")
    count = last - first + 1 if isinstance(first, int) and isinstance(last, int) else 1
    other_side = "+" if given.get("side") == "LEFT" else "-"
    hunk = storable(str(given.get("diff_hunk") or "")[-_MAX_BODY:]).replace("\r\n", "\n").rstrip("\n").split("\n")
    own = [line[1:] for line in hunk if not line.startswith(("@@", "\\", other_side))]
    return textwrap.dedent("\n".join(own[-min(max(count, 1), _MAX_LINES) :]))
