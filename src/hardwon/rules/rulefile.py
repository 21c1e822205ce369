"""Reads and writes a rule as a Markdown file, and redacts the secrets in one."""

import os
import re
from pathlib import Path
from typing import Any

from hardwon.base.errors import BadInput, typo_warning
from hardwon.base.field_table import FIELDS
from hardwon.base.names import slugify
from hardwon.base.rule import DEFAULTS, MATCHERS, MATCHING, Rule
from hardwon.base.strings import first_conflict_marker_line
from hardwon.guard.secrets import redact, redact_json, secrets_in
from hardwon.guard.secrets.cues import HIDDEN
from hardwon.rules import fields, frontmatter

MAX_BYTES = 256 * 1024
_ONLY_RANKING = ("created", "confidence", "priority")  # no reason to stop enforcing a rule
_STRAY_FIELD = re.compile(r"(?im)^(enforce|command|paths|content|requires|match):")
_STRAY_LEVEL = re.compile(r"(?im)^[ \t>]*(enforce):[ \t]*(?:deny|ask|remind|warn)\b")
_CODE_FENCE = re.compile(r"\s*(`{3,}|~{3,})[\w ]*\n(?=\s*(?:---|#))")
_HEADING = re.compile(r"\s*#{1,6}(?:[ \t\xa0]+|$)(.*)", re.M)
_HTML_COMMENTS = re.compile(r"(?:\s*<!--.*?-->)+", re.S)
_FIRST_LINE = re.compile(r"\s*(.*)(?:\n[=-]{3,}[ \t]*$)?", re.M)
PATTERNS = (*MATCHERS, "unless")
DROPPED = "Its pattern was a secret, so the pattern was removed and the rule is advice."
_LONG_SECRET = 16  # characters
_SHORTEST_REST = 6  # letters and digits that must remain of a regex


class FileLayout:
    """Locates the front matter (`source`), title and body of a rule file. Raises MalformedYaml.

    The whole file may be in a code fence, and a heading or an HTML comment may come before the front matter.
    """

    def __init__(self, text: str) -> None:
        text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
        self._prefix = self._suffix = ""
        if (fence := _CODE_FENCE.match(text)) and (inside := text.rstrip()).endswith("\n" + fence[1]):
            end = len(inside) - len(fence[1])
            self._prefix, text, self._suffix = fence[0], text[fence.end() : end], text[end:]
        above = _HTML_COMMENTS.match(text) or _HEADING.match(text)
        opening = frontmatter.OPENING.match(text, above.end() if above else 0)
        closing = opening and frontmatter.CLOSING.search(text, opening.end())
        if opening and not above and not closing:
            raise frontmatter.MalformedYaml(self._prefix.count("\n") + 1, "the front matter has no closing ---")
        self._above = self.source = self._closing = ""
        self._below = text
        # Below a heading, two lines of --- can also be horizontal rules in prose.
        if opening and closing and (not above or _looks_like_fields(text[opening.end() : closing.start()])):
            self._above, self.source = text[: opening.end()], text[opening.end() : closing.start()]
            self._closing, self._below = closing[0], text[closing.end() :]
        self.front = frontmatter.FrontMatter(self.source, (self._prefix + self._above).count("\n"))
        self.title, self._title_at, self._body_at = self._find_title()
        self.body = self._below[self._body_at :].strip()

    def render_with(self, source: str, title: str, body: str, afresh: bool = False) -> str:
        """Rebuilds the file's text with new front matter, title and body.

        `afresh` writes the title as a new heading.
        """
        above, head, rest = self._above, self._below[: self._body_at], self._below[self._body_at :]
        if body != self.body:
            gap = "\n" if above and not head else "\n\n"
            rest = rest.replace(self.body, body, 1) if self.body and body else f"{gap}{body}\n" if body else "\n"
        if heading := _HEADING.match(above):
            above = above[: heading.start(1)] + title + above[heading.end(1) :] if title != self.title else above
        elif afresh or (title != self.title and not head):
            head, rest = f"# {title}\n", f"\n{body}\n" if body else ""
        elif title != self.title:
            head = head[: self._title_at] + head[self._title_at :].replace(self.title, title, 1)
        front = (
            above + source + self._closing.rstrip("\n") + "\n" if above else (f"---\n{source}---\n" if source else "")
        )
        return self._prefix + front + head + rest + self._suffix

    def _find_title(self) -> tuple[str, int, int]:
        """Returns the title, and where it and the body start below the front matter."""
        if heading := _HEADING.match(self._above):
            return heading[1].strip(), 0, 0
        comments = _HTML_COMMENTS.match(self._below)
        start = comments.end() if comments else 0
        if heading := _HEADING.match(self._below, start):
            return heading[1].strip(), heading.start(1), heading.end()
        for key in ("title", "description"):
            if isinstance(given := self.front.fields.get(key), str) and given.strip():
                return " ".join(given.split()), 0, 0
        first = _FIRST_LINE.match(self._below, start)
        assert first
        return first[1].strip(), first.start(1), first.end()


def read(path: str | os.PathLike[str], slug: str, name: str = "") -> tuple[Rule, list[str]]:
    """Reads a rule file, and returns the rule and any warnings. Raises BadInput with the file and line."""
    return parse(read_text(path, name), slug, name or os.fspath(path))


def read_text(path: str | os.PathLike[str], name: str = "") -> str:
    """Reads a rule file, keeping its byte order mark and line endings."""
    try:
        if not os.path.isfile(path):
            raise ValueError("not a regular file")
        if os.path.getsize(path) > MAX_BYTES:
            raise ValueError(f"larger than {MAX_BYTES // 1024} KB")
        return Path(path).read_bytes().decode()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput.in_file("bad_rule", name or path, line, "not UTF-8; save the file as UTF-8") from None
    except (OSError, ValueError) as error:
        raise BadInput.in_file("bad_rule", name or path, 1, str(getattr(error, "strerror", error))) from None


