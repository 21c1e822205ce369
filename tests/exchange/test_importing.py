import json
import shlex

import pytest

from tests.exchange import state

BAN = "type: NEVER\nenforce: deny\ncommand: yarn"


def decision(project, command):
    return project.run("check", "--command", command)["decision"]


@pytest.fixture
def export(other, tmp_path):
    def write(*options):
        other.run("export", "--output", tmp_path / "export.json", *options)
        return tmp_path / "export.json"

    return write


def test_a_rule_warns_until_a_person_confirms_it(project, other, export, clock):
    clock("2026-05-04")
    other.rule("no-yarn", BAN, "Never use yarn")
    done = project.run("import", export())
    assert (done["imported"], done["queued"], done["conflicts"], done["duplicates"]) == (1, 0, [], [])
    assert decision(project, "sudo yarn add x") == "warn"
    fields = state.rules(project)["no-yarn"].fields
    assert [fields[f"imported_{name}"] for name in ("from", "id", "at")] == ["anonymous/other", "no-yarn", "2026-05-04"]
    assert project.run("history", "no-yarn")["entries"][0]["event_type"] == "imported"

    assert project.run(*shlex.split(done["hint"])[1:])["restored"] == ["no-yarn"]
    assert decision(project, "yarn") == "deny"


@pytest.mark.parametrize(("answer", "level"), [("y\n", "deny"), ("\n", "warn")])
def test_a_terminal_asks_once(project, other, export, terminal, answer, level):
    other.rule("no-yarn", BAN, "Never use yarn")
    assert project.cli("import", export(), stdin=answer).stdout.count("Keep these levels?") == 1
    assert decision(project, "yarn") == level


def test_a_dry_run_and_a_second_run_change_nothing(project, other, export):
    other.rule("no-yarn", BAN, "Never use yarn")
    other.rule("friday", title="Always deploy on Friday")
    project.rule("calm", title="Never deploy on Friday")
    before = state.everything(project)
    planned = project.run("import", export(), "--dry-run")
    assert state.everything(project) == before
    assert project.run("import", export()) == planned | {"dry_run": False}
    before = state.everything(project)
    again = project.run("import", export())
    assert (again["imported"], again["queued"], state.everything(project)) == (0, 0, before)


def test_a_projects_own_export_is_known(other, export):
    other.rule("no-yarn", BAN, "Never use yarn")
    done = other.run("import", export())
    assert (done["imported"], done["queued"], done["unchanged"]) == (0, 0, 1)


def test_duplicates_and_contradictions_wait_for_review(project, pack):
    project.rule("calm", title="Never deploy on Friday")
    project.rule("lint", title="Run the linter before committing")
    texts = ["Always deploy on Friday", "Run the linter before you commit", "Use tabs", "Never use tabs"]
    done = project.run("import", pack(texts), "--yes")
    assert done["rules"] == ["use-tabs"]
    assert [one["rules"] for one in done["conflicts"]] == [["calm"], ["use-tabs"]]
    assert [one["rules"] for one in done["duplicates"]] == [["lint"]]
    assert done["queued"] == len(project.run("review")["proposals"]) == 3

    project.run("review", "--reject", done["duplicates"][0]["proposal"])
    project.run("review", "--accept", done["conflicts"][0]["proposal"], "--replace")
    assert sorted(state.rules(project)) == ["always-deploy-on-friday", "lint", "use-tabs"]
    assert project.run("import", pack(texts))["queued"] == 0


@pytest.mark.parametrize(
    ("count", "categories", "trust"), [(1, 1, 0.66), (9, 3, 0.71), (10, 4, 0.76), (20, 2, 0.76), (20, 5, 0.86)]
)
def test_trust_grows_with_size_and_variety(project, pack, count, categories, trust):
    rules = [{"rule": f"Use port {n}", "category": f"c{n % categories}", "confidence_score": 0.8} for n in range(count)]
    assert project.run("import", pack(rules), "--dry-run")["trust"] == trust


def test_below_the_trust_asked_for_every_rule_waits(project, other, export):
    other.rule("no-yarn", BAN, "Never use yarn")
    done = project.run("import", export(), "--trust", "0.9", "--yes")
    assert (done["trust"], done["imported"], done["queued"], state.rules(project)) == (0.73, 0, 1, {})
    assert project.run("import", export())["imported"] == 1
    assert project.run("review")["proposals"] == []
    assert project.run("import", export(), "--trust", "70", code=1)["reason"] == "bad_arguments"


