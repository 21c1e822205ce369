"""Splits a Markdown file into paragraphs, list items and table rows, each with its heading or lead-in."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token

from hardwon.base.text.negation import find_negations
from hardwon.base.text.sentences import sentence_texts
from hardwon.base.text.tokens import tokenise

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
_DECORATION = re.compile(r"^(?:\[[ xX]\]|\[![A-Z]+\]|[^\w`\"'(@.*/~!-])+")
_OWN_ORDER = re.compile(r"(?i)\b(?:always|instead|prefer|must|ask)\b")
# A column that says where or when its row holds, and a cell that is a path or a glob.
_LIMITING_COLUMN = re.compile(
    r"(?i)\b(?:when|where|if|scope|applies|condition|situation|except\w*|folder|director\w+|path|package|branch)s?$"
)
_PLACE = re.compile(r"`?[\w.*@-]*[/*][\w./*{},-]*`?")
_EXCEPTION = re.compile(r"(?i)(?:the (?:only|one) )?except(?:ions?)?\b")
_MAX_CODE = 300  # characters of a code block that are kept with its lead-in


@dataclass
class Passage:
    """A paragraph, list item or table row of a Markdown file.

    `context` is a list item's heading or introduction, or a cell's column title. `heading` is the full path of headings
    above it. A table row has `cells`. `code` is a code block that follows the text, and `opens_list` is set if the text
    introduces a list.
    """

    line: int
    text: str
    context: str = ""
    crossed: bool = False
    heading: str = ""
    cells: tuple[Passage, ...] = ()
    code: str = ""
    opens_list: bool = False

    @property
    def is_conditional(self) -> bool:
        """Returns whether the passage applies only in some cases, as under "When releasing:" or with an exception."""
        has_exception = re.search(r"(?i)\bexceptions?:", self.text)
        return bool(has_exception) or _is_condition(self.context) or any(map(_cell_is_row_condition, self.cells))

    @property
    def sentences(self) -> list[str]:
        return sentence_texts(self.text)

    def prefix_with_heading_directive(self, sentence: str) -> str:
        """Prefixes a sentence with the instruction in its heading: "Run `x`" under "Never" becomes "Never run `x`"."""
        opening = re.split(r"\s[-–—(]|[,;:.]\s", sentence)[0]
        negated = find_negations([token.folded for token in tokenise(opening)])
        if _OWN_ORDER.search(re.sub("`[^`]*`", "", opening)) or any(kind != "denial" for kind, _, _ in negated):
            return sentence
        lowered = sentence[0].lower() + sentence[1:] if sentence[1:2].islower() else sentence
        forbids = _FORBIDS.fullmatch(self.context)
        if forbids or self.crossed or _ARE_FORBIDDEN.fullmatch(self.context):
            return " ".join(filter(None, ["Never", forbids and (forbids["verb"] or "").lower(), lowered]))
        if _ASKS.fullmatch(self.context):
            return f"Ask before {lowered}"
        gate = _GATE.search(self.context)
        if gate and re.match(r"(?i)run\b|`", sentence):
            return f"Before you {gate[1].lower()}, {'run ' if sentence.startswith('`') else ''}{lowered}"
        return sentence


def without_sync_block_and_front_matter(markdown: str) -> str:
    """Returns the text with empty lines in place of its front matter and of the block that `sync` writes."""
    return _SKIPPED.sub(lambda found: "\n" * found[0].count("\n"), markdown)


def split_into_passages(markdown: str) -> list[Passage]:
    """Splits an instruction file into passages. Front matter, comments and Hardwon's own block are left out."""
    tokens = MarkdownIt("commonmark").enable("table").parse(without_sync_block_and_front_matter(markdown))
    found: list[Passage] = []
    headings: dict[str, str] = {}  # by tag, "h1" to "h6"
    lists: list[tuple[str, str]] = []  # for each open list, its context and the text that it stands under
    columns: list[str] = []
    last: Passage | None = None
    for at, token in enumerate(tokens):
        heading = " > ".join(filter(None, [*list(headings.values())[-2:], *(lead_in for _, lead_in in lists)]))
        if token.type.endswith("_list_open"):
            context = lists[-1][0] if lists else next(reversed(headings.values()), "")
            if last and _is_lead_in(last.text):
                context, last.opens_list = _strip_numbering_and_punctuation(last.text), True
            lists.append((context, "".join(last.sentences[-1:]) if last and (last.opens_list or lists) else ""))
        elif token.type.endswith("_list_close"):
            lists.pop()
            last = None
        elif token.type == "heading_open":
            headings = {tag: text for tag, text in headings.items() if tag < token.tag}
            headings[token.tag], last = (
                _strip_numbering_and_punctuation(_inline_text(tokens[at + 1].children or [])),
                None,
            )
        elif token.type == "fence" and last and last.text.endswith((":", "：")):
            last.code = last.code or token.content.strip()[:_MAX_CODE]
        elif token.type == "tr_open" and token.map:
            cells, last = _row_cells(tokens, at), None
            if tokens[at - 1].type == "thead_open":
                columns = [_strip_numbering_and_punctuation(cell) for cell in cells]
            elif any(cells):
                found.append(_table_row_to_passage(token.map[0] + 1, columns, cells, heading))
        elif token.type == "paragraph_open" and token.map:
            for offset, written in _split_into_statements(tokens[at + 1]):
                text = _DECORATION.sub("", written)
                if found and _EXCEPTION.match(text) and not found[-1].cells:
                    found[-1].text = f"{found[-1].text.rstrip('.')}. {text}"
                elif text:
                    context = lists[-1][0] if lists else ""
                    last = Passage(token.map[0] + offset + 1, text, context, written.startswith(_CROSSES), heading)
                    found.append(last)
    return found


