"""Tells the passages of an instruction file that direct the agent from those that describe the project.

A passage that is dropped here is never drafted, while one too many costs a model a few tokens. So only what is plainly
a description, in English, is dropped.
"""

import re

from hardwon.inbox.capture.detect.cue_sentences import language
from hardwon.inbox.documents.passages import Passage

_FIRM = re.compile(
    r"(?i)\b(?:never|always|must|should(?:n't)?|shall|don't|do not|avoid\w*|prefer\w*|forbidden|prohibited|banned"
    r"|(?:not |dis)allowed|required|mandatory|make sure|ensure)\b|^no\b"
)
_DIRECTING = re.compile(
    r"(?i)\b(?:instead|rather than|only|needs? to|ha(?:ve|s) to|please|you|we|deprecated|generated|read-only"
    r"|belongs?|go(?:es)? (?:in|into|under|through))\b|[,;(—–-] ?(?:not|no)\b|[❌🚫⛔]"
)
_NORMATIVE_HEADING = re.compile(
    r"(?i)\b(?:rules?|conventions?|guidelines?|styles?|standards?|polic\w+|practices|principles|requirements|naming"
    r"|constraints|boundaries|checklist|important|critical|gotchas|pitfalls|anti-?patterns|don'ts|before|ask)\b"
)
_LABEL_WORDS = 3  # as in "Project structure:"
_CODE = re.compile(r"`[^`]*`")
_LABEL = re.compile(r"(?:`[^`]*`|[^`:—–,]){1,60}?(?::| [—–-]) +")
_CONDITION = re.compile(r"(?i)(?:if|when|for|in|on|after)\b(?:`[^`]*`|\([^()]*\)|[^`(,:]){1,200}, +")
_DESCRIBING = re.compile(
    r"(?i)[`\"'(@\d]|(?:the|this|these|that|those|it|its|a|an|there|here|they|our|see|welcome|refer|e\.g)\b"
    r"|\S+(?: \S+){0,2} (?:is|are|has|have|was|contains|provides|uses|consists|includes|supports|lives)\b"
    r"|\w+(?:[^su\W]s|ing|[^e\W]ed|tion|ment)\b|\S*[\w][./_]\w"
)
# After a label, as in "Tests: run them with ...", a noun phrase is far commoner than an order.
_ORDER = re.compile(
    r"(?i)(?:use|run|keep|add|write|put|follow|check|update|read|ask|name|place|call|import|include|match|leave|wrap)\b"
)


def is_firm(sentence: str) -> bool:
    return bool(_FIRM.search(_words(sentence)))


def directs(passage: Passage, sentences: list[str]) -> bool:
    """Whether any of these sentences of the passage might state a rule."""
    if not sentences or (passage.opens_list and len(passage.sentences) == 1):
        return False  # a lead-in is part of its items' heading
    if not passage.code and all(word.startswith("@") for word in passage.text.split()):
        return False
    if passage.code and len(sentences[-1].split()) > _LABEL_WORDS:
        return True  # the block often holds the step that the sentence leads to
    if passage.crossed or any(_FIRM.search(text) or _DIRECTING.search(text) for text in map(_words, sentences)):
        return True
    under = " ".join(passage.heading.split(" > ")[-2:] if passage.context else passage.heading.split(" > ")[-1:])
    if is_firm(passage.context) or _NORMATIVE_HEADING.search(_words(under)):
        return True
    if language(re.findall(r"\w+", _words(passage.text).lower())) != "en":
        return True
    if passage.cells:
        return any(_ORDER.match(cell.text) and "`" in cell.text for cell in passage.cells)
    return any(map(_might_order, sentences))


def _might_order(sentence: str) -> bool:
    if opening := _CONDITION.match(sentence):
        sentence = sentence[opening.end() :]
    if label := _LABEL.match(sentence):
        return bool(_ORDER.match(sentence) or _ORDER.match(sentence, label.end()))
    return bool(_ORDER.match(sentence)) or (len(sentence.split()) > 2 and not _DESCRIBING.match(sentence))


def _words(text: str) -> str:
    return _CODE.sub("`", text).replace("’", "'")
