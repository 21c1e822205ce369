"""The files that a call reads, by the client's tools or by the shell."""

from __future__ import annotations

import os

from hardwon.model import prefilter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.effects.call import ResolvedCall

MAX_FILES = 5000  # that one wildcard or folder stands for


def gather(call: ResolvedCall) -> list[tuple[int, list[str]]]:
    paths = [(-1, path) for path in call.action.reads]
    if call.may_read:
        from hardwon.shell.reads import placed_reads

        paths += [(n, one) for n, path, is_glob in placed_reads(call.reading) for one in expanded(call, path, is_glob)]
        paths += _printed_secrets(call)
    named = ((place, call.names(call.resolved(path), os.path.normpath(call.absolute(path)))) for place, path in paths)
    return [(place, names) for place, names in named if names]


def _printed_secrets(call: ResolvedCall) -> list[tuple[int, str]]:
    if not any(word in call.line for word in ("grep", "rg", "source", ". ")):
        return []
    from hardwon.effects.secret_reads import printed

    return printed(call)


def expanded(call: ResolvedCall, path: str, is_glob: bool) -> list[str]:
    otherwise = [] if is_glob and prefilter.RULES_BELOW in path else [path]
    if not (is_glob and call.live):
        return otherwise
    import glob
    from itertools import islice

    found = glob.iglob(os.path.expanduser(path), root_dir=call.cwd, recursive=True)
    return list(islice(found, MAX_FILES)) or otherwise
