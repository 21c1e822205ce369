"""What a cached part of a proof depends on."""

import hashlib
import json
from functools import cache

from hardwon.db.database import Store
from hardwon.model import __version__
from hardwon.rules import source_code

_code = cache(source_code.stamp)


def key_of(store: Store, kind: str, matching: object) -> str:
    """Returns a cache key that is equal for rules that match the same, whatever their words and examples."""
    parts = [kind, __version__, _code(), store.workspace.root, store.config.wrappers, matching]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
