"""The part of a message that a person wrote: no code blocks, quotations, pasted output or a client's additions."""

from __future__ import annotations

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


def prose(text: str) -> str:
    text = _ends(text).lstrip("\ufeff \t\r\n")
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
        elif not _is_output(line, bare):
            kept.append(bare)
            pasting = opening = _announces_paste(bare)
    return "\n".join(kept)


def _ends(text: str) -> str:
    if len(text) <= HEAD + TAIL:
        return text
    tail = text[-TAIL:].partition("\n")[2]
    skipped_a_fence = text.count("```", HEAD, len(text) - len(tail)) % 2
    return text[:HEAD] + ("\n```\n" if skipped_a_fence else "\n") + tail


def _without_tags(text: str) -> str:
    """Clients wrap what they add in tags such as <task-notification>. One wraps the person's own words."""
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


def _is_output(line: str, bare: str) -> bool:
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


def _announces_paste(line: str) -> bool:
    if not line.endswith((":", "：")):
        return False
    ending = line[-40:-1].lower()
    return any(word in _PASTE_WORDS for word in ending.split()[-2:]) or any(
        sign in ending[-5:] for sign in _PASTE_SIGNS
    )
