"""How well messages are labelled: precision, recall and F1 for "correction or rule", for "rule" and for "praise".

A message has `text` and `label`, and perhaps `repo` and `sample`. The default messages are model-written and
model-labelled. Folds fit the weights anew, but not the cue phrases or the thresholds, so they flatter any data that
those were chosen on.
"""

from pathlib import Path

from hardwon.inbox.detect import classify_feedback
from training import sources
from training.fitting import YES, fit
from training.sources import Message

FOLDS = 6
NAMES = {"feedback": "correction_or_rule", "rule": "rule", "praise": "praise"}

Judged = list[tuple[Message, str]]  # each with the label that it got


def run(data: Path | None = None) -> dict:
    written = sources.written()
    if data is None:
        judged = []
        for fold in range(FOLDS):
            rest = [message for at, message in enumerate(written) if at % FOLDS != fold]
            judged += _judge(written[fold::FOLDS], fit(rest, []))
        return {"messages": len(written), "cross_validated": figures(judged), "by_language": _by_language(judged)}

    real = sources.collected(data)
    repos = sorted({message.repo for message in real})
    found: dict = {"messages": len(real), "repos": len(repos)}
    if unseen := [message for message in real if message.repo not in sources.repositories_fitted_on()]:
        found["shipped_weights_on_other_repos"] = figures(_judge(unseen))
    if len(repos) > 1:
        judged = []
        for fold in range(min(FOLDS, len(repos))):
            held = repos[fold::FOLDS]
            weights = fit(written, [message for message in real if message.repo not in held])
            judged += _judge([message for message in real if message.repo in held], weights)
        found["folds_by_repo"] = figures(judged)
        if drawn := [(message, label) for message, label in judged if message.sample == "random"]:
            found["folds_by_repo_random_sample_only"] = figures(drawn)
    return found


def figures(judged: Judged) -> dict:
    found = {}
    for question, yes in YES.items():
        given = sum(label in yes for _, label in judged)
        due = sum(message.label in yes for message, _ in judged)
        right = sum(label in yes and message.label in yes for message, label in judged)
        found[NAMES[question]] = {
            "cases": due,
            "precision": round(right / max(given, 1), 3),
            "recall": round(right / max(due, 1), 3),
            "f1": round(2 * right / max(given + due, 1), 3),
        }
    return found


def _judge(messages: list[Message], weights: dict[str, str] | None = None) -> Judged:
    return [(message, classify_feedback(message.text, weights=weights).label) for message in messages]


def _by_language(judged: Judged) -> dict:
    return {
        language: figures([one for one in judged if one[0].lang == language])[NAMES["feedback"]]
        for language in sorted({message.lang for message, _ in judged})
    }
