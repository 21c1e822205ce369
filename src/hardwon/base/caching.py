"""Provides `lru_cache` and `cached_property` without importing `functools`, which would slow the hook's start."""

from __future__ import annotations

import sys

__all__ = ["cache", "cached_property", "import_sqlite", "lru_cache"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from functools import cache, cached_property, lru_cache
    from typing import Any
else:
    from _functools import _lru_cache_wrapper

    def lru_cache(maxsize):
        return lambda function: _lru_cache_wrapper(function, maxsize, False, tuple)

    cache = lru_cache(None)

    class cached_property:
        def __init__(self, function):
            self.function = function

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = vars(instance)[self.function.__name__] = self.function(instance)
            return value


def import_sqlite() -> Any:
    """Imports SQLite's C module without the slow import of `functools`.

    SQLite needs only `lru_cache` from it, so this module takes its place in `sys.modules` during the import.
    """
    if "functools" not in sys.modules and "_sqlite3" not in sys.modules:
        sys.modules["functools"] = sys.modules[__name__]
        try:
            __import__("_sqlite3")
        except (ImportError, AttributeError):  # a later Python may ask for more
            pass
        del sys.modules["functools"]
    return __import__("_sqlite3")
