"""`learn --model` and `teach --model`, through a scripted command."""

import json
import re

import pytest

from hardwon.cli import output
from hardwon.inbox.model import prompt
from hardwon.store import items
from hardwon.store.items import Item
from tests.scripted_command import ScriptedCommand, as_json, ban

SEEDS = "Seeding wipes what the testers entered, so you should leave that to them."
CACHE = "You should think twice about the warm cache, since it takes an hour to fill."
LEARN = ("learn", "--model", "command", "--yes")


@pytest.fixture
def model(tmp_path, monkeypatch):
    return ScriptedCommand(tmp_path / "model", monkeypatch)


@pytest.fixture
def two_items(project):
    project.commit({"AGENTS.md": f"- {SEEDS}\n- {CACHE}\n", "Makefile": "seed:\n\ttrue\n"})
    return project


def sent_items(text):
    return {one["item"]: one["text"] for one in map(json.loads, re.findall(r'(?m)^\{"item": .*', text))}


def pending(project):
    return [item["text"] for item in project.run("learn", "--pending")["items"]]


def many_lines(count):
    return "".join(f"- You should be gentle with the ledger number {n}.\n" for n in range(count))


def test_drafts_are_queued_and_hold_once_accepted(two_items, model):
    model.will_answer([(ban("make seed"), [1]), (ban("redis-cli flushall"), [2])])
    learned = two_items.run(*LEARN)
    assert (learned["sent"], learned["calls"], learned["proposed"], learned["pending"]) == (2, 1, 2, 0)
    [asked] = model.prompts
    assert sent_items(asked) == {1: SEEDS, 2: CACHE}
    assert "A wrong stop is worse than a miss" in asked and "Scripts of Makefile: seed" in asked
    seeding = next(one for one in learned["proposals"] if one["title"] == "Never run make seed")
    assert (seeding["origin"], seeding["evidence"]) == ("model", [{"text": SEEDS, "source": "AGENTS.md:1"}])
    assert two_items.conversation().bash("make seed").decision == ""
    two_items.run("review", "--accept", seeding["id"])
    assert two_items.conversation().bash("make seed").decision == "deny"


def test_only_a_failed_draft_goes_back(two_items, model):
    wrong = ban("redis-cli flushall", breach="redis-cli flushdb")
    model.will_answer([(ban("make seed"), [1]), (wrong, [2])], [(ban("redis-cli flushall"), [2])])
    learned = two_items.run(*LEARN)
    assert sent_items(model.prompts[1]) == {2: CACHE}
    assert "`redis-cli flushdb` does not match" in model.prompts[1]
    assert [(one["draft"]["enforce"], one["note"]) for one in learned["proposals"]] == [("deny", "")] * 2


@pytest.mark.parametrize("is_redrafted", [True, False])
@pytest.mark.parametrize(
    ("wrong", "why"),
    [
        (ban("make seed", breach="make"), "`make` does not match"),
        ("---\ncomand: x\n---\n# Do not seed\n", "unknown field 'comand'"),
    ],
)
def test_a_draft_that_fails_twice_leaves_its_line_to_the_file(two_items, model, wrong, why, is_redrafted):
    model.will_answer([(wrong, [1])], [(wrong, [1])] * is_redrafted)
    assert why in two_items.cli(*LEARN).stdout
    assert two_items.run("review")["proposals"] == []
    assert len(model.prompts) == 2


def test_an_item_that_got_no_rule_stays_pending_and_is_not_sent_again(two_items, model):
    model.will_answer([(ban("make seed"), [1])])
    two_items.run(*LEARN)
    told = two_items.cli(*LEARN).stdout
    assert ("1 item pending" in told, "--model" in told) == (True, False)
    assert (len(model.prompts), pending(two_items)) == (1, [CACHE])


def test_a_rule_for_no_item_is_never_queued(two_items, model):
    model.will_answer([(ban("make seed"), [7])], [(ban("make seed"), [])])
    assert two_items.run(*LEARN)["proposals"] == []
    assert "`items` has no item's number" in model.prompts[1]


def test_what_was_rejected_stays_rejected_and_costs_no_retry(two_items, model):
    model.will_answer([(ban("make seed"), [1])], [(ban("make seed"), [1])], [(ban("make seed"), [1])])
    two_items.run("review", "--reject", two_items.run(*LEARN)["proposals"][0]["id"])
    two_items.commit({"CLAUDE.md": "- You should spare the testers' data.\n"})
    assert (two_items.run(*LEARN)["proposals"], len(model.prompts)) == ([], 2)
    assert two_items.run("teach", SEEDS, "--model", "command", "--yes")["draft"]["command"] == ["make seed"]


