"""Tokenises a bash script, reading words, redirects and here-documents, which tree-sitter-bash often misreads.

tree-sitter then parses only the keywords and operators, with one token for each simple command.
"""

from __future__ import annotations

from hardwon.guard.prefilter import MAX_DEPTH, MAX_PIPELINE
from hardwon.guard.shell.reading import (
    LimitExceeded,
    Redirect,
    Script,
    SimpleCommand,
    Word,
    WordPart,
    WorkBudget,
    unquoted_text,
)
from hardwon.guard.shell.words import BREAKS, WordScanner

_REDIRECTS = ("<<<", "<<-", "&>>", "<<", ">>", "<&", ">&", "<>", ">|", "&>", "<", ">")
_OPERATORS = (";;&", ";;", ";&", "&&", "||", "|&", ";", "&", "|", "(", ")")
_OPENERS = ("if", "while", "until", "for", "select", "case", "{", "(")
_CLOSERS = ("fi", "done", "esac", "}", ")")
_KEYWORDS = frozenset((*_OPENERS, *_CLOSERS, "then", "elif", "else", "do", "!", "function", "[[", "time", "coproc"))
_JOINS = ("|", "&&", "||", ";", "&")

Tokens = list[SimpleCommand | str]


class ScriptTokeniser(WordScanner):
    def __init__(self, text: str, budget: WorkBudget) -> None:
        super().__init__(text, budget)
        self.pending: list[tuple[Redirect, str, bool]] = []  # here-documents whose bodies start on the next line

    def read_script(self, nested: bool = False) -> Script:
        outer, self.pending = self.pending, []
        tokens = self._read_tokens(nested)
        self.pending = outer + self.pending
        _refuse_long_pipelines(tokens)
        # Most lines are simple commands with an operator between each two, and need not load the grammar.
        alternating = all(
            token in _JOINS if n % 2 else isinstance(token, SimpleCommand) for n, token in enumerate(tokens)
        )
        if alternating and not (tokens and tokens[-1] in ("|", "&&", "||")):
            return list(tokens)
        from hardwon.guard.shell.grammar import parse

        return parse(tokens, self.budget)

    def _read_tokens(self, nested: bool) -> Tokens:
        tokens: Tokens = []
        subshells = 0
        while character := self.skip_blanks():
            if character == "\n":
                self._read_pending_heredocs()
                if tokens and (isinstance(tokens[-1], SimpleCommand) or tokens[-1] in _CLOSERS):
                    tokens.append(";")
                continue
            self.budget.use_up(words=1)
            if character not in BREAKS and tokens and _is_test_expression(tokens[-1]) and not character.isdigit():
                tokens.append(";")  # as in `if [[ x ]] then`
            last = tokens[-1] if tokens else ""
            command = last if isinstance(last, SimpleCommand) else SimpleCommand()
            if self.peek(2) == "((" and command is not last and self.is_arithmetic(self.at):
                command.words = [[WordPart("keyword", "((", True)], [self.read_bracketed(2, ")", True)]]
            elif character in BREAKS and self.peek(2) not in ("<(", ">("):
                if not self._read_redirect(command, ""):
                    operator = self._consume_any_of(_OPERATORS)
                    if operator == ")" and nested and not subshells:
                        return tokens
                    subshells += (operator == "(") - (operator == ")")
                    self._add_operator(operator, tokens)
                    continue
            else:
                word = self.read_word()
                if (
                    command is not last
                    and unquoted_text(word) in _KEYWORDS
                    and self._add_keyword(unquoted_text(word), tokens)
                ):
                    continue
                if not (
                    _is_descriptor(unquoted_text(word))
                    and self.peek() != "&"
                    and self._read_redirect(command, unquoted_text(word))
                ):
                    command.words.append(word)
            if command is not last:
                tokens.append(command)
        self.budget.unparsed |= nested
        return tokens

    def _consume_any_of(self, choices: tuple[str, ...]) -> str:
        found = next((choice for choice in choices if self.text.startswith(choice, self.at)), "")
        self.at += len(found)
        return found

    def _consume_keyword(self, keyword: str) -> bool:
        end = self.at + len(keyword)
        return self.text[end : end + 1] in BREAKS and bool(self._consume_any_of((keyword,)))

    def _add_operator(self, operator: str, tokens: Tokens) -> None:
        if operator.startswith((";;", ";&")):
            if tokens and tokens[-1] == ";":
                tokens.pop()
            tokens.append(";;")
            self._read_case_patterns(tokens)
        elif operator == ")" and tokens[-1:] == ["("]:
            tokens[-1] = "()"
        else:
            tokens.append("|" if operator == "|&" else operator)

    def _add_keyword(self, keyword: str, tokens: Tokens) -> bool:
        """Adds a keyword's tokens. Returns False if it turns out to be an ordinary word."""
        if keyword in ("time", "coproc"):
            return self._skip_time_or_coproc(keyword)
        head = SimpleCommand()
        if keyword == "[[":
            head.words = [[WordPart("keyword", "[[", True)], *self._words_until("]]")]
            tokens.append(head)
        elif keyword == "function":
            self.skip_blanks()
            head.words.append(self.read_word())
            self.skip_blanks()
            self._consume_any_of(("()", "( )"))
            tokens += [head, "()"]
        elif keyword == "case":
            head.words = self._words_until("in")
            tokens += ["case", head, "in"]
            self._read_case_patterns(tokens)
        elif keyword in ("for", "select"):
            self._scan_loop_header(head)
            tokens += ["for", head, ";"]
        else:
            tokens.append(keyword)
        return True

    def _skip_time_or_coproc(self, keyword: str) -> bool:
        """Skips `time` or `coproc` before a compound command. Before a simple one they are read as wrappers."""
        start = self.at
        words = self.peek(200).replace("(", " ( ").partition("\n")[0].split()
        named = keyword == "coproc" and len(words) > 1 and words[0].isidentifier() and words[1] in ("{", "(")
        if words[:1] == ["-p"] or named:
            self.skip_blanks()
            self.at += len(words.pop(0))
        if words and words[0] in (*_OPENERS, "!", "[[", "time"):
            return True
        self.at = start
        return False

    def _scan_loop_header(self, head: SimpleCommand) -> None:
        self.skip_blanks()
        head.words.append([self.read_bracketed(2, ")", True)] if self.peek(2) == "((" else self.read_word())
        self._skip_blank_lines()
        if self._consume_keyword("in"):
            while self.skip_blanks() not in BREAKS or self.peek(2) == "<(":
                head.words.append(self.read_word())
        else:
            head.words.append([WordPart("variable", "$@", True)])
        self._consume_any_of((";",))

    def _read_case_patterns(self, tokens: Tokens) -> None:
        self._skip_blank_lines()
        if self._consume_keyword("esac"):
            tokens.append("esac")
            return
        self._consume_any_of(("(",))
        patterns = SimpleCommand()
        while self.skip_blanks() not in BREAKS or self._consume_any_of(("|",)):
            patterns.words.append(self.read_word())
        self.budget.unparsed |= not self._consume_any_of((")",))
        tokens += [patterns, "->"]

    def _words_until(self, keyword: str) -> list[Word]:
        words: list[Word] = []
        while character := self._skip_blank_lines():
            self.budget.use_up(words=1)
            if self._consume_keyword(keyword):
                return words
            if character in BREAKS and self.peek(2) != "<(":
                self.at += 1
            else:
                words.append(self.read_word())
        self.budget.unparsed = True
        return words

    def _skip_blank_lines(self) -> str:
        while (character := self.skip_blanks()) == "\n":
            self._read_pending_heredocs()
        return character

    def _read_redirect(self, command: SimpleCommand, descriptor: str) -> bool:
        operator = self._consume_any_of(_REDIRECTS)
        if not operator:
            return False
        self.skip_blanks()
        redirect = Redirect(descriptor, operator, self.read_word())
        self.budget.unparsed |= not redirect.target
        if operator in ("<<", "<<-"):
            delimiter = "".join(part.text for part in redirect.target)
            self.pending.append((redirect, delimiter, any(part.quoted for part in redirect.target)))
            redirect.target = []
        command.redirects.append(redirect)
        return True

    def _read_pending_heredocs(self) -> None:
        self.at += 1
        pending, self.pending = self.pending, []
        for redirect, delimiter, quoted in pending:
            body = self._read_heredoc(delimiter, redirect.operator == "<<-", quoted)
            redirect.target = [WordPart("text", body, True)] if quoted else self._parse_unquoted_heredoc(body)

    def _read_heredoc(self, delimiter: str, indented: bool, quoted: bool) -> str:
        lines = []
        continued = False
        while self.at < len(self.text):
            end = self.line_end()
            line = self.text[self.at : end].lstrip("\t" if indented else "")
            self.at = min(end + 1, len(self.text))
            if line == delimiter and not continued:
                break
            # Inside a substitution, bash also accepts the closing parenthesis on the delimiter's line.
            if line.startswith(delimiter + ")") and self.budget.depth:
                self.at = end - len(line) + len(delimiter)
                break
            continued = not quoted and (len(line) - len(line.rstrip("\\"))) % 2 == 1
            lines.append(line + "\n")
        return "".join(lines)

    def _parse_unquoted_heredoc(self, body: str) -> Word:
        # A stray backtick in the body fails that one command when it runs; the line itself still parses.
        unparsed = self.budget.unparsed
        word = ScriptTokeniser(body, self.budget).read_quoted("")
        self.budget.unparsed = unparsed
        return word


def _refuse_long_pipelines(tokens: Tokens) -> None:
    """Refuses a very long pipeline, since the grammar takes quadratic time in its length."""
    stages = [1]  # of the current pipeline, in each compound command that is open
    for token in tokens:
        if token in _OPENERS:
            stages.append(1)
        elif token in _CLOSERS and len(stages) > 1:
            stages.pop()
        elif token in _JOINS or token == "!":
            stages[-1] = stages[-1] + 1 if token in ("|", "!") else 1
        if len(stages) > MAX_DEPTH + 1 or stages[-1] > MAX_PIPELINE:
            raise LimitExceeded("too_long" if stages[-1] > MAX_PIPELINE else "too_deep")


def _is_test_expression(token: SimpleCommand | str) -> bool:
    first = token.words[0] if isinstance(token, SimpleCommand) and token.words else []
    return len(first) == 1 and first[0].kind == "keyword"


def _is_descriptor(text: str) -> bool:
    return text.isdigit() or (text[:1] == "{" and text[-1:] == "}" and text[1:-1].isidentifier())
