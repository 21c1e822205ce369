"""Decides whether a person's message asks for an action or agrees to one. The words are in data/requests.txt.

An unclear message counts as no, so at worst the person is asked to confirm.
"""

from __future__ import annotations

from hardwon.base.caching import cache
from hardwon.base.text import word_lists
from hardwon.base.text.negation import find_negations, is_negated
from hardwon.base.text.sentences import extract_prose, is_question, sentences
from hardwon.base.text.tokens import Token, tokenise

_LONGEST_YES = 12  # words
_CLAUSE_ENDS = ("stop", "dash", "comma", "colon", "open", "close")
_JOINING = ("and", "then", "but", "so")
_NOT_NOUNS = ("determiners", "objects", "leading", "vague")


class ActionRequest:
    """One request in a person's message, described by the objects of its verb.

    `heads` holds the last word of each object, and `others` the words before it. `names` are objects that are a file or
    an identifier, and `places` are those after "in" or "for". A request that `is_specific` needs no object, since its
    verb can mean only one action.
    """

    def __init__(self, is_specific: bool) -> None:
        self.is_specific = is_specific
        self.has_object = False
        self.heads: list[str] = []
        self.others: list[str] = []
        self.names: list[str] = []
        self.places: list[str] = []


def find_action_requests(text: str, phrase: str) -> list[ActionRequest]:
    """Finds where a message asks for the action that `phrase` names.

    It finds "commit" in "commit and push it", but not in "don't commit yet", "who made this commit?" or a pasted log. A
    sentence that forbids the action cancels earlier requests for it.
    """
    wanted, found, said = [token.folded for token in tokenise(phrase)], list[ActionRequest](), list[str]()
    for sentence in sentences(extract_prose(text)):
        tokens = [part for token in sentence for part in _split_code_token(token)]
        words = [token.folded for token in tokens]
        places = [at for at in range(len(words)) if wanted and words[at : at + len(wanted)] == wanted]
        for at in places if places and not is_question(sentence) else ():
            if is_negated(tokens, at):
                found = []
            elif role := _grammatical_role(tokens, at, at + len(wanted)):
                is_general = role == "verb" and len(wanted) == 1 and is_in_word_list(wanted[0], "general")
                found.append(
                    _add_verb_objects(ActionRequest(not is_general), tokens[at + len(wanted) :], said + words[:at])
                )
        said += words
    return found


def is_yes(text: str, stopped: str = "") -> bool:
    """Returns whether a message is a plain yes: only words of agreement, and words from the call that was stopped."""
    if len(text) > 20 * _LONGEST_YES or "?" in text:
        return False
    words = [token.folded for token in tokenise(text) if token.kind == "word"]
    if len(words) > _LONGEST_YES or any(kind != "none" for kind, _, _ in find_negations(words)):
        return False
    said = f" {' '.join(words)} ".replace(" please do ", " do it ")
    for phrase in sorted(_word_list("yes"), key=len, reverse=True):
        said = said.replace(f" {phrase} ", " + ")
    rest = [word for word in said.split() if not is_in_word_list(word, "agreeing")]
    own = {token.folded for token in tokenise(stopped)}
    return rest[:1] == ["+"] and own.issuperset(word for word in rest if word != "+")


def is_in_word_list(word: str, name: str) -> bool:
    return word in _word_list(name)


def _split_code_token(token: Token) -> list[Token]:
    return tokenise(token.text.strip("`")) if token.kind == "code" else [token]


def _grammatical_role(tokens: list[Token], start: int, end: int) -> str:
    """Classifies how a phrase is used: "verb" in an order, "noun" for a thing asked for, or "" if only mentioned."""
    first = next((at + 1 for at in range(start - 1, -1, -1) if tokens[at].kind in _CLAUSE_ENDS), 0)
    last = next((at for at in range(end, len(tokens)) if tokens[at].kind in _CLAUSE_ENDS), len(tokens))
    clause = [token.folded for token in tokens[first:start]]
    joined = max((at + 1 for at, word in enumerate(clause) if word in _JOINING), default=0)
    before, after = clause[joined:], [token.folded for token in tokens[end:last]]
    after = after[: next((at for at, word in enumerate(after) if word in _JOINING), len(after))]
    is_own = _has_listed_word(clause[:2], "speaker") and not _has_listed_word(clause, "wishes") and "you" not in clause
    if (
        is_own
        or _has_listed_word(before, "conditions")
        or _has_listed_word(after[:1], "statements")
        or _is_postponed(tokens, before + after)
    ):
        return ""
    lead = [word for word in before if not (_has_listed_word([word], "leading") or _has_listed_word([word], "yes"))]
    if (
        not lead
        or not "".join(lead).isascii()
        or (_has_listed_word(lead[:1], "speaker") and _has_listed_word(lead[-1:], "wishes"))
    ):
        return "verb"
    is_file = "." in tokens[start].text or "/" in tokens[start].text
    # In "write a commit parser", the word only says what kind of thing is wanted.
    ends_phrase = not after or any(_has_listed_word(after[:1], name) for name in ("prepositions", "objects", "leading"))
    if _has_listed_word(lead, "making") or (is_file and _has_listed_word(lead, "changing")):
        return "noun" if ends_phrase or is_file else ""
    return (
        "verb"
        if len(lead) == 1 and not _has_listed_word(lead, "determiners") and _has_listed_word(after[:1], "objects")
        else ""
    )


def _is_postponed(sentence: list[Token], clause: list[str]) -> bool:
    """Returns whether a request is put off or cancelled, as in "commit once I have looked" and "commit nothing"."""
    words = [token.folded for token in sentence]
    conditions = [at for at, word in enumerate(words) if is_in_word_list(word, "conditions")]
    awaits_person = any(_has_listed_word(words[at + 1 : at + 3], "self") for at in conditions)
    return _has_listed_word(clause, "postponing") or awaits_person or ("only" in words and bool(conditions))


def _add_verb_objects(request: ActionRequest, following: list[Token], earlier: list[str]) -> ActionRequest:
    groups: list[list[str]] = [[]]
    is_direct = True
    for token in following:
        word = token.folded
        if token.kind in ("stop", "dash") or word in ("then", "but", "so"):
            break
        if token.kind == "comma" or word == "and":
            groups.append([])
        elif is_in_word_list(word, "prepositions") or is_in_word_list(word, "conditions"):
            is_direct = False
        elif any(mark in word.strip(".") for mark in "./_"):
            (request.names if is_direct else request.places).append(word)
        elif is_direct and (len(groups) == 1 or groups[-1] or is_in_word_list(word, "determiners")):
            groups[-1].append(word)
        elif is_direct:
            break  # another verb: "remove the import and run the tests"
        else:
            request.others.append(word)
    for group in groups:
        nouns = [one for one in group if not any(is_in_word_list(one, name) for name in _NOT_NOUNS)]
        request.heads += nouns[-1:]
        request.others += nouns[:-1]
    request.has_object = bool(request.heads or request.names)
    if not request.has_object:  # "that test is obsolete, delete it"
        request.heads = earlier[-12:]
    return request


def _has_listed_word(words: list[str], listed: str) -> bool:
    return any(word in _word_list(listed) for word in words)


@cache
def _word_list(listed: str) -> list[str]:
    return word_lists.parse_phrase_list(_load_lists()[listed])


@cache
def _load_lists() -> dict[str, str]:
    return word_lists.read("requests")
