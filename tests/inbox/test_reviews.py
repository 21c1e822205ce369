"""Review comments as a source of rules."""

import functools
import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests import github
from tests.github import comment
from tests.inbox.test_repeats import SECRET, stored
from tests.project import BIN

TOOLS = Path(__file__).parents[2] / ".clients/tools/bin"
ASKED = [
    comment(1, 1, "Please use the logger instead of print here, @author-login", "print(total)"),
    comment(2, 2, "We don't print in library code; use the logger.\n```suggestion\nlog.info(cart)\n```", "print(cart)"),
    comment(3, 3, "nit: logger, not print", "print(user)"),
]
NOISE = [
    comment(10 + n, n, text)
    for n, text in enumerate(["Why is this needed?", "Same here", "ditto", "nit", "Done", "same here", "Same here."])
]
RULE = "---\nbecause: [{}]\nenforce: deny\nmatch: {{paths: 'src/**', content: '{}'}}\n---\n# Log, do not print\n"


def learn(project, text):
    (file := project.root.parent / "comments.json").write_text(text if isinstance(text, str) else json.dumps(text))
    project.run("learn", file)
    return project.run("learn", "--pending")["items"]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ASKED + NOISE),
        json.dumps(ASKED[:1]) + json.dumps(ASKED[1:] + NOISE),
        json.dumps([ASKED[:1], ASKED[1:], NOISE]),
        "\ufeff\r\n" + json.dumps(ASKED + NOISE + ASKED, indent=2).replace("\n", "\r\n"),
    ],
)
def test_what_is_asked_in_three_pull_requests_is_an_item(project, text):
    (item,) = learn(project, text)
    assert (item["kind"], [piece["url"] for piece in item["evidence"]]) == (
        "review",
        [one["html_url"] for one in ASKED],
    )
    assert "suggested: log.info(cart)" in item["context"] and b"-login" not in stored(project)


@pytest.mark.parametrize(
    "change",
    [
        {"author_association": "NONE"},
        {"author_association": "FIRST_TIME_CONTRIBUTOR"},
        {"in_reply_to_id": 1},
        {"html_url": ASKED[0]["html_url"] + "9"},
    ],
)
def test_strangers_replies_and_one_pull_request_do_not_count(project, change):
    assert learn(project, [*ASKED[:2], ASKED[2] | change]) == []


def test_a_bots_boilerplate_and_secrets_are_dropped(project):
    folded = "<details><summary>Prompt</summary><details>inner</details>Run this</details><!-- id -->"
    body = (
        f"_⚠️ Potential issue_ | _🟠 Major_\n\n**Close the file.** {SECRET}\n\n{folded}\n\nUseful? React with 👍 / 👎."
    )
    learn(project, [comment(1, 1, body, user={"login": "x[bot]", "type": "Bot"}, author_association="NONE")])
    (shown,) = project.run("learn", "--digest")["messages"]
    assert (shown["id"], shown["text"], "url" in shown) == ("comment:1", "**Close the file.** [REDACTED]", True)


def test_a_torn_file_names_its_line(project):
    file = project.write("c.json", json.dumps(ASKED, indent=1)[:-30])
    assert "c.json:" in project.run("learn", file, code=1)["message"]


def test_a_draft_must_match_the_lines_and_gets_the_suggestion_as_examples(project):
    learn(project, ASKED)
    refused = project.run("propose", "-", stdin=RULE.format("item:1", "import os"), code=1)
    assert "none of the lines commented on" in refused["message"]
    (proposal,) = project.run("propose", "-", stdin=RULE.format("comment:2, comment:3", r"print\("))["proposals"]
    assert (proposal["proof"]["cited"], proposal["verdict"]) == ({"total": 2, "preceded": 2}, "proven")
    assert proposal["draft"]["examples"]["pass"] == [{"path": "src/a.py", "content": "log.info(cart)"}]
    assert project.run("learn", "--pending")["items"] == []


def test_a_forgotten_comment_is_not_read_again(project):
    learn(project, ASKED)
    project.run("forget", "item:1")
    assert learn(project, ASKED) == [] and b"logger" not in stored(project)


@pytest.fixture
def server(project, home, monkeypatch):
    """The real `gh`, logged in to github.com and an Enterprise host, with all its requests sent to the stand-in."""
    monkeypatch.setenv("PATH", str(TOOLS), prepend=os.pathsep)
    if not shutil.which("gh"):
        pytest.skip("gh is not installed; run ./dev tools")
    for name in [name for name in os.environ if name.startswith(("GH_", "GITHUB_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DO_NOT_TRACK", "1")
    project.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    with tempfile.TemporaryDirectory() as folder, github.serving(f"{folder}/s") as running:
        (config := home / ".config/gh").mkdir(parents=True)
        (config / "config.yml").write_text(f"version: '1'\nhttp_unix_socket: {folder}/s\n")
        login = "  user: me\n  oauth_token: made-up\n"
        (config / "hosts.yml").write_text(f"github.com:\n{login}git.example.invalid:\n{login}")
        running.comments = [comment(number, number, f"Remark {number}") for number in range(1, 251)]
        yield running


def test_pages_the_limit_and_since(project, server):
    assert project.run("learn", "--reviews", "--limit", "120")["comments"] == 120
    assert [request[:2] for request in server.requests] == [("api.github.com", "/repos/acme/shop/pulls/comments")] * 2
    assert project.run("learn", "--reviews")["comments"] == 130
    server.comments.append(comment(300, 300, "Newer"))
    assert project.run("learn", "--reviews")["comments"] == 1
    assert server.requests[-1][2]["since"] == "2026-01-01T00:04:10Z"
    server.requests.clear()
    project.run("learn")
    project.run("maintain")
    assert server.requests == []


@pytest.mark.parametrize(
    ("status", "headers", "said"),
    [
        (
            403,
            {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1800000000},
            "rate limit is reached; try again after 2027",
        ),
        (429, {"Retry-After": 60}, "in 60 seconds"),
        (404, {}, "(404)"),
        (401, {}, "gh auth login"),
        (502, {}, "502"),
    ],
)
def test_a_failure_is_named_and_keeps_what_was_read(project, server, status, headers, said):
    server.failures = {2: (status, headers)}
    message = project.run("learn", "--reviews", code=1)["message"]
    assert said in message and "Kept 100 comments" in message
    server.failures = {}
    assert project.run("learn", "--reviews")["comments"] == 150


def test_an_enterprise_host(project, server):
    project.git("remote", "set-url", "origin", "https://git.example.invalid/acme/shop.git")
    project.run("learn", "--reviews", "--limit", "1")
    assert server.requests[0][:2] == ("git.example.invalid", "/api/v3/repos/acme/shop/pulls/comments")


def test_no_login_and_no_gh(project, server, home, monkeypatch, tmp_path):
    (home / ".config/gh/hosts.yml").unlink()
    assert project.run("learn", "--reviews", code=1)["reason"] == "not_logged_in"
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert project.run("learn", "--reviews", code=1)["reason"] == "no_gh"


def test_ctrl_c_keeps_the_pages_that_were_read(project, server):
    command = [BIN / "hardwon", "learn", "--reviews"]
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits "ignore"
    with subprocess.Popen(command, cwd=project.root, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        server.on_page = lambda page: page == 2 and process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1] and process.returncode
    server.on_page = lambda page: None
    assert project.run("learn", "--reviews")["comments"] == 150
