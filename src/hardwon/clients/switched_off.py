"""Finds where HARDWON_OFF is set."""

import os
import re

from hardwon import clients
from hardwon.clients import LEAVING_ON
from hardwon.disk.files import text_of

_SETTING = re.compile(r"""HARDWON_OFF["']?\s*[:=]\s*["']?([\w.-]*)""")


def reasons(root: str, in_environment: bool = False) -> list[str]:
    """Returns a sentence for each client's settings file that sets it."""
    paths = sorted(os.path.join(root, name) for name in clients.hook_files())
    found = [
        path for path in paths if any(value.lower() not in LEAVING_ON for value in _SETTING.findall(text_of(path)))
    ]
    if in_environment and not found and os.environ.get("HARDWON_OFF", "").strip().lower() not in LEAVING_ON:
        found = ["this shell's environment"]
    return [f"{place} sets HARDWON_OFF, so no rule is shown or enforced" for place in found]
