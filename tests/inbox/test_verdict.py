"""The verdict on a draft, from the commits that the maintainers accepted."""

import json
import subprocess

import pytest

from tests.project import Project

PRINT = "match: {paths: '*.py', code: 'print($$$)'}\nexamples: {match: [{path: a.py, content: print(1)}], pass: [ls]}"


def history(project, changes, author="Dev <dev@example.invalid>", message="Work"):
    """Makes a commit of each mapping of paths to texts, quickly."""
    has_head = subprocess.run(["git", "rev-parse", "-q", "--verify", "HEAD"], cwd=project.root, capture_output=True)
    stream = ""
    for number, files in enumerate(changes):
        stream += f"commit refs/heads/main\ncommitter {author} 1700000000 +0000\ndata {len(message)}\n{message}\n"
        stream += "from refs/heads/main^0\n" if not (number or has_head.returncode) else ""
        stream += "".join(f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
    subprocess.run(["git", "fast-import", "--quiet"], cwd=project.root, input=stream, text=True, check=True)
    project.git("reset", "-q", "--hard")


def clean(count):
    return [{"src/a.py": f"x = {number}\n"} for number in range(count)]


def prints(count):
    return [{f"scripts/s{number}.py": f"print({number})\n"} for number in range(count)]


def propose(project, fields, title="A rule", level="deny"):
    return project.run("propose", "-", stdin=f"---\nenforce: {level}\n{fields}\n---\n# {title}\n")["proposals"][0]


@pytest.mark.parametrize(
    ("passing", "breaking", "level", "verdict"),
    [
        (60, 2, "deny", "proven"),
        (60, 3, "deny", "disputed"),
        (60, 3, "ask", "proven"),
        (297, 3, "deny", "proven"),
        (9, 0, "deny", "untried"),
    ],
)
def test_the_thresholds(project, passing, breaking, level, verdict):
    history(project, clean(passing) + prints(breaking))
    proof = propose(project, PRINT, level=level)["proof"]
    assert (proof["verdict"], proof["history"]["commits"], proof["history"]["matched"]) == (
        verdict,
        passing + breaking,
        breaking,
    )


def test_bots_and_other_branches_are_left_out(project):
    history(project, clean(60))
    history(project, prints(5), author="renovate[bot] <bot@example.invalid>")
    project.git("switch", "-c", "work")
    for number in range(3):
        project.commit({f"w{number}.py": "print(1)\n"})
    assert propose(project, PRINT)["proof"]["history"] | {"samples": 0} == {
        "commits": 60, "tried": 60, "concerned": 60, "matched": 0, "pending": False, "note": "", "samples": 0
    }  # fmt: skip


@pytest.mark.parametrize(
    ("entry", "matched"),
    [
        ("{paths: 'src/**'}", 0),
        ("{when: [create, modify], paths: 'src/**'}", 0),
        ("{when: commit, paths: 'src/**'}", 6),
        ("{when: [modify, delete], paths: 'src/**'}", 5),
        ("{when: message, lacks: '^feat'}", 6),
        ("{when: finish, paths: 'src/**', requires: {changed: NEWS}}", 6),
        ("{command: git commit, requires: pytest}", 0),
        ("{command: git commit, branches: main}", 0),
        ("{when: commit, paths: 'src/**', unless_asked: commit}", 0),
    ],
)
def test_history_and_check_count_only_what_a_commit_shows(project, entry, matched):
    history(project, clean(6))
    project.rule("a", f"enforce: deny\nmatch: {entry}")
    assert project.run("backtest", "a")["history"]["matched"] == matched


def test_a_rule_against_hand_edits_gives_a_notice_in_check(project):
    history(project, clean(1))
    project.rule("a", "enforce: deny\npaths: 'src/**'")
    project.write("src/a.py", "generated")
    project.git("add", "src")
    found = project.run("check", "--staged", "--exit-code")
    assert (found["decision"], [one["path"] for one in found["notices"]]) == ("none", ["src/a.py"])


def test_a_disputed_draft_has_samples_and_is_replaced_by_a_narrower_one(project):
    history(project, clean(60) + prints(4))
    told = project.cli(
        "propose", "--keep-going", "-", stdin=f"---\nenforce: deny\n{PRINT}\n---\n# No printing\n"
    ).stdout
    assert "scripts/s3.py:1 print(3)" in told and "Narrow each disputed" in told
    assert "Disputed" in project.conversation().bash("hardwon review --accept 1").reason
    propose(project, PRINT.replace("'*.py'", "['*.py', '!scripts/']"), "No printing")
    assert [one["proof"]["verdict"] for one in project.run("review")["proposals"]] == ["proven"]


def test_the_dialog_does_not_wait_for_the_commits(project):
    history(project, clean(60))
    asked = project.conversation().bash("hardwon teach 'No eval' --content eval --yes")
    assert "has not been tried on the accepted commits yet" in asked.reason


def test_a_model_gets_the_samples_and_narrows(project, tmp_path, monkeypatch):
    history(project, [*clean(60), *prints(4), {"AGENTS.md": "- Always log through the logger.\n"}])
    for name, paths in (("first", "'*.py'"), ("second", "['*.py', '!scripts/']")):
        file = f"---\nenforce: deny\n{PRINT.replace(repr('*.py'), paths)}\n---\n# No printing\n"
        (tmp_path / name).write_text(json.dumps({"rules": [{"file": file, "items": [1]}]}))
    script = f"if grep -q scripts/s3.py:1; then cat {tmp_path}/second; else cat {tmp_path}/first; fi"
    monkeypatch.setenv("HARDWON_MODEL_COMMAND", script)
    found = project.run("learn", "--model", "command", "--yes")
    assert (found["calls"], [one["verdict"] for one in found["proposals"]]) == (2, ["proven"])


@pytest.mark.parametrize(
    ("entry", "is_disputed"),
    [
        ("{paths: 'lib/gen/**'}", True),
        ("{paths: gen/}", True),
        ("{paths: ['lib/gen/**', 'src/**']}", False),
        ("{paths: dist/}", False),
        ("{paths: 'old/**'}", False),
        ("{when: create, paths: 'lib/gen/**'}", False),
        ("{when: commit, paths: 'lib/gen/**'}", False),
        ("{when: read, paths: 'lib/gen/**'}", False),
    ],
)
def test_a_folder_that_never_was(project, entry, is_disputed):
    history(project, [{"src/a.py": "x", "old/a.py": "x", ".gitignore": "dist/\n"}])
    project.git("rm", "-rq", "old")
    project.git("commit", "-m", "Tidy")
    taught = project.run("teach", "Leave it alone", "--match", entry, "--dry-run")
    assert (taught["proof"]["verdict"] == "disputed") == is_disputed


@pytest.mark.parametrize(
    ("option", "said"), [("--depth=5", "shallow"), ("--filter=blob:none", "partial"), ("--filter=tree:0", "partial")]
)
def test_a_lesser_clone_says_so_and_fetches_nothing(repo, tmp_path, option, said):
    history(repo, prints(4) + clean(60))
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", option, repo.root.as_uri(), str(tmp_path / "clone"))
    (clone := Project(tmp_path / "clone")).run("init", "--agent", "claude")
    packs = sorted(clone.root.glob(".git/objects/pack/*"))
    proof = propose(clone, PRINT.replace("code: 'print($$$)'", "content: print"))["proof"]
    assert said in proof["history"]["note"] and proof["history"]["tried"] < 10
    assert sorted(clone.root.glob(".git/objects/pack/*")) == packs


def test_nothing_to_try_it_on_is_no_proof(project):
    told = project.cli("teach", "never use npm", "--dry-run").stdout
    assert "Untried: there was nothing" in told and "0 of 0" not in told


def test_a_commit_that_imports_a_thousand_files_is_no_evidence(project):
    history(project, [{f"vendored/m{number}.py": "print(1)\n" for number in range(1001)}, *prints(1)])
    assert propose(project, PRINT)["proof"]["history"]["matched"] == 1


def test_a_long_history_is_replayed_in_part_at_once_and_whole_by_upkeep(project, monkeypatch):
    monkeypatch.setattr("hardwon.inbox.proof.backtests.LATEST_CALLS", 4)
    monkeypatch.setattr("hardwon.upkeep.maintaining.LATEST_CALLS", 4)
    project.conversation("cited").say("No, not like that")
    for name in ("cited", "old", "new"):
        for number in range(4):
            project.conversation(name).ran(f"yarn add package-{number}")
    fields = "because: [item:1]\ncommand: yarn\nexamples: {match: [yarn add a], pass: [ls]}"
    first = propose(project, fields)["proof"]
    assert (first["backtest"]["actions"], first["conversations"]["total"]) == (8, 2)
    project.run("maintain")
    assert project.run("review")["proposals"][0]["backtest"]["actions"] == 12
