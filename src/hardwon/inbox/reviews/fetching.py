"""Fetches a repository's review comments through the person's own `gh`. Each page is stored as it comes."""

import json
import os
import re
import subprocess
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode, urlsplit

from hardwon.db import comments, marks
from hardwon.db.database import Store
from hardwon.disk import git
from hardwon.inbox.reviews import reading
from hardwon.model import clock
from hardwon.model.errors import BadInput
from hardwon.model.redaction import redact
from hardwon.model.strings import one_line, plural

LIMIT = 1000
_ROUTE = "repos/{owner}/{repo}/pulls/comments"  # `gh` fills these in from the remotes
_PAGE, _SECONDS = 100, 120
_MARK = "reviews read"
_NO_LOGIN = 4  # the exit code of `gh`


def fetch(store: Store, limit: int, progress: Callable[[int], None]) -> int:
    """Reads the latest comments, or only those that are newer than a finished run's. Returns how many are new.

    Raises BadInput with the cause.
    """
    root, last = store.workspace.root, marks.get(store, _MARK, {"since": "", "limit": 0})
    since = last["since"] if limit <= last["limit"] else ""
    options = {"sort": "created", "direction": "desc", "per_page": min(_PAGE, limit)} | (
        {"since": since} if since else {}
    )
    query, host, read, new, newest = urlencode(options), _host(root), 0, 0, last["since"]
    while query and read < limit:
        try:
            page, query = _page(root, host, query)
        except BadInput as error:
            kept = f". Kept {plural(read, 'comment')}; run it again for the rest" if read else ""
            raise BadInput(error.reason, error.message + kept) from None
        page = page[: limit - read]
        new += comments.put(store, reading.comments(page))
        newest = max([newest, *(str(one.get("updated_at") or one.get("created_at") or "") for one in page)])
        progress(read := read + len(page))
        query = query if page else ""
    marks.put(store, _MARK, {"since": newest, "limit": max(limit, last["limit"])})
    return new


def _page(root: str, host: list[str], query: str) -> tuple[list[dict[str, Any]], str]:
    """Returns a page's comments, and the query for the next page or empty."""
    done = _gh(root, "api", "--include", *host, f"{_ROUTE}?{query}")
    head, _, body = done.stdout.replace("\r\n", "\n").partition("\n\n")
    status, *fields = head.split("\n")
    headers = {name.lower(): value.strip() for name, _, value in (field.partition(":") for field in fields)}
    if done.returncode:
        raise _failure(done, "".join(status.split()[1:2]), headers)
    try:
        page = [dict(one) for one in json.loads(body)]
    except (ValueError, TypeError):
        raise BadInput("gh_failed", "GitHub's answer is not a list of review comments") from None
    following = re.search(r'<([^>]*)>;\s*rel="next"', headers.get("link", ""))
    return page, urlsplit(following[1]).query if following else ""


def _failure(done: subprocess.CompletedProcess[str], status: str, headers: dict[str, str]) -> BadInput:
    said = one_line(redact(done.stderr.removeprefix("gh: ")), 200)
    is_used_up, wait = headers.get("x-ratelimit-remaining") == "0", headers.get("retry-after", "")
    if status == "429" or (status == "403" and (is_used_up or wait or "rate limit" in said.lower())):
        reset = headers.get("x-ratelimit-reset", "")
        until = f"after {clock.local(clock.stamp(int(reset)))}" if is_used_up and reset.isdecimal() else "in a minute"
        when = f"in {wait} seconds" if wait.isdecimal() else until
        return BadInput("rate_limited", f"GitHub's rate limit is reached; try again {when}")
    if status == "401" or done.returncode == _NO_LOGIN:
        return BadInput("not_logged_in", "`gh` is not logged in; run `gh auth login`")
    if status == "404":
        return BadInput("not_found", "GitHub does not know this repository, or your login may not read it (404)")
    return BadInput("gh_failed", f"`gh` failed: {said or f'exit code {done.returncode}'}")


def _host(root: str) -> list[str]:
    """Returns the option for an Enterprise host, which `gh api` does not take from the remote by itself.

    Only a host that `gh` is logged in to is named, since it would send its token to any.
    """
    urls = [git.output(root, "remote", "get-url", name) for name in ("upstream", "github", "origin")]
    found = re.match(r"(?:[a-z+]+://)?(?:[^@/]*@)?(\w[\w.-]*)[:/]", next(filter(None, urls), ""))
    if not found or found[1] == "github.com" or os.environ.get("GH_HOST") or os.environ.get("GH_REPO"):
        return []
    return ["--hostname", found[1]] if _gh(root, "config", "get", "user", "--host", found[1]).stdout.strip() else []


def _gh(root: str, *args: str) -> subprocess.CompletedProcess[str]:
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