def parse(text: str, slug: str, name: str) -> tuple[Rule, list[str]]:
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    try:
        if line := first_conflict_marker_line(text):
            raise frontmatter.MalformedYaml(line, "an unresolved merge conflict")
        layout = FileLayout(text)
    except frontmatter.MalformedYaml as error:
        raise BadInput.in_file("bad_rule", name, error.line, str(error)) from None
    checked, warnings = _validate_front_matter(layout.front, name)
    for path, message in fields.warnings(checked):
        warnings.append(type(message)(f"{name}:{layout.front.line_number_of(*path)}: {message}"))
    if not checked and not (layout.title or layout.body or text.lstrip().startswith("#")):
        raise BadInput.in_file("bad_rule", name, 1, "the file is empty")
    if not checked and (
        stray := _STRAY_FIELD.search(re.split(r"(?m)^(?:#|```)", text)[0]) or _STRAY_LEVEL.search(text)
    ):
        line = text.count("\n", 0, stray.start()) + 1
        where = "fields go at the very top, between lines of ---"
        warnings.append(typo_warning(f"{name}:{line}: {stray[1]} is read as text; {where}"))
    return Rule(slug, layout.title or slug, layout.body, checked), warnings


def render(rule: Rule) -> str:
    head = f"---\n{frontmatter.dump(rule.fields)}---\n" if rule.fields else ""
    return f"{head}# {' '.join(rule.title.split())}\n" + (f"\n{rule.body.strip()}\n" if rule.body.strip() else "")


def _looks_like_fields(source: str) -> bool:
    return bool(_STRAY_FIELD.search(source) or re.match(rf"\s*(?:{'|'.join(DEFAULTS)}):", source))


def _validate_front_matter(front: frontmatter.FrontMatter, name: str) -> tuple[dict[str, Any], list[str]]:
    given = dict(front.fields)
    warnings: list[str] = []
    while True:
        try:
            return fields.validate_fields(given), warnings
        except fields.BadField as error:
            placed = BadInput.in_file("bad_rule", name, front.line_number_of(*error.path), error.message)
            if error.field not in _ONLY_RANKING:
                raise placed from None
            warnings.append(f"{placed.message}; the rule holds without it")
            given = {key: value for key, value in given.items() if str(key).strip().lower() != error.field}


class _PatternIsOnlySecret(Exception):
    pass


def without_secrets(rule: Rule, keeps_regexes: bool = False) -> Rule:
    """Redacts the secrets in a rule. A secret inside a pattern is replaced by a wildcard.

    `keeps_regexes` is for rules that move between projects. Their regexes stay unless they clearly hold a key, since
    redacting one that only looks like a secret would widen or lose it.
    """
    wording = f"{rule.title}\n{rule.body}"
    title, body = redact(rule.title, beside=wording), redact(rule.body, beside=wording)
    fields = redact_json(rule.fields)
    try:
        fields |= {
            name: _redact_patterns(name, rule.fields[name], keeps_regexes) for name in PATTERNS if name in rule.fields
        }
    except _PatternIsOnlySecret:
        fields = {name: value for name, value in fields.items() if name not in MATCHING}
        body = f"{body}\n\n{DROPPED}".strip()
    return Rule(slug_without_secrets(rule.slug, wording, title), title, body, fields)


def slug_without_secrets(slug: str, wording: str, safe_title: str) -> str:
    """Returns a new slug if the current one leaks part of a secret in `wording`."""
    secret_words = _lower_case_words(wording) - _lower_case_words(redact(wording))
    is_leaking = any(
        word.startswith(part) for part in _lower_case_words(slug) if len(part) > 3 for word in secret_words
    )
    return slugify(safe_title) if is_leaking or redact(slug) != slug else slug


def _lower_case_words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", text.lower()))


def _redact_patterns(name: str, value: Any, keeps_regexes: bool) -> Any:
    if isinstance(value, list):
        return [_redact_patterns(name, one, keeps_regexes) for one in value]
    if isinstance(value, dict):
        return {
            key: _redact_patterns(key if name == "match" else name, one, keeps_regexes) for key, one in value.items()
        }
    if not isinstance(value, str) or name not in FIELDS:
        return value
    if FIELDS[name].shape == "patterns":
        if (pattern := redact(value).replace(HIDDEN, "*")) != value and pattern.startswith("*"):
            raise _PatternIsOnlySecret
        return pattern
    if name == "match":  # a user's note
        return redact(value)
    return (
        _remove_secrets_from_pattern(name, value, keeps_regexes) if FIELDS[name].shape in ("regexes", "yaml") else value
    )


def _remove_secrets_from_pattern(name: str, pattern: str, only_sure: bool) -> str:
    unescaped = re.sub(r"\\(\W)|\\b", r"\1", pattern)
    secrets = [one for one in secrets_in(unescaped) if not set(one) & set("[]{}()|\\")]
    if only_sure:
        secrets = [one for one in secrets if len(one) >= _LONG_SECRET or redact(one) != one]
    for secret in secrets if only_sure else (*secrets, HIDDEN):  # HIDDEN, if its sentence was redacted first
        spelled = "".join(char if char.isalnum() else r"\\?" + re.escape(char) for char in secret)
        if re.search(spelled, pattern):
            if name == "code" or sum(map(str.isalnum, unescaped.replace(secret, ""))) < _SHORTEST_REST:
                raise _PatternIsOnlySecret
            pattern = re.sub(spelled, lambda _: r"\S+", pattern)
    return pattern
