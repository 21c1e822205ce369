import json

import pytest

from tests.project import Project


@pytest.fixture
def other(tmp_path):
    """A second project, to export from."""
    made = Project.create(tmp_path / "other")
    made.run("init", "--agent", "claude")
    return made


@pytest.fixture
def old(tmp_path):
    """Another tool's project."""
    (tmp_path / "Ann's old project").mkdir()
    return Project(tmp_path / "Ann's old project")


@pytest.fixture
def pack(tmp_path):
    """`pack(value)` writes it as JSON, always to the same file."""

    def write(value):
        (tmp_path / "pack.json").write_text(json.dumps(value, indent=2))
        return tmp_path / "pack.json"

    return write


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr("hardwon.cli.output.is_interactive", lambda: True)
