from tests.stress import kills, load


def test_processes_side_by_side(tmp_path):
    assert load.run(tmp_path / "load", operations=320, processes=8, seed=1).total() == 320


def test_kills_inside_the_writes_of_every_command(tmp_path):
    count = 2 * len(kills.ONE_STEP + kills.SEVERAL_STEPS + kills.ON_FORMAT_1)
    outcomes = kills.run(tmp_path, count, seed=1)
    assert outcomes["inside a write"] == count
    assert outcomes["inside the migration"] > 0
