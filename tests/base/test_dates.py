import pytest

from hardwon.base import clock, dates


@pytest.mark.parametrize(
    "text", ["2026-03-14", "2026/03/14", "14.03.2026", "3/14/2026", "March 14, 2026", "14 mar 2026", "1773446400"]
)
def test_spellings_of_one_day(text):
    assert clock.iso_timestamp(dates.parse(text)) == "2026-03-14T00:00:00.000Z"


@pytest.mark.parametrize("text", ["2026-12-25 04:16PM EST", "2026-12-25t21:16:00z", "2026-12-26T06:16:00+09:00"])
def test_zones_become_utc(text):
    assert clock.iso_timestamp(dates.parse(text)) == "2026-12-25T21:16:00.000Z"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("01/02/2026", "more than one"), ("March 2026", "more than one"), ("soon", "not a date"), ("0001-01-01", "not a")],
)
def test_what_is_unclear_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        dates.parse(text)


def test_new_years_day_belongs_to_its_iso_week():
    assert clock.iso_week("2027-01-01") == "2026-W53"
