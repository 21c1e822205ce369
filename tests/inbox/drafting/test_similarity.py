import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.base.rule import Rule
from hardwon.inbox.drafting.similarity import MAX_RELATED, SimilarityIndex, titles_are_equivalent, titles_conflict
from hardwon.rules.fields import validate_fields

SAME = [
    ("Use pnpm, not npm", "use pnpm instead of npm."),
    ("Use pnpm, not npm", "Never use npm, use pnpm"),
    ("Prefer rg over grep", "Use `rg` rather than `grep`"),
    ("Don't use sudo", "Never use sudo"),
    ("Always run the tests before committing", "Run tests before you commit"),
    ("Run lint before the tests", "Run the tests after lint"),
    ("In tests, never mock the database", "Never mock the database in tests"),
    ("Do not modify generated files", "Never edit the generated files"),
    ("Validate input at the boundary", "Validate input at the boundry"),
    ("Don't forget to update the changelog", "Always update the changelog"),
    ("Always use --no-cache", "Use --no-cache"),
    ("Nunca uses npm", "nunca usar NPM"),
    ("不要使用 npm", "不要用npm"),
    ("!!!", "!!!"),
]
OPPOSED = [
    ("Always deploy on Friday", "Never deploy on Friday"),
    ("use pnpm, not npm", "use npm, not pnpm"),
    ("use pnpm not npm", "use npm not pnpm"),
    ("Use pnpm instead of npm for installs", "Use npm instead of pnpm for installs"),
    ("Prefer tabs over spaces", "Prefer spaces over tabs"),
    ("Use pnpm, not npm", "Always use npm"),
    ("Mock the database in tests", "Do not mock the database in tests"),
    ("Never squash commits because history matters", "Always squash commits"),
    ("Enable strict mode", "Disable strict mode"),
    ("Run lint before the tests", "Run lint after the tests"),
    ("Copy the files from staging to production", "Copy the files from production to staging"),
    ("Use tabs for indentation", "Use spaces for indentation"),
    ("Always use pnpm", "Always use yarn"),
    ("Siempre usa npm", "Nunca uses npm"),
    ("Immer Tabs verwenden", "Niemals Tabs verwenden"),
    ("总是在周五部署", "不要在周五部署"),
]
NEITHER = [
    ("Set the timeout to 30 seconds", "Set the timeout to 60 seconds"),
    ("Use Python 3.11", "Use Python 3.12"),
    ("Never use npm", "Never use pnpm"),
    ("Never use npm", "Always use pnpm"),
    ("Never deploy on Friday", "Never deploy on Monday"),
    ("Never deploy on Friday", "Always deploy on Monday"),
    ("Use batch updates", "Use patch updates"),
    ("Never run git branch -d", "Never run git branch -D"),
    ("Never push", "Never force push"),
    ("Never commit without tests", "Always commit with tests"),
    ("Never commit before testing", "Test before committing"),
    ("Use mocks in unit tests", "Never use mocks in integration tests"),
    ("Validate every request body against the users schema", "Validate every request body against the orders schema"),
    ("Always encode file names", "Always decode file names"),
    ("Use http links", "Use https links"),
    ("Set timeout > 30 seconds", "Set timeout < 30 seconds"),
    ("Use tabs in Makefiles", "Use spaces in YAML"),
    ("Lesson A", "Lesson B"),
    ("!!!", "???"),
]


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [(*pair, (True, False)) for pair in SAME]
    + [(*pair, (False, True)) for pair in OPPOSED]
    + [(*pair, (False, False)) for pair in NEITHER],
)
def test_titles_are_the_same_opposed_or_neither(a, b, expected):
    for one, other in ((a, b), (b, a)):
        assert (titles_are_equivalent(one, other), titles_conflict(one, other)) == expected
        index = SimilarityIndex([("key", Rule("", one))])
        assert (bool(index.duplicates(Rule("", other))), bool(index.conflicts(Rule("", other)))) == expected


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("Run migrations before seeding the database", "Run database migrations before the seed script", True),
        ("Validate input at the API boundary", "Validate user input at API boundaries with zod", True),
        ("Validate input at the API boundary", "Keep commits small", False),
        ("Encrypt the backup archives before upload", "Decrypt the backup archives before upload", False),
        ("The dev server listens on port 8080", "The dev server listens on port 8081", False),
        ("Seed the staging database each night", "Seed the production database each night", False),
        *((*pair, False) for pair in OPPOSED),
    ],
)
def test_related_titles_share_most_terms_and_never_oppose(a, b, expected):
    assert bool(SimilarityIndex([(1, Rule("", a))]).find_related_rules(Rule("", b))) == expected


def test_rules_with_the_same_matchers_are_duplicates():
    index = SimilarityIndex([("a", Rule("a", "No second lockfile", "", {"command": ["npm", "yarn"]}))])
    index.add("b", Rule("b", "Imperative subjects", "", {"command": ["git commit"], "enforce": "remind"}))

    assert index.duplicates(Rule("", "Stay on pnpm", "", {"command": ["yarn", "npm"]})) == ["a"]
    assert index.duplicates(Rule("", "Stay on pnpm", "", {"command": ["yarn", "npm"], "branches": ["main"]})) == []
    assert index.duplicates(Rule("", "Name the ticket", "", {"command": ["git commit"], "enforce": "remind"})) == []


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (Rule("", "Run `npm test` to check your work"), True),
        (Rule("", "Test first", "", {"requires": ["npm ... test"], "command": ["git commit"]}), True),
        (Rule("", "No yarn", "Use `npm install`.", {"command": ["yarn"]}), True),
        (Rule("", "Use `npm view` to look up versions"), False),
        (Rule("", "Never run `npm publish`", "", {"command": ["npm publish"]}), False),
        (Rule("", "Run `pnpm test` to check your work"), False),
    ],
)
def test_a_ban_conflicts_with_a_rule_that_wants_the_command(other, expected):
    ban = Rule("", "One lockfile only", "", {"command": ["npm"], "unless": ["npm view"], "enforce": "deny"})

    assert bool(SimilarityIndex([(1, ban)]).conflicts(other)) == expected
    assert bool(SimilarityIndex([(1, other)]).conflicts(ban)) == expected


