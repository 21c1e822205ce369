"""Drafts rules from an instruction file and the files that it imports, and lists lines that need a model's draft.

A dropped passage is never drafted, while a needless one costs a model only a few tokens. So a passage is dropped only
if it is in English and plainly a description.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from hardwon.base import files
from hardwon.base.errors import BadInput
from hardwon.base.rule import MATCHING, Rule
from hardwon.inbox.detect.cue_sentences import detect_language
from hardwon.inbox.documents.instruction_files import MAX_BYTES, folder_governed_by_file, is_vendored
from hardwon.inbox.documents.passages import Passage, split_into_passages
from hardwon.inbox.drafting.draft import limit_to_folder
from hardwon.inbox.grammar import draft_rule

MAX_FILES = 50
_IMPORT = re.compile(r"(?<![^\s(])@([^\s`]+)")
_CODE = re.compile(r"`[^`]*`")
_PROSE = ("", ".md", ".mdc", ".mdx", ".markdown", ".txt")
# Read by the line, since Cursor takes `globs: **/*`, which is not YAML.
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n---", re.DOTALL)
_GLOBS = re.compile(r"(?im)^(?:globs|paths|applyTo):(.*(?:\n\s*- .*)*)")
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
_CODE_SPAN = re.compile(r"`[^`]*`")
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


@dataclass
class DraftedLine:
    """A passage of an instruction file, with the `rules` drafted from it.

    `is_pending` is set if it may state a rule that the grammar cannot draft.
    """

    file: Path
    folder: str
    passage: Passage
    rules: list[Rule]
    is_pending: bool


@dataclass
class ParsedInstructions:
    """The parsed lines of an instruction file and of the files that it imports.

    `named` holds every imported path, even missing ones, so that a change to any of them can be detected.
    """

    lines: list[DraftedLine] = field(default_factory=list)
    files: dict[Path, str] = field(default_factory=dict)  # each with the folder that it governs
    named: list[Path] = field(default_factory=list)


def draft_rules_from_file(path: Path, root: Path) -> ParsedInstructions:
    """Reads the rules in an instruction file and its imports, in order and without repeats.

    Raises BadInput if `path` cannot be read, but not if an import cannot.
    """
    found, root = ParsedInstructions(), root.resolve()
    path = path.parent.resolve() / path.name
    _read_with_imports(path, _folder_governed_by(path, root), root, (root, path.parent), found)
    seen: set[str] = set()
    for line in found.lines:
        keyed = {repr([rule.fields.get(name) for name in MATCHING if name != "examples"]): rule for rule in line.rules}
        line.rules = [rule for key, rule in keyed.items() if key not in seen]
        seen.update(keyed)
    return found


def _read_with_imports(
    path: Path, folder: str, root: Path, allowed: tuple[Path, ...], found: ParsedInstructions
) -> None:
    try:
        text = files.read_text(path, MAX_BYTES, "an instruction file")
    except OSError as error:
        raise BadInput.in_file("unreadable", path, 0, str(error.strerror)) from None
    found.files[real := path.resolve()] = folder
    globs = _front_matter_globs(text)
    for passage in split_into_passages(text):
        if globs:
            passage.heading = " > ".join(filter(None, [f"For the files {globs}", passage.heading]))
        found.lines.append(draft_rules_for_passage(real, folder, passage, can_draft=not globs))
        for name in _IMPORT.findall(_CODE.sub("", passage.text)):
            found.named.append(named := path.parent / name.rstrip(".,;:)"))
            imported = _importable_path(named, allowed)
            if not imported or imported in found.files or len(found.files) >= MAX_FILES:
                continue
            if not (imported.is_relative_to(root) and is_vendored(imported.relative_to(root).as_posix())):
                try:
                    _read_with_imports(
                        imported, max(folder, _folder_governed_by(imported, root), key=len), root, allowed, found
                    )
                except BadInput:
                    continue  # `@logo.png` or a huge `@data.json` is no reason to give up on the rest


def _folder_governed_by(path: Path, root: Path) -> str:
    return folder_governed_by_file(path.relative_to(root).as_posix()) if path.is_relative_to(root) else ""


def _front_matter_globs(text: str) -> str:
    """Returns the globs in the front matter of a Cursor, Claude Code or Copilot rule file, or empty if it has none."""
    head = _FRONT_MATTER.match(text)
    given = _GLOBS.search(head[1]) if head and not re.search(r"(?im)^alwaysApply: *true", head[1]) else None
    globs = re.sub(r"\n\s*- ", ", ", given[1]).strip(" ,[]\"'") if given else ""
    return "" if globs in ("*", "**", "**/*") else globs


def _importable_path(path: Path, allowed: tuple[Path, ...]) -> Path | None:
    try:
        real = path.resolve()
        is_prose = real.suffix.lower() in _PROSE and not real.name.startswith(".")
        return real if is_prose and any(map(real.is_relative_to, allowed)) and real.is_file() else None
    except (OSError, RuntimeError, ValueError):  # a name that is too long, a loop of links, a NUL
        return None


def draft_rules_for_passage(file: Path, folder: str, passage: Passage, can_draft: bool) -> DraftedLine:
    parts = passage.cells or (passage,)
    drafted = [one for part in parts for one in _draft_rules(part)] if can_draft and not passage.is_conditional else []
    rules = [one for rule, _ in drafted if (one := limit_to_folder(rule, folder))]
    if not rules or len(rules) < len(drafted):
        return DraftedLine(file, folder, passage, rules, bool(drafted) or may_state_rule(passage, passage.sentences))
    used = {sentence for _, sentences in drafted for sentence in sentences}
    rest = [sentence for part in parts for sentence in part.sentences if sentence not in used]
    is_pending = any(map(is_firmly_worded, rest)) if passage.cells else may_state_rule(passage, rest)
    return DraftedLine(file, folder, passage, rules, is_pending)


def _draft_rules(passage: Passage) -> Iterator[tuple[Rule, list[str]]]:
    """Yields a rule for each sentence that can be enforced, with the sentences that it covers.

    A sentence is read with those after it, which may hold its exceptions.
    """
    sentences = passage.sentences
    enforced = cache(_enforceable_rule)  # each sentence is also read as its neighbours' context
    for at, sentence in enumerate(sentences):
        first = passage.prefix_with_heading_directive(sentence) if at == 0 else sentence
        own = enforced(first)
        following = [one for one in sentences[at + 1 : at + 3] if not enforced(one)]
        rule: Rule | None
        if own and at and any(pattern.startswith("* ") for pattern in own.command):
            rule = enforced(f"{sentences[at - 1]} {sentence}") or own  # that may say whose flag it is
        elif own:
            rule = enforced(" ".join([first, *following]))
        else:
            # "`dist/` is generated. Do not edit it."
            pair = " ".join(sentences[at - 1 : at + 1]) if at and not enforced(sentences[at - 1]) else ""
            rule = enforced(pair)
        if rule:
            beside = [*sentences[at - 1 : at], *following]
            yield rule, [sentence, *(one for one in beside if not is_firmly_worded(one))]


def _enforceable_rule(text: str) -> Rule | None:
    rule = draft_rule(text) if text.strip() else None
    return rule if rule and not rule.is_advice and rule.enforce != "remind" else None


def is_firmly_worded(sentence: str) -> bool:
    return bool(_FIRM.search(_mask_code(sentence)))


def may_state_rule(passage: Passage, sentences: list[str]) -> bool:
    """Returns whether any of these sentences of the passage might state a rule."""
    if not sentences or (passage.opens_list and len(passage.sentences) == 1):
        return False  # a lead-in is part of its items' heading
    if not passage.code and all(word.startswith("@") for word in passage.text.split()):
        return False
    if passage.code and len(sentences[-1].split()) > _LABEL_WORDS:
        return True  # the block often holds the step that the sentence leads to
    if passage.crossed or any(_FIRM.search(text) or _DIRECTING.search(text) for text in map(_mask_code, sentences)):
        return True
    under = " ".join(passage.heading.split(" > ")[-2:] if passage.context else passage.heading.split(" > ")[-1:])
    if is_firmly_worded(passage.context) or _NORMATIVE_HEADING.search(_mask_code(under)):
        return True
    if detect_language(re.findall(r"\w+", _mask_code(passage.text).lower())) != "en":
        return True
    if passage.cells:
        return any(_ORDER.match(cell.text) and "`" in cell.text for cell in passage.cells)
    return any(map(_may_be_instruction, sentences))


def _may_be_instruction(sentence: str) -> bool:
    if opening := _CONDITION.match(sentence):
        sentence = sentence[opening.end() :]
    if label := _LABEL.match(sentence):
        return bool(_ORDER.match(sentence) or _ORDER.match(sentence, label.end()))
    return bool(_ORDER.match(sentence)) or (len(sentence.split()) > 2 and not _DESCRIBING.match(sentence))


def _mask_code(text: str) -> str:
    return _CODE_SPAN.sub("`", text).replace("’", "'")
