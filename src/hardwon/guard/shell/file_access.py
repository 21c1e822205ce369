"""Finds the files that a line reads and writes, by redirects, programs, `sed -i` and patches."""

from __future__ import annotations

from hardwon.guard.prefilter import READERS, SOMETIMES_WRITERS, WRITERS
from hardwon.guard.shell.arguments import Arguments, options_with_values
from hardwon.guard.shell.reading import (
    Command,
    FileWrite,
    GlobWord,
    ParsedLine,
    escape_glob,
    folder_after_cd,
    join_path,
)

_KINDS = {"rm": "delete", "rmdir": "delete", "unlink": "delete", "shred": "write", "touch": "touch", "mkdir": "folder"}
_DEVICES = ("/dev/", "/proc/self/fd/", "<(", ">(")
_CLOSERS = {"{": "}", "(": ")", "[": "]", "<": ">"}
_HEADER = r"(?m)^--- ([^\t\n]+).*\n\+\+\+ ([^\t\n]+).*$"
_ONLY_LOOKING = ("--dry-run", "--check", "--stat", "--numstat", "--summary", "--cached")
# Their first operand is a script or pattern, unless an option gives that.
_SCRIPTED = ("sed", "gsed", "awk", "gawk", "jq", "grep", "egrep", "fgrep", "rg")


def file_writes_in_line(reading: ParsedLine) -> list[FileWrite]:
    found = []
    for file in reading.opened:
        if file.mode != "read":
            text = "".join(text for text in file.printed if text and not isinstance(text, GlobWord))
            write = FileWrite(file.path, file.mode, text)
            write.is_known = all(one is not None and not isinstance(one, GlobWord) for one in file.printed)
            found += _resolve_write_paths(write, file.cwd, file.index)
    for index, command in enumerate(reading.commands):
        if command.where:
            continue
        if command.program == "git":
            command = _git_as_plain_file_command(command)
        if command.program in ("patch", "apply") and command.stdin is None:
            found += _files_in_patch(reading, command, index)
        elif command.program in WRITERS or command.program in SOMETIMES_WRITERS:
            found += [
                placed
                for write in _files_written_by_command(command)
                for placed in _resolve_write_paths(write, command.cwd, index)
            ]
    return sorted(found, key=lambda write: write.index)


def file_writes_from_patch(reading: ParsedLine, index: int, diff: str) -> list[FileWrite]:
    """Returns the file writes that a `patch` or `git apply` command would make, given the text of its diff."""
    given = reading.commands[index]
    given = _git_as_plain_file_command(given) if given.program == "git" else given
    command = Command(given.words, given.cwd)
    command.stdin = diff
    return [
        placed
        for write in _files_written_by_command(command)
        for placed in _resolve_write_paths(write, command.cwd, index)
    ]


def resolve_paths(word: str, cwd: str) -> list[str]:
    """Resolves an argument to paths relative to where the line starts. Wildcards give globs, and devices nothing."""
    if not word or word.startswith(_DEVICES):
        return []
    return (
        [join_path(escape_glob(cwd), glob) for glob in word.globs]
        if isinstance(word, GlobWord)
        else [join_path(cwd, word)]
    )


def _resolve_write_paths(write: FileWrite, cwd: str, index: int) -> list[FileWrite]:
    glob, source_glob = isinstance(write.path, GlobWord), isinstance(write.source, GlobWord)
    placed = [
        FileWrite(path, write.kind, write.text, write.removed, source, glob, index, source_glob)
        for path in resolve_paths(write.path, cwd)
        for source in resolve_paths(write.source, cwd) or [""]
    ]
    for one in placed if not write.is_known else ():
        one.is_known = False
    return placed


def _write_with_unknown_text(path: str, kind: str = "write") -> FileWrite:
    write = FileWrite(path, kind)
    write.is_known = False
    return write


def _files_in_patch(reading: ParsedLine, command: Command, index: int) -> list[FileWrite]:
    found = Arguments(command.words[1:], "-p -d -i -o --strip --directory --input --output --include --exclude")
    named = found.operands if command.program == "apply" else found.values("-i", "--input") or found.operands[1:2]
    files = [(word, command.cwd) for word in named]
    files += [(file.path, file.cwd) for file in reading.opened if file.mode == "read" and file.index == index]
    return [write for word, cwd in files for write in _resolve_write_paths(FileWrite(word, "patch"), cwd, index)]


def _restored_files(program: str, words: list[str]) -> list[FileWrite]:
    """Returns the files that `git checkout` or `git restore` takes from a commit other than HEAD."""
    found = Arguments(words, options_with_values("git", program) or "")
    if program == "checkout":
        files = words[words.index("--") + 1 :] if "--" in words else []
        commit = "".join(found.operands[: len(found.operands) - len(files)])
    else:
        to_tree = found.has_option("-W", "--worktree") or not found.has_option("-S", "--staged")
        files, commit = found.operands if to_tree else [], found.value("-s", "--source")
    return [] if commit in ("", "HEAD", "@") else [_write_with_unknown_text(path, "restore") for path in files]


