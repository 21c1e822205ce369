"""The files that a line's redirects and programs change."""

from __future__ import annotations

from hardwon.model.prefilter import SOMETIMES_WRITERS, WRITERS
from hardwon.shell.arguments import Arguments
from hardwon.shell.options import valued_options
from hardwon.shell.reading import Command, Reading, Wild, Write, entered, escaped, joined

_KINDS = {"rm": "delete", "rmdir": "delete", "unlink": "delete", "shred": "write", "touch": "touch", "mkdir": "folder"}
_DEVICES = ("/dev/", "/proc/self/fd/", "<(", ">(")


def writes(reading: Reading) -> list[Write]:
    found = []
    for file in reading.opened:
        if file.mode != "read":
            text = "".join(text for text in file.printed if text and not isinstance(text, Wild))
            write = Write(file.path, file.mode, text)
            write.is_known = all(one is not None and not isinstance(one, Wild) for one in file.printed)
            found += _placed(write, file.cwd, file.index)
    for index, command in enumerate(reading.commands):
        if command.where:
            continue
        if command.program == "git":
            command = _git(command)
        if command.program in ("patch", "apply") and command.stdin is None:
            found += _diff_files(reading, command, index)
        elif command.program in WRITERS or command.program in SOMETIMES_WRITERS:
            found += [placed for write in _changes(command) for placed in _placed(write, command.cwd, index)]
    return sorted(found, key=lambda write: write.index)


def patched(reading: Reading, index: int, diff: str) -> list[Write]:
    """Returns what the command of a "patch" write changes, given the text of its file."""
    given = reading.commands[index]
    given = _git(given) if given.program == "git" else given
    command = Command(given.words, given.cwd)
    command.stdin = diff
    return [placed for write in _changes(command) for placed in _placed(write, command.cwd, index)]


def paths(word: str, cwd: str) -> list[str]:
    """The word as seen from where the line starts; for a `Wild` word, as globs. A device is no path."""
    if not word or word.startswith(_DEVICES):
        return []
    return [joined(escaped(cwd), glob) for glob in word.globs] if isinstance(word, Wild) else [joined(cwd, word)]


def _placed(write: Write, cwd: str, index: int) -> list[Write]:
    glob, source_glob = isinstance(write.path, Wild), isinstance(write.source, Wild)
    placed = [
        Write(path, write.kind, write.text, write.removed, source, glob, index, source_glob)
        for path in paths(write.path, cwd)
        for source in paths(write.source, cwd) or [""]
    ]
    for one in placed if not write.is_known else ():
        one.is_known = False
    return placed


def _unknown(path: str, kind: str = "write") -> Write:
    write = Write(path, kind)
    write.is_known = False
    return write


def _diff_files(reading: Reading, command: Command, index: int) -> list[Write]:
    found = Arguments(command.words[1:], "-p -d -i -o --strip --directory --input --output --include --exclude")
    named = found.operands if command.program == "apply" else found.values("-i", "--input") or found.operands[1:2]
    files = [(word, command.cwd) for word in named]
    files += [(file.path, file.cwd) for file in reading.opened if file.mode == "read" and file.index == index]
    return [write for word, cwd in files for write in _placed(Write(word, "patch"), cwd, index)]


def _restored(program: str, words: list[str]) -> list[Write]:
    """Returns the files taken from another commit. From HEAD or the index, that only undoes."""
    found = Arguments(words, valued_options("git", program) or "")
    if program == "checkout":
        files = words[words.index("--") + 1 :] if "--" in words else []
        commit = "".join(found.operands[: len(found.operands) - len(files)])
    else:
        to_tree = found.has("-W", "--worktree") or not found.has("-S", "--staged")
        files, commit = found.operands * to_tree, found.value("-s", "--source")
    return [] if commit in ("", "HEAD", "@") else [_unknown(path, "restore") for path in files]


def _git(command: Command) -> Command:
    """The verbs of git that change files, as plain programs."""
    found = Arguments(command.words[1:], valued_options("git") or "", leading=True)
    writing = found.operands[:1] in (["rm"], ["mv"], ["apply"], ["checkout"], ["restore"])
    if not writing or Arguments(found.operands).has("--cached", "-n", "--dry-run"):
        return command
    cwd = command.cwd
    for folder in found.values("-C"):
        cwd = entered(cwd, folder)
    plain = Command(found.operands, cwd)
    plain.stdin = command.stdin
    return plain


def _changes(command: Command) -> list[Write]:
    program = command.program
    found = Arguments(command.words[1:], valued_options(program) or "")
    operands = found.operands
    if found.has("--help", "--version"):
        return []
    if program in _KINDS:
        return [Write(path, _KINDS[program]) for path in operands]
    if program in ("checkout", "restore"):
        return _restored(program, command.words[1:])
    if program in ("tee", "sponge"):
        kind, given = "append" if found.has("-a", "--append") else "write", command.stdin
        return [
            _unknown(path, kind) if given is None or isinstance(given, Wild) else Write(path, kind, given)
            for path in operands
        ]
    if program in ("cp", "mv", "ln", "install", "rsync"):
        return _copies(program, found)
    if program in ("chmod", "chown", "chgrp"):
        mode_as_option = program == "chmod" and found.has("-r", "-w", "-x")
        return [Write(path, "touch") for path in operands[not (mode_as_option or found.has("--reference")) :]]
    if program == "truncate":
        return [Write(path, "write" if found.value("-s", "--size") == "0" else "edit") for path in operands]
    if program == "dd":
        kind = "append" if "oflag=append" in operands else "write"
        text = "" if any(word.startswith("if=") for word in operands) else command.stdin or ""
        return [
            Write(word[3:], kind, text) if text else _unknown(word[3:], kind)
            for word in operands
            if word.startswith("of=")
        ]
    if program in ("curl", "wget", "sort"):
        return [_unknown(path) for path in _outputs(program, found) if path != "-"]
    if program in ("patch", "apply"):
        from hardwon.shell.diffs import changes

        return changes(command)
    if program == "find":
        from hardwon.shell.find import deleted

        return [Write(deleted(command.words[1:]) or "", "delete")]
    from hardwon.shell.in_place import edits

    return edits(program, found)


def _copies(program: str, found: Arguments) -> list[Write]:
    sources = found.operands
    if program == "install" and found.has("-d", "--directory"):
        return [Write(path, "folder") for path in sources]
    if program != "rsync" and (folder := found.value("-t", "--target-directory")):
        target = folder.rstrip("/") + "/"
    elif len(sources) > 1:
        *sources, target = sources
    elif program == "ln":
        target = "./"
    else:
        return []
    if program == "rsync" and (found.has("-n", "--dry-run") or ":" in target.partition("/")[0]):
        return []
    copies = [Write(target, "write", source=source) for source in sources]
    moves = program == "mv" or found.has("--remove-source-files")
    return copies + [Write(source, "delete") for source in sources if moves]


def _outputs(program: str, found: Arguments) -> list[str]:
    urls = [url.partition("#")[0].partition("?")[0].partition("://")[2] for url in found.operands]
    names = [url.rpartition("/")[2] for url in urls if "/" in url]
    if program == "wget":
        if found.has("-O", "--output-document", "--spider"):
            return found.values("-O", "--output-document")
        return [joined(found.value("-P", "--directory-prefix"), name) for name in names if name]
    named = found.values("-o", "--output") + (names if found.has("-O", "--remote-name") else [])
    return [name if name == "-" else joined(found.value("--output-dir"), name) for name in named if name]
