"""Extracts the rule from a person's message, dropping its introduction, its closing words and "remember this"."""

from __future__ import annotations

from hardwon.base.text.word_lists import is_written_without_spaces
from hardwon.inbox.detect.cue_sentences import BOOKS, LASTING, OTHER, PAUSES, Sentence, Word

LONGEST = 400
_BANS = frozenset(("dont", "never", "quit", "dontwant"))
_WITH_VERB = ("no", "not", "youdid", "youerred")  # one more word makes these say something
_COMPLAINTS = frozenset(("youdid", "youerred", "whyyou", "whywe", "why", "notwanted", "wrong", "unfixed"))
# Ways to ask that add nothing to what is asked.
_ASKING = (
    *(
        "please ",
        "can you ",
        "make it so you ",
        "could you ",
        "let's ",
        "lets ",
        "remember to ",
        "be sure to ",
        "be careful to ",
    ),
    *("make sure to ", "make sure that ", "make sure you ", "i want you to ", "i'd like you to ", "i need you to "),
    *("i expect you to ", "tells you to ", "can we ", "i told you to ", "i said ", "i asked you to "),
)
# What joined the rule to the words that were cut off before it.
_JOINTS = ("that ", "to ", "que ", "qu'", "para ", "de ", "pour ", "dass ", "że ", "żeby ", "aby ", "что ")
_EMPTY = frozenset(
    "do doing did done does is was be a an the at way like of for one thing want wanted meant asked said me you to "  # noqa: SIM905
    "how make mistake happen happens same in sure get right step steps approach think carefully "
    "hacer hagas eso fazer faca mach machen fais faire refais 做 了 的 再 吧 按 来".split()
)
DIRECTIVES = frozenset(("dont", "quit", "never", "always", "whenever", "habit", "prefer", "use", "instead", "should"))
SUBJECTS = frozenset(("<code>", "<quote>", "<rules>", "work", "talk", "program", "build", "note", "excess"))
# Dropped where they open a sentence.
_LEAD_INS = frozenset(
    (*PAUSES, "filler", "please", "henceforth", "future", "remember", "repeated", "anger", "<number>")
)
# These talk about the message, not about the work.
_REMARKS = frozenset(("repeated", "told", "ignored", "remember", "henceforth", "future", "wrong", "notwanted"))
# Dropped only where they fill an opening clause: "No, use pnpm", but "no console.log in tests".
_ASIDES = _LEAD_INS | _REMARKS | {"no", "yes", "wait", "actually", "again", "thanks", "good", "praise", "mine"}
_SMALL = frozenset(("it", "i", "you", "saying"))
_TRAILERS = frozenset((*PAUSES, "please", "henceforth", "future", "thanks", "anger", "remember"))
_DENIALS = frozenset(("no", "not", "without", "dontwant"))
_BREAKS = (*PAUSES, "filler")


def extract_rule_sentence(message: list[Sentence], odds: list[float]) -> str:
    """Extracts the sentence that most likely states the rule, with a neighbour if that completes it."""
    cuts = [cues_without_lead_in_or_closing(sentence) for sentence in message]
    likeliest = odds.index(max(odds))
    # Beside "make that a rule" or "wrong", the neighbour holds the substance. Further off it is another matter.
    reach = 2 if message[likeliest].asks_to_record_rule else 1
    said = [
        index
        for index, sentence in enumerate(message)
        if (abs(index - likeliest) <= reach or odds[index] >= 1) and _makes_sense_alone(cuts[index], sentence)
    ]
    if not said:
        return ""
    best = max(said, key=lambda index: _sentence_score(message[index], cuts[index], odds[index]))
    chosen = [best]
    if best + 1 < len(message) and continues_rule(
        message[best : best + 2], cuts[best], cuts[best + 1], best + 1 in said
    ):
        chosen.append(best + 1)
    elif best - 1 in said and (
        refers_to_earlier_text(message[best], cuts[best])
        or continues_rule(message[best - 1 : best + 1], cuts[best - 1], cuts[best], True)
    ):
        chosen.insert(0, best - 1)
    parts = [_statement_text(message[index], cuts[index]) for index in chosen]
    text = ("。" if is_written_without_spaces(parts[0][-1]) else ". ").join(parts)
    return text if len(text) <= LONGEST else text[:LONGEST].rpartition(" ")[0] or text[:LONGEST]


