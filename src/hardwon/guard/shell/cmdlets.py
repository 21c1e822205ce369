"""Translates PowerShell's cmdlets, with their aliases and parameters, to POSIX commands."""

from __future__ import annotations

import posixpath

from hardwon.guard.shell.translation import UNKNOWN, git_bash_path, quote_glob, quote_word

_FILTERS = "LiteralPath Filter Include Exclude"
_WEB = ("Uri", "Method OutFile InFile Body Headers ContentType TimeoutSec", "UseBasicParsing")
# For each: its aliases, its positional parameters, the others that take a value, and its switches.
_CMDLETS = {
    "Get-Content": ("gc cat type", "Path", f"{_FILTERS} TotalCount Head First Tail Last Encoding", "Raw Wait Force"),
    "Import-Csv": ("ipcsv", "Path Delimiter", "LiteralPath Header Encoding", ""),
    "Format-Hex": ("fhx", "Path", "LiteralPath Count Offset", ""),
    "Select-String": ("sls", "Pattern Path", "LiteralPath Context Include Exclude Encoding", "SimpleMatch Quiet List"),
    "Set-Content": ("sc", "Path Value", f"{_FILTERS} Encoding", "NoNewline Force PassThru"),
    "Add-Content": ("ac", "Path Value", f"{_FILTERS} Encoding", "NoNewline Force PassThru"),
    "Clear-Content": ("clc", "Path", _FILTERS, "Force"),
    "Out-File": ("", "FilePath Encoding", "Path LiteralPath InputObject Width", "Append NoNewline NoClobber Force"),
    "Export-Csv": ("epcsv", "Path Delimiter", "LiteralPath InputObject Encoding", "Append NoTypeInformation Force"),
    "Tee-Object": ("tee", "FilePath", "Path LiteralPath Variable InputObject Encoding", "Append"),
    "New-Item": ("ni", "Path", "Name ItemType Type Value Target", "Force"),
    "mkdir": ("md", "Path", "Name", "Force"),
    "Remove-Item": ("ri rm rmdir rd del erase", "Path", _FILTERS, "Recurse Force"),
    "Copy-Item": ("cpi cp copy", "Path Destination", _FILTERS, "Recurse Force Container PassThru"),
    "Move-Item": ("mi mv move", "Path Destination", _FILTERS, "Force PassThru"),
    "Rename-Item": ("rni ren", "Path NewName", "LiteralPath", "Force PassThru"),
    "Get-ChildItem": ("gci ls dir", "Path Filter", f"{_FILTERS} Depth", "Recurse Force File Directory Name Hidden"),
    "Get-Item": ("gi", "Path", _FILTERS, "Force"),
    "Resolve-Path": ("rvpa", "Path", "LiteralPath", "Relative"),
    "Join-Path": ("", "Path ChildPath AdditionalChildPath", "", "Resolve"),
    "Get-Location": ("gl pwd", "", "", ""),
    "Set-Location": ("sl cd chdir", "Path", "LiteralPath", "PassThru"),
    "Push-Location": ("pushd", "Path", "LiteralPath StackName", "PassThru"),
    "Pop-Location": ("popd", "", "StackName", "PassThru"),
    "Write-Output": ("echo write", "InputObject", "", "NoEnumerate"),
    "Invoke-WebRequest": ("iwr curl wget", *_WEB),
    "Invoke-RestMethod": ("irm", *_WEB),
    "Invoke-Expression": ("iex", "Command", "", ""),
    "Start-Process": (
        "saps start",
        "FilePath ArgumentList",
        "Args WorkingDirectory WindowStyle Verb RedirectStandardOutput RedirectStandardError",
        "Wait NoNewWindow PassThru",
    ),
    "Stop-Process": ("spps kill", "Id", "Name", "Force PassThru"),
    "ForEach-Object": ("% foreach", "Process", "", ""),
    "Where-Object": ("? where", "FilterScript", "", ""),
    "Select-Object": ("select", "Property", "First Last Skip ExpandProperty", "Unique"),
    "Invoke-Command": ("icm", "ScriptBlock", "ComputerName ArgumentList", ""),
}
_NAMES = {alias: name for name, row in _CMDLETS.items() for alias in (name.lower(), *row[0].split())}
# Outside Windows these name programs, whose options then fit no parameter.
_ALSO_PROGRAMS = ("cat", "rm", "rmdir", "cp", "mv", "ls", "mkdir", "tee", "curl", "wget", "kill", "sc", "where")
_COMMON_VALUED = "ErrorAction EA WarningAction ErrorVariable OutVariable ProgressAction"
_COMMON_SWITCHES = "WhatIf Confirm Verbose Debug"

