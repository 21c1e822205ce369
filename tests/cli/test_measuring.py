import os
import pty
import subprocess
from contextlib import suppress

import pytest

from hardwon.cli.measuring import sparkline
from tests.measuring import event, record
from tests.project import BIN

SLUG = "never-deploy-on-friday-or-on-the-eve-of-a-public-holiday"


@pytest.fixture
def busy(project, clock):
    clock("2026-03-20")
    project.rule(SLUG, "created: 2026-03-07", "Never deploy on Friday")
    project.rule("loud", title="Wipe \x1b[2J")
    days = ("2026-03-06", "2026-03-06", "2026-03-19")
    record(project, *(event("mistake", day, "Deployed on Friday", category="ops\x1b[2J") for day in days))
    return project


def on_terminal(project, command, columns, **variables):
    ours, theirs = pty.openpty()
    env = os.environ | {"COLUMNS": str(columns), "TERM": "xterm", "NO_COLOR": ""} | variables
    chunks = []
    with subprocess.Popen([BIN / "hardwon", command], cwd=project.root, env=env, stdout=theirs) as process:
        os.close(theirs)
        with suppress(OSError), open(ours, "rb", buffering=0) as screen:  # Linux ends a terminal's output with EIO
            chunks.extend(iter(lambda: screen.read(4096), b""))
    assert process.returncode == 0
    return b"".join(chunks).decode()


def test_a_sparkline_tells_one_from_none():
    assert (sparkline([0, 1, 500, 1000]), sparkline([0, 0]), sparkline([])) == ("·▁▄█", "··", "")


def test_metrics_has_a_row_for_each_week_since_the_first_and_for_each_rule(busy):
    rows = {line.split()[0]: line.split()[1:] for line in busy.cli("metrics").stdout.splitlines()[1:] if line}
    assert rows["repeated"] == ["·········█·▄", "3"]
    assert {name: row[:2] for name, row in rows.items() if name.startswith(("2026", "never"))} == {
        "2026-W10": ["2", "0"],
        "2026-W11": ["0", "0"],
        "2026-W12": ["0", "1"],
        SLUG: ["2", "1"],
    }


@pytest.mark.parametrize("columns", [50, 80])
def test_a_narrow_terminal_loses_whole_columns_and_is_told(busy, columns):
    text = on_terminal(busy, "metrics", columns, NO_COLOR="1")
    tables, _, rest = text.partition("In all")
    assert max(map(len, tables.splitlines())) <= columns
    assert next(line for line in tables.splitlines() if line.startswith("never")).split()[1:4] == ["2", "1", "0"]
    assert (bool(rest), "satisfaction" in text, "\x1b" in text) == (True, False, False)


def test_a_terminal_gets_colour_unless_it_is_declined(busy):
    assert ["\x1b[" in on_terminal(busy, "audit", 80, NO_COLOR=value) for value in ("", "1")] == [True, False]


@pytest.mark.parametrize("command", ["decay", "patterns"])
def test_users_text_is_shown_and_never_obeyed(busy, command):
    text = busy.cli(command).stdout
    assert (SLUG in text, "\ufffd[2" in text, "\x1b" in text) == (True, True, False)


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("metrics", "Nothing to measure yet"),
        ("decay", "no rules or lessons yet"),
        ("patterns", "0 events"),
        ("track", "Nothing new"),
        ("compact", "No event is older"),
    ],
)
def test_an_empty_project_gets_a_plain_answer(project, command, said):
    assert said in project.cli(command).stdout
