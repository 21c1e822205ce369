"""Fetches pull requests' review comments through the person's own `gh`, or reads them from an export."""

import json
import os
import re
import subprocess
import textwrap
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from hardwon.base import clock, dates, files, git
from hardwon.base.errors import BadInput
from hardwon.base.strings import one_line, plural, storable
from hardwon.guard.secrets import redact
from hardwon.guard.secrets.cues import is_secrets_file
from hardwon.store import marks
from hardwon.store.comments import Comment, put
from hardwon.store.database import Store
from hardwon.store.items import clip_text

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
LIMIT = 1000
_ROUTE = "repos/{owner}/{repo}/pulls/comments"  # `gh` fills these in from the remotes
_PAGE, _SECONDS = 100, 120
_MARK = "reviews read"
_NO_LOGIN = 4  # the exit code of `gh`


def is_comments_file(path: Path) -> bool:
    """Returns whether a file holds review comments, or is an empty list."""
    with path.open("rb") as file:
        start = files.decode_stream(file)[:100_000].lstrip()
    return start.startswith("[") and (
        any(f'"{key}"' in start for key in ("diff_hunk", "author_association")) or not start.strip("[] \n")
    )


def read_comments_file(path: Path) -> list[Comment]:
    """Reads review comments from a JSON file: one array, several in a row, or an array of arrays. Raises BadInput."""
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
    return list(trusted_comments(found))


def trusted_comments(listed: Iterable[Any]) -> Iterator[Comment]:
    """Yields the comments of the project's members and of review bots, leaving out those of strangers."""
    for given in (one for one in listed if isinstance(one, dict)):
        user = given["user"] if isinstance(given.get("user"), dict) else {}
        is_bot = user.get("type") == "Bot" or str(user.get("login")).endswith("[bot]")
        is_stranger = str(given.get("author_association", "")).upper().startswith(("NONE", "FIRST_TIME", "MANNEQUIN"))
        if (is_bot or not is_stranger) and (comment := _parse_comment(given, is_bot)):
            yield comment


def _parse_comment(given: dict[str, Any], is_bot: bool) -> Comment | None:
    body, path = (storable(str(given.get(key) or "")) for key in ("body", "path"))
    body = body[:_MAX_BODY].replace("\r\n", "\n")
    url = given.get("html_url") or (given.get("pull_request_url") and f"{given['pull_request_url']}#{given.get('id')}")
    try:
        number, reply_to = int(given["id"]), int(given.get("in_reply_to_id") or 0)
        at = clock.iso_timestamp(dates.parse(str(given["created_at"])))
    except (KeyError, TypeError, ValueError):
        return None
    suggested, is_secret = _SUGGESTION.search(body), is_secrets_file(path)
    text = clip_text(_clean_body(_SUGGESTION.sub("", body), is_bot))
    if not (url and (text or suggested)) or max(abs(number), abs(reply_to)) >= 2**63:
        return None
    lines = "" if reply_to or is_secret else clip_text(_commented_lines(given))
    suggestion = clip_text(textwrap.dedent(suggested[2]).rstrip("\n")) if suggested and not is_secret else None
    is_removed = given.get("side") == "LEFT"
    return Comment(storable(str(url))[:500], number, reply_to, at, path[:500], text, lines, is_removed, suggestion)


def _clean_body(body: str, is_bot: bool) -> str:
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


def _commented_lines(given: dict[str, Any]) -> str:
    """Returns the lines of code that a review comment refers to, which are the last lines of its diff hunk."""
    first, last = given.get("original_start_line"), given.get("original_line")
    if not first:
        first, last = given.get("start_line"), given.get("line")
    count = last - first + 1 if isinstance(first, int) and isinstance(last, int) else 1
    other_side = "+" if given.get("side") == "LEFT" else "-"
    hunk = storable(str(given.get("diff_hunk") or "")[-_MAX_BODY:]).replace("\r\n", "\n").rstrip("\n").split("\n")
    own = [line[1:] for line in hunk if not line.startswith(("@@", "\\", other_side))]
    return textwrap.dedent("\n".join(own[-min(max(count, 1), _MAX_LINES) :]))


