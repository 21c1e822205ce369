"""Parses a bash script's tokens into a tree of compound commands, using tree-sitter-bash."""

from __future__ import annotations

import os
import sys
from importlib.machinery import PathFinder

from hardwon.guard.shell.reading import CompoundCommand, Script, SimpleCommand, WorkBudget

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from tree_sitter import Language, Node

    from hardwon.guard.shell.tokens import Tokens

_COMPOUNDS = frozenset(
    {"subshell", "compound_statement", "function_definition"}
    | {"if_statement", "while_statement", "for_statement", "case_statement"}
)
_OPERATORS = ("|", "&&", "||", ";", "&")
_CLOSERS = ("fi", "done", "esac", "}", ")")
# The grammar has no `!` before a compound command, so that goes in as a pipeline's first stage.
_SPELLINGS = {"->": ")", "()": "( )", "!": "not |"}


def _load_binding(package: str) -> ModuleType:
    """Imports only a tree-sitter package's compiled module, since importing the whole package is slow."""
    name = f"{package}._binding"
    if name in sys.modules:
        return sys.modules[name]
    found = PathFinder.find_spec(package)
    spec = PathFinder.find_spec(name, [os.path.dirname(found.origin)]) if found and found.origin else None
    module = spec.loader.create_module(spec) if spec and spec.loader else None
    if not (spec and spec.loader and module):
        raise ModuleNotFoundError(f"No module named {name!r}")
    spec.loader.exec_module(module)
    return module


def load_language(package: str) -> Language:
    """Loads the tree-sitter grammar from the named package."""
    found: Language = TREE_SITTER.Language(_load_binding(package).language())
    return found


TREE_SITTER = _load_binding("tree_sitter")
_BASH = load_language("tree_sitter_bash")


def parse(tokens: Tokens, budget: WorkBudget) -> Script:
    """Parses tokens into a script. If that fails, each simple command is returned on its own."""
    _normalise_brace_loops(tokens)
    outline = " ".join(_placeholder_for_token(tokens, n) for n in range(len(tokens))).encode()
    root = TREE_SITTER.Parser(_BASH).parse(outline + b"\n").root_node
    if not root.has_error and (script := _ScriptBuilder(tokens, outline, budget).build_script(root)) is not None:
        return script
    budget.unparsed = True
    return [item for token in tokens if isinstance(token, SimpleCommand) for item in (token, ";")]


def _normalise_brace_loops(tokens: Tokens) -> None:
    """Rewrites `for x in y; { ...; }` with `do` and `done`, the only form that the grammar knows."""
    opened = []
    for n, token in enumerate(tokens):
        if token == "{":
            opened.append(n)
        elif token == "}" and opened and (start := opened.pop()) >= 3 and tokens[start - 3] == "for":
            tokens[start], tokens[n] = "do", "done"


def _placeholder_for_token(tokens: Tokens, n: int) -> str:
    token, previous = tokens[n], tokens[n - 1] if n else ""
    if isinstance(token, SimpleCommand):
        return f"> r{n}" if previous in _CLOSERS and not token.words else f"c{n}"
    # Bash needs no `;` between a compound command and a closing keyword, but the grammar does.
    if previous in _CLOSERS and token in ("then", "do", "elif", "else", "fi", "done", "}"):
        return "; " + token
    return _SPELLINGS.get(token, token)


class _ScriptBuilder:
    def __init__(self, tokens: Tokens, outline: bytes, budget: WorkBudget) -> None:
        self.tokens = tokens
        self.outline = outline
        self.budget = budget
        self.valid = True

    def build_script(self, root: Node) -> Script | None:
        clauses = self._flatten_clauses(root)
        return clauses[0][1] if self.valid and len(clauses) == 1 else None

    def _flatten_clauses(self, parent: Node) -> list[tuple[str, Script]]:
        """Flattens lists and pipelines, whose nesting in the tree does not follow bash's precedence."""
        clauses: list[tuple[str, Script]] = [("", [])]
        waiting = parent.children[::-1]
        while waiting:
            node = waiting.pop()
            script = clauses[-1][1]
            if node.type in _COMPOUNDS:
                with self.budget:
                    script.append(
                        CompoundCommand([clause for clause in self._flatten_clauses(node) if clause != ("", [])])
                    )
            elif node.child_count:
                # A keyword that is out of place comes back as a command's name or argument.
                self.valid &= node.type != "command" or node.child_count == 1
                waiting += node.children[::-1]
            elif node.is_named:
                self._add_word(self.outline[node.start_byte : node.end_byte].decode(), script)
            elif node.type in _OPERATORS:
                if script[-1:] != ["!"]:
                    script.append(node.type)
            elif node.type != ">":
                clauses.append((node.type, []))
        return clauses

    def _add_word(self, text: str, script: Script) -> None:
        token = self.tokens[int(text[1:])] if text[1:].isdigit() else None
        if text == "not":
            script.append("!")
        elif not isinstance(token, SimpleCommand):
            self.valid = False
        elif text[0] == "r" and script and isinstance(script[-1], CompoundCommand):
            script[-1].redirects = token.redirects
        else:
            script.append(token)
