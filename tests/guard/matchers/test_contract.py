"""What holds for every matcher, and for one that is added later."""

import json
import os
import pkgutil
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hardwon
from hardwon.base.field_table import ENTRY_FIELDS, FILE_TESTS, TEXT_TESTS
from hardwon.guard import matchers
from tests import routes

# For each test of a file: a value, the file's name and earlier text, a text that breaks it, and one that keeps it.
SAMPLES = {
    "filename": ("'^[A-Z]'", "Loud.py", None, "x = 1\n", None),
    "content": ("TODO", "a.py", "x = 1\n", "x = 1  # TODO\n", "x = 2\n"),
    "removes": ("def test_", "a.py", "def test_a(): ...\n", "x = 1\n", "def test_b(): ...\n"),
    "lacks": ("Licensed", "a.py", "# Licensed\n", "x = 1\n", "# Licensed\nx = 1\n"),
    "max_lines": ("2", "a.py", "x = 1\n", "x = 1\ny = 2\nz = 3\n", "x = 1\ny = 2\n"),
    "code": ("print($$$)", "a.py", "x = 1\n", "print(1)\n", "x = 'print(1)'\n"),
}
NEW_MATCHER = """
from hardwon.guard.matchers import counting

parse_value = int


def counts_in_text(limit, name, text):
    return [sum(len(line) > limit for line in text.splitlines())]


def matches_target(limit, target):
    counts = target.file and counting.MatchCounts("max_width", limit, target, target.file)
    return bool(counts and counts.patterns_with_more_matches())


def describe(limit):
    return f"with a line wider than {limit}"
"""
NEW_ROW = 'Field("max_width", "Widest line", "number", 0, "a wider line", top=False, kinds=_FILES, reads="text"),'


@pytest.mark.parametrize("name", ENTRY_FIELDS)
def test_each_row_has_a_module_that_fits_its_traits(name):
    module = matchers.load_matcher(name)
    assert all(callable(getattr(module, part)) for part in ("parse_value", "matches_target", "describe"))
    assert hasattr(module, "counts_in_text") == (name in TEXT_TESTS)
    assert (name in SAMPLES) == (name in FILE_TESTS)


def test_each_matcher_has_a_row():
    modules = [one.name for one in pkgutil.iter_modules(matchers.__path__)]
    assert {name for name in modules if hasattr(matchers.load_matcher(name), "matches_target")} == ENTRY_FIELDS.keys()


@pytest.mark.parametrize("name", SAMPLES)
def test_a_breach_is_stopped_by_every_route(project, name):
    value, file, before, breaking, _ = SAMPLES[name]
    entry = f"{{paths: '*.py', {name}: {value}}}"
    assert routes.stopping(project, entry, file, before, breaking) == list(routes.ROUTES)


@pytest.mark.parametrize("name", sorted(TEXT_TESTS))
def test_a_change_that_keeps_the_rule_is_stopped_by_none(project, name):
    value, file, before, _, keeping = SAMPLES[name]
    found = routes.stopping(project, f"{{paths: '*.py', {name}: {value}}}", file, before, keeping)
    assert found in ([], ["backtest"])  # a recording holds only the changed lines, so it may not decide


def test_a_new_matcher_is_one_file_and_one_row(project, tmp_path):
    copy = shutil.copytree(Path(hardwon.__file__).parent, tmp_path / "code/hardwon")
    (copy / "guard/matchers/max_width.py").write_text(NEW_MATCHER)
    table = copy / "base/field_table.py"
    table.write_text(table.read_text().replace('Field("code",', f'{NEW_ROW}\n    Field("code",'))
    given = [str(project.root), "{paths: '*.py', max_width: 10}", "a.py", "x = 1\n", "x = 1 + 2 + 3 + 4\n"]
    found = subprocess.check_output(
        [sys.executable, "-m", "tests.routes", json.dumps(given)],
        cwd=Path(routes.__file__).parents[1],
        env=os.environ | {"PYTHONPATH": str(copy.parent)},
    )
    assert json.loads(found) == list(routes.ROUTES)
