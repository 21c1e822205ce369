import pytest

from hardwon.web import overview


def points(text):
    return [tuple(map(float, point.split(","))) for point in text.split()]


def test_bars_share_a_scale():
    weeks = [{"start": "2026-03-02", "a": 5, "b": 0}, {"start": "2026-03-09", "a": 0, "b": 20}]
    assert [(bar.middle, bar.height) for bar in overview.weekly_bars(weeks, "a", "b")] == [(25, 25), (75, 0)]


def test_the_curve_fades_and_is_restored(clock):
    clock("2026-03-21")
    curve = overview.confidence_curve(0.9, 0.05, "2026-03-01", ["2026-03-11T00:00:00.000Z"])
    assert curve.marks == [(40, 10)]
    assert [y for x, y in points(curve.past) if x in (0, 40)] == [10, 45.41, 10]
    assert curve.now == points(curve.past)[-1] == points(curve.ahead)[0] == (80, 45.41)


@pytest.mark.parametrize("born", ["2019-01-01", "2026-03-21", "2030-01-01"])
def test_the_curve_stays_in_its_plot(clock, born):
    clock("2026-03-21")
    curve = overview.confidence_curve(1.0, 0.05, born, ["2020-01-01", "2031-01-01"])
    assert all(0 <= x <= 100 and 0 <= y <= 70 for x, y in points(f"{curve.past} {curve.ahead}"))
