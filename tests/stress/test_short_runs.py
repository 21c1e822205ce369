import pytest

from tests.stress import kills, load, mixing


def test_processes_side_by_side(tmp_path):
    assert load.run(tmp_path / "load", operations=320, processes=8, seed=1).total() == 320


def test_kills_inside_the_writes_of_every_command(tmp_path):
    count = 2 * len(kills.ONE_STEP + kills.SEVERAL_STEPS + kills.ON_FORMAT_1)
    outcomes = kills.run(tmp_path, count, seed=1)
    assert outcomes["inside a write"] == count
    assert outcomes["inside the migration"] > 0


@pytest.mark.parametrize("seed", range(4))
def test_git_scripts_saves_and_two_conversations_in_one_tree(tmp_path, seed):
    assert mixing.run(tmp_path, seed, 40) == 40
