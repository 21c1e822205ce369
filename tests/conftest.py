import os
import tempfile
from importlib.util import find_spec

import pytest
from hypothesis import settings

from hardwon.guard.matchers import code
from tests.project import Project

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

_FOREIGN = ("HARDWON_", "AIOSON_", "CLAUDE", "CODEX_", "GEMINI_", "CURSOR_", "OPENCODE", "GIT_", "XDG_", "AGENT")
_NEEDS_AST_GREP = pytest.StashKey()


@pytest.fixture(autouse=True, scope="session")
def _scratch_environment():
    """No test, and no fixture of any scope, sees the real home folder or the client that started pytest."""
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_FOREIGN)]:
            patch.delenv(name)
        patch.setenv("HOME", home)
        patch.setenv("USERPROFILE", home)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "Test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    return folder


@pytest.fixture
def repo(tmp_path):
    """A git repository that never ran `init`."""
    return Project.create(tmp_path / "repo")


@pytest.fixture
def project(repo):
    """A git repository after `hardwon init`."""
    repo.run("init", "--agent", "claude")
    return repo


@pytest.fixture
def clock(monkeypatch):
    """`clock("2026-03-01")` fixes the time, here and in child processes."""
    return lambda when: monkeypatch.setenv("HARDWON_NOW", when)


@pytest.fixture(autouse=True)
def _note_missing_ast_grep(request, monkeypatch):
    """ast-grep has no wheel for the newest Python. There a test that asks for it is expected to fail."""

    def not_found(_):
        request.node.stash[_NEEDS_AST_GREP] = True

    if not find_spec("ast_grep_py"):
        monkeypatch.setattr(code, "find_spec", not_found)
        code._cached_pattern_problem.cache_clear()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and item.stash.get(_NEEDS_AST_GREP, False):
        report.outcome, report.wasxfail = "skipped", "ast-grep is not installed for this Python"
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI must run every test, but this one was skipped: {report.longrepr}"
    return report