def _sentence_score(sentence: Sentence, cues: list[Word], odds: float) -> float:
    merit = 0.2 + min(odds, 1)
    merit *= 3 if has_directive(cues) else 1
    merit *= 2 if sentence.kinds & LASTING else 1
    return merit * (0.4 if cues[0][0] in _COMPLAINTS else 1) * (0.7 if sentence.stop == "?" else 1)


def _makes_sense_alone(cues: list[Word], sentence: Sentence) -> bool:
    """Returns whether the sentence makes sense alone, unlike "never do that again"."""
    telling = [
        cue[0] for cue in cues if cue[0] in (OTHER, "whenever", *SUBJECTS) and sentence.text_of_cue(cue) not in _EMPTY
    ]
    if len(cues) < 2 or not telling:
        return False
    return len(telling) > 1 or telling != [OTHER] or has_directive(cues) or cues[0][0] in _WITH_VERB


def refers_to_earlier_text(sentence: Sentence, cues: list[Word]) -> bool:
    """Returns whether the sentence refers to something said earlier, as in "never add them".

    "If a test fails, fix it" does not, since its pronoun has a noun in the same sentence.
    """
    for cue in cues[:5]:
        if cue[0] == "it":
            return sentence.text_of_cue(cue) in ("it", "them", "that", "those", "eso", "isso", "ca")
        if cue[0] in (OTHER, "<code>", "<quote>") and sentence.text_of_cue(cue) not in _EMPTY:
            break
    return False


def continues_rule(pair: list[Sentence], first: list[Word], second: list[Word], second_says_something: bool) -> bool:
    """Returns whether the second sentence names the alternative to the first, or bans what the first complains of."""
    kinds = [kind for kind, _, _ in second]
    if not kinds:
        return False
    if not second_says_something:
        return not has_directive(first) and kinds[0] in _BANS
    if "instead" not in kinds and "\n" in pair[0].text[first[-1][2] : second[0][1]]:
        return False  # the items of a list are separate rules
    if any(kind in _BANS for kind, _, _ in first):
        return (
            "instead" in kinds
            or kinds[0] in ("use", "prefer", "work", "habit", "only", "build")
            or (kinds[:2] == ["always", "use"])
        )
    return first[0][0] in ("use", "always", "habit", "no") and kinds[0] in ("not", "never", "dont") and len(kinds) <= 4


def _statement_text(sentence: Sentence, cues: list[Word]) -> str:
    start, end = cues[0][1], sentence.end if cues[-1] is sentence.cues[-1] else cues[-1][2]
    text = sentence.text[start:end]
    # Signs are not words, but the last of them may belong to one, as in "print()" or "dist/".
    for sign in sentence.text[end : end + 4]:
        if sign not in "/+#(" and not (sign in ")]'" and text.count({")": "(", "]": "["}.get(sign, sign))):
            break
        text += sign
    if len(cues) == 1:
        text = text.strip('"“”') or text
    openings = _ASKING if cues[0] is sentence.cues[0] else _ASKING + _JOINTS
    while opening := next((one for one in openings if text.lower().startswith(one) and text != one), ""):
        text, openings = text[len(opening) :], _ASKING
    for told in ("i told you not to ", "i asked you not to ", "not to "):
        if text.lower().startswith(told):
            return "do not " + text[len(told) :]
    return text


def cues_without_lead_in_or_closing(sentence: Sentence) -> list[Word]:
    cues = _without_lead_in(
        _without_request_to_record(sentence) if sentence.asks_to_record_rule else sentence.cues, sentence
    )
    for at in range(max(len(cues) - 2, 1), len(cues)):
        if cues[at - 1][0] in _BREAKS and cues[at][0] in ("remember", "repeated"):
            cues = cues[:at]
            break
    while cues and (cues[-1][0] in _TRAILERS or _ends_in_filler_word(cues, sentence)):
        if cues[-1][0] == "future" and cues[-2:][0][0] in ("never", "dont"):
            break  # "never do that again"
        cues = cues[:-1]
    return cues