def fetch_review_comments(store: Store, limit: int, progress: Callable[[int], None]) -> int:
    """Fetches review comments from GitHub and stores them. Returns how many are new, or raises BadInput.

    After one complete run, only newer comments are fetched.
    """
    root, last = store.workspace.root, marks.get(store, _MARK, {"since": "", "limit": 0})
    since = last["since"] if limit <= last["limit"] else ""
    options = {"sort": "created", "direction": "desc", "per_page": min(_PAGE, limit)} | (
        {"since": since} if since else {}
    )
    query, host, read, new, newest = urlencode(options), _host_option(root), 0, 0, last["since"]
    while query and read < limit:
        try:
            page, query = _fetch_page(root, host, query)
        except BadInput as error:
            kept = f". Kept {plural(read, 'comment')}; run it again for the rest" if read else ""
            raise BadInput(error.reason, error.message + kept) from None
        page = page[: limit - read]
        new += put(store, trusted_comments(page))
        newest = max([newest, *(str(one.get("updated_at") or one.get("created_at") or "") for one in page)])
        progress(read := read + len(page))
        query = query if page else ""
    marks.put(store, _MARK, {"since": newest, "limit": max(limit, last["limit"])})
    return new


def _fetch_page(root: str, host: list[str], query: str) -> tuple[list[dict[str, Any]], str]:
    """Returns a page's comments, and the query for the next page or empty."""
    done = _run_gh(root, "api", "--include", *host, f"{_ROUTE}?{query}")
    head, _, body = done.stdout.replace("\r\n", "\n").partition("\n\n")
    status, *fields = head.split("\n")
    headers = {name.lower(): value.strip() for name, _, value in (field.partition(":") for field in fields)}
    if done.returncode:
        raise _error_from_gh_failure(done, "".join(status.split()[1:2]), headers)
    try:
        page = [dict(one) for one in json.loads(body)]
    except (ValueError, TypeError):
        raise BadInput("gh_failed", "GitHub's answer is not a list of review comments") from None
    following = re.search(r'<([^>]*)>;\s*rel="next"', headers.get("link", ""))
    return page, urlsplit(following[1]).query if following else ""


def _error_from_gh_failure(done: subprocess.CompletedProcess[str], status: str, headers: dict[str, str]) -> BadInput:
    said = one_line(redact(done.stderr.removeprefix("gh: ")), 200)
    is_used_up, wait = headers.get("x-ratelimit-remaining") == "0", headers.get("retry-after", "")
    if status == "429" or (status == "403" and (is_used_up or wait or "rate limit" in said.lower())):
        reset = headers.get("x-ratelimit-reset", "")
        until = (
            f"after {clock.format_local(clock.iso_timestamp(int(reset)))}"
            if is_used_up and reset.isdecimal()
            else "in a minute"
        )
        when = f"in {wait} seconds" if wait.isdecimal() else until
        return BadInput("rate_limited", f"GitHub's rate limit is reached; try again {when}")
    if status == "401" or done.returncode == _NO_LOGIN:
        return BadInput("not_logged_in", "`gh` is not logged in; run `gh auth login`")
    if status == "404":
        return BadInput("not_found", "GitHub does not know this repository, or your login may not read it (404)")
    return BadInput("gh_failed", f"`gh` failed: {said or f'exit code {done.returncode}'}")


def _host_option(root: str) -> list[str]:
    """Returns the option for an Enterprise host, which `gh api` does not take from the remote by itself.

    Only a host that `gh` is logged in to is named, since it would send its token to any.
    """
    urls = [git.output(root, "remote", "get-url", name) for name in ("upstream", "github", "origin")]
    found = re.match(r"(?:[a-z+]+://)?(?:[^@/]*@)?(\w[\w.-]*)[:/]", next(filter(None, urls), ""))
    if not found or found[1] == "github.com" or os.environ.get("GH_HOST") or os.environ.get("GH_REPO"):
        return []
    return ["--hostname", found[1]] if _run_gh(root, "config", "get", "user", "--host", found[1]).stdout.strip() else []


def _run_gh(root: str, *args: str) -> subprocess.CompletedProcess[str]:
    env = {name: value for name, value in os.environ.items() if name not in ("GH_FORCE_TTY", "CLICOLOR_FORCE")}
    env |= {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1"}
    try:
        return subprocess.run(
            ["gh", *args],
            cwd=root,
            env=env,
            input="",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
        )
    except FileNotFoundError:
        how = "install GitHub's `gh`, or give a file of comments to `hardwon learn`"
        raise BadInput("no_gh", f"`gh` is not on your PATH; {how}") from None
    except subprocess.TimeoutExpired:
        raise BadInput("gh_failed", f"GitHub gave no answer in {_SECONDS} seconds") from None
