import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests import postgres
from tests.project import Project

_numbers = itertools.count()


@pytest.fixture(scope="module")
def server():
    if not postgres.programs():
        pytest.skip("PostgreSQL is not installed")
    with postgres.running() as url:
        yield url


@pytest.fixture
def url(server, monkeypatch):
    name = f"team{next(_numbers)}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
    monkeypatch.setenv("HARDWON_TEAM_URL", f"{server}/{name}")
    return f"{server}/{name}"


@pytest.fixture
def machine(tmp_path):
    def make(name="shop"):
        project = Project.create(tmp_path / str(next(_numbers)))
        project.run("init", "--agent", "claude")
        project.write(".hardwon/config.toml", f"project = {name!r}")
        project.rule("a", "enforce: deny\ncommand: npm\ncreated: 2026-01-01")
        return project

    return make


def test_a_colleagues_saves_count_here(url, machine, clock):
    mine, theirs, other = machine(), machine(), machine("other's")
    for day in range(1, 7):
        clock(f"2027-01-0{day}")
        mine.run("feature", "close", f"f{day}", "--verdict", "PASS")
    assert "rule:a is unused" in mine.cli("doctor").stdout
    for project in (theirs, theirs, other):
        project.conversation().bash("npm install left-pad")
        project.run("team", "sync")
    assert theirs.run("team", "sync")["sent"] == 0
    assert mine.run("team", "sync")["machines"] == 2
    shown = mine.run("show", "a")
    assert (shown["saves"], shown["confidence"], shown["team"]) == (2, 0.9, True)
    assert "team's counts" in mine.cli("show", "a").stdout
    assert mine.run("doctor")["report"]["failedCount"] == 0
    assert theirs.run("show", "a")["saves"] == 2


def test_only_counts_of_the_projects_rules_leave_the_machine(url, machine):
    project = machine()
    project.run("teach", "never use yarn", "--global", "--yes")
    chat = project.conversation()
    chat.say("No, never touch the payroll")
    chat.bash("npm install left-pad && yarn")
    project.run("team", "sync")
    with psycopg.connect(url) as db:
        stored = str([db.execute(f"SELECT * FROM hardwon_{name}").fetchall() for name in ("daily", "totals")])
    assert "'save'" in stored
    assert not any(word in stored for word in ("payroll", "left-pad", "yarn", str(project.root), chat.name))


def test_many_machines_come_first_at_once(url, machine):
    machines = [machine() for _ in range(6)]
    for project in machines:
        project.conversation().bash("npm i")
    with ThreadPoolExecutor(8) as pool:
        done = pool.map(lambda project: project.spawn("team", "sync"), [*machines, *machines[:2]])
        assert [one.stderr for one in done] == [""] * 8
    machines[0].run("maintain", "--force")
    assert machines[0].run("show", "a")["saves"] == 6


def test_a_sync_that_is_cut_off_leaves_nothing_and_can_be_run_again(url, machine):
    mine, theirs = machine(), machine()
    theirs.run("team", "sync")
    theirs.conversation().bash("npm i")
    hang_up = "BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); RETURN new; END"
    with psycopg.connect(url, autocommit=True) as db:
        db.execute(f"CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql AS '{hang_up}'")
        db.execute("CREATE TRIGGER cut BEFORE INSERT ON hardwon_totals FOR EACH ROW EXECUTE FUNCTION hang_up()")
        assert theirs.run("team", "sync", code=1)["reason"] == "team_unreachable"
        assert db.execute("SELECT count(*) FROM hardwon_daily").fetchone() == (0,)
        db.execute("DROP TRIGGER cut ON hardwon_totals")
    for project in (theirs, mine):
        project.run("team", "sync")
    assert mine.run("show", "a")["saves"] == 1


@pytest.mark.parametrize(
    "address", ["postgresql://me:hunter2@127.0.0.1:{}/x", "hunter2", "postgresql://me:hunter2%zz@127.0.0.1:{}/x"]
)
def test_an_unreachable_server_is_one_line_without_the_password(machine, monkeypatch, address):
    project = machine()
    monkeypatch.setenv("HARDWON_TEAM_URL", address.format(postgres.free_port()))
    done = project.cli("team", "sync")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "hunter2" not in done.stderr + project.cli("maintain", "--force").stdout + project.faults()
    assert project.conversation().bash("npm i").decision == "deny"


def test_without_the_extra_only_team_sync_notices(machine, monkeypatch):
    project = machine()
    monkeypatch.setenv("HARDWON_TEAM_URL", "postgresql:///unused")
    script = "import sys; sys.modules['psycopg'] = None; from hardwon.cli.main import main; main()"
    team, listed = (
        subprocess.run([sys.executable, "-c", script, *args], cwd=project.root, capture_output=True, text=True)
        for args in (["team", "sync"], ["list"])
    )
    assert ("`team` extra" in team.stderr, listed.returncode) == (True, 0)


def test_a_restored_backup_lowers_no_count_on_the_server(url, machine):
    mine, theirs = machine(), machine()
    mine.conversation().bash("npm i")
    mine.run("maintain")
    mine.conversation().bash("npm i")
    mine.run("team", "sync")
    mine.write(".git/hardwon/hardwon.db", "junk")
    mine.run("doctor", "--fix")
    assert mine.run("show", "a")["saves"] == 1
    mine.run("team", "sync")
    theirs.run("team", "sync")
    assert theirs.run("show", "a")["saves"] == 2


def test_the_servers_date_style_changes_nothing(url, machine, clock):
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {url.rpartition('/')[2]} SET DateStyle = 'SQL, DMY'")
    mine, theirs = machine(), machine()
    clock("2026-12-05")
    theirs.conversation().bash("npm install")
    theirs.run("team", "sync")
    mine.run("team", "sync")
    with mine.store() as store:
        assert {row[0][:10] for row in store.db.execute("SELECT last_at FROM team_totals")} == {"2026-12-05"}