def has_directive(cues: list[Word]) -> bool:
    return any(kind in DIRECTIVES for kind, _, _ in cues)


def _ends_in_filler_word(cues: list[Word], sentence: Sentence) -> bool:
    """Returns whether the sentence ends in a filler word, such as ", ok" or an "and" whose clause was cut off."""
    return cues[-1][0] == "filler" and (cues[-1] is not sentence.cues[-1] or cues[-2:][0][0] in _BREAKS)


def _without_request_to_record(sentence: Sentence) -> list[Word]:
    """Removes a request to record a rule, such as "..., add that to AGENTS.md" or "add a rule: ..."."""
    cues = sentence.cues
    kinds = [kind for kind, _, _ in cues]
    book = next(at for at, kind in enumerate(kinds) if kind in BOOKS)
    start = max((at for at in range(book) if kinds[at] in _BREAKS), default=0)
    before = _without_lead_in(cues[:start], sentence)
    end = _start_of_rule(sentence, book + 1)
    after = cues[end:]
    if {"future", "remember"}.intersection(kinds[end:]) and not SUBJECTS.intersection(kinds[end:]) - {"build"}:
        after = []  # "so that it does not happen again"
    if len(before) > 1 and (has_directive(before) or not after):
        return before
    return after


def _start_of_rule(sentence: Sentence, start: int) -> int:
    """Returns the index at which the rule starts in a request to record one.

    The rule follows a colon or a "that", or contains an order.
    """
    cues, introduced = sentence.cues, False
    for at in range(start, len(cues)):
        kind = cues[at][0]
        if kind in (":", "saying") or sentence.text_of_cue(cues[at]) == "that":
            introduced = True
        elif introduced and kind not in (",", "you", "filler", "henceforth"):
            return at
        elif kind in _DENIALS or kind in DIRECTIVES:
            return start if OTHER in (one[0] for one in cues[start:at]) and cues[at - 1][0] not in _BREAKS else at
    return len(cues)


def _without_lead_in(cues: list[Word], sentence: Sentence) -> list[Word]:
    while cues:
        kinds = [kind for kind, _, _ in cues]
        pause = next((at for at, kind in enumerate(kinds) if kind in PAUSES), 0)
        if pause and _is_introductory_clause(set(kinds[:pause]), kinds[pause], cues[pause + 1 :]):
            cues = cues[pause + 1 :]
        elif kinds[0] in ("henceforth", "future") and kinds[1:2] == ["you"] and pause:
            break  # "next time you hit an error, stop" needs its condition
        elif kinds[0] in ("remember", "repeated", "told") and kinds[1:2] == ["saying"]:
            cues = cues[2:]
        elif kinds[0] in _LEAD_INS or _lacks_comma_after_interjection(cues, sentence):
            cues = cues[1:]
        else:
            break
    return cues


def _lacks_comma_after_interjection(cues: list[Word], sentence: Sentence) -> bool:
    """Returns whether an opening interjection has no comma after it, as in "wait use pnpm".

    In most languages the word for "no" also negates the verb after it, and so must stay.
    """
    if not has_directive(cues[1:2]) or cues[0][0] not in _ASIDES - {"notwanted"}:
        return False
    is_english = (sentence.text_of_cue(cues[0]), sentence.text_of_cue(cues[1])) == ("no", "use")
    return cues[0][0] != "no" or is_english or sentence.text_of_cue(cues[1]).startswith("do")


def _is_introductory_clause(kinds: set[str], pause: str, rest: list[Word]) -> bool:
    """Returns whether an opening clause only introduces the rule, as "I told you before," and "One more point:" do."""
    if kinds <= _ASIDES | _SMALL:
        return True
    if kinds & {"repeated", "told"}:
        return has_directive(rest[:2]) and not kinds & (SUBJECTS | DIRECTIVES | _DENIALS)
    if pause != ":" or kinds & SUBJECTS - {"note"} or kinds & {"whenever", "if", "dont", "never"}:
        return False
    return "remember" in kinds or "henceforth" in kinds or (has_directive(rest[:2]) and not kinds & _DENIALS)
