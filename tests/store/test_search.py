import json
import sqlite3
from contextlib import closing

import pytest

from hardwon.loop import lessons
from hardwon.store import brains
from hardwon.store import search as index
from hardwon.store.lessons import Lesson
from hardwon.store.search import search

TITLES = [
    "Run the pre-commit hooks before pushing",
    "Migrations must be reversible",
    "Não altere a configuração de produção",
    "提交前必须使用pnpm运行数据库迁移",
    "本番環境でデバッグログを出さない",
    "배포하기 전에 테스트를 실행하세요",
    "Salt AND pepper NEAR the grill",
]
BRAIN = {"nodes": [{"id": "q-1", "title": "Retry with jitter", "tags": ["queues"], "s": "Spread the thundering herd."}]}


@pytest.fixture
def store(project):
    with project.store() as store:
        for title in TITLES:
            lessons.add(store, Lesson(title))
        yield store


def ids(found):
    return [one["id"] for one in found["results"]]


@pytest.mark.parametrize(
    ("query", "number"),
    [
        ("pre-commit", 1),
        ("PUSHED hook", 1),
        ("migration", 2),
        ("configuracao producao", 3),
        ("configurac\u0327a\u0303o", 3),
        ("数据库", 4),
        ("迁移", 4),
        ("库", 4),
        ("pnpm", 4),
        ("使用pnpm 迁移", 4),
        ("デバッグ", 5),
        ("テ\u3099ハ\u3099ック\u3099", 5),
        ("테스트", 6),
        ("AND NEAR", 7),
        ('^salt* (pepper) -grill +"the', 7),
        ("salt - pepper", 7),
        ("salt\0 \ud800", 7),
        ("title:salt", None),
        ("migr*", None),
        ("salt OR migrations", None),
        ("commit-pre", None),
        ("库据", None),
        ("npm", None),
    ],
)
def test_finds(store, query, number):
    assert ids(search(store, query)) == ([f"lesson:{number}"] if number else [])


@pytest.mark.parametrize(
    ("query", "snippet"),
    [("migration", "«Migrations» must be reversible"), ("数据库", "提交前必须使用pnpm运行«数据库»迁移")],
)
def test_marks_the_match(store, query, snippet):
    assert search(store, query)["results"][0]["snippet"] == snippet


def test_a_title_ranks_above_evidence_and_a_lower_score_is_better(store):
    lessons.add(store, Lesson("Keep the schema small", evidence="a reversible change saved us"))
    found = search(store, "reversible")
    assert ids(found) == ["lesson:2", "lesson:8"]
    assert found["results"][0]["score"] < found["results"][1]["score"]


@pytest.mark.parametrize(
    ("arguments", "reason", "code"),
    [
        (["* ( ) ^"], "query_unparseable", 0),
        (["  "], "query_empty", 1),
        ([], "query_empty", 1),
        (["x" * 501], "query_too_long", 1),
        (["x", "--surface=wiki"], "invalid_surface", 1),
        (["x", "--limit=0"], "invalid_limit", 1),
    ],
)
def test_refuses(project, arguments, reason, code):
    answer = project.run("search", *arguments, code=code)
    assert (answer["ok"], answer["reason"]) == (False, reason)


def test_limits(store):
    for number in range(60):
        lessons.add(store, Lesson(f"Shard {number} needs care"))
    assert [search(store, "shard", **given)["result_count"] for given in ({}, {"limit": 7}, {"limit": 99})] == [
        5,
        7,
        50,
    ]


def test_triggers_follow_any_programs_changes(store):
    with closing(sqlite3.connect(store.path, isolation_level=None)) as other:
        other.execute("UPDATE lessons SET evidence = '回滚 rollback' WHERE id = '2'")
        other.execute("DELETE FROM lessons WHERE id = '1'")
    assert [ids(search(store, query)) for query in ("回滚", "rollback", "pushing")] == [["lesson:2"], ["lesson:2"], []]
    assert index.is_index_intact(store)


def test_files_are_searched_as_they_are_now(project, home):
    rule = project.rule("api/money", title="Store money as integers", body="Floats lose cents.")
    assert ids(project.run("search", "cent")) == ["rule:api/money"]
    project.rule("api/money", title="Store money as integers", body="Floats lose pence.")
    assert [ids(project.run("search", word)) for word in ("cent", "pence")] == [[], ["rule:api/money"]]
    personal = home / ".config/hardwon/rules/mine.md"
    personal.parent.mkdir(parents=True)
    rule.rename(personal)
    assert ids(project.run("search", "pence")) == ["rule:mine"]


