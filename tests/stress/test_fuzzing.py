import os
import sys

from tests.stress import fuzzing


def test_a_short_seeded_run_finds_nothing(tmp_path):
    assert fuzzing.run(tmp_path / "project", 1000, seed=1) == []


def test_an_exception_output_a_crash_and_a_hang_are_each_found(monkeypatch):
    def hang():
        while True:
            pass

    monkeypatch.setattr(fuzzing, "SECONDS", 0.2)
    faults = iter([lambda: 1 / 0, lambda: print("noise", file=sys.stderr), lambda: os._exit(9), hang, list])
    found = [what for fault in faults for _, what in fuzzing._fuzz(str, lambda _, fault=fault: fault(), 1, "")]
    assert [what.split()[-1] for what in found] == ["zero", "noise", "9", "timeout"]