Bound = dict[str, list[str]]


class PowerShellArgument:
    """One PowerShell argument. It has several values if it is an array."""

    def __init__(self, values: list[str], is_bare: bool = False) -> None:
        self.values = values
        self.is_bare = is_bare  # only an unquoted word can name a parameter
        self.has_commas = False


def bind_parameters(typed: str, words: list[PowerShellArgument]) -> tuple[str, Bound]:
    """Resolves a PowerShell command name or alias to its cmdlet, and maps the arguments to its parameters.

    The returned name is empty if the command is not a known cmdlet.
    """
    if not (name := _NAMES.get(typed := typed.lower(), "")):
        return "", {}
    _, positional, valued, switches = _CMDLETS[name]
    takes = f"{positional} {valued} {_COMMON_VALUED}".split()
    parameters = list(dict.fromkeys([*takes, *switches.split(), *_COMMON_SWITCHES.split()]))
    bound: Bound = {}
    operands, rest = [], iter(words)
    for word in rest:
        first = "".join(word.values[:1])
        if not (word.is_bare and first[:1] == "-" and first[1:2] and not first[1].isdigit()):
            operands.append(word.values)
            continue
        given, colon, attached = first[1:].partition(":")
        fitting = [one for one in parameters if one.lower().startswith(given.lower())]
        fitting = [one for one in fitting if one.lower() == given.lower()] or fitting
        if len(fitting) != 1 and typed in _ALSO_PROGRAMS:
            return "", {}
        parameter = fitting[0] if fitting else given
        if parameter in takes:
            bound[parameter] = (
                [attached, *word.values[1:]] if colon and attached else next(rest, PowerShellArgument([])).values
            )
        elif attached.lower() != "false":
            bound[parameter] = []
    free = [
        one for one in positional.split() if one not in bound and not (one.endswith("Path") and _path_values(bound))
    ]
    if len(operands) > len(free) and typed in _ALSO_PROGRAMS:
        return "", {}
    for at, values in enumerate(operands if free else ()):
        bound.setdefault(free[min(at, len(free) - 1)], []).extend(values)
    return name, bound


def cmdlet_as_bash_words(name: str, bound: Bound) -> str:
    """Returns the cmdlet as a bash command, for rules that name the cmdlet itself."""
    words = [name]
    for parameter, values in bound.items():
        words += [f"-{parameter}", *(map(git_bash_path, values) if parameter.endswith("Path") else values)]
    return " ".join(map(quote_word, words))


def piped_output(name: str, bound: Bound, piped: list[str]) -> list[str]:
    """Returns the paths or text that a cmdlet sends down the pipeline, as far as the command line reveals them."""
    if name in ("Get-ChildItem", "Get-Item", "Resolve-Path"):
        return _globs_for_listed_files(bound, _path_values(bound) or piped or ["."], name == "Get-ChildItem")
    if name == "Join-Path" and len(bound.get("Path", ())) == 1:
        return ["/".join([*bound["Path"], *bound.get("ChildPath", ()), *bound.get("AdditionalChildPath", ())])]
    if name == "Get-Location":
        return ["."]
    return bound.get("InputObject", piped) if name == "Write-Output" else [UNKNOWN]


