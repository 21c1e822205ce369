"""The cue phrases and the labelled messages. All under this folder is model-written and model-labelled."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hardwon.base.errors import BadInput
from hardwon.base.text import negation
from hardwon.base.text.tokens import tokenise
from hardwon.base.text.word_lists import expand_alternatives
from hardwon.inbox.detect import cue_sentences
from hardwon.inbox.detect.cue_sentences import LONGEST_PHRASE, classifier_words

FOLDER = Path(__file__).parent
NEGATIONS = {"not": "dont", "rather": "instead"}  # kinds of the negation table, and their cues
LABELS = ("rule", "correction", "praise", "none")


@dataclass(frozen=True)
class Message:
    text: str
    label: str
    lang: str = ""
    repo: str = ""
    sample: str = ""


def cues(language: str) -> dict[str, str]:
    """Each phrase with its kind. "{a|b} c" stands for "a c" and "b c"; of two kinds, the later one holds.

    The negation table adds to English. Elsewhere its phrases need their context: Spanish "no" is also an answer.
    """
    negations = NEGATIONS if language == "en" else {}
    kinds = {
        " ".join(words(phrase)): cue
        for kind, cue in negations.items()
        for phrase in negation.negation_phrases(kind, language=language)
    }
    for kind, line in _sections(FOLDER / "cues" / f"{language}.txt"):
        for pattern in line.split(", "):
            for choice in expand_alternatives(pattern):
                phrase = [pattern] if pattern.startswith("<") else words(choice)
                if not 0 < len(phrase) <= LONGEST_PHRASE:
                    raise BadInput("bad_cue", f"cues/{language}.txt: {pattern!r} needs 1 to {LONGEST_PHRASE} words")
                kinds[" ".join(phrase)] = kind
    return kinds


def words(text: str) -> list[str]:
    return [word for word, _, _ in classifier_words(tokenise(text))]


def languages() -> list[str]:
    return sorted(path.stem for path in (FOLDER / "cues").glob("*.txt"))


def written(folder: Path = FOLDER / "messages") -> list[Message]:
    """One file a language, one message a line, under its label."""
    return [
        Message(line.replace("\\n", "\n"), label, path.stem)
        for path in sorted(folder.glob("*.txt"))
        for label, line in _sections(path)
    ]


def collected(path: Path) -> list[Message]:
    """JSON Lines with `text` and `label`, and perhaps `lang`, `repo` and `sample`."""
    messages = []
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                row = json.loads(line)
                message = Message(row["text"], row["label"], *(row.get(key, "") for key in ("lang", "repo", "sample")))
            except (ValueError, KeyError, TypeError) as error:
                raise BadInput("bad_message", f"{path}:{number}: needs an object with text and label") from error
            if message.label not in LABELS or not isinstance(message.text, str):
                raise BadInput("bad_message", f"{path}:{number}: needs a text, and as label {' or '.join(LABELS)}")
            messages.append(message)
    return messages


@cache
def repositories_fitted_on() -> frozenset[str]:
    """Those that the README beside the shipped weights lists."""
    readme = Path(cue_sentences.TABLES_FOLDER, "README.md").read_text(encoding="utf-8")
    return frozenset(re.findall(r"^\| ([\w.-]+/[\w.-]+) \|", readme, re.MULTILINE))


def _sections(path: Path) -> Iterator[tuple[str, str]]:
    heading = ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if re.fullmatch(r"\[\w+\]", line):
            heading = line[1:-1]
        elif line:
            yield heading, line
