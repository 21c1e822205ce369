"""The cue phrases and the labelled messages. All under this folder is model-written and model-labelled."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from hardwon.capture.detect.cue_sentences import LONGEST_PHRASE
from hardwon.capture.detect.words import words
from hardwon.model.errors import BadInput

FOLDER = Path(__file__).parent
LABELS = ("rule", "correction", "praise", "none")


@dataclass(frozen=True)
class Message:
    text: str
    label: str
    lang: str = ""
    repo: str = ""
    sample: str = ""


def cues(language: str) -> dict[str, str]:
    """Each phrase with its kind. "{a|b} c" stands for "a c" and "b c"; of two kinds, the later one holds."""
    kinds = {}
    for kind, line in _sections(FOLDER / "cues" / f"{language}.txt"):
        for pattern in line.split(", "):
            for choice in product(*(part.split("|") for part in re.split("[{}]", pattern))):
                phrase = [pattern] if pattern.startswith("<") else [word for word, _, _ in words("".join(choice))]
                if not 0 < len(phrase) <= LONGEST_PHRASE:
                    raise BadInput("bad_cue", f"cues/{language}.txt: {pattern!r} needs 1 to {LONGEST_PHRASE} words")
                kinds[" ".join(phrase)] = kind
    return kinds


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


def _sections(path: Path) -> Iterator[tuple[str, str]]:
    heading = ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if re.fullmatch(r"\[\w+\]", line):
            heading = line[1:-1]
        elif line:
            yield heading, line
