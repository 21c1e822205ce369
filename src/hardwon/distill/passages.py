"""The paragraphs and list items of a Markdown file, each with what its heading or lead-in says about it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

_SKIPPED = re.compile(
    r"\A\s*---[ \t]*\n.*?\n---[ \t]*$|<!--\s*hardwon:begin\s*-->.*?(?:<!--\s*hardwon:end\s*-->|\Z)",
    re.DOTALL | re.MULTILINE,
)
_FORBIDS = re.compile(
    r"""(?ix) (?:(?:what|things?|you|agents?|claude|commands?|actions?
        |strictly|absolutely|must|should|to|critical|important):?\ )*
    (?:never|don'?ts?|do\ not|not|avoid|forbidden|prohibited|banned|not\ allowed|nunca|niemals|jamais|禁止(?:事项)?)
    (?:\ (?:ever|to|do|these|this|things|the\ following|list|rules|actions|commands|patterns|practices|operations))*
    (?:\ (?P<verb>use|run|edit|modify|touch|change|commit|create)
        (?:\ (?:these|the\ following|files|commands|manually|directly))*)?"""
)
_ARE_FORBIDDEN = re.compile(
    r"(?i)anti-?patterns|(?:these|the following)(?: \w+)? are (?:\w+ly )?(?:forbidden|prohibited|banned|not allowed)"
    r"(?: (?:in|across) th(?:e|is) \w+)?"
)
_ASKS = re.compile(
    r"(?i)(?:always )?ask (?:me |the user )?(?:first|before\b.{0,12})|(?:requires?|needs?) (?:approval|confirmation)"
)
_GATE = re.compile(
    r"(?i)\bbefore (?:you |every |each |any |a )?(commit|push|finish)(?:t?ing|s)?\W*(?:$|required|always|run|checklist)"
)
_CONDITION = re.compile(r"(?i)(?:when|if|while|during|unless|for|in)\b")
_GENERAL = re.compile(
    r"(?i)\b(?:this (?:repo|project|codebase)|agents?|ai|claude|general|doubt|all|every|code|changes)\b"
)
_OPENS_STATEMENT = re.compile(r"NEVER|ALWAYS|Never|Always|Do\b|Don't|DO\b|Use\b|[@❌✅🚫⛔]")
_UNFINISHED = re.compile(r"(?:[,:]|\b(?:the|a|an|and|or|to|of|in|you|must|should))$")
_CROSSES = ("❌", "🚫", "⛔", "✗", "✘")
_DECORATION = re.compile(r"^(?:\[[ xX]\]|[^\w`\"'(@.*/~!-])+")
_OWN_ORDER = re.compile(r"(?i)\b(?:never|don'?t|do not|no|not|avoid|always|instead|prefer|must|ask)\b")


@dataclass(frozen=True)
class Passage:
    """`context` is the heading, or the line that introduces its list; it is empty for a paragraph."""

    line: int
    text: str
    context: str = ""
    crossed: bool = False

    @property
    def conditional(self) -> bool:
        """Whether it holds only in a case that its context names, such as "When releasing:"."""
        return bool(_CONDITION.match(self.context)) and not _GENERAL.search(self.context)

    def ordered(self, sentence: str) -> str:
        """The sentence with the order that its context gives: "Never run `x`" for "Run `x`" under "Never"."""
        opening = re.split(r"\s[-–—(]|[,;:.]\s", sentence)[0]
        if _OWN_ORDER.search(re.sub("`[^`]*`", "", opening)):
            return sentence
        lowered = sentence[0].lower() + sentence[1:] if sentence[1:2].islower() else sentence
        forbids = _FORBIDS.fullmatch(self.context)
        if forbids or self.crossed or _ARE_FORBIDDEN.fullmatch(self.context):
            return " ".join(filter(None, ["Never", forbids and (forbids["verb"] or "").lower(), lowered]))
        if _ASKS.fullmatch(self.context):
            return f"Ask before {lowered}"
        gate = _GATE.search(self.context)
        if gate and re.match(r"(?i)run\b|`", sentence):
            return f"Before you {gate[1].lower()}, {'run ' * sentence.startswith('`')}{lowered}"
        return sentence


def passages(markdown: str) -> Iterator[Passage]:
    """Front matter, code blocks, comments and Hardwon's own block are left out."""
    markdown = _SKIPPED.sub(lambda found: "\n" * found[0].count("\n"), markdown)
    tokens = MarkdownIt("commonmark").enable("table").parse(markdown)
    heading = last = ""
    contexts: list[str] = []
    for before, token in pairwise(tokens):
        if before.type.endswith("_list_open"):
            contexts.append(_label(last) if _introduces(last) else contexts[-1] if contexts else heading)
        if token.type.endswith("_list_close"):
            contexts.pop()
            last = ""
        if token.type != "inline" or not token.map:
            continue
        if before.type == "heading_open":
            heading, last = _label(_plain(token.children or [])), ""
        elif before.type == "paragraph_open":
            for offset, written in _statements(token):
                last = _DECORATION.sub("", written)
                if last:
                    context = contexts[-1] if contexts else ""
                    yield Passage(token.map[0] + offset + 1, last, context, written.startswith(_CROSSES))


def _statements(inline: Token) -> Iterator[tuple[int, str]]:
    """A paragraph's lines are joined, except where each is a statement of its own."""
    start, text = 0, ""
    for offset, line in enumerate(_plain(inline.children or []).split("\n")):
        if text and _OPENS_STATEMENT.match(line) and not _UNFINISHED.search(text):
            yield start, text
            start, text = offset, ""
        text = f"{text} {line}".strip()
    yield start, text


def _plain(children: list[Token]) -> str:
    """The text with its code spans, less emphasis and the targets of links."""
    written = {"softbreak": "\n", "hardbreak": "\n", "html_inline": "", "image": ""}
    parts = []
    for child in children:
        if child.type == "code_inline":
            parts.append(f"`{child.content}`")
        elif child.type in ("strong_open", "strong_close") and child.markup == "__":
            parts.append("__")  # far likelier `__init__.py` than emphasis
        else:
            parts.append(written.get(child.type, child.content))
    return "".join(parts)


def _introduces(text: str) -> bool:
    return text.endswith((":", "：")) or bool(_FORBIDS.fullmatch(_label(text)) or _ASKS.fullmatch(_label(text)))


def _label(text: str) -> str:
    return re.sub(r"^[\W\d]+|\W+$", "", text.replace("’", "'"))
