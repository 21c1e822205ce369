"""Derives a rule's title, body and type from a sentence."""

from __future__ import annotations

import re

from hardwon.inbox.grammar.vocabulary import EVERYDAY, PROGRAMS, THINGS, VERBS, Token, object_tokens, tokens_tagged

MAX_TITLE = 100
_ORDERS = ("not", "banned", "rather", "always", "must", "only", "prefer", "check", "replace")
# Lead-ins that can be the order itself, as in "note the ticket number".
_ALSO_ORDERS = ("remember", "note", "look", "listen", "wait", "rule", "warning", "critical", "important")
_DASHES = ("—", "–", "-", "--")
_TRIM = " \t\n,;:.!，。；：！—–-"


def title_and_body(sentence: str, tokens: list[Token], at: int = -1) -> tuple[str, str]:
    """Splits a sentence into a title, which is the enforced or commanding part, and a body with the rest."""
    parts = _split_sentences_and_reasons(tokens)
    if not parts:
        return " ".join(sentence.split())[:MAX_TITLE], ""
    stated = [part for part in parts if part[0].tag != "because"]
    orders = [part for part in stated if tokens_tagged(part, *_ORDERS)] or [
        part for part in stated if part[0].tag in VERBS
    ]
    enforced = [part for part in stated if part[0].start <= at < part[-1].end and object_tokens(part)]
    chosen = next(iter(enforced + orders), parts[0])
    while chosen[-1].tag in ("lead", "comma", "colon") and len(chosen) > 1:
        chosen = chosen[:-1]
    title = " ".join(sentence[chosen[0].start : chosen[-1].end].split())
    before = sentence[parts[0][0].start : chosen[0].start] if parts[0][0] is not chosen[0] else ""
    after = sentence[chosen[-1].end :] if parts[-1][0] is not chosen[0] else ""
    if len(title) > MAX_TITLE:
        end = max(
            (one.end for one in chosen if one.end - chosen[0].start < MAX_TITLE), default=chosen[0].start + MAX_TITLE
        )
        cut = " ".join(sentence[chosen[0].start : end].split())[:MAX_TITLE].rstrip(_TRIM)
        return _capitalised(cut, chosen[0]) + "…", sentence[parts[0][0].start :].strip()
    body = [_as_sentence(text) for text in (before, after) if text.strip(_TRIM)]
    return _capitalised(title, chosen[0]), " ".join(body)


def rule_type_from_tokens(tokens: list[Token]) -> str:
    """Chooses MUST, NEVER, CHECK or PREFER by the first word that says how firm the rule is. "A, not B" is NEVER."""
    for token in tokens:
        if token.tag in ("prefer", "soft"):
            return "PREFER"
        if token.tag in ("not", "banned", "rather", "replace", "ousts"):
            return "NEVER"
        if token.tag == "check":
            return "CHECK"
        if token.tag == "because" and token is not tokens[0]:
            break
        if token.tag == "always":
            following = tokens[tokens.index(token) + 1 :][:2]
            return (
                "CHECK"
                if tokens_tagged(following, "check")
                else "PREFER"
                if tokens_tagged(following, "prefer")
                else "MUST"
            )
    return "MUST"


def _split_sentences_and_reasons(tokens: list[Token]) -> list[list[Token]]:
    """Splits tokens into sentences and "because" clauses, dropping introductions such as "from now on"."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for at, token in enumerate(tokens):
        depth = max(0, depth + (token.tag == "open") - (token.tag == "close"))
        ahead = tokens[at + 1 : at + 3]
        reason = (
            token.tag == "comma"
            and bool(object_tokens(parts[-1]) or tokens_tagged(parts[-1], *_ORDERS))
            and _starts_a_reason(ahead)
        )
        # In "`a.lock` — generated, don't edit", the name before the dash is the subject of the rest.
        follows_name = token.text in _DASHES and len(parts[-1]) == 1 and parts[-1][0].literal
        if not depth and ((token.tag == "stop" and not follows_name) or reason):
            parts.append([])
        elif not depth and token.tag == "because" and parts[-1]:
            parts.append([token])
        elif parts[-1] or not _is_introductory_token(token, ahead):
            parts[-1].append(token)
    return [part for part in parts if part]


def _starts_a_reason(ahead: list[Token]) -> bool:
    return bool(ahead) and (ahead[0].tag == "subject" or (ahead[0].tag == "it" and ahead[-1].tag not in THINGS))


def _is_introductory_token(token: Token, ahead: list[Token]) -> bool:
    if token.tag == "lead":
        return token.folded not in _ALSO_ORDERS or bool(tokens_tagged(ahead[:1], "comma", "colon", "stop", *_ORDERS))
    return token.tag in ("comma", "colon", "and") or (token.tag == "but" and token.text.isascii())


def _capitalised(text: str, first: Token) -> str:
    return text if first.literal else text[:1].upper() + text[1:]


def _as_sentence(text: str) -> str:
    text = text.lstrip(_TRIM).rstrip(" \n,;:，；：—–-")
    if re.match(r"[a-zà-ÿ']+ ", text) and text.split()[0] not in PROGRAMS - EVERYDAY:
        text = text[0].upper() + text[1:]
    return text if text[-1] in ".!?。！？" or ord(text[-1]) > 0x3000 else f"{text}."
