"""Translates a PowerShell line into the bash line with the same effects, with tree-sitter-powershell."""

from __future__ import annotations

from hardwon.base.caching import lru_cache
from hardwon.guard.prefilter import MAX_LINE
from hardwon.guard.shell import cmdlets
from hardwon.guard.shell.cmdlets import PowerShellArgument
from hardwon.guard.shell.grammar import TREE_SITTER, load_language
from hardwon.guard.shell.reading import LimitExceeded, WorkBudget
from hardwon.guard.shell.translation import (
    UNKNOWN,
    BashTranslation,
    bash_command_for_program,
    git_bash_path,
    is_literal,
    quote_word,
    variable_placeholder,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_POWERSHELL = load_language("tree_sitter_powershell")
_MAX_ROUNDS = 16  # of a loop over known values
_MAX_BROKEN = 100_000  # bytes; the parser takes too long to recover from errors in more
_ESCAPES = {"n": "\n", "t": "\t", "r": "", "0": "", "\n": ""}
_CONSTANTS = {"true": ["True"], "false": ["False"], "null": []}
_BARE = ("generic_token", "command_parameter", "command_name", "path_command_name")
_LISTS = ("program", "statement_list", "statement_block", "script_block", "script_block_body")
_CONDITIONAL = ("catch_clause", "switch_clause", "trap_statement", "while_statement", "for_statement")
_JOINS = {"$?": "&&", "$lastexitcode-eq0": "&&", "$lastexitcode-ne0": "||", "-not$?": "||", "!$?": "||"}
_DOTNET = {
    **dict.fromkeys(("writealltext", "writealllines", "writeallbytes"), "Set-Content"),
    **dict.fromkeys(("appendalltext", "appendalllines"), "Add-Content"),
    **dict.fromkeys(("readalltext", "readalllines", "readallbytes", "readlines"), "Get-Content"),
    "delete": "Remove-Item",
    "copy": "Copy-Item",
    "move": "Move-Item",
    "createdirectory": "mkdir",
}
_QUOTED = rb"""(?sx)
    @'\n.*?\n'@ | @"\n.*?\n"@ | '[^']*' | "(?:[^"`$]|`.|\$\([^()]*\)|\$)*" | <\#.*?\#> | (?<!\S)\#[^\n]*
"""
_TIGHT_REDIRECT = _QUOTED + rb"| `. | (?P<sign> >>?+ ) (?![\s&])"
# Arguments that PowerShell takes and the grammar refuses or misreads.
_AWKWARD = (
    _QUOTED
    + rb"""
  | (?P<word> `[^\n]
    | (?<=\s) - (?=[\ \t]*(?:[\n;|)}\#>&]|\d>))
    | (?<=\s) \$[\w:]+ [/\\] [^\s;|&(){}<>'"`]+
    | (?<=\s) -[\w.-]+=[\w:]* (?: '[^'\n]*' | "[^"$`\n]*" )
    | (?<=\s) (?: --(?![$%]) | -[a-zA-Z]+[=.] | @[\w.-]+/ | \+[a-zA-Z] | \d[\w.]*[a-zA-Z:/~-] | [.*/\\]
      | [a-zA-Z_][\w./\\:*-]*[,@^~] ) [^\s;|&(){}<>'"$`]* )
  | (?P<end> (?<=\s) & (?=[\ \t]*(?:\n|;)) )
"""
)
# Expressions that the grammar lacks. The alternatives of `??` and `? :` are read as a list, since either may apply.
_UNSUPPORTED = (
    _QUOTED
    + rb"""
  | (?<=\d) (?P<unit> [KMGTP][Bb] ) \b
  | (?<=\s) (?P<choice> \?\?=? | (?<![|]\s) \? (?=\s[^\n;|]*\s:\s) | : ) (?=\s)
"""
)
_MISREAD = (b"`", b"='", b'="', b":'", b':"')  # with no error


@lru_cache(maxsize=64)
def as_bash(line: str) -> BashTranslation:
    """Translates a line. It never raises: the result's `problem` says if the line is invalid or past a limit."""
    budget = WorkBudget()
    try:
        if len(line) > MAX_LINE:
            raise LimitExceeded("too_long")
        result = BashTranslation(_Translator(line, budget, {}).translate_line() or ":")
        result.problem = "unparsed" if budget.unparsed else ""
    except (LimitExceeded, RecursionError) as limit:
        result = BashTranslation(line)
        result.problem = limit.problem if isinstance(limit, LimitExceeded) else "too_deep"
    return result


def _add_space_after_redirects(source: bytes) -> bytes:
    """Puts a space after each `>`, without which the grammar takes `2>$null` for a word."""
    if all(piece[:1] in b" &" for piece in source.split(b">")[1:]):
        return source
    import re

    return re.sub(_TIGHT_REDIRECT, lambda found: found[0] + b" " if found["sign"] else found[0], source)


def _parse(source: bytes) -> Node:
    """Parses PowerShell with tree-sitter.

    Syntax that the grammar misreads is masked first, without changing offsets.
    """
    parser: Parser = TREE_SITTER.Parser(_POWERSHELL)
    root = parser.parse(source).root_node
    if not (root.has_error or any(mark in source for mark in _MISREAD)) or len(source) > _MAX_BROKEN:
        return root
    import re

    def mask_misread_word(found: re.Match[bytes]) -> bytes:
        is_operator = not found["word"] or found["word"] in (b".", b"*", b"/", b"*=", b"/=", b"..")
        is_size = re.fullmatch(rb"[*/]?[\d.]+[kmgtp]b", found[0])
        return b";" if found["end"] else found[0] if is_operator or is_size else b"x" * len(found[0])

    def to_supported_syntax(found: re.Match[bytes]) -> bytes:
        if found["choice"]:
            return (b"=" if found[0] == b"??=" else b",").ljust(len(found[0]))
        return found[0].lower() if found["unit"] else found[0]

    root = parser.parse(re.sub(_AWKWARD, mask_misread_word, source)).root_node
    if not root.has_error:  # so a `:` or `??` is only an argument
        return root
    retried = parser.parse(
        re.sub(_AWKWARD, mask_misread_word, re.sub(_UNSUPPORTED, to_supported_syntax, source))
    ).root_node
    return root if retried.has_error else retried


def _join_as_bash_group(*commands: str) -> str:
    given = [command for command in commands if command]
    return "".join(given) if len(given) < 2 and ";" not in "".join(given) else "{ " + "; ".join(given) + "; }"


def _wrap_in_bash_if(commands: str) -> str:
    return f"if test x; then {commands}; fi" if commands else ""


class _Translator:
    """Walks a PowerShell syntax tree, translating statements to bash and evaluating expressions where it can."""

    def __init__(self, line: str, budget: WorkBudget, variables: dict[str, list[str]]) -> None:
        line = line.replace("\r\n", "\n").replace("\0", "").replace("\1", "")
        self.source = _add_space_after_redirects(line.encode(errors="replace") + b"\n")
        self.budget = budget
        self.variables = variables
        self.blocks: dict[str, Node] = {}  # functions, and variables that hold a script block or a hash table
        self.running: list[Node] = []
        self.before: list[str] = []  # commands inside the arguments of the pipeline at hand
        self.output: list[str] = []  # of the latest pipeline
        self.lists_files = False  # whether that output is files, not text

    def translate_line(self) -> str:
        root = _parse(self.source)
        self.budget.unparsed |= root.has_error
        with self.budget:
            return self.translate_statement(root)

    def source_text_of(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def translate_statement(self, node: Node) -> str:
        self.budget.use_up(steps=1)
        kind, children = node.type, node.named_children
        if kind == "pipeline" and len(children) > 1:
            parts = [
                self.source_text_of(one) if one.type.endswith("_tail") else self.translate_statement(one) or ":"
                for one in children
            ]
            return " ".join(part for part, one in zip(parts, children, strict=True) if one.type != "comment")
        if kind in ("pipeline_chain", "command"):
            return self._translate_pipeline(children if kind == "pipeline_chain" else [node])
        if kind == "assignment_expression":
            return self._translate_assignment(children[0], children[1], children[-1])
        if kind == "function_statement":
            self.blocks |= (
                {self.source_text_of(children[0]).lower(): children[-1]} if children[-1].type == "script_block" else {}
            )
            return ""
        if kind == "if_statement":
            return self._translate_if(node)
        if kind == "foreach_statement" and len(children) > 2:
            listing = self.translate_statement(children[-2])
            return _join_as_bash_group(
                listing, self._translate_for_each(self.source_text_of(children[-3])[1:], self.output, children[-1])
            )
        if kind == "flow_control_statement":
            code = self.source_text_of(children[0]) if children and self.source_text_of(children[0]).isdigit() else ""
            ending = {"exit": f"exit {code}", "throw": "exit 1"}.get(self.source_text_of(node.children[0]).lower(), "")
            return _join_as_bash_group(*map(self.translate_statement, children), ending)
        if kind.endswith("_expression"):
            return self._translate_pipeline([node])
        if kind in ("class_statement", "comment", "param_block"):
            return ""
        commands = self._translate_sequence(children)
        return _wrap_in_bash_if(commands) if kind in _CONDITIONAL else commands

    def _translate_sequence(self, nodes: list[Node]) -> str:
        """Translates a sequence of statements, turning the PowerShell idiom `a; if ($?) { b }` into `a && b`."""
        commands: list[str] = []
        for node in nodes:
            parts = node.named_children if node.type == "if_statement" and commands else []
            join = _JOINS.get("".join(self.source_text_of(parts[0]).lower().split())) if len(parts) == 2 else None
            if join:
                commands[-1] += f" {join} {{ {self.translate_statement(parts[1]) or ':'}; }}"
            elif command := self.translate_statement(node):
                commands.append(command)
        return "; ".join(commands)

    def _translate_if(self, node: Node) -> str:
        """Translates an `if` statement to bash in which every branch may run, but none is certain to."""
        condition, *branches = map(self.translate_statement, node.named_children)
        return _join_as_bash_group(condition, *map(_wrap_in_bash_if, branches))

    def _translate_for_each(self, name: str, values: list[str], body: Node) -> str:
        rounds = []
        for value in values if 0 < len(values) <= _MAX_ROUNDS else [UNKNOWN]:
            self.variables[name.lower()] = [value]
            rounds.append(self.translate_statement(body))
        return _wrap_in_bash_if(_join_as_bash_group(*dict.fromkeys(rounds)))

    def _translate_assignment(self, target: Node, operator: Node, value: Node) -> str:
        name, inner = self.source_text_of(target).rpartition("$")[2].strip("{}").lower(), _innermost_operand(value)
        if inner.type in ("script_block_expression", "hash_literal_expression"):
            self.blocks[f"${name}"] = inner
        commands = self.translate_statement(value)
        self.variables[name] = self.output if self.source_text_of(operator) == "=" else [UNKNOWN]
        return commands

    def _translate_pipeline(self, nodes: list[Node]) -> str:
        outer, self.before = self.before, []
        stages: list[str] = []
        piped: list[str] = []
        for node in (one for one in nodes if one.type != "comment"):
            if node.type == "redirections" and stages:
                stages[-1] += "".join(map(self._translate_redirect, node.named_children))
            elif node.type == "command":
                stages.append(self._translate_command(node, piped, bool(stages) and self.lists_files))
                piped = self.output
            else:
                piped, self.lists_files = self.evaluate(node), False
                stages.append(cmdlets.echo_command(piped) if len(nodes) > 1 else "")
        before, self.before, self.output = self.before, outer, piped
        return _join_as_bash_group(*before, " | ".join(stages))

    def _translate_redirect(self, node: Node) -> str:
        operator, *target = node.named_children
        if not target:
            return ""
        path = "".join(value for word in self._build_arguments(target[0].named_children) for value in word.values)
        sign = self.source_text_of(operator).replace("*", "&")
        return f" {sign} {quote_word(git_bash_path(path)) if path and path.lower() != 'nul' else '/dev/null'}"

    def _translate_command(self, node: Node, piped: list[str], pipes_files: bool) -> str:
        parts = [one for one in node.named_children if one.type != "command_invokation_operator"]
        head = _innermost_operand(parts[0])
        elements = [one for part in parts[1:] for one in part.named_children]
        redirects = "".join(self._translate_redirect(one) for one in elements if one.type == "redirection")
        words = self._build_arguments([one for one in elements if one.type != "redirection"])
        typed = " ".join(
            self._unquoted_values(self.source_text_of(parts[0])) if head.type in _BARE else self.evaluate(head)
        )
        block = head if head.type == "script_block_expression" else self.blocks.get(self.source_text_of(head).lower())
        name, bound = cmdlets.bind_parameters(typed, words)
        if block and block not in self.running:
            self.variables["args"] = [value for word in words for value in word.values]
            commands = [self._translate_block(block)]
        elif name:
            effect = self._started_command(name, bound, piped) or cmdlets.posix_equivalent(
                name, bound, piped, pipes_files
            )
            commands = [cmdlets.cmdlet_as_bash_words(name, bound) + (" >/dev/null" if effect else ""), effect]
        else:
            values = [
                value for word in words for value in ([",".join(word.values)] if word.has_commas else word.values)
            ]
            verb, _, noun = typed.partition("-")
            is_cmdlet = verb.isalpha() and noun.isalpha() and verb[0].isupper() and noun[0].isupper()
            commands = [
                " ".join(map(quote_word, [typed, *values])) if is_cmdlet else bash_command_for_program([typed, *values])
            ]
        for given in (_innermost_operand(one) for one in elements):
            given = self.blocks.get(self.source_text_of(given).lower(), given) if given.type == "variable" else given
            if given.type == "script_block_expression" and given not in self.running:
                self.running.append(given)
                commands.append(
                    self._translate_for_each("_", piped, given.named_children[-1]) if given.named_children else ""
                )
                self.running.pop()
        self.output = cmdlets.piped_output(name, bound, piped)
        self.lists_files = name in ("Get-ChildItem", "Get-Item")
        return (_join_as_bash_group(*commands) or ":") + redirects

    def _translate_block(self, block: Node) -> str:
        self.running.append(block)
        with self.budget:
            commands = self._translate_sequence(block.named_children)
        self.running.pop()
        return f"{{ {commands or ':'}; }}"

    def _started_command(self, name: str, bound: cmdlets.Bound, piped: list[str]) -> str:
        """Returns what `Invoke-Expression` or `Start-Process` runs."""
        if name == "Invoke-Expression" and is_literal(script := "\n".join(bound.get("Command", piped))):
            return _Translator(script, self.budget, self.variables).translate_line()
        if name == "Start-Process" and bound.get("FilePath"):
            arguments = " ".join(bound.get("ArgumentList") or bound.get("Args") or ()).replace('"', "").split()
            folder = "".join(f"cd {quote_word(git_bash_path(one))}; " for one in bound.get("WorkingDirectory", ()))
            return _wrap_in_bash_if(f"({folder}{bash_command_for_program([bound['FilePath'][0], *arguments])})")
        return ""

    def _build_arguments(self, nodes: list[Node]) -> list[PowerShellArgument]:
        """Builds a command's arguments from syntax nodes, rejoining any word that the grammar split up."""
        spans: list[list[Node]] = []
        for node in (one for one in nodes if one.type not in ("command_argument_sep", "comment")):
            gap = self.source[spans[-1][-1].end_byte : node.start_byte] if spans else b" "
            if gap in (b"", b":"):
                spans[-1].append(node)
            else:
                spans.append([node])
        words: list[PowerShellArgument] = []
        continues = False
        for span in spans:
            text = self.source[span[0].start_byte : span[-1].end_byte].decode(errors="replace")
            if span[0].type == "stop_parsing":
                words += [PowerShellArgument([one]) for one in text.split()[1:]]
            elif text[:1] == "@" and text[1:].isidentifier():
                words += self._splatted_arguments(f"${text[1:].lower()}")
            elif words and (continues or text[:1] == ","):
                words[-1].values = words[-1].values + self._build_argument(span, text).values
            else:
                words.append(self._build_argument(span, text))
            continues = text.endswith(",")
        return words

    def _build_argument(self, span: list[Node], text: str) -> PowerShellArgument:
        is_bare = text[:1] not in "$('\"@{" or _innermost_operand(span[0]).type in _BARE
        is_path = text[:1] == "$" and "(" not in text and ("\\" in text or "/" in text)
        if len(span) == 1 and not (is_bare or is_path):
            word = PowerShellArgument(self.evaluate(span[0]))
        else:
            for node in span:
                self.evaluate(node)  # for the commands inside it
            word = PowerShellArgument(
                [UNKNOWN] if "(" in text and "'" not in text and '"' not in text else self._unquoted_values(text),
                is_bare,
            )
        word.has_commas = "," in text and text[:1] not in ("@", "(")
        return word

    def _splatted_arguments(self, name: str) -> list[PowerShellArgument]:
        if (table := self.blocks.get(name)) is None:
            return [PowerShellArgument([value], is_bare=True) for value in self.variables.get(name[1:], [UNKNOWN])]
        words = []
        for entry in (one for body in table.named_children for one in body.named_children if one.type == "hash_entry"):
            key, values = (
                self.source_text_of(entry.named_children[0]).strip("'\""),
                self.evaluate(entry.named_children[-1]),
            )
            words.append(PowerShellArgument([f"-{key}:{''.join(values[:1])}", *values[1:]], is_bare=True))
        return words

    def evaluate(self, node: Node) -> list[str]:
        """Evaluates a PowerShell expression to a list of strings, with UNKNOWN for what the line does not reveal."""
        self.budget.use_up(steps=1)
        node = _innermost_operand(node)
        kind, children, text = node.type, node.named_children, self.source_text_of(node)
        if kind in ("variable", "braced_variable"):
            return self._variable_values(text[1:].strip("{}"))
        if kind == "verbatim_string_characters":
            return [text[1:-1].replace("''", "'")]
        if kind == "verbatim_here_string_characters":
            return [text.partition("\n")[2][:-3]]
        if kind in ("expandable_string_literal", "expandable_here_string_literal"):
            return [self._interpolate(node)]
        if kind in _BARE or kind.endswith(("integer_literal", "real_literal")):
            return [text]
        if kind in ("command", "pipeline", "pipeline_chain", "assignment_expression") or kind.endswith("_statement"):
            self.before.append(self.translate_statement(node))
            return self.output
        if kind == "script_block_expression":
            return [UNKNOWN]
        if kind == "invokation_expression":
            return self._values_of_method_call(children)
        values = [self.evaluate(one) for one in children if one.type != "comment"]
        if kind in (
            "array_literal_expression",
            "array_expression",
            "parenthesized_expression",
            "sub_expression",
            *_LISTS,
        ):
            return [value for one in values for value in one]
        if kind == "member_access" and self.source_text_of(children[-1]).lower() in ("fullname", "path", "pspath"):
            return values[0]
        is_joined = kind.startswith("additive") and node.children[1].type == "+" and all(len(v) == 1 for v in values)
        return ["".join(one[0] for one in values)] if is_joined else [UNKNOWN]

    def _values_of_method_call(self, parts: list[Node]) -> list[str]:
        owner, listed = self.source_text_of(parts[0]).lower(), parts[-1].named_children
        given = [PowerShellArgument(self.evaluate(one)) for part in listed for one in part.named_children]
        name = (
            _DOTNET.get(self.source_text_of(parts[-2]).lower())
            if owner.endswith(("io.file]", "io.directory]"))
            else None
        )
        if name:
            count = 1 if name in ("Get-Content", "Remove-Item", "mkdir") else 2
            bound = cmdlets.bind_parameters(name, given[:count])[1]
            if "directory" in owner:
                bound["Recurse"] = []
            self.before.append(cmdlets.posix_equivalent(name, bound, [], False))
        else:
            self.evaluate(parts[0])
        return [UNKNOWN]

    def _variable_values(self, name: str) -> list[str]:
        key = name.lower().removeprefix("script:").removeprefix("global:").replace("psitem", "_")
        found = self.variables.get(key, _CONSTANTS.get(key))
        return [variable_placeholder(name.rpartition(":")[2])] if found is None else found

    def _interpolate(self, node: Node) -> str:
        is_here = "here" in node.type
        at = self.source.index(b"\n", node.start_byte) + 1 if is_here else self.source.index(b'"', node.start_byte) + 1
        pieces = []
        for inner in (one for one in node.named_children if one.type == "sub_expression"):
            pieces += [self._expand_string(self.source[at : inner.start_byte].decode()), " ".join(self.evaluate(inner))]
            at = inner.end_byte
        rest = self.source[at : node.end_byte - (3 if is_here else 1)].decode(errors="replace")
        text = "".join([*pieces, self._expand_string(rest if is_here else rest.replace('""', '`"'))])
        self.budget.use_up(characters=len(text))
        return text

    def _unquoted_values(self, text: str) -> list[str]:
        """Returns the values of an unquoted word, which may have quoted parts and commas."""
        values, at = [""], 0
        while at < len(text):
            if text[at] in "'\"" and (end := text.find(text[at], at + 1)) > 0:
                values[-1] += text[at + 1 : end] if text[at] == "'" else self._expand_string(text[at + 1 : end])
                at = end + 1
            elif text[at] == ",":
                values.append("")
                at += 1
            else:
                end = min((found for mark in "'\"," if (found := text.find(mark, at + 1)) > 0), default=len(text))
                values[-1] += self._expand_string(text[at:end])
                at = end
            self.budget.use_up(steps=1)
        return [value for value in values if value]

    def _expand_string(self, text: str) -> str:
        """Replaces escapes and variables, as in double quotes."""
        pieces, at = [], 0
        while (start := min((n for mark in "`$" if (n := text.find(mark, at)) >= 0), default=-1)) >= 0:
            self.budget.use_up(steps=1)
            pieces.append(text[at:start])
            at = start + 1
            if text[start] == "`":
                pieces.append(_ESCAPES.get(text[at : at + 1], text[at : at + 1]))
                at += 1
            elif text[at : at + 1] == "{" and (end := text.find("}", at)) > 0:
                pieces.append(" ".join(self._variable_values(text[at + 1 : end])))
                at = end + 1
            else:
                at += 4 if text[at : at + 4].lower() == "env:" else 0
                while text[at : at + 1].isalnum() or text[at : at + 1] == "_":
                    at += 1
                pieces.append(" ".join(self._variable_values(text[start + 1 : at])) if at > start + 1 else "$")
        return "".join([*pieces, text[at:]])


def _innermost_operand(node: Node) -> Node:
    """Descends through single-child syntax nodes, and returns the operand that they wrap."""
    while node.child_count == 1 and node.children[0].is_named and node.type != "command":
        if "expandable" in node.type:
            break
        node = node.children[0]
    return node
