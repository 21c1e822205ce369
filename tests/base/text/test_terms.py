import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.base.rule import Rule
from hardwon.base.text import word_lists
from hardwon.base.text.terms import search_terms
from hardwon.rules import indexing


def action_terms(rule):
    return indexing.trigger_terms_for_calls(rule, indexing.index_weights(rule))


@pytest.mark.parametrize(
    "forms",
    [
        "migrate migrates migrated migrating migration Migrations",
        "deploy deploys deployed deploying deployment",
        "commit commits committed committing COMMIT",
        "dependency dependencies",
        "retry retries retried retrying",
        "cookie cookies",
        "cache caches cached caching",
        "index indexes indexed",
        "class classes",
        "optimise optimize optimisation optimizing",
        "behaviour behavior",
        "API APIs api apis",
        "GitHub github Github",
        "C++ c++ cpp",
        "migração migracao MIGRAÇÃO migrac\u0327a\u0303o",
        "Straße STRASSE",
        "ｐｎｐｍ pnpm",
        "миграция миграции миграцию",
    ],
)
def test_forms_of_a_word_are_one_term(forms):
    found = {tuple(search_terms(form)) for form in forms.split()}
    assert len(found) == 1
    assert len(found.pop()) == 1


@pytest.mark.parametrize("pair", ["production product", "stripe strip", "staging stage", "login log", "theme them"])
def test_different_words_stay_apart(pair):
    first, second = pair.split()
    assert search_terms(first) != search_terms(second)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("src/auth_token.py", ["src", "auth", "token", "py"]),
        ("parseHTTPBody", ["pars", "http", "body", "parsehttpbody"]),
        ("TypeScript", ["typescript"]),
        ("⚠️ não use o npm", ["npm"]),
        ("thanks, that's it", []),
        ("gracias, merci, danke, 谢谢", []),
        ("用pnpm安装依赖", ["用", "pnpm", "安装", "装依", "依赖"]),
        ("データ、移行", ["デー", "ータ", "移行"]),
        ("step 2 gives 404", ["step", "giv", "404"]),
        ("bad \ud83d half\0way", ["bad", "half", "way"]),
        ("a" * 500, []),
    ],
)
def test_terms(text, expected):
    assert search_terms(text) == expected


def test_a_huge_text_keeps_its_start_and_end():
    found = search_terms("first " + "filler " * 1_000_000 + "last")
    assert (found[0], found[-1]) == ("first", "last")
    assert len(found) < 3000


@given(st.text(st.characters()))
def test_any_text_gives_storable_keys(text):
    rule = Rule("a", text, text, {"triggers": [text]})
    assert all(
        key and key.encode() for key in [*search_terms(text), *indexing.index_weights(rule), *action_terms(rule)]
    )


def test_a_word_weighs_by_its_place_and_by_how_much_it_tells():
    weights = indexing.index_weights(Rule("a", "Add a frobnicator", "Then add a quuxer."))
    frobnicator, quuxer, add = (weights[term] for term in search_terms("frobnicator quuxer add"))
    assert frobnicator > quuxer > add


def test_a_rule_gains_the_words_of_its_subject_only():
    weights = indexing.index_weights(Rule("a", "Authentication goes through the middleware"))
    assert "login" in weights
    assert "docker" not in weights


def test_only_advice_and_triggers_make_an_action_worth_ranking():
    title = "Write commit messages in the imperative"
    assert "commit" in action_terms(Rule("a", title))
    assert "git" not in action_terms(Rule("a", title))
    assert action_terms(Rule("a", title, fields={"command": ["git commit"]})) == []
    assert action_terms(Rule("a", title, fields={"command": ["git commit"], "triggers": ["jj"]})) == ["jj"]


def test_the_topics_are_well_formed():
    topics = [topic.splitlines() for topic in word_lists.read("topics")[""].replace("\n ", " ").split("\n\n")]
    names = [lines[0].split()[0] for lines in topics]
    assert len(set(names)) == len(names)
    for lines in topics:
        marks = [line[0] for line in lines[1:]]
        assert marks == [mark for mark in "~$/<" if mark in marks], lines
        assert all(word.count("_") < 2 for line in lines for word in line.split()), lines
        assert {name for line in lines if line[0] == "<" for name in line.split()[1:]} <= set(names)


def test_ranking_loads_no_table_of_words():
    code = "import sys, hardwon.rules.ranking; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "hardwon.base.text.terms" in loaded
    assert not {"hardwon.rules.indexing", "hardwon.base.text.tokens", "dataclasses"} & set(loaded)