def test_numbered_rules_stay_apart():
    index = SimilarityIndex((n, Rule("", f"Cache the result of query {n} for a day")) for n in range(500))
    rule = Rule("", "cache the results of query 7 for a day")

    assert index.duplicates(rule) == [7]
    assert index.find_related_rules(rule) == [7]
    assert len(index.find_related_rules(Rule("", "Cache the result of a query for a day"))) == MAX_RELATED


WORDS = st.sampled_from(
    ["never", "use", "npm", "pnpm", "not", ",", "before", "tests", "in", "deploy", "deplyo", "3", "不要", "yarn", "to"]
)
TITLES = st.lists(WORDS, max_size=6).map(" ".join)


@given(TITLES, TITLES)
def test_the_index_agrees_with_the_pairwise_answers(a, b):
    assert titles_are_equivalent(a, a) and not titles_conflict(a, a)
    assert (
        (titles_are_equivalent(a, b), titles_conflict(a, b))
        == (titles_are_equivalent(b, a), titles_conflict(b, a))
        != (True, True)
    )
    index = SimilarityIndex([(1, Rule("", a))])
    assert (bool(index.duplicates(Rule("", b))), bool(index.conflicts(Rule("", b)))) == (
        titles_are_equivalent(a, b),
        titles_conflict(a, b),
    )


def matching(title, match, enforce="deny"):
    return Rule("", title, "", validate_fields({"enforce": enforce, "match": match}))


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ({"command": ["npm", "yarn"]}, [{"command": "yarn"}, {"command": "npm"}], True),
        ({"command": "git clean"}, {"command": "git clean", "unless": ["git clean -n", "* --help|--version"]}, True),
        ({"paths": "gen/**"}, {"when": ["delete", "create", "modify"], "paths": "gen/**"}, True),
        ({"command": "git clean"}, {"command": "git clean", "unless": "git clean -X"}, False),
        ({"paths": "gen/**"}, {"when": "read", "paths": "gen/**"}, False),
        ({"paths": ["a/**", "!a/b"]}, [{"paths": "a/**"}, {"paths": ["**", "!a/b"]}], False),
    ],
)
def test_entries_that_stop_the_same_calls_are_duplicates(a, b, expected):
    assert bool(SimilarityIndex([(1, matching("First", a))]).duplicates(matching("Second", b))) == expected


CHANGELOG = {"when": "finish", "paths": "src/**", "requires": {"changed": "CHANGELOG.md"}}


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ([{"paths": "dist/"}, {"command": "pytest"}], {"when": "finish", "requires": "pytest"}, True),
        ({"command": "make"}, {"command": "git push", "requires": {"ran": "make check"}}, True),
        ({"paths": "CHANGELOG*"}, CHANGELOG, True),
        ({"when": "read", "paths": "docs/"}, {"paths": "tests/**", "requires": {"read": "docs/testing.md"}}, True),
        ({"tool": "mcp:browser:*"}, {"when": "finish", "requires": {"tool": "mcp:browser:screenshot"}}, True),
        ({"when": "message", "content": "Signed-off"}, {"when": "message", "lacks": "Signed-off"}, True),
        ({"when": "delete", "paths": "CHANGELOG*"}, CHANGELOG, False),
        ({"paths": "CHANGELOG*", "content": "WIP"}, CHANGELOG, False),
        ({"command": "pytest", "folder": "web/**"}, {"when": "finish", "requires": "pytest"}, False),
        ({"command": "pytest", "unless_asked": "test"}, {"when": "finish", "requires": "pytest"}, False),
        ({"command": "tox"}, {"when": "finish", "requires": {"any": ["tox", "pytest"]}}, False),
        ({"paths": "*.py", "content": "SPDX"}, {"paths": "*.rs", "lacks": "SPDX"}, False),
    ],
)
def test_an_entry_conflicts_with_one_that_requires_what_it_bans(a, b, expected):
    first, second = matching("First", a), matching("Second", b)
    assert bool(SimilarityIndex([(1, first)]).conflicts(second)) == expected
    assert bool(SimilarityIndex([(1, second)]).conflicts(first)) == expected


@pytest.mark.parametrize(("folder", "overlaps"), [("api/**", False), ("web/admin/**", True), ("**", True)])
def test_rules_for_different_folders_neither_repeat_nor_contradict_each_other(folder, overlaps):
    index = SimilarityIndex([(1, matching("Use pnpm, not npm", {"command": "npm", "folder": "web/**"}))])
    assert bool(index.conflicts(matching("Use npm, not pnpm", {"command": "pnpm", "folder": folder}))) == overlaps
    assert bool(index.duplicates(matching("Use pnpm, not npm", {"command": "npm", "folder": folder}))) == overlaps
