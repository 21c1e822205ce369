"""The linear model. Each sentence gets odds of its own, and a message has a label if any of its sentences has."""

from __future__ import annotations

from hardwon.capture.detect import table_files

# "feedback" is a correction or a rule.
QUESTIONS = ("feedback", "rule", "praise")
_E = 2.718281828459045


def sentence_odds(sentences: list[list[str]], weights: dict[str, str] | None = None) -> dict[str, list[float]]:
    """For each question, the odds of each sentence. A feature's weights are hundredths, one for each question."""
    table = table_files.table("weights") if weights is None else weights
    odds: dict[str, list[float]] = {question: [] for question in QUESTIONS}
    for features in sentences:
        columns = " ".join([table.get(feature, "") for feature in features]).split()
        for index, question in enumerate(QUESTIONS):
            odds[question].append(_E ** (sum(map(int, columns[index :: len(QUESTIONS)])) / 100))
    return odds


def chance(odds: list[float], factor: float = 1.0) -> float:
    """That at least one sentence has the label. `factor` multiplies the odds by what else is known."""
    against = 1.0
    for each in odds:
        against /= 1 + each * factor
    return 1 - against
