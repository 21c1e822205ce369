"""Takes secrets out of a whole rule: its wording, its patterns and its slug."""

import re
from typing import Any

from hardwon.model.field_table import FIELDS
from hardwon.model.names import slugify
from hardwon.model.redaction import redact, redact_all, secrets_in
from hardwon.model.rule import MATCHERS, MATCHING, Rule
from hardwon.model.secret_cues import HIDDEN

PATTERNS = (*MATCHERS, "unless")
DROPPED = "Its pattern was a secret, so the pattern was removed and the rule is advice."
_LONG_SECRET = 16  # characters
_SHORTEST_REST = 6  # letters and digits that must remain of a regex


class _OnlyASecret(Exception):
    pass


def without_secrets(rule: Rule, keeps_regexes: bool = False) -> Rule:
    """Redacts a rule. A pattern that describes a secret stays. One that quotes a secret gets a wildcard in its place.

    A rule that moves between projects `keeps_regexes` unless they surely hold a key, since one that only looks like a
    secret would be widened or lost.
    """
    wording = f"{rule.title}\n{rule.body}"
    title, body = redact(rule.title, beside=wording), redact(rule.body, beside=wording)
    fields = redact_all(rule.fields)
    try:
        fields |= {name: _patterns(name, rule.fields[name], keeps_regexes) for name in PATTERNS if name in rule.fields}
    except _OnlyASecret:
        fields = {name: value for name, value in fields.items() if name not in MATCHING}
        body = f"{body}\n\n{DROPPED}".strip()
    return Rule(safe_slug(rule.slug, wording, title), title, body, fields)


def safe_slug(slug: str, wording: str, safe_title: str) -> str:
    """Returns a new slug if the current one leaks part of a secret in `wording`."""
    secret_words = _words(wording) - _words(redact(wording))
    is_leaking = any(word.startswith(part) for part in _words(slug) if len(part) > 3 for word in secret_words)
    return slugify(safe_title) if is_leaking or redact(slug) != slug else slug


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", text.lower()))


def _patterns(name: str, value: Any, keeps_regexes: bool) -> Any:
    if isinstance(value, list):
        return [_patterns(name, one, keeps_regexes) for one in value]
    if isinstance(value, dict):
        return {key: _patterns(key if name == "match" else name, one, keeps_regexes) for key, one in value.items()}
    if not isinstance(value, str) or name not in FIELDS:
        return value
    if FIELDS[name].shape == "patterns":
        if (pattern := redact(value).replace(HIDDEN, "*")) != value and pattern.startswith("*"):
            raise _OnlyASecret
        return pattern
    if name == "match":  # a user's note
        return redact(value)
    return _without_literals(name, value, keeps_regexes) if FIELDS[name].shape in ("regexes", "yaml") else value


def _without_literals(name: str, pattern: str, only_sure: bool) -> str:
    unescaped = re.sub(r"\\(\W)|\\b", r"\1", pattern)
    secrets = [one for one in secrets_in(unescaped) if not set(one) & set("[]{}()|\\")]
    if only_sure:
        secrets = [one for one in secrets if len(one) >= _LONG_SECRET or redact(one) != one]
    for secret in secrets if only_sure else (*secrets, HIDDEN):  # HIDDEN, if its sentence was redacted first
        spelled = "".join(char if char.isalnum() else r"\\?" + re.escape(char) for char in secret)
        if re.search(spelled, pattern):
            if name == "code" or sum(map(str.isalnum, unescaped.replace(secret, ""))) < _SHORTEST_REST:
                raise _OnlyASecret
            pattern = re.sub(spelled, lambda _: r"\S+", pattern)
    return pattern
