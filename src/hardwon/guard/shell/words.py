"""Finds where a word ends, and the quotes and expansions in it."""

from __future__ import annotations

from hardwon.guard.shell.reading import Script, Word, WordPart, WorkBudget, assigned_name

BREAKS = " \t\n;&|<>()"
_QUOTING = "'\"\\$`"
# Each turns what ends a run of plain text into a NUL. Compiling a pattern would cost the hook more.
_BARE, _ENCLOSED = (bytes.maketrans(ends.encode(), bytes(len(ends))) for ends in (_QUOTING + BREAKS, _QUOTING + "(){}"))


class WordScanner:
    def __init__(self, text: str, budget: WorkBudget) -> None:
        budget.use_up(characters=len(text))
        self.text = text
        self.at = 0
        self.budget = budget
        self._marked: dict[bytes, bytes] = {}

    def read_script(self, nested: bool = False) -> Script:
        """Returns the commands from here to the end or, if `nested`, to the closing parenthesis."""
        raise NotImplementedError

    def peek(self, length: int = 1) -> str:
        return self.text[self.at : self.at + length]

    def read_word(self) -> Word:
        word: Word = []
        while character := self.peek():
            self.budget.use_up(steps=1)
            if plain := self._read_plain_text(_BARE):
                _append_text(word, plain, False)
            elif self.peek(2) in ("<(", ">("):
                word.append(self._read_substitution("pipe", False))
            elif character == "(" and assigned_name(word) and word[-1].text.endswith("="):
                word.append(self._read_array())
            elif character == "(" and self._opens_glob_group(word):
                word.append(self.read_bracketed(1, ")", False))
            elif character in BREAKS:
                break
            else:
                self._read_quote_or_expansion(word, False)
        return word

    def read_quoted(self, closer: str) -> Word:
        """Reads the inside of double quotes or, with no closer, the body of a here-document."""
        word = [WordPart("text", "", True)]
        plain: list[str] = []
        marks = dict.fromkeys("\\$`" + closer, -1)
        while True:
            # Each mark's next place is remembered, so that a long text is searched once.
            for mark, place in marks.items():
                if place < self.at:
                    found = self.text.find(mark, self.at)
                    marks[mark] = len(self.text) if found < 0 else found
            end = min(marks.values())
            plain.append(self.text[self.at : end])
            self.at = end
            pair = self.peek(2)
            if pair[:1] == "\\":
                plain.append("" if pair == "\\\n" else pair[1] if pair[1:] in marks else pair)
                self.at += len(pair)
                continue
            word.append(WordPart("text", "".join(plain), True))
            plain = []
            if pair[:1] in ("", closer):
                self.budget.unparsed |= pair[:1] != closer
                self.at += len(pair[:1])
                return [part for part in word if part.text] or word[:1]
            self.budget.use_up(steps=1)
            self._read_quote_or_expansion(word, True)

    def read_bracketed(self, opening: int, closer: str, quoted: bool) -> WordPart:
        """Reads a bracketed expansion, such as `${...}`, `$((...))` or `@(...)`.

        `opening` is the length of its opener.
        """
        start, opener = self.at, {")": "(", "}": "${"}[closer]
        depth = self.peek(opening).count("(") or 1
        self.at += opening
        inner: Word = []
        with self.budget:
            while depth and (character := self.peek()):
                self.budget.use_up(steps=1)
                if plain := self._read_plain_text(_ENCLOSED):
                    inner.append(WordPart("text", plain, quoted))
                elif character in "(){}" or (character == "'" and quoted and not self._has_closing_quote()):
                    depth += (character == opener) - (character == closer)
                    self.at += 1
                    inner.append(WordPart("text", character if depth else "", quoted))
                else:
                    self._read_quote_or_expansion(inner, quoted and character == "$")
        self.budget.unparsed |= depth > 0
        part = WordPart("unknown", self.text[start : self.at], quoted)
        part.inner = [inner]
        return part

    def is_arithmetic(self, start: int) -> bool:
        """Returns whether the `((` at `start` closes with `))`. Otherwise it opens two subshells."""
        depth = 0
        for at in range(start + 1, len(self.text)):
            depth += (self.text[at] == "(") - (self.text[at] == ")")
            if not depth:
                self.budget.use_up(steps=(at - start) // 8)
                return self.text.startswith("))", at)
        self.budget.use_up(steps=(len(self.text) - start) // 8)
        return False

    def _read_plain_text(self, ends: bytes) -> str:
        """Moves past the run of plain text that starts here, and returns it."""
        if ends not in self._marked:  # a byte for each character
            self._marked[ends] = self.text.encode("ascii", "replace").replace(b"\0", b"?").translate(ends) + b"\0"
        start, self.at = self.at, self._marked[ends].find(0, self.at)
        return self.text[start : self.at]

    def _has_closing_quote(self) -> bool:
        return self.text.find("'", self.at + 1, self.text.find("}", self.at) + 2) >= 0

    def _opens_glob_group(self, word: Word) -> bool:
        if not word or word[-1].quoted or (len(word) == 1 and word[0].text == "!" and self._is_at_command_start()):
            return False
        return word[-1].text.endswith(tuple("?*+@!")) and self.peek(2) != "()"

    def _is_at_command_start(self) -> bool:
        before = self.text[max(0, self.at - 20) : self.at - 1].rstrip(" \t")
        return not before or before.endswith((*"\n;&|({", "if", "while", "until", "then", "do", "else"))

    def _read_quote_or_expansion(self, word: Word, quoted: bool) -> None:
        pair = self.peek(2)
        if pair[0] == "\\":
            self.at += len(pair)
            if pair != "\\\n":
                word.append(WordPart("text", pair[-1], True))
        elif pair[0] == "'":
            word.append(WordPart("text", self._read_until("'", escapes=False), True))
        elif pair[0] == '"' or (pair == '$"' and not quoted):
            self.at += pair.index('"') + 1
            word += self.read_quoted('"')
        elif pair == "$'" and not quoted:
            from hardwon.guard.shell.printed import decode_escapes

            self.at += 1
            word.append(WordPart("text", decode_escapes(self._read_until("'", escapes=True)), True))
        elif pair[0] == "`":
            word.append(self._read_backticks(quoted))
        elif self.peek(3) == "$((" and self.is_arithmetic(self.at + 1):
            word.append(self.read_bracketed(3, ")", quoted))
        elif pair == "$(":
            word.append(self._read_substitution("output", quoted))
        elif pair == "${":
            word.append(self.read_bracketed(2, "}", quoted))
            word[-1].kind = "variable"
        else:
            word.append(self._read_variable(quoted))

    def _read_until(self, closer: str, escapes: bool) -> str:
        start = at = self.at + 1
        end = self.text.find(closer, at)
        while escapes and end >= 0 and (backslash := self.text.find("\\", at, end)) >= 0:
            at = backslash + 2
            if at > end:
                end = self.text.find(closer, at)
        if end < 0:
            self.budget.unparsed = True
            self.at = start  # go on as if the quote were not there, to guess what was meant
            return ""
        self.at = end + 1
        return self.text[start:end]

    def _read_variable(self, quoted: bool) -> WordPart:
        start = self.at
        self.at += 1
        if self.peek() in tuple("0123456789@*#?$!-"):
            self.at += 1
        else:
            while (character := self.peek()).isascii() and (character.isalnum() or character == "_"):
                self.at += 1
        return WordPart("variable" if self.at > start + 1 else "text", self.text[start : self.at], quoted)

    def _read_substitution(self, kind: str, quoted: bool) -> WordPart:
        start = self.at
        self.at += 2
        with self.budget:
            script = self.read_script(nested=True)
        part = WordPart(kind, self.text[start : self.at], quoted)
        part.script = script
        return part

    def _read_backticks(self, quoted: bool) -> WordPart:
        start = self.at
        pieces = self._read_until("`", escapes=True).split("\\\\")
        for mark in '`$"' if quoted else "`$":
            pieces = [piece.replace("\\" + mark, mark) for piece in pieces]
        part = WordPart("output", self.text[start : self.at], quoted)
        with self.budget:
            part.script = type(self)("\\".join(pieces), self.budget).read_script()
        return part

    def _read_array(self) -> WordPart:
        start = self.at
        self.at += 1
        words = []
        with self.budget:
            while self.skip_blanks(" \t\n") not in BREAKS or self.peek(2) == "<(":
                words.append(self.read_word())
        if self.peek() == ")":
            self.at += 1
        else:
            self.budget.unparsed = True
        part = WordPart("array", self.text[start : self.at], True)
        part.inner = words
        return part

    def skip_blanks(self, blanks: str = " \t") -> str:
        """Moves past blanks, line continuations and comments, and returns the next character."""
        while character := self.peek():
            if character in blanks:
                self.at += 1
            elif self.peek(2) == "\\\n":
                self.at += 2
            elif character == "#":
                self.at = self.line_end()
            else:
                break
        return character

    def line_end(self) -> int:
        end = self.text.find("\n", self.at)
        return len(self.text) if end < 0 else end


def _append_text(word: Word, text: str, quoted: bool) -> None:
    if word and word[-1].kind == "text" and word[-1].quoted == quoted:
        word[-1].text += text
    else:
        word.append(WordPart("text", text, quoted))
