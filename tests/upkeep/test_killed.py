"""The process is killed at each step, and the next command finds nothing lost or stuck."""

import itertools
import shutil

import pytest

from tests import killing
from tests.learning import rule_files, see, statuses, story
from tests.project import Project

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


def after_each_kill(project, *arguments):
    """A copy of the project for each step at which the command can die."""
    for step in itertools.count(1):
        copy = Project(shutil.copytree(project.root, project.root.with_name(f"step-{step}")))
        if not killing.run_until(copy, step, *arguments):
            return
        yield copy
        assert copy.faults() == ""
        shutil.rmtree(copy.root)


@pytest.mark.parametrize("verb", ["archive", "restore"])
@pytest.mark.parametrize(("name", "file"), [("rule:money", "money.md"), ("brain:money", "money.brain.json")])
def test_archive_and_restore(project, verb, name, file):
    text = '{"nodes": []}'
    project.write(f".hardwon/{name.partition(':')[0]}s/{file}", text)
    if verb == "restore":
        project.run("archive", name, "--reason", "old")
    outcomes = set()
    for copy in after_each_kill(project, verb, name, "--reason", "because"):
        found_moved = "_archived" in next((copy.root / ".hardwon").rglob(file)).parts
        is_archived = story(copy, name)[-1:] == [("archived", "open")]
        [path] = (copy.root / ".hardwon").rglob(file)
        assert (path.read_text(), "_archived" in path.parts) == (text, is_archived)
        outcomes.add((found_moved, is_archived))
        copy.run(verb, name, "--reason", "because")
        assert [kind for kind, _ in story(copy, name)] == ["archived", "restored"][: 1 + (verb == "restore")]
    assert len(outcomes) == 3  # before the move, between the move and the commit, and after the commit


def test_distillation(project):
    see(project, "Pin the base image")
    see(project, "Index foreign keys")
    see(project, "Refunds take five days", "--type=domain")
    finished, taken_over = set(), False
    for copy in after_each_kill(project, "feature", "close", "f", "--verdict=PASS"):
        promoted = statuses(copy).count("promoted")
        assert len(rule_files(copy)) == promoted
        finished.add(promoted)
        copy.run("feature", "close", "f", "--verdict=PASS")
        assert rule_files(copy) == ["index-foreign-keys", "pin-the-base-image"]
        assert statuses(copy) == ["promoted", "promoted", "active"]
        assert len(copy.run("review")["proposals"]) == 1
        states = [state for _, state in story(copy, "feature:f")]
        assert states in (["complete"], ["interrupted", "complete"])
        assert ".tmp" not in copy.git("status", "--porcelain", "--untracked-files=all")
        taken_over |= len(states) == 2
    assert (finished, taken_over) == ({0, 1, 2}, True)
