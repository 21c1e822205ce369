"""Slugs, and the ids built from them."""

import re
import zlib

from hardwon.model.errors import BadInput
from hardwon.text.folding import without_marks

MAX_SLUG = 60
_KINDS = {"rule": "rule", "lesson": "lesson", "learning": "lesson", "brain": "brain"}


def slugify(text: str) -> str:
    """Returns a short file name of ASCII letters, digits and hyphens. Text in other scripts adds a checksum."""
    plain = without_marks(text.casefold())
    slug = "-".join(re.findall(r"[a-z0-9]+", re.sub("['’]", "", plain)))
    if len(slug) > MAX_SLUG:
        slug = slug[: MAX_SLUG + 1].rsplit("-", 1)[0][:MAX_SLUG]
    if slug in ("", "readme") or any(c.isalpha() and not c.isascii() for c in plain):
        return f"{slug or 'rule'}-{zlib.crc32(plain.encode(errors='replace')):08x}"
    return slug


def split_id(text: str) -> tuple[str, str]:
    """The kind ("rule", "lesson", "brain", or empty for a bare name) and the name."""
    prefix, colon, rest = text.strip().partition(":")
    kind = _KINDS.get(prefix.lower(), "") if colon else ""
    name = split_id(rest)[1] if kind and rest.count(":") < 3 else text.strip()
    if not is_safe(name):
        raise BadInput("invalid_id", f"{text!r} is not an id: use rule:<slug>, lesson:<id> or brain:<slug>")
    return kind, name


def is_safe(name: str) -> bool:
    """Whether a name stays below the folder that it is joined to."""
    parts = name.split("/")
    return name.isprintable() and len(name) <= 240 and not {"", ".", ".."} & set(parts) and not {*"\\:"} & {*name}
