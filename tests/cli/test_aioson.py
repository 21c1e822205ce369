"""AIOSON's spellings, with the keys of its JSON."""

import pytest

from tests.learning import rule_files, see

MOVE = {"ok", "dry_run", "kind", "slug", "source_path", "dest_path", "start_at"}


@pytest.fixture(params=["here", "path"])
def aioson(request, project, tmp_path):
    """Runs a command with `--flag=value` in the project, or from outside with its path and `--flag value`."""

    def run(*words, code=0, **flags):
        options = [(f"--{name.replace('_', '-')}", value) for name, value in flags.items()]
        if request.param == "here":
            return project.run(
                *words, *(name if value is True else f"{name}={value}" for name, value in options), code=code
            )
        spaced = [word for option in options for word in option if word is not True]
        return type(project)(tmp_path).run(*words, project.root, *spaced, code=code)

    return run


def test_setup(repo):
    repo.run("setup", repo.root)
    assert (repo.root / ".hardwon/rules/_archived").is_dir()


def test_load(project, aioson):
    project.rule("money")
    done = aioson("context:load", target="rule:money", agent="dev", batch="a,b", feature="f", verbose=True)
    expected = {"ok": True, "kind": "rule", "event_type": "rule_loaded", "agent": "dev", "feature_slug": "f"}
    assert done.items() >= (expected | {"emitted": 3, "missing": ["a", "b"]}).items()
    assert aioson("context:load", target="brain:dev/hooks", agent="qa")["event_type"] == "brain_loaded"


def test_search(project, aioson):
    see(project, "Run the pre-commit hooks", "--feature=f", times=1)
    done = aioson("memory:search", "pre-commit", limit=3, surface="learnings", include_archived=True)
    assert done.items() >= {"query": "pre-commit", "surface": "learnings", "limit": 3, "result_count": 1}.items()
    [found] = done["results"]
    assert (
        found.items() >= {"target_type": "learning", "target_id": "1", "feature_slug": "f", "status": "active"}.items()
    )
    assert found["score"] < 0 and "pre-commit" in found["snippet"]


@pytest.mark.parametrize(
    ("name", "path"), [("rule:money", "rules/money.md"), ("brain:ops", "brains/ops.brain.json"), ("learning:1", "")]
)
def test_archive_and_restore(project, aioson, clock, name, path):
    clock("2026-03-01")
    project.rule("money")
    project.write(".hardwon/brains/ops.brain.json", '{"nodes": []}')
    see(project, "Pin the base image", times=1)
    assert aioson("memory:archive", id=name, reason="old", dry_run=True)["dry_run"]
    away = aioson("memory:archive", id=name, reason="old", feature="f")
    assert away.keys() >= MOVE | {"archived_entry_id"} and away["archived_entry_id"]
    assert not aioson("memory:archive", id=name, reason="old")["changed"]
    back = aioson("memory:restore", id=name, reason="needed", feature="f")
    assert back.keys() >= MOVE and back["restored_entry_id"] > away["archived_entry_id"]
    if path:
        assert away["dest_path"] == back["source_path"] == ".hardwon/" + path.replace("/", "/_archived/2026-03-01/")
        assert (project.root / back["dest_path"]).is_file() and back["dest_path"] == f".hardwon/{path}"


@pytest.mark.parametrize("variable", ["AIOSON_RUNTIME_HOOK", "HARDWON_HOOK"])
@pytest.mark.parametrize("command", ["memory:archive", "memory:restore"])
def test_a_hook_may_not_archive_or_restore(project, aioson, monkeypatch, variable, command):
    project.rule("money")
    monkeypatch.setenv(variable, "1")
    assert aioson(command, id="rule:money", reason="old", code=1)["reason"] == "people_only"
    assert rule_files(project) == ["money"]


def test_promote_close_doctor_and_notify(project, aioson):
    see(project, "Pin the base image", "--feature=f")
    assert aioson("learning:auto-promote", threshold=3, feature="f", dry_run=True)["promoted_count"] == 1
    assert aioson("feature:close", slug="g", verdict="PASS", no_distill=True)["distillation"]["state"] == "skipped"
    distilled = aioson("feature:close", slug="f", verdict="PASS")["distillation"]
    assert distilled.items() >= {"promoted_count": 1, "review_count": 0, "merge_candidate_count": 0}.items()
    assert distilled["duration_ms"] >= 0
    checks = {one["id"] for one in aioson("doctor")["report"]["checks"]}
    assert checks >= {f"living-memory:{name}" for name in ("rule_staleness", "learning_orphans", "distillation_lag")}
    assert aioson("notify", level="warn", topic="t", message="m")["message"] == "m"


def test_setup_again_keeps_the_config(project):
    config = project.write(".hardwon/config.toml", "promote_threshold = 7\n")
    project.run("setup")
    assert config.read_text() == "promote_threshold = 7\n"
