import pytest

from hardwon.rules.event_matching import QuotedCommandMatcher


@pytest.mark.parametrize(
    ("text", "broken"),
    [
        ("Ran `cd web && npm install` again", ["npm"]),
        ('It tried "npm install left-pad"', ["npm"]),
        ("Then npm install wrote a second lockfile", ["npm"]),
        ("The log shows\n$ npm install", ["npm"]),
        ("Used python for the script", ["python"]),
        ("The python test was flaky", []),
        ("The npm registry was down", []),
        ("Used pnpm instead of `npm install`", []),
        ("I didn't run npm install", []),
        ("`git commit` had a typo in its message", []),
    ],
)
def test_only_a_command_that_was_run_breaks_a_rule(project, text, broken):
    project.rule("npm", "command: npm install")
    project.rule("python", "command: python")
    project.rule("tested", "command: git commit\nrequires: pytest")
    with project.store() as store:
        assert QuotedCommandMatcher(store.rulebook, store.rulebook.all()).find_matches(text) == broken
