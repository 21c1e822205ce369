"""Splits a message into sentences, leaving out code blocks, quotations and pasted output."""

from __future__ import annotations

from hardwon.base.text.tokens import Token, tokenise

_QUESTION_WORDS = ("why", "what", "whats", "how", "hows", "when", "where", "who", "which")
_AUXILIARIES = (
    *("should", "shall", "must", "may", "can", "could", "would", "do", "does", "did"),
    *("is", "are", "was", "were", "have", "has"),
)
_SUBJECTS = ("we", "i", "you", "they", "it", "there")
_ORDERS = (("do", "it"), ("dont", "you"), ("have", "it"))
_MUSINGS = ("why ", "what if ", "what about ", "how about ", "i wonder ", "i was wondering ", "not sure ")
_OPENERS = ("so", "and", "but", "also", "ok", "okay", "hey", "hmm", "well", "btw", "wait", "actually", "oh", "please")
_REQUESTS = tuple(f" {verb} {you} " for verb in ("can", "could", "would", "will") for you in ("you", "u"))
_INQUIRIES = ("tell", "explain", "say", "check", "see", "find", "think", "recommend")
_TAGS = ("ok", "okay", "alright", "please", "will you", "got it", "understood", "vale", "verstanden", "d accord")
HEAD, TAIL = 12_000, 4_000  # People write before or after a long paste, not inside it.
_OURS = "[Hardwon]"
_MACHINE_OPENINGS = (
    _OURS,
    "This session is being continued from",
    "Another language model started to solve",
    "Your task is to create a detailed summary",
    "Caveat: The messages below",
    "Base directory for this skill",
    "Implement the following plan:",
    "Stop hook feedback",
    "# AGENTS.md instructions",
    "The user doesn't want to proceed",
    "Summary:\n1.",
)
_OUTPUT_OPENINGS = (
    *(">", "$ ", "|", "//", "/*", "@@", "+++", "diff --git", "⎿", "⏺", "●", "✖", "✗", "✓", "×", "❯", "│", "[Request "),
    *("╭", "╰", "┌", "└", "├", "+  ", "+\t", "-\t"),
    *("npm ERR", "npm error", "npm warn", "npm WARN"),
    *('File "', "Traceback (", "E  ", "PS ", "Caused by:", "Uncaught ", _OURS),
)
_LEVELS = frozenset(("ERROR", "WARN", "WARNING", "INFO", "DEBUG", "TRACE", "FATAL", "FAIL", "FAILED", "PASS", "PASSED"))
_LABELS = ("error:", "warning:", "exception:", "fatal:", "hint:", "remote:", "help:", "panic:", "usage:", "deprecated:")
_PASTE_WORDS = (
    *("output", "log", "logs", "error", "errors", "trace", "traceback", "warning", "warnings", "says", "said", "wrote"),
    *("prints", "printed", "got", "get", "console", "terminal", "salida", "dice", "saída", "erro", "diz", "ausgabe"),
    *("fehler", "fehlermeldung", "sortie", "erreur"),
)
_PASTE_SIGNS = ("报错", "日志", "输出", "错误", "エラー", "ログ")
_BLOCK_TAGS = frozenset(("summary", "analysis", "instructions", "context", "output", "log", "error", "code", "pre"))


def sentences(text: str) -> list[list[Token]]:
    """Splits a text into sentences, each a list of tokens with its closing punctuation. A line break also ends one."""
    found: list[list[Token]] = [[]]
    for token in tokenise(text):
        if found[-1] and found[-1][-1].kind == "dot" and token.text.istitle():
            found.append([token])
        elif token.kind != "stop":
            found[-1].append(token)
        elif found[-1]:
            found[-1].append(token)
            found.append([])
    return [sentence for sentence in found if sentence]


def sentence_texts(text: str) -> list[str]:
    """Splits a paragraph into sentences, as strings.

    A semicolon also ends one; punctuation inside brackets does not.
    """
    ends, depth = [0], 0
    for token in tokenise(text):
        depth = max(0, depth + (token.kind == "open") - (token.kind == "close"))
        if not depth and (token.kind in ("stop", "dot") or token.text in (";", "；")):
            ends.append(token.end)
    parts = (text[start:end].strip() for start, end in zip(ends, [*ends[1:], len(text)], strict=True))
    return [part for part in parts if part]