@pytest.mark.parametrize("way", ["review", "again"])
def test_an_update_is_shown_and_waits(project, other, export, way):
    other.rule("no-yarn", BAN, "Never use yarn")
    project.run("import", export(), "--yes")
    (project.root / ".hardwon/rules/no-yarn.md").rename(project.root / ".hardwon/rules/renamed.md")
    other.rule("no-yarn", BAN + "|bun", "Never use yarn")
    assert "+command: [yarn|bun]" in project.cli("import", export(), "--dry-run").stdout
    (update,) = project.run("import", export())["updates"]
    assert (update["rule"], update["diff"]) == ("renamed", ["-command: [yarn]", "+command: [yarn|bun]"])
    assert decision(project, "bun") == "none"

    project.run(*(["review", "--accept", update["proposal"]] if way == "review" else ["import", export(), "--yes"]))
    assert (decision(project, "bun"), list(state.rules(project))) == ("deny", ["renamed"])
    assert project.run("import", export())["updates"] == project.run("review")["proposals"] == []


def test_a_reused_id_is_an_update_only_of_a_rule_on_the_same_subject(project, pack):
    def take(text):
        return project.run("import", pack([{"id": "R-001", "rule": text}]), "--yes")

    take("Never deploy on Friday")
    assert take("Never deploy on Friday or Saturday")["updates"][0]["applied"]
    assert (take("Sign your tags")["imported"], take("Sign your tags")["unchanged"]) == (1, 1)
    flipped = take("Always deploy on Friday or Saturday")
    assert (flipped["queued"], flipped["conflicts"][0]["rules"]) == (1, ["never-deploy-on-friday"])
    assert [rule.title for rule in state.rules(project).values()] == [
        "Never deploy on Friday or Saturday",
        "Sign your tags",
    ]


def test_what_the_source_dropped_is_named_and_what_you_archived_stays_so(project, other, export):
    other.rule("tags", "category: git", "Sign your tags")
    other.rule("short", title="Keep functions short")
    gone = other.rule("quote", title="Quote every variable")
    project.run("import", export())
    project.run("archive", "short", "--reason", "Not for us")
    gone.unlink()
    assert project.run("import", export("--category", "git"))["dropped"] == []
    assert project.run("import", export())["dropped"] == ["quote"]
    assert sorted(state.rules(project)) == ["quote", "tags"]


def test_a_taken_name_is_not_overwritten(project, other, export):
    own = project.rule("style", title="Keep functions short")
    other.rule("style", title="Quote every variable")
    assert project.run("import", export())["rules"] == ["style-2"]
    assert "functions" in own.read_text()


def test_provenance_outlives_a_second_hop(project, other, export, pack):
    other.run("import", pack({"pack": {"name": "basics"}, "rules": [{"id": "B-1", "rule": "Sign your tags"}]}))
    project.run("import", export())
    (earlier,) = state.rules(project)["sign-your-tags"].fields["imported_before"]
    assert (earlier["imported_from"], earlier["imported_id"]) == ("basics", "B-1")


@pytest.mark.parametrize(
    "slug",
    ["../../up", "/tmp/top", "a\\..\\b", ".git/x", "_archived/x", "README", "-rf", "$(id)", "a\x1b[2J", "é" * 300],
)
def test_a_slug_names_a_plain_rule_file(project, pack, tmp_path, slug):
    file = pack([{"rule": "Sign your tags", "hardwon": {"slug": slug}}])
    before = state.files(tmp_path)
    (name,) = project.run("import", file)["rules"]
    assert state.files(tmp_path).keys() - before.keys() == {project.root / f".hardwon/rules/{name}.md"}
    assert list(state.rules(project)) == [name]
    assert name[0].isalnum() and name.replace("-", "").isalnum()


def test_a_link_among_the_rules_is_not_written_through(project, pack, home):
    (project.root / ".hardwon/rules/team").symlink_to(home)
    file = pack(["Quote every variable", {"rule": "Sign your tags", "hardwon": {"slug": "team/tags"}}])
    assert project.run("import", file, code=1)["reason"] == "outside_workspace"
    assert (list(home.iterdir()), state.rules(project)) == ([], {})


def test_escape_codes_and_secrets_get_nowhere(project, pack):
    noise = "\x1b]0;x\x07\x9b2J\u202e"
    rule = {"id": noise, "rule": f"Sign{noise}", "reason": "ghp_a1B2c3D4e5F6g7H8i9J0", "tags": [noise], noise: noise}
    file = pack({"pack": {"name": noise}, "rules": [rule | {"enforce": "deny", "line": noise, "created": noise}]})
    runs = [project.cli(*args) for args in (["import", file], ["list"], ["show", "sign-0-x-2j"], ["history"], ["sync"])]
    assert [one.returncode for one in runs] == [0] * 5
    printed = "".join(one.stdout + one.stderr for one in runs)
    written = b"".join(state.files(project.root).values()).decode()
    assert [bad for bad in ("\x1b", "\x07", "\x9b", "ghp_a1") if bad in printed + written] == []
    assert "\u202e" not in printed


def test_a_hook_cannot_import(project, pack, monkeypatch):
    monkeypatch.setenv("HARDWON_HOOK", "1")
    assert json.loads(project.cli("--json", "import", pack(["Sign your tags"])).stdout)["reason"] == "people_only"
