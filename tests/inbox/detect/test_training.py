import json
from pathlib import Path

import pytest

from evals import detection, drafting, recall
from hardwon.base.errors import BadInput
from hardwon.inbox.detect import WORDING, classify_feedback, cue_sentences
from training import sources, tables
from training.fitting import fit
from training.sources import Message


def test_the_shipped_cue_tables_are_those_of_the_sources():
    for name, table in tables.cue_tables().items():
        assert tables.path(name).read_text(encoding="utf-8") == tables.as_text(table), "run python -m training"


def test_fitted_weights_label_messages_that_they_were_not_fitted_on():
    written = sources.written()
    held_out = written[::4]
    texts = {message.text for message in held_out}
    weights = fit([message for message in written if message.text not in texts], [])
    found = detection.figures(
        [(message, classify_feedback(message.text, weights=weights).label) for message in held_out]
    )
    assert min(one["f1"] for one in found.values()) > 0.8


def test_the_shipped_weights_tell_rules_from_requests_that_they_were_not_fitted_on():
    trained = {message.text.lower() for message in sources.written()}
    cases = [json.loads(line) for file in drafting.DATA.glob("teach*") for line in file.read_text("utf-8").splitlines()]
    messages = [Message(case["sentence"], "rule") for case in cases if case.get("match")]
    prompts = [text for _, _, parts in recall.suites(None) for part in parts.values() for text in part["unrelated"]]
    messages += [Message(str(text), "none") for text in prompts]
    unseen = [message for message in messages if message.text.lower() not in trained]
    found = detection.figures([(message, classify_feedback(message.text).label) for message in unseen])
    assert len(unseen) > 600
    assert found["correction_or_rule"]["f1"] > 0.8


def test_fitting_is_repeatable_and_keeps_no_word_of_the_real_messages():
    written = sources.written()[::10]
    real = [Message("never use zebrafish", "rule")] * 5
    weights = fit(written, real)
    assert weights == fit(written, real)
    assert any(name.startswith(WORDING) for name in weights)
    assert not any("zebrafish" in name for name in weights)


def test_a_fold_never_learns_from_the_repository_that_it_judges(tmp_path, monkeypatch):
    few = sources.written()[::10]
    monkeypatch.setattr(sources, "written", lambda: few)
    # Only its own repository says that this request is a rule.
    rows = [{"text": "run the tests", "label": "rule", "repo": "a"}] * 30
    rows += [{"text": "you broke the build", "label": "correction", "repo": "b"}]
    path = tmp_path / "messages.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    assert detection.run(path)["folds_by_repo"]["rule"] == {"cases": 30, "precision": 0, "recall": 0, "f1": 0}


@pytest.mark.parametrize("line", ["{", "[]", '{"text": 1, "label": "rule"}', '{"text": "a", "label": "odd"}'])
def test_a_bad_message_is_refused_by_line(tmp_path, line):
    path = tmp_path / "messages.jsonl"
    path.write_text(f'{{"text": "a", "label": "none"}}\n\n{line}\n')
    with pytest.raises(BadInput, match=r"messages\.jsonl:3"):
        sources.collected(path)


def test_the_shipped_weights_are_not_scored_on_a_repository_that_they_were_fitted_on(tmp_path):
    path = tmp_path / "messages.jsonl"
    for repo, is_scored in ((min(sources.repositories_fitted_on()), False), ("another/one", True)):
        path.write_text(json.dumps({"text": "never use npm", "label": "rule", "repo": repo}))
        assert ("shipped_weights_on_other_repos" in detection.run(path)) == is_scored


def test_every_key_of_a_shipped_table_is_found():
    for file in Path(cue_sentences.TABLES_FOLDER).glob("*.tsv"):
        table = cue_sentences.LookupTable(file.stem)
        for key, _, value in (line.partition("\t") for line in file.read_text("utf-8").splitlines()):
            assert (table.get(key), table.has_start(key), table.get(key + "\x01", "none")) == (value, True, "none")
