import pytest


@pytest.mark.parametrize(
    "text", ["\ufeffbudget = 200\r\nwrappers = ['rtk']\r\n", '\n\nBudget = "200"\n\nWRAPPERS = "rtk"']
)
def test_untidy_settings(project, text):
    project.write(".hardwon/config.toml", text)
    with project.store() as store:
        assert (store.config.budget, store.config.wrappers, store.config.decay_rate) == (200, ["rtk"], 0.05)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nbudget = 'lots'", "config.toml:2: budget must be a whole number"),
        ("budget = ", "config.toml: Invalid value"),
    ],
)
def test_a_bad_setting_stops_commands_but_not_the_guard(project, text, message):
    project.rule("a", "enforce: deny\ncommand: npm")
    project.write(".hardwon/config.toml", text)
    assert message in project.run("list", code=1)["message"]
    assert message in project.cli("doctor").stdout
    assert project.conversation().bash("npm i").decision == "deny"


def test_an_unknown_key_is_named(project):
    project.write(".hardwon/config.toml", "budgte = 5")
    assert project.run("list")["problems"] == [".hardwon/config.toml:1: unknown key 'budgte'; did you mean budget?"]