def test_surfaces_and_the_archive(project):
    project.rule("jitter", title="Add jitter")
    project.write(".hardwon/brains/ops/queues.brain.json", json.dumps(BRAIN))
    project.run("lesson", "add", "Jitter helped")
    every = {"rules": "rule:jitter", "Learnings": "lesson:1", "brains": "brain:ops/queues"}
    for surface, name in every.items():
        assert ids(project.run("search", "jitter", "--surface", surface)) == [name]
    assert project.run("search", "herd queue")["results"][0]["node"] == "q-1"
    for name in every.values():
        project.run("archive", name, "--reason", "old")
    assert ids(project.run("search", "jitter")) == []
    found = project.run("search", "jitter", "--include-archived")["results"]
    assert {(one["target_type"], one["target_id"], one["status"]) for one in found} == {
        ("rule", "jitter", "archived"),
        ("learning", "1", "archived"),
        ("brain", "ops/queues", "archived"),
    }


def test_a_broken_brain_is_named_and_skipped(project):
    project.write(".hardwon/brains/good.brain.json", "\ufeff" + json.dumps(BRAIN, indent=1).replace("\n", "\r\n"))
    project.write(".hardwon/brains/torn.brain.json", '{"nodes": [\n{"title": "jitter"')
    project.write(".hardwon/brains/wrong.brain.json", '["jitter"]')
    project.write(".hardwon/brains/_index.json", json.dumps(BRAIN))
    found = project.run("search", "jitter")
    assert ids(found) == ["brain:good"]
    places = [problem.partition(": ")[0] for problem in found["skipped"]]
    assert places == [".hardwon/brains/torn.brain.json:2", ".hardwon/brains/wrong.brain.json:1"]
    with project.store() as store:
        assert brains.problems(store) == found["skipped"]


def test_a_link_out_of_the_project_is_not_read(project, tmp_path):
    (tmp_path / "private.md").write_text("# Diary\n")
    (project.root / ".hardwon/rules/link.md").symlink_to(tmp_path / "private.md")
    assert ids(project.run("search", "diary")) == []


def test_writes_nothing_when_nothing_changed(project):
    project.rule("money", title="Store money as integers")
    project.write(".hardwon/brains/torn.brain.json", "{")
    with project.store() as store:
        search(store, "money")
        before = store.db.total_changes
        assert ids(search(store, "money")) == ["rule:money"]
        assert store.db.total_changes == before


def test_sees_new_files_while_another_process_writes(project, store):
    project.rule("old", title="Old migration advice")
    project.rule("edited", title="Edited migration advice")
    project.run("search", "migration")
    project.rule("edited", title="Now about something else")
    project.rule("new", title="New migration advice")
    store.reload_rules()
    with closing(sqlite3.connect(store.path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert sorted(ids(search(store, "migration"))) == ["lesson:2", "rule:new", "rule:old"]


def test_each_worktree_finds_its_own_rules(project, tmp_path):
    project.rule("money", title="Money in cents")
    project.git("add", ".hardwon")
    project.git("commit", "-m", "Rules")
    project.git("worktree", "add", str(tmp_path / "other"))
    (tmp_path / "other/.hardwon/rules/money.md").write_text("# Money in pence\n")
    for folder, title in [(project.root, "Money in cents"), (tmp_path / "other", "Money in pence")] * 2:
        assert [one["title"] for one in project.run("-C", folder, "search", "money")["results"]] == [title]


LOUD = [
    "DROP TABLE search",
    "DROP TABLE search_data",
    "DROP TABLE search_config",
    "DROP TABLE search_content",
    "DELETE FROM search_config",
    "DELETE FROM search_data WHERE id > 10",
]
QUIET = [
    "DROP TRIGGER search_lessons_insert",
    "DROP TABLE search_documents",
    "DELETE FROM search WHERE rowid = 2",
    "UPDATE search SET title = 'something else' WHERE rowid = 2",
    "UPDATE search_data SET block = zeroblob(length(block)) WHERE id > 10",
]


def damage(store, sql):
    with closing(sqlite3.connect(store.path, isolation_level=None)) as other:
        other.execute(sql)


@pytest.mark.parametrize("sql", LOUD + QUIET)
def test_rebuild_mends_damage(project, store, sql):
    assert index.is_index_intact(store)
    damage(store, sql)
    with project.store() as fresh:
        assert not index.is_index_intact(fresh)
        index.rebuild(fresh)
        assert index.is_index_intact(fresh)
    assert ids(project.run("search", "migration")) == ["lesson:2"]


@pytest.mark.parametrize("sql", LOUD)
def test_lesson_add_mends_damage_in_its_way(project, store, sql):
    damage(store, sql)
    assert project.run("lesson", "add", "migrations must be reversible", "--evidence", "a rollback")["seen"] == 2
    assert ids(project.run("search", "rollback")) == ["lesson:2"]


@pytest.mark.parametrize("sql", LOUD)
def test_search_mends_damage_in_its_way(project, store, sql):
    damage(store, sql)
    assert ids(project.run("search", "migration")) == ["lesson:2"]


def test_doctor_rebuilds_the_index(project, store):
    damage(store, "DELETE FROM search")
    project.cli("doctor", "--fix")
    assert ids(project.run("search", "migration")) == ["lesson:2"]
