"""The tables that the detector ships with, as text."""

from pathlib import Path

from hardwon.inbox.detect import cue_sentences
from hardwon.inbox.detect.cue_sentences import LATIN_LANGUAGES
from training import sources


def cue_tables() -> dict[str, dict[str, str]]:
    tables = {f"cues-{language}": sources.cues(language) for language in sources.languages()}
    vocabulary = {language: set(" ".join(tables[f"cues-{language}"]).split()) for language in LATIN_LANGUAGES}
    for message in sources.written():
        vocabulary.get(message.lang, set()).update(sources.words(message.text))
    # Words that only English has are kept too: they outvote a chance likeness to another language.
    tables["languages"] = {
        word: " ".join(language for language in LATIN_LANGUAGES if word in vocabulary[language])
        for word in set().union(*vocabulary.values())
        if word.isalpha()
    }
    return tables


def as_text(table: dict[str, str]) -> str:
    return "".join(sorted(f"{key}\t{value}\n" for key, value in table.items()))


def path(name: str) -> Path:
    return Path(cue_sentences.TABLES_FOLDER, f"{name}.tsv")


def write(name: str, table: dict[str, str]) -> None:
    path(name).write_text(as_text(table), encoding="utf-8", newline="\n")