def _row_cells(tokens: list[Token], start: int) -> list[str]:
    end = next(at for at in range(start, len(tokens)) if tokens[at].type == "tr_close")
    return [_inline_text(token.children or []).strip() for token in tokens[start:end] if token.type == "inline"]


def _table_row_to_passage(line: int, columns: list[str], written: list[str], heading: str) -> Passage:
    filled = [(column, cell) for column, cell in zip(columns, written, strict=False) if cell]
    cells = [Passage(line, _DECORATION.sub("", cell), column, cell.startswith(_CROSSES)) for column, cell in filled]
    text = " | ".join(f"{column}: {cell}" if column else cell for column, cell in filled)
    return Passage(line, text, heading=heading, cells=tuple(cells))


def _cell_is_row_condition(cell: Passage) -> bool:
    is_place = (
        _PLACE.fullmatch(cell.text)
        and cell.prefix_with_heading_directive(cell.text) == cell.text
        and cell.text[0] != "@"
    )
    return bool(is_place or _is_condition(cell.text) or _LIMITING_COLUMN.search(cell.context))


def _is_condition(text: str) -> bool:
    return bool(_CONDITION.match(text)) and not _GENERAL.search(text)


def _split_into_statements(inline: Token) -> Iterator[tuple[int, str]]:
    """Splits a paragraph into statements.

    A paragraph's lines are joined, except where each is a statement of its own.
    """
    start, text = 0, ""
    for offset, line in enumerate(_inline_text(inline.children or []).split("\n")):
        if text and _OPENS_STATEMENT.match(line) and not _UNFINISHED.search(text):
            yield start, text
            start, text = offset, ""
        text = f"{text} {line}".strip()
    yield start, text


def _inline_text(children: list[Token]) -> str:
    """Returns the plain text of inline Markdown, keeping code spans but dropping emphasis and link targets."""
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


def _is_lead_in(text: str) -> bool:
    return text.endswith((":", "：")) or bool(
        _FORBIDS.fullmatch(_strip_numbering_and_punctuation(text))
        or _ASKS.fullmatch(_strip_numbering_and_punctuation(text))
    )


def _strip_numbering_and_punctuation(text: str) -> str:
    return re.sub(r"^[\W\d]+|\W+$", "", text.replace("’", "'"))
