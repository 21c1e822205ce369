import pytest

from tests.live.agent import Agent
from tests.project import Project


@pytest.fixture
def repo(tmp_path):
    """Under a name that breaks careless quoting."""
    project = Project.create(tmp_path / "Ann O'Neil é")
    project.write("web/package.json", "{}")
    return project


@pytest.fixture
def npm_runs(home):
    """Puts a stand-in for npm on the clients' PATH. Call it for the arguments of each run."""
    log, stub = home / "npm-runs", home / "bin/npm"
    log.touch()
    stub.parent.mkdir()
    stub.write_text(f'#!/bin/sh\ncase "$1" in i | install) echo "$*" >> "{log}" ;; esac\n')
    stub.chmod(0o755)
    # Some clients start a login shell, which resets PATH.
    (home / ".bash_profile").write_text(f'PATH="{stub.parent}:$PATH"\n')
    return lambda: log.read_text().splitlines()


@pytest.fixture
def start(repo, home):
    """`start("codex")` runs `hardwon init` for that client and returns it."""

    def start(name, *options):
        agent = Agent(name, repo.root, home)
        repo.run("init", "--agent", name, *options)
        return agent

    return start