def test_a_complaint_becomes_an_amendment(project, model):
    project.rule("no-npm", "enforce: deny\ncommand: npm", "Never use npm")
    with project.store() as store:
        items.add(store, Item("complaint", "That rule is wrong, npm view is fine", "complaint 1", rule="no-npm"))
    model.will_answer([("---\nunless: npm view\nexamples: {match: [npm i], pass: [npm view x]}\n---\n", [1])])
    [proposal] = project.run(*LEARN)["proposals"]
    assert "# Never use npm" in model.prompts[0]
    assert (proposal["amends"], proposal["changes"]["unless"]["to"]) == ("no-npm", ["npm view"])


def test_nothing_is_sent_without_a_yes(two_items, model, monkeypatch):
    refused = two_items.run("learn", "--model", "command", code=1)
    assert "2 items" in refused["message"] and "1 call" in refused["message"] and "--yes" in refused["message"]
    [shown] = two_items.run(*LEARN, "--dry-run")["prompts"]
    assert shown in two_items.cli(*LEARN, "--dry-run").stdout
    monkeypatch.setattr(output, "is_interactive", lambda: True)
    assert "to the command `cd " in two_items.cli("learn", "--model", "command", stdin="\n").stdout
    assert model.prompts == []
    model.will_answer([])
    two_items.cli("learn", "--model", "command", stdin="y\n")
    assert model.prompts == [shown]


def test_300_lines_cost_6_calls_even_if_each_batch_goes_back(project, model):
    project.commit({"AGENTS.md": many_lines(300)})
    model.will_answer(*[[(ban(f"make x{n // 2}", breach="ls"), [1])] for n in range(6)])
    learned = project.run(*LEARN)
    assert (learned["sent"], learned["calls"]) == (300, 6)
    assert len({text for asked in model.prompts[::2] for text in sent_items(asked).values()}) == 300


@pytest.mark.parametrize(("count", "sizes"), [(0, []), (40, [40]), (41, [20, 21]), (301, [75, 75, 75, 76])])
def test_batches_are_even(project, count, sizes):
    project.run("init")
    items = [Item("instruction", "Be brief", str(number), "AGENTS.md") for number in range(count)]
    with project.store() as store:
        assert [len(batch.items) for batch in prompt.PromptBuilder(store).batches(items, [])] == sizes


def test_a_failure_keeps_the_batches_before_it(project, model):
    project.commit({"AGENTS.md": many_lines(50)})
    model.will_answer([(ban("make seed"), [1])])
    assert "kept 1 draft" in project.run(*LEARN, code=1)["message"]
    model.will_answer([])
    learned = project.run(*LEARN)
    assert (learned["sent"], len(learned["proposals"])) == (25, 1)
    assert model.prompts[2] == model.prompts[1]


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("echo Certainly, here are the rules", "is not JSON"),
        ("true", "it is empty"),
        ("echo 'no such model' >&2; exit 3", "failed with exit code 3: no such model"),
        ("sleep 30", "no answer in 0.5 s"),
        ("yes", "over 4 MB"),
        ("", "set HARDWON_MODEL_COMMAND"),
    ],
)
@pytest.mark.parametrize("args", [LEARN, ("teach", SEEDS, "--model", "command", "--yes")])
def test_a_failure_is_one_line_and_loses_nothing(two_items, monkeypatch, args, command, said):
    monkeypatch.setenv("HARDWON_MODEL_COMMAND", command)
    monkeypatch.setenv("HARDWON_MODEL_TIMEOUT", "0.5" if "sleep" in command else "60")
    done = two_items.cli(*args)
    assert done.returncode == 1 and said in done.stderr.splitlines()[-1]
    monkeypatch.setenv("HARDWON_MODEL_COMMAND", "cat")
    again = two_items.run(*LEARN, "--dry-run")
    assert (len(sent_items(again["prompts"][0])), again["proposals"]) == (2, [])


@pytest.mark.parametrize("form", ["```json\n{}\n```", "Here they are:\n{}\nAnything else?", "<think>hm</think>{}"])
def test_the_json_may_be_wrapped(two_items, model, form):
    model.will_answer(form.format(as_json([(ban("make seed"), [1])])))
    assert len(two_items.run(*LEARN)["proposals"]) == 1


