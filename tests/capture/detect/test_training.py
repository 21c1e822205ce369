import json

import pytest

from evals import detection
from hardwon.capture.detect import detect
from hardwon.capture.detect.features import WORDING
from hardwon.model.errors import BadInput
from training import sources, tables
from training.fitting import fit
from training.sources import Message


def test_the_shipped_cue_tables_are_those_of_the_sources():
    for name, table in tables.cue_tables().items():
        assert tables.path(name).read_text(encoding="utf-8") == tables.as_text(table), "run python -m training"


def test_the_shipped_weights_suit_the_cues_and_the_written_messages():
    found = detection.figures([(message, detect(message.text).label) for message in sources.written()])
    assert min(one["f1"] for one in found.values()) > 0.85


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
