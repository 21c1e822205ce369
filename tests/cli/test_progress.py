import time

from hardwon.cli import output


def test_quick_work_shows_nothing_and_slow_work_each_change_once(capsys, monkeypatch):
    monkeypatch.setattr(output, "_FIRST", 60)
    with output.progress_line("Quick"):
        pass
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(output, "_FIRST", 0)
    monkeypatch.setattr(output, "_REPEAT", 0.001)
    printed, deadline = "", time.monotonic() + 30
    with output.progress_line("Looking") as show:
        while "Reading" not in printed and time.monotonic() < deadline:
            time.sleep(0.02)
            printed += capsys.readouterr().err
            show("Reading" if printed else "Looking")
    assert printed == "Looking\nReading\n"
