import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from hardwon.base.workspace import Workspace
from hardwon.upkeep import background
from tests.learning import see


@pytest.fixture(autouse=True)
def another_day(project, clock):
    """Nothing is due on the day of `init`."""
    clock("2026-03-09T08:00:00Z")


@pytest.fixture
def started(monkeypatch):
    """The options of each `maintain` that was started. It really runs, and is waited for."""
    runs = []

    class Watched(subprocess.Popen):
        def __init__(self, command, **options):
            super().__init__(command, **options)
            if "maintain" in command:
                runs.append(options)
                assert self.wait(60) == 0

    monkeypatch.setattr(subprocess, "Popen", Watched)
    return runs


def test_the_hook_starts_it_detached_once_a_day(project, clock, started):
    project.write("hardwon.py", "raise SystemExit('the project was imported in our place')")
    see(project, "Pin the base image")
    first, second = (project.conversation().start().notice for _ in range(2))
    assert (first, "1 proposal to review" in second) == ("", True)
    (options,) = started
    assert options["start_new_session"]
    assert {options[name] for name in ("stdin", "stdout", "stderr")} == {subprocess.DEVNULL}
    clock("2026-03-10T08:00:00Z")
    project.conversation().start()
    assert len(started) == 2


def test_it_can_be_turned_off(project, started):
    project.write(".hardwon/config.toml", "auto_maintain = false\n")
    project.conversation().start()
    assert started == []


def test_of_many_at_once_one_gets_the_day(project):
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(background.claim_todays_maintenance, [Workspace(str(project.root))] * 32)) == 1