def is_question(sentence: list[Token]) -> bool:
    """Returns whether a sentence asks for information. Requests such as "could you commit it?" do not count."""
    words = [token.folded for token in sentence if token.kind not in ("stop", "dash")]
    text = f" {' '.join(words)} "
    requests = [text.partition(one) for one in _REQUESTS if one in text]
    if any(not before.endswith(_QUESTION_WORDS) and not rest.startswith(_INQUIRIES) for before, _, rest in requests):
        return False
    if "," in words and text.rpartition(",")[2].strip() in _TAGS:
        return False
    while words and words[0] in (*_OPENERS, ","):
        del words[0]
    if not words:
        return False
    if sentence[-1].kind == "stop" and not {"?", "？"}.isdisjoint(sentence[-1].text):
        return True
    if " ".join([*words, ""]).startswith(_MUSINGS) or "".join(words).endswith(("吗", "ですか", "ますか")):
        return True
    # The verb comes before its subject, so this is a question even with no question mark. "Do it" is an order.
    verb, subject = [*words[words[0] in _QUESTION_WORDS :], "", ""][:2]
    return verb.removesuffix("nt") in _AUXILIARIES and subject in _SUBJECTS and (words[0], subject) not in _ORDERS


def extract_prose(text: str) -> str:
    text = _keep_head_and_tail(text).lstrip("\ufeff \t\r\n")
    if text.startswith(_MACHINE_OPENINGS):
        return ""
    kept = []
    fenced = pasting = opening = False
    for line in _without_tags(text).splitlines():
        bare = line.strip()
        if bare.count("```") % 2 or bare.startswith("~~~"):
            if not fenced:
                kept.append(bare.partition("```")[0].strip("~"))
            fenced, pasting, opening = not fenced, False, False
        elif not bare:
            pasting = opening
        elif fenced or pasting:
            opening = False
        elif not _looks_like_program_output(line, bare):
            kept.append(bare)
            pasting = opening = _introduces_pasted_text(bare)
    return "\n".join(kept)


def _keep_head_and_tail(text: str) -> str:
    if len(text) <= HEAD + TAIL:
        return text
    tail = text[-TAIL:].partition("\n")[2]
    skipped_a_fence = text.count("```", HEAD, len(text) - len(tail)) % 2
    return text[:HEAD] + ("\n```\n" if skipped_a_fence else "\n") + tail


def _without_tags(text: str) -> str:
    """Removes the blocks that clients add in tags such as <task-notification>, keeping the person's own words."""
    text = text.replace("<user_query>", "").replace("</user_query>", "")
    kept, start, at = [], 0, 0
    while (at := text.find("<", at)) >= 0:
        name = text[at + 1 : at + 60].partition(">")[0].partition(" ")[0]
        if name in _BLOCK_TAGS or (not name.isalnum() and name.replace("-", "_").isidentifier()):
            close = text.find(f"</{name}>", at)
            # Unclosed and within a line, it is a placeholder, as in "git push <my-branch>".
            if close >= 0 or at == 0 or text[at - 1] == "\n":
                kept.append(text[start:at])
                start = at = close + len(name) + 3 if close >= 0 else len(text)
                continue
        at += 1
    return "\n".join([*kept, text[start:]])


def _looks_like_program_output(line: str, bare: str) -> bool:
    if bare.startswith(_OUTPUT_OPENINGS) or bare.endswith(("{", "}", ");", "];", "};")):
        return True
    if line.startswith(("    ", "\t")) and not (bare[0] in "-*•" or bare[0].isdigit()):
        return True
    opening = bare.split(None, 3)[:3]
    for word in opening:
        stamped = word.count(":") >= 2 or (word.count("-") == 2 and word.lstrip("[")[:4].isdigit())
        if (stamped and any(map(str.isdigit, word))) or word.endswith("):"):
            return True
    first = opening[0]
    if first.lower().endswith(_LABELS) or first.strip("[]:") in _LEVELS:
        return True
    if len(opening) > 1 and opening[1].strip("[]:") in _LEVELS and not first.isalpha():
        return True
    return "`" not in bare and sum(map(bare.count, "{}[]()=;<>\\")) > max(6, len(bare) // 8)


def _introduces_pasted_text(line: str) -> bool:
    if not line.endswith((":", "：")):
        return False
    ending = line[-40:-1].lower()
    return any(word in _PASTE_WORDS for word in ending.split()[-2:]) or any(
        sign in ending[-5:] for sign in _PASTE_SIGNS
    )