def _git_as_plain_file_command(command: Command) -> Command:
    """Rewrites a git command that changes files, such as `git rm`, as the plain program that does the same."""
    found = Arguments(command.words[1:], options_with_values("git") or "", leading=True)
    writing = found.operands[:1] in (["rm"], ["mv"], ["apply"], ["checkout"], ["restore"])
    if not writing or Arguments(found.operands).has_option("--cached", "-n", "--dry-run"):
        return command
    cwd = command.cwd
    for folder in found.values("-C"):
        cwd = folder_after_cd(cwd, folder)
    plain = Command(found.operands, cwd)
    plain.stdin = command.stdin
    return plain


def _files_written_by_command(command: Command) -> list[FileWrite]:
    program = command.program
    found = Arguments(command.words[1:], options_with_values(program) or "")
    operands = found.operands
    if found.has_option("--help", "--version"):
        return []
    if program in _KINDS:
        return [FileWrite(path, _KINDS[program]) for path in operands]
    if program in ("checkout", "restore"):
        return _restored_files(program, command.words[1:])
    if program in ("tee", "sponge"):
        kind, given = "append" if found.has_option("-a", "--append") else "write", command.stdin
        return [
            _write_with_unknown_text(path, kind)
            if given is None or isinstance(given, GlobWord)
            else FileWrite(path, kind, given)
            for path in operands
        ]
    if program in ("cp", "mv", "ln", "install", "rsync"):
        return _files_written_by_copy(program, found)
    if program in ("chmod", "chown", "chgrp"):
        mode_as_option = program == "chmod" and found.has_option("-r", "-w", "-x")
        return [
            FileWrite(path, "touch") for path in operands[not (mode_as_option or found.has_option("--reference")) :]
        ]
    if program == "truncate":
        return [FileWrite(path, "write" if found.value("-s", "--size") == "0" else "edit") for path in operands]
    if program == "dd":
        kind = "append" if "oflag=append" in operands else "write"
        text = "" if any(word.startswith("if=") for word in operands) else command.stdin or ""
        return [
            FileWrite(word[3:], kind, text) if text else _write_with_unknown_text(word[3:], kind)
            for word in operands
            if word.startswith("of=")
        ]
    if program in ("curl", "wget", "sort"):
        return [_write_with_unknown_text(path) for path in _downloaded_files(program, found) if path != "-"]
    if program in ("patch", "apply"):
        return writes_in_stdin_diff(command)
    if program == "find":
        from hardwon.guard.shell.find import deleted_files

        return [FileWrite(deleted_files(command.words[1:]) or "", "delete")]
    return in_place_edits(program, found)


def _files_written_by_copy(program: str, found: Arguments) -> list[FileWrite]:
    sources = found.operands
    if program == "install" and found.has_option("-d", "--directory"):
        return [FileWrite(path, "folder") for path in sources]
    if program != "rsync" and (folder := found.value("-t", "--target-directory")):
        target = folder.rstrip("/") + "/"
    elif len(sources) > 1:
        *sources, target = sources
    elif program == "ln":
        target = "./"
    else:
        return []
    if program == "rsync" and (found.has_option("-n", "--dry-run") or ":" in target.partition("/")[0]):
        return []
    copies = [FileWrite(target, "write", source=source) for source in sources]
    moves = program == "mv" or found.has_option("--remove-source-files")
    return copies + [FileWrite(source, "delete") for source in sources if moves]


def _downloaded_files(program: str, found: Arguments) -> list[str]:
    urls = [url.partition("#")[0].partition("?")[0].partition("://")[2] for url in found.operands]
    names = [url.rpartition("/")[2] for url in urls if "/" in url]
    if program == "wget":
        if found.has_option("-O", "--output-document", "--spider"):
            return found.values("-O", "--output-document")
        return [join_path(found.value("-P", "--directory-prefix"), name) for name in names if name]
    named = found.values("-o", "--output") + (names if found.has_option("-O", "--remote-name") else [])
    return [name if name == "-" else join_path(found.value("--output-dir"), name) for name in named if name]


def in_place_edits(program: str, found: Arguments) -> list[FileWrite]:
    if not found.has_option("-i", "--in-place"):
        return []
    sed = program.endswith("sed")
    files = found.operands
    # On macOS, the backup suffix is a word of its own.
    if sed and len(files) > 1 and found.value("-i") == "" and files[0] in ("", ".bak", ".orig", ".tmp", ".old"):
        files = files[1:]
    scripts = found.values("-e", "--expression") if sed else found.values("-e", "-E")
    if not scripts and not (sed and found.has_option("-f", "--file")):
        scripts, files = files[:1] if sed else [], files[1:]
    added, removed = _parse_substitutions("\n".join(scripts), sed)
    return [FileWrite(path, "edit", "\n".join(added), "\n".join(removed)) for path in files]