def posix_equivalent(name: str, bound: Bound, piped: list[str], pipes_files: bool) -> str:
    """Returns the POSIX command with the same effect as a cmdlet, or empty. `piped` is its input from the pipeline."""
    if "WhatIf" in bound:
        return ""
    named = _path_values(bound) or (piped if pipes_files or name.endswith("-Item") else [])
    if any(path.lower().startswith("env:") for path in named):
        return "printenv" if name.startswith("Get-") and named[0].rstrip("\\/*").lower() == "env:" else ""
    paths = named if name == "Get-ChildItem" else _globs_for_listed_files(bound, named, False)
    words = [quote_word(git_bash_path(path)) if "LiteralPath" in bound else quote_glob(path) for path in paths]
    files = " ".join(words)
    flags = (" -r" if "Recurse" in bound else "") + (" -f" if "Force" in bound else "")
    if name in ("Set-Content", "Add-Content", "Out-File", "Export-Csv", "Tee-Object", "Clear-Content"):
        return _translate_file_write(name, bound, words)
    if name in ("New-Item", "mkdir"):
        return _translate_new_item(name, bound)
    if name == "Rename-Item":
        new = _parameter_value(bound, "NewName")
        return "; ".join(
            f"mv {quote_glob(old)} {quote_glob(posixpath.join(posixpath.dirname(git_bash_path(old)), new))}"
            for old in paths
        )
    if name in ("Invoke-WebRequest", "Invoke-RestMethod"):
        method = f" -X {quote_word(_parameter_value(bound, 'Method').upper())}" if "Method" in bound else ""
        return f"curl{method} {quote_word(_parameter_value(bound, 'Uri'))}" + "".join(
            f" -o {quote_glob(f)}" for f in bound.get("OutFile", ())
        )
    if name == "Stop-Process":
        program, which = ("pkill", "Name") if "Name" in bound else ("kill", "Id")
        return f"{program}{' -9' if 'Force' in bound else ''} {quote_word(_parameter_value(bound, which))}"
    if name == "Write-Output":
        return echo_command(bound["InputObject"]) if "InputObject" in bound else "cat"
    target = quote_glob(_parameter_value(bound, "Destination")) if "Destination" in bound else "."
    searched = quote_word("|".join(bound.get("Pattern", ())))
    return {
        **dict.fromkeys(("Get-Content", "Import-Csv", "Format-Hex"), f"cat {files}"),
        "Select-String": f"grep -e {searched}{' -q' if 'Quiet' in bound else ''} {files}",
        "Remove-Item": f"rm{flags} {files}",
        "Copy-Item": f"cp{flags} {files} {target}",
        "Move-Item": f"mv{flags} {files} {target}",
        "Get-ChildItem": f"ls {files}",
        "Set-Location": f"cd {files}",
        "Push-Location": f"pushd {files}",
        "Pop-Location": "popd",
    }.get(name, "")


def echo_command(lines: list[str]) -> str:
    """Returns the command that prints these lines."""
    return "Write-Output" if lines == [UNKNOWN] else "echo " + quote_word("\n".join(lines))


def _parameter_value(bound: Bound, parameter: str) -> str:
    return "".join(bound.get(parameter, [UNKNOWN])[:1])


def _path_values(bound: Bound) -> list[str]:
    return bound.get("Path") or bound.get("LiteralPath") or bound.get("FilePath") or []


def _globs_for_listed_files(bound: Bound, paths: list[str], lists_folders: bool) -> list[str]:
    """Converts a cmdlet's paths and its -Filter or -Include values to globs for the files that it would list."""
    if "Exclude" in bound:
        return [UNKNOWN]
    filters = bound.get("Filter") or bound.get("Include")
    if not (filters or lists_folders):
        return paths
    found = []
    for path in map(git_bash_path, paths):
        folder, _, name = path.rpartition("/")
        is_file = "*" in name or (not filters and "." in name.strip("."))
        folder, names = (folder or ".", filters or [name]) if is_file else (path, filters or ["*"])
        found += [posixpath.join(folder, "**" if "Recurse" in bound else "", one).removeprefix("./") for one in names]
    return found


def _translate_file_write(name: str, bound: Bound, files: list[str]) -> str:
    appends = name == "Add-Content" or "Append" in bound
    if name == "Clear-Content":
        return f"truncate -s 0 {' '.join(files)}"
    if (given := bound.get("Value", bound.get("InputObject"))) is None:
        return f"tee{' -a' if appends else ''} {' '.join(files)}"
    return "; ".join(f"{echo_command(given)} {'>>' if appends else '>'} {file}" for file in files)


def _translate_new_item(name: str, bound: Bound) -> str:
    paths = [posixpath.join(path, *bound.get("Name", ())) for path in bound.get("Path", ["."])]
    files = [quote_word(git_bash_path(path)) for path in paths]
    kind = "".join(bound.get("ItemType") or bound.get("Type") or ["directory" if name == "mkdir" else "file"]).lower()
    if kind.startswith("d"):
        return f"mkdir -p {' '.join(files)}"
    if not kind.startswith("f"):
        return (
            f"ln -s {quote_glob(_parameter_value(bound, 'Target' if 'Target' in bound else 'Value'))} {' '.join(files)}"
        )
    return _translate_file_write(name, bound, files) if "Value" in bound else f"touch {' '.join(files)}"
