"""Cut the rule out of its message."""

from __future__ import annotations

from hardwon.capture.detect.reading import OTHER, Sentence
from hardwon.capture.detect.words import PAUSES, Word

LONGEST = 400

_BOOKS = frozenset(("record", "rulebook", "<rules>"))
# Dropped where they open a sentence.
_LEAD_INS = frozenset(
    (*PAUSES, "filler", "please", "henceforth", "remember", "record", "repeated", "anger", "<number>")
)
# Dropped only where they fill an opening clause: "No, use pnpm", but "no console.log in tests".
_ASIDES = _LEAD_INS | {
    *("no", "yes", "wait", "wrong", "notwanted", "actually", "again", "future", "told", "thanks", "good", "praise"),
    *("mine", "it", "i", "you", "saying"),
}
_TRAILERS = frozenset((*PAUSES, "filler", "please", "henceforth", "future", "thanks", "anger"))
_DIRECTIVES = frozenset(("dont", "quit", "never", "always", "whenever", "habit", "prefer", "use", "instead", "should"))
_SUBJECTS = frozenset(("<code>", "<quote>", "<rules>", "work", "talk", "program", "build", "note", "excess"))


def statement(message: list[Sentence], odds: list[float]) -> str:
    """The likeliest sentence that says something, with the next one if that names the alternative."""
    cuts = [_cut(sentence) for sentence in message]
    said = [index for index, cues in enumerate(cuts) if _says_something(cues, message[index].text)]
    likeliest = odds.index(max(odds))
    # Beside "make that a rule" or "wrong", the neighbour holds the substance. Further off it is another matter.
    said = [index for index in said if abs(index - likeliest) <= 2 or odds[index] >= 1]
    if not said:
        return ""
    best = max(said, key=lambda index: min(odds[index], 1) * (3 if _directs(cuts[index]) else 1) + odds[index] / 1e6)
    text = _text(message[best], cuts[best])
    if best + 1 in said and _is_alternative(cuts[best], cuts[best + 1]):
        text += ("。" if text[-1] >= "\u2e80" else ". ") + _text(message[best + 1], cuts[best + 1])
    elif best - 1 in said and _is_alternative(cuts[best - 1], cuts[best]):
        text = f"{_text(message[best - 1], cuts[best - 1])}. {text}"
    return text if len(text) <= LONGEST else text[:LONGEST].rpartition(" ")[0] or text[:LONGEST]


def _cut(sentence: Sentence) -> list[Word]:
    cues = _without_lead_in(_without_request(sentence) if sentence.asks_to_record else sentence.cues)
    while cues and cues[-1][0] in _TRAILERS:
        cues = cues[:-1]
    for at in range(len(cues) - 1, 0, -1):
        if cues[at - 1][0] in (*PAUSES, "filler") and cues[at][0] in ("remember", "repeated") and len(cues) - at <= 2:
            return _without_trailers(cues[:at])
    return cues


def _without_trailers(cues: list[Word]) -> list[Word]:
    while cues and cues[-1][0] in _TRAILERS:
        cues = cues[:-1]
    return cues


def _without_request(sentence: Sentence) -> list[Word]:
    """The rule stands before the request to record it ("..., add that to AGENTS.md") or after ("add a rule: ...")."""
    cues = sentence.cues
    kinds = [kind for kind, _, _ in cues]
    book = next(at for at, kind in enumerate(kinds) if kind in _BOOKS)
    start = max((at for at in range(book) if kinds[at] in (*PAUSES, "filler")), default=0)
    before = _without_lead_in(cues[:start])
    end = book + 1
    for at in range(end, min(end + 4, len(cues))):
        if kinds[at] in _DIRECTIVES:
            break
        if kinds[at] in (*PAUSES, "saying", *_BOOKS):
            end = at + 1
            if kinds[at] not in _BOOKS:
                break
    while end < len(cues) and kinds[end] in ("saying", "it", "you"):
        end += 1
    after = cues[end:]
    if _says_something(before, sentence.text) and (_directs(before) or not _directs(after)):
        return before
    return after if _directs(after) or len(after) > 3 else []


def _without_lead_in(cues: list[Word]) -> list[Word]:
    while cues:
        kinds = [kind for kind, _, _ in cues]
        pause = next((at for at, kind in enumerate(kinds) if kind in PAUSES), 0)
        if pause and _ASIDES.issuperset(kinds[:pause]):
            cues = cues[pause + 1 :]
        elif kinds[0] in ("remember", "repeated", "told") and kinds[1:2] == ["saying"]:
            cues = cues[2:]
        elif kinds[0] in _LEAD_INS or (kinds[0] in _ASIDES - {"i", "you", "it"} and _directs(cues[1:2])):
            cues = cues[1:]
        else:
            break
    return cues


def _directs(cues: list[Word]) -> bool:
    return any(kind in _DIRECTIVES for kind, _, _ in cues)


def _says_something(cues: list[Word], text: str) -> bool:
    """ "never do that again" and "that's not what I meant" point at something else."""
    kinds = {kind for kind, _, _ in cues}
    others = [text[start:end] for kind, start, end in cues if kind == OTHER and text[start:end].lower() not in _EMPTY]
    if len(cues) < 2:
        return False
    return bool(kinds & _SUBJECTS) or len(others) >= (1 if _directs(cues) else 2)


_EMPTY = frozenset(
    "do doing did done does is was be a the at way like of for one thing want wanted meant asked said me you "  # noqa: SIM905
    "hacer hagas eso fazer faça mach machen fais faire refais 做 了 的 再 吧".split()
)


def _is_alternative(first: list[Word], second: list[Word]) -> bool:
    bans = {"dont", "never", "quit", "dontwant"}
    kinds = [kind for kind, _, _ in second]
    if any(kind in bans for kind, _, _ in first):
        return "instead" in kinds or kinds[0] in ("use", "always", "prefer", "work", "habit", "only")
    return first[0][0] in ("use", "always", "habit") and kinds[0] in ("not", "never", "dont") and len(kinds) <= 4


def _text(sentence: Sentence, cues: list[Word]) -> str:
    start, end = cues[0][1], sentence.end if cues[-1] is sentence.cues[-1] else cues[-1][2]
    text = sentence.text[start:end]
    # Signs are not words, but the last of them may belong to one, as in "print()" or "dist/".
    for sign in sentence.text[end : end + 4]:
        if sign not in "/+#(" and not (sign in ")]'" and text.count({")": "(", "]": "["}.get(sign, sign))):
            break
        text += sign
    if len(cues) == 1:
        text = text.strip('"“”')
    # What is left of "I told you not to use npm".
    return "do not " + text[7:] if text.lower().startswith("not to ") else text
