import pytest

from hardwon.rules.event_matching import EventMatcher, MatchCandidate

BROKEN = {
    "Never write a token to the logs": "Logged the auth token in plain text",
    "Always run migrations inside a transaction": "Ran the migration outside of a transaction",
    "Never force push to main": "force-pushed main and lost two commits",
    "Run the tests before you commit": "Committed without running the tests",
    "Always back up the database before a migration": "Migrated the production database with no backup",
    "Always quote shell variables": "An unquoted shell variable split the path",
    "Never deploy on Friday": "Deployed on Friday evening",
    "Never edit generated files": "Edited a generated file by hand",
    "Store money as integer cents, never floats": "Stored money as a float and lost cents",
    "不要在日志中打印密码": "在日志中打印了密码",
}
SUBJECTS = {title: MatchCandidate(title) for title in BROKEN}


@pytest.mark.parametrize(("title", "text"), BROKEN.items())
def test_a_mistake_in_other_words_finds_its_rule_and_no_other(title, text):
    assert EventMatcher(SUBJECTS, SUBJECTS).find_matches(text) == [title]


@pytest.mark.parametrize(
    "text",
    [
        "the and to a on before you never always",
        "The build and the deploy were slow",
        "A push notification failed on the main screen",
        "The token expired during the upload",
        "Friday's meeting notes were lost",
        "The file was saved in the wrong folder",
        "",
    ],
)
def test_stop_words_and_stray_words_link_nothing(text):
    assert EventMatcher(SUBJECTS, SUBJECTS).find_matches(text) == []


def test_a_category_supports_a_link_but_makes_none():
    bearing = EventMatcher({"rule": MatchCandidate("Always quote shell variables", category="Shell")}, ["rule"])
    assert bearing.find_matches("A shell variable split the path") == []
    assert bearing.find_matches("A shell variable split the path", "shell") == ["rule"]
    assert bearing.find_matches("The prompt was slow", "shell") == []
