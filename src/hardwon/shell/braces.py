"""Brace expansion: `a{b,c}` and `{1..3}`."""

from __future__ import annotations

from hardwon.shell.syntax import Part, PastLimit, Word

MAX_SPELLINGS = 1_000
_MAX_BRACES = 200
_MAX_RANGE = 100  # of a longer range that is a word by itself, as in a loop, only the ends are kept

_Atoms = list[Part | str]  # unquoted braces and commas as text, and the parts between them


def expanded(word: Word) -> list[Word]:
    atoms: _Atoms = []
    for part in word:
        if part.kind != "text" or part.quoted:
            atoms.append(part)
            continue
        if part.text.count("{") + part.text.count(",") > _MAX_BRACES:
            raise PastLimit("too_long")
        marked = part.text.replace("{", "\0{\0").replace("}", "\0}\0").replace(",", "\0,\0")
        atoms += [text if text in "{,}" else Part("text", text, False) for text in marked.split("\0") if text]
    if len(atoms) > 4 * _MAX_BRACES:
        raise PastLimit("too_long")
    waiting, done = [atoms], []
    while waiting:
        atoms = waiting.pop()
        if choices := _first_group(atoms):
            waiting += reversed(choices)
        else:
            done.append([Part("text", atom, False) if isinstance(atom, str) else atom for atom in atoms])
        if len(waiting) + len(done) > MAX_SPELLINGS:
            raise PastLimit("too_long")
    return done


def _first_group(atoms: _Atoms) -> list[_Atoms]:
    """The word once for each choice of its leftmost group."""
    opened: list[list[int]] = []
    groups = []
    for at, atom in enumerate(atoms):
        if atom == "{":
            opened.append([at])
        elif atom in (",", "}") and opened:
            opened[-1].append(at)
            if atom == "}":
                groups.append(opened.pop())
    for marks in sorted(groups):
        choices = [atoms[marks[n] + 1 : marks[n + 1]] for n in range(len(marks) - 1)]
        if len(choices) == 1:
            choices = [[Part("text", text, False)] for text in _range(choices[0], is_alone=len(atoms) == 3)]
        if choices:
            return [atoms[: marks[0]] + choice + atoms[marks[-1] + 1 :] for choice in choices]
    return []


def _range(atoms: _Atoms, is_alone: bool) -> list[str]:
    if len(atoms) != 1 or isinstance(atoms[0], str) or atoms[0].quoted:
        return []
    ends = atoms[0].text.split("..")
    step = (abs(int(ends.pop())) or 1) if len(ends) == 3 and _is_number(ends[2]) else 1
    letters = all(len(end) == 1 and end.isascii() and end.isalpha() for end in ends)
    if len(ends) != 2 or not (letters or all(map(_is_number, ends))):
        return []
    first, last = (ord(end) if letters else int(end) for end in ends)
    values = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    width = max(map(len, ends)) if any(len(end) > 1 and end[0] == "0" for end in ends) else 0
    if len(values) > MAX_SPELLINGS and not is_alone:
        raise PastLimit("too_long")
    kept = (values[0], values[-1]) if is_alone and len(values) > _MAX_RANGE else values
    return [chr(value) if letters else str(value).zfill(width) for value in kept]


def _is_number(text: str) -> bool:
    return len(text) < 10 and text.isascii() and text.removeprefix("-").isdigit()