def _parse_substitutions(script: str, sed: bool) -> tuple[list[str], list[str]]:
    added, removed = [], []
    at = 0
    while at < len(script):
        letter, delimiter = script[at], script[at + 1 : at + 2]
        starts = sed or at == 0 or not (script[at - 1].isalnum() or script[at - 1] in "$@_")
        if letter == "/":
            _, at = _read_delimited(script, at + 1, "/")
        elif letter in "sy" and starts and delimiter.strip() and not delimiter.isalnum():
            closer = delimiter if sed else _CLOSERS.get(delimiter, delimiter)
            pattern, at = _read_delimited(script, at + 2, closer)
            replacement, at = _read_delimited(script, at + (closer != delimiter), closer)
            if letter == "s":
                removed.append(pattern)
                added.append(replacement)
            while script[at : at + 1].isalnum():
                at += 1
        elif sed and letter in "aicrw#":
            text, at = _read_delimited(script, at + 1, "\n")
            if letter in "aic":
                added.append(text.lstrip())
        else:
            at += 1
    return added, removed


def _read_delimited(script: str, at: int, closer: str) -> tuple[str, int]:
    """Reads one part of a sed expression, up to its delimiter. Returns the unescaped text and the next position."""
    text = []
    while at < len(script) and script[at] != closer:
        character = script[at]
        if character == "\\":
            at += 1
            character = script[at : at + 1]
            if character.isalnum():
                character = {"n": "\n", "t": "\t"}.get(character, "\\" + character)
        text.append(character)
        at += 1
    return "".join(text), at + 1


def writes_in_stdin_diff(command: Command) -> list[FileWrite]:
    import re

    found = Arguments(command.words[1:], "-p -d -i -o --strip --directory --input --output")
    if found.has_option(*_ONLY_LOOKING):
        return []
    strip = found.value("-p", "--strip")
    depth = int(strip[:3]) if strip.isdecimal() else 1 if command.program == "apply" else None
    named = found.operands[:1] if command.program == "patch" else []
    _, *files = re.split(_HEADER, command.stdin or "")
    writes = []
    for old, new, hunks in zip(files[::3], files[1::3], files[2::3], strict=True):
        signs = "+-"
        if found.has_option("-R", "--reverse"):
            old, new, signs = new, old, "-+"
        parts = (old if new == "/dev/null" else new).strip().split("/")
        path = named[0] if named else "/".join(parts[-1:] if depth is None else parts[depth:])
        added, removed = ("\n".join(line[1:] for line in hunks.split("\n") if line[:1] == sign) for sign in signs)
        kind = "delete" if new == "/dev/null" else "edit"
        writes.append(
            FileWrite(join_path(found.value("-d", "--directory"), path), kind, added if kind == "edit" else "", removed)
        )
    return writes


def paths_read_by_line(reading: ParsedLine) -> list[str]:
    return list(dict.fromkeys(path for _, path, _ in reads_with_command_index(reading)))


def reads_with_command_index(reading: ParsedLine) -> list[tuple[int, str, bool]]:
    """Returns each file that the line reads, with the index of the command that reads it and whether it is a glob."""
    files = [(file.index, file.path, file.cwd) for file in reading.opened if file.mode == "read"]
    for index, command in enumerate(reading.commands):
        if command.program in READERS and not command.where:
            files += [(index, word, command.cwd) for word in _operands_read_as_files(command) if word != "-"]
    files.sort(key=lambda file: file[0])
    return [
        (index, path, isinstance(word, GlobWord)) for index, word, cwd in files for path in resolve_paths(word, cwd)
    ]


def _operands_read_as_files(command: Command) -> list[str]:
    program = command.program
    found = Arguments(command.words[1:], options_with_values(program) or "")
    files = found.operands
    if program.endswith("sed") and found.has_option("-i", "--in-place"):
        return []
    if program == "jq":
        files = files[2 * len(found.values("--arg", "--argjson", "--slurpfile", "--rawfile")) :]
        return files[not found.has_option("-f", "--from-file") :]
    if program in _SCRIPTED and not found.has_option("-e", "-f", "--regexp", "--expression", "--file", "--files"):
        files = files[1:]
    if program in ("grep", "rg"):  # a filter with no wildcard names a file
        files = files + [one for one in found.values("--include", "-g", "--glob") if not set(one) & set("*?[{!")]
    return [word for word in files if not word.startswith("+") and not (program.endswith("awk") and "=" in word)]