def test_secrets_are_not_sent(project, model):
    secret = "ghp_" + "k3Jd9" * 7 + "x"
    scripts = json.dumps({"scripts": {"deploy": f"GITHUB_TOKEN={secret} deploy"}})
    project.commit({"AGENTS.md": f"- You should guard {secret} well.\n", "package.json": scripts})
    model.will_answer([], [])
    project.run(*LEARN)
    project.run("teach", f"Guard {secret} well", "--model", "command")
    assert [(secret in asked, "deploy = " in asked) for asked in model.prompts] == [(False, True)] * 2


def test_teach_queues_or_with_yes_puts_each_rule_in_force(project, model):
    model.will_answer(*[[(ban("make seed"), [1]), (ban("make wipe"), [1])]] * 3)
    teach = ("teach", SEEDS, "--model", "command")
    assert "to the command `cd " in project.cli(*teach, "--dry-run").stderr
    assert project.run("review")["proposals"] == []
    assert project.run(*teach)["proposal"]
    assert project.conversation().bash("make seed").decision == ""
    taught = project.run(*teach, "--yes", "--enforce", "ask")
    assert [one["title"] for one in (taught, *taught["more"])] == ["Never run make seed", "Never run make wipe"]
    assert [project.conversation().bash(line).decision for line in ("make seed", "make wipe")] == ["ask", "ask"]
    assert (project.run("review")["proposals"], sent_items(model.prompts[0])) == ([], {1: SEEDS})


@pytest.mark.parametrize(
    ("answer", "why"), [([], "drafted no rule"), ([(ban("make seed", breach="ls"), [1])], "`ls` does not match")]
)
def test_teach_never_enforces_what_is_not_proven(project, model, answer, why):
    model.will_answer(answer, answer)
    taught = project.run("teach", "Never run make seed", "--model", "command", "--yes")
    assert why in taught["note"] and (project.root / taught["path"]).exists()
    assert project.conversation().bash("make seed").decision == ""


@pytest.mark.parametrize(
    "args",
    [
        ("learn", "--model", "gemini"),
        ("learn", "--model", "claude:--bare"),
        ("learn", "--dry-run"),
        ("learn", "--pending", "--model", "command"),
        ("teach", SEEDS, "--model", "command", "--command", "make"),
    ],
)
def test_bad_arguments_send_nothing(two_items, model, args):
    assert "--model" in two_items.run(*args, code=1)["message"]
    assert model.prompts == []


@pytest.mark.parametrize("line", ["learn --model command --dry-run", "teach x --model=claude --dry-run"])
def test_a_model_is_for_people_to_start(two_items, model, monkeypatch, line):
    answer = two_items.conversation().bash(f"hardwon {line}")
    assert answer.decision == "ask" and "to a model" in answer.reason
    monkeypatch.setenv("HARDWON_HOOK", "1")
    assert two_items.run(*line.split(), code=1)["reason"] == "people_only"


def test_a_large_project_is_described_by_its_folders(project, model):
    files = {f"src/parts/part{number}.py": "" for number in range(400)}
    project.commit(files | {"AGENTS.md": "- You should be gentle with part17.py, since it is old.\n"})
    model.will_answer([])
    project.run(*LEARN)
    [asked] = model.prompts
    assert ("src/parts" in asked, "src/parts/part17.py" in asked, "part18.py" in asked) == (True, True, False)


def test_a_nested_files_requirement_holds_only_in_its_folder(project, model):
    project.commit({"web/AGENTS.md": "- You should note each change for the release, as a rule.\n", "web/a.js": ""})
    entry = "match: {when: commit, paths: '*.js', requires: [{changed: CHANGELOG.md}]}"
    model.will_answer([(f"---\nenforce: deny\n{entry}\n---\n# Note each change in CHANGELOG.md\n", [1])])
    (proposal,) = project.run(*LEARN)["proposals"]
    project.run("review", "--accept", proposal["id"])
    project.commit()
    decisions = []
    for name in ("api/b.js", "web/a.js", "web/CHANGELOG.md"):
        project.write(name, "changed\n")
        decisions.append(project.conversation().bash("git add -A && git commit -m x").decision)
    assert decisions == ["", "deny", ""]


@pytest.mark.parametrize(
    ("variable", "value", "client", "problem"),
    [("HARDWON_MODEL_TIMEOUT", "soon", "command", "not a number"), ("PATH", "/usr/bin", "codex", "not on your PATH")],
)
def test_a_model_that_cannot_be_started_is_named(two_items, model, monkeypatch, variable, value, client, problem):
    monkeypatch.setenv(variable, value)
    assert problem in two_items.run("learn", "--model", client, "--yes", code=1)["message"]
