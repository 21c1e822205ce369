"""Splits text into words, quotations and punctuation, each with its position.

It uses no regular expression, because compiling one would cost the prompt hook more than reading the prompt does.
"""

from __future__ import annotations

from hardwon.base.text.word_lists import fold_without_apostrophes, is_written_without_spaces

_LONGEST_QUOTE = 1000
_CLOSING = {"`": "`", '"': '"', "“": "”", "„": "“", "«": "»", "「": "」", "'": "'"}
_PUNCTUATION = {
    **dict.fromkeys(",，、", "comma"),
    **dict.fromkeys(":：", "colon"),
    **dict.fromkeys("(（", "open"),
    **dict.fromkeys(")）", "close"),
    **dict.fromkeys(";；…—–→", "dash"),
    **dict.fromkeys("\n。！？", "stop"),
    **dict.fromkeys('`"“”„«»「」¡¿', ""),  # dropped, unless they enclose something
}
_ENDS_WORD = {ord(char): " " for char in [*_PUNCTUATION, *"!?\t\r\f\v\x1c\x1d\x1e\x1f"] if char != ":"}
_DASHES = ("-", "--", "->", "=>")
_ABBREVIATIONS = ("e.g.", "i.e.", "etc.", "vs.", "z.b.")
_MACROS = ("dbg", "todo", "panic", "unimplemented", "unreachable", "println", "eprintln")
_ELIDED = ("c", "d", "j", "l", "m", "n", "s", "qu")


class Token:
    """A piece of a text, with its place.

    `kind` is one of:

    word    also a path, a flag, `print()`, an emoji, or one character of Chinese, Japanese or Korean
    code    text in backticks               quote   text in quotation marks
    stop    the end of a sentence           dash    a weaker break, such as a semicolon
    dot     a lone full stop, as in "git add ."
    comma, colon, open, close
    """

    __slots__ = ("end", "kind", "start", "text")

    def __init__(self, kind: str, text: str, start: int) -> None:
        self.kind = kind
        self.text = text
        self.start = start
        self.end = start + len(text)

    @property
    def folded(self) -> str:
        return fold_without_apostrophes(self.text)


def tokenise(text: str) -> list[Token]:
    gaps = _blank_non_word_characters(text)
    tokens = []
    at = 0
    while at < len(text):
        if text[at] == " ":
            at += 1
            continue
        kind, end = (
            _read_quotation(text, at)
            or _read_punctuation(text, at)
            or ("word", _word_end(text, at, gaps.find(" ", at)))
        )
        if kind:
            tokens.append(Token(kind, text[at:end], at))
        at = end
    return tokens


def _blank_non_word_characters(text: str) -> str:
    """Returns the text with a space in place of each character that cannot continue a word."""
    table = _ENDS_WORD
    if not text.isascii():
        table = table | {
            ord(char): " " for char in set(text) if char.isspace() or is_written_without_spaces(char) or _is_emoji(char)
        }
    return text.translate(table) + " "


def _is_emoji(char: str) -> bool:
    return "\u2190" <= char < "\u2c00" or "\U0001f000" <= char < "\U00020000" or char in "\ufe0f\u200d"


def _read_quotation(text: str, at: int) -> tuple[str, int] | None:
    mark = text[at]
    if mark not in _CLOSING or (mark == "'" and at and (text[at - 1].isalnum() or text[at - 1] == "'")):
        return None
    for closing in ("``", "`") if text.startswith("``", at) else (_CLOSING[mark],):
        start = at + len(closing)
        close = text.find(closing, start + (closing == "``"), at + _LONGEST_QUOTE)
        end = close + len(closing)
        if close > start and "\n" not in text[at:close] and not (mark == "'" and text[end : end + 1].isalnum()):
            return "code" if mark == "`" else "quote", end
    return None


def _read_punctuation(text: str, at: int) -> tuple[str, int] | None:
    char = text[at]
    if char.isalnum():
        return None
    if char in ".!?":
        return _read_sentence_end(text, at)
    if char == ":" and text[at + 1 : at + 2].isalnum() and not text[at - 1 : at].strip():
        return None  # ":latest"
    if char in _PUNCTUATION:
        return _PUNCTUATION[char], at + 1
    if char.isspace() or char in "\ufe0f\u200d\ufeff":
        return "", at + 1
    first = text[at : at + 3].split()[0]
    return ("dash", at + len(first)) if first in _DASHES and not text[at - 1 : at].strip() else None


def _read_sentence_end(text: str, at: int) -> tuple[str, int] | None:
    """Reads the punctuation that ends a sentence. None if the marks begin a word, as in ".env" and "!important"."""
    end = at
    while end < len(text) and text[end] in ".!?":
        end += 1
    marks, following = text[at:end], text[end : end + 1]
    is_apart = not text[at - 1 : at].strip()
    if not following.strip() or not following.isascii() or following in ")]\"',;*":
        if marks == "." and is_apart and at:
            return None if following == "*" else ("dot", end)
        return "dash" if marks.startswith("..") and "?" not in marks else "stop", end
    if text.startswith("!important", at) or (marks in (".", "..") and not _follows_a_word(text, at)):
        return None
    return "stop" if "?" in marks else "dash", end


def _follows_a_word(text: str, at: int) -> bool:
    return text[at - 1 : at].isalnum() and not is_written_without_spaces(text[at - 1])


def _word_end(text: str, at: int, gap: int) -> int:
    """Finds where a word ends. `gap` is the first character from `at` on that cannot continue a word."""
    if gap == at:
        return at + len("!important") if text[at] == "!" else at + 1
    word = text[at:gap]
    if text[gap : gap + 1] == " " and word.isalpha():
        return gap
    head, apostrophe, rest = word.replace("’", "'").partition("'")
    if apostrophe and head.lower() in _ELIDED and (rest[:1].isalpha() or text[at + len(head) + 1 :][:1] == "`"):
        return at + len(head) + 1  # French: "n'utilise"
    if word.rstrip(":").lower() in _ABBREVIATIONS:
        return at + len(word.rstrip(":"))
    if word.count("{") > word.count("}") and text[gap : gap + 1] == ",":
        close = text.find("}", gap, gap + 60)
        if close > 0 and text[gap:close].replace(",", "").isalnum():
            return close + 1  # "*.{ts,tsx}"
    if end := _end_of_function_call(text, word, gap):
        return end
    before_ellipsis = word.partition("...")[0]
    if before_ellipsis[-1:].isalpha():
        word = before_ellipsis
    if word.endswith((".**", ":**", ".'", ".]")):  # the sentence ends inside emphasis or quotes
        word = word.rstrip("*']")
    return at + (len(word.rstrip(".:")) or len(word))


def _end_of_function_call(text: str, name: str, gap: int) -> int:
    """Returns the end of "print()", "os.exit(1)" or "dbg!", or 0 if the name is not called."""
    start = gap + (text[gap : gap + 1] == "!")
    if text[start : start + 1] == "(" and _has_only_word_characters(name, "_.:"):
        close = text.find(")", start, start + 60)
        if close > 0 and (
            text[start + 1 : close] == "..." or _has_only_word_characters(text[start + 1 : close], "_'\"")
        ):
            return close + 1
    return start if start > gap and name in _MACROS else 0


def _has_only_word_characters(text: str, signs: str) -> bool:
    return all(char.isalnum() or char in signs for char in text)
