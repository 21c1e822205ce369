"""The keys by which a command or a path brings up advice."""

from hardwon.text.terms import COMMAND_KEY, PATH_KEY, pairs_of, stem, terms_of, word_parts

_MOST_WORDS = 100
_LONGEST_COMMAND = 4_000
_LOOKING = frozenset({"cd", "echo", "find", "grep", "hardwon", "ls", "printf", "rg", "wc", "which"})
_ON_FILES = frozenset({"bat", "cat", "cp", "head", "less", "mkdir", "mv", "nl", "sed", "tail", "tee", "touch"})


def command_keys(line: str) -> list[str]:
    """The index keys of a command line. Splitting on spaces is enough for advice, and far cheaper than parsing."""
    line = _without_data(line[:_LONGEST_COMMAND])
    for separator in "&|;(":
        line = line.replace(separator, "\n")
    action_keys = []
    for command in line.splitlines():
        if not (words := command.split()) or words[0] in _LOOKING or words[0][0] == "#":
            continue
        if words[0] in _ON_FILES:
            action_keys += path_keys("\n".join(word for word in words[1:] if "." in word or "/" in word))
        else:
            # The program and its script go by their base names; other paths are only what it is given.
            said = [word.rpartition("/")[2] for word in words[:2]] + [word for word in words[2:] if "/" not in word]
            action_keys += _marked(COMMAND_KEY, " ".join(said))
    return action_keys


def _without_data(line: str) -> str:
    """The line without here-documents and quoted sentences: a commit message about tests runs no test."""
    if (start := line.find("<<")) >= 0:
        line = line[:start] + line[start:].partition("\n")[0]
    for quote in "\"'":
        pieces = line.split(quote)
        line = " ".join(
            piece
            for at, piece in enumerate(pieces)
            if at % 2 == 0 or " " not in piece or pieces[at - 1].endswith(("sh -c ", "sh -lc "))
        )
    return line


def path_keys(paths: str) -> list[str]:
    suffixes = [stem(path.rpartition(".")[2].lower()) for path in paths.splitlines() if "." in path]
    return _marked(PATH_KEY, paths) + [f"{PATH_KEY}.{suffix}" for suffix in suffixes if suffix.isalnum()]


def _marked(mark: str, text: str) -> list[str]:
    parts = word_parts(text)[:_MOST_WORDS]
    return [mark + key for key in terms_of(parts) + pairs_of(parts)]
