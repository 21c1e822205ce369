"""Finds the files that a call reads, including files of secrets that a recursive search or `env` would print."""

from __future__ import annotations

import os

from hardwon.guard import prefilter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.guard.effects.call import ResolvedCall
    from hardwon.guard.shell import Command
    from hardwon.guard.shell.arguments import Arguments


MAX_FILES = 5000  # that one wildcard or folder stands for
_ONLY_NAMES = ("-l", "-L", "-c", "-q", "--files-with-matches", "--files-without-match", "--count", "--quiet", "--files")


def gather_reads(call: ResolvedCall) -> list[tuple[int, list[str]]]:
    paths = [(-1, path) for path in call.action.reads]
    if call.may_read:
        from hardwon.guard.shell.file_access import reads_with_command_index

        paths += [
            (n, one)
            for n, path, is_glob in reads_with_command_index(call.parsed_line)
            for one in expand_path(call, path, is_glob)
        ]
        paths += _prefiltered_secret_reads(call)
    named = (
        (place, call.matchable_paths(call.resolved_path(path), os.path.normpath(call.absolute_path(path))))
        for place, path in paths
    )
    return [(place, names) for place, names in named if names]


def _prefiltered_secret_reads(call: ResolvedCall) -> list[tuple[int, str]]:
    if not any(word in call.line for word in ("grep", "rg", "source", ". ")):
        return []
    return printed_secret_files(call)


def expand_path(call: ResolvedCall, path: str, is_glob: bool) -> list[str]:
    otherwise = [] if is_glob and prefilter.RULES_BELOW in path else [path]
    if not (is_glob and call.live):
        return otherwise
    import glob
    from itertools import islice

    found = glob.iglob(os.path.expanduser(path), root_dir=call.cwd, recursive=True)
    return list(islice(found, MAX_FILES)) or otherwise


def printed_secret_files(call: ResolvedCall) -> list[tuple[int, str]]:
    """Returns each file of secrets that the line would print, with the index of the command."""
    from hardwon.guard.secrets.cues import is_secrets_file

    found, sourced = [], list[str]()
    for place, command in enumerate(call.commands):
        if command.program in ("source", ".") and command.words[1:]:
            sourced.append(os.path.join(command.cwd, command.words[1]))
        elif sourced and _prints_secret_variables(command):
            found += [(place, path) for path in sourced if is_secrets_file(path)]
        elif command.program in ("grep", "egrep", "fgrep", "rg") and call.live and not command.where:
            found += [(place, path) for path in _searched_secret_files(call, place)]
    return found


def _prints_secret_variables(command: Command) -> bool:
    program, words = command.program, command.words[1:]
    if program in ("echo", "printf"):
        import re

        from hardwon.guard.secrets import is_secret

        # `${KEY:+set}` and `${#KEY}` only say that there is one.
        names = re.findall(r"\$\{(\w+)(?:\}|:-)|\$(\w+)", " ".join(words))
        return any(is_secret(braced or bare, "kQ7v2LmX9pR4") for braced, bare in names)
    return program == "printenv" or (program in ("env", "set", "export", "declare") and words in ([], ["-p"], ["-x"]))


def _searched_secret_files(call: ResolvedCall, place: int) -> list[str]:
    from fnmatch import fnmatchcase

    from hardwon.guard.shell.arguments import Arguments, options_with_values

    command = call.commands[place]
    given = Arguments(command.words[1:], options_with_values(command.program) or "")
    if command.program == "rg":
        unrestricted = len(given.values("-u", "--unrestricted"))
        is_deep, sees_ignored = (
            unrestricted > 1 or given.has_option("--hidden", "-."),
            unrestricted or given.has_option("--no-ignore"),
        )
    else:
        is_deep, sees_ignored = given.has_option("-r", "-R", "--recursive", "--dereference-recursive"), True
    if not is_deep or given.has_option(*_ONLY_NAMES):
        return []
    patterns = given.values("-e", "--regexp") or given.operands[:1]
    operands = given.operands[not given.has_option("-e", "--regexp", "-f") :] or ["."]
    folders = [call.resolved_path(os.path.join(call.folder_of_command(place) or call.cwd, word)) for word in operands]
    globs = given.values("--include", "-g", "--glob")
    wanted = [glob for glob in globs if glob[:1] != "!"]
    unwanted = given.values("--exclude", "--exclude-dir") + [glob[1:] for glob in globs if glob[:1] == "!"]
    found = []
    for name in _list_secret_files(call.root, bool(sees_ignored)) if any(map(os.path.isdir, folders)) else ():
        path, parts = os.path.join(call.root, name), name.split("/")
        is_skipped = any(fnmatchcase(part, glob) for part in parts for glob in unwanted)
        is_wanted = not wanted or any(fnmatchcase(parts[-1], glob) for glob in wanted)
        is_inside = any(path.startswith(os.path.join(folder, "")) for folder in folders)
        if is_inside and is_wanted and not is_skipped and _search_would_match(path, patterns, command, given):
            found.append(path)
    return found


def _list_secret_files(root: str, with_ignored: bool) -> list[str]:
    from hardwon.base import git
    from hardwon.guard.secrets.cues import is_secrets_file

    # Folders that git knows nothing of, such as node_modules, are not entered.
    options = ["--cached", "--others", "--directory"] + ([] if with_ignored else ["--exclude-standard"])
    names = git.run_and_list_names(root, "ls-files", "-z", *options)
    return [name for name in (os.listdir(root) if names is None else names) if is_secrets_file(name)]


def _search_would_match(path: str, patterns: list[str], command: Command, given: Arguments) -> bool:
    from hardwon.base import regex
    from hardwon.base.files import text_or_empty

    text, flags = text_or_empty(path), "(?i)" if given.has_option("-i", "--ignore-case", "-S") else ""
    if given.has_option("-v", "--invert-match", "-f") or not patterns:
        return bool(text)
    for pattern in patterns:
        if given.has_option("-F", "--fixed-strings") or command.program == "fgrep":
            pattern = f"\\Q{pattern}\\E"
        elif command.program == "grep" and not given.has_option("-E", "-P", "--extended-regexp"):
            for mark in "|()+?{}":  # a basic regex has these the other way round
                pattern = pattern.replace(f"\\{mark}", "\0").replace(mark, f"\\{mark}").replace("\0", mark)
        try:
            if regex.has_match(flags + pattern, text):
                return True
        except ValueError:
            return True
    return False
