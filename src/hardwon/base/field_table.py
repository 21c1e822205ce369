"""Lists the rule fields. Parsing, flags, forms, the MCP schema, the guide and the manual are generated from it.

A field that an entry of `match` can hold has a module of its name in `guard.matchers`.
"""

from __future__ import annotations

TYPES = ("MUST", "NEVER", "CHECK", "PREFER")
ENFORCEMENTS = ("deny", "ask", "remind", "warn")  # strongest first

# The kinds of entry: what an entry looks at.
WRITES = ("create", "modify", "delete")
WHENS = (*WRITES, "read", "commit", "message", "reply", "finish")
KINDS = ("command", "tool", *WHENS)
_FILES = ("command", *WRITES, "commit", "finish")
_TEXTS = (*_FILES, "message", "tool", "reply")


class Field:
    """Describes one field of a rule. Code asks these traits, and keeps no list of fields of its own.

    shape     how a value is written: text, words, choice, choices, number (an upper limit), flag, date, globs,
              patterns (of commands), regexes, or yaml for anything nested
    top       it may stand at the top level of a rule
    kinds     the kinds of entry that may hold it
    reads     what it reads of a file: its "place", its "name", its "text", or its "loss" of text
    compares  its outcome depends on the earlier text, so an example must give that
    role      "limit" if alone it matches nothing; "exempt" if, in addition, a longer list matches less
    joins     a longer list matches more, so two entries that differ only here can become one
    live      only a live call can decide it, and no commit
    slow      it may start git or read the conversation, so it is tested last
    """

    def __init__(
        self,
        name: str,
        label: str,
        shape: str,
        default: object,
        help: str,
        *,
        top: bool = True,
        kinds: tuple[str, ...] = (),
        choices: tuple[str, ...] = (),
        reads: str = "",
        compares: bool = False,
        role: str = "",
        joins: bool = False,
        live: bool = False,
        slow: bool = False,
    ) -> None:
        self.name = name
        self.label = label
        self.shape = shape
        self.default = default
        self.help = help
        self.top = top
        self.kinds = kinds
        self.choices = choices
        self.reads = reads
        self.compares = compares
        self.role = role
        self.joins = joins
        self.live = live
        self.slow = slow


# In the order of a written file, which is also cheapest test first.
# fmt: off
_ROWS = (
    Field("type", "Type", "choice", "MUST", "how the rule is worded to the agent", choices=TYPES),
    Field("category", "Category", "text", "", "a name to group rules by"),
    Field("tags", "Tags", "words", [], "more names to group and find rules by"),
    Field("agents", "Agents", "words", [],
          "who gets the rule: client names such as `codex`, or the config's `agent_handle`. Default: all"),
    Field("priority", "Priority", "number", 0, "under a tight budget the higher goes first"),
    Field("load", "Load", "choice", "relevant", "when the rule is shown", choices=("always", "relevant")),
    Field("triggers", "Triggers", "words", [], "words or phrases that always bring the rule up"),
    Field("scope", "Scope", "globs", [],
          "globs. The rule is shown when the agent first reads or writes there. Never a match"),
    Field("enforce", "Level", "choice", "warn", "what a match does", choices=ENFORCEMENTS),
    Field("when", "When", "choices", [],
          "what the entry looks at. Only `create`, `modify`, `delete` and `read` can be listed together",
          top=False, kinds=WHENS, choices=WHENS, slow=True),
    Field("tool", "Tool", "words", [],
          "globs for a tool's name: `fetch`, `web_search`, `subagent`, `mcp:SERVER:TOOL`, or the client's own",
          top=False, kinds=("tool",), joins=True),
    Field("command", "Command", "patterns", [], "command patterns, such as `git push --force|-f`",
          kinds=("command", "message"), joins=True),
    Field("unless", "Unless", "patterns", [], "command patterns that exempt that same command",
          kinds=("command", "message"), role="exempt"),
    Field("line", "Line", "regexes", [],
          "RE2 patterns over the raw command line, for what command patterns cannot say",
          kinds=("command",), joins=True, live=True),
    Field("folder", "Folder", "globs", [],
          "globs for where the command runs. `web/**` includes `web`; `.` is the root alone",
          top=False, kinds=("command", "message", "commit"), role="limit", joins=True),
    Field("paths", "Paths", "globs", [],
          "gitignore-style globs from the workspace root. `!` exempts, `{a,b}` is either, and letter case is ignored",
          kinds=(*_FILES, "read"), reads="place", joins=True),
    Field("filename", "File name", "regexes", [], "RE2 patterns over the base name, letter case included",
          top=False, kinds=(*_FILES, "read"), reads="name", joins=True),
    Field("new", "New files only", "flag", False, "with `true`, only a file that did not exist. A rename is none",
          kinds=_FILES, reads="place", role="limit"),
    Field("content", "Content", "regexes", [],
          "RE2 patterns that the text has; a file, more often than before, so old code never blocks a fix",
          kinds=_TEXTS, reads="text", joins=True),
    Field("removes", "Removes", "regexes", [],
          "RE2 patterns that the file has less often than before. Deleting it counts; renaming it does not",
          top=False, kinds=_FILES, reads="loss", compares=True, joins=True),
    Field("lacks", "Lacks", "regexes", [],
          "RE2 patterns that the text does not have; a file, only if it is new or had it before",
          top=False, kinds=_TEXTS, reads="text", compares=True, joins=True),
    Field("ignore", "Ignore lines", "regexes", [],
          "RE2 patterns for lines of a message, input or reply that `content` skips",
          top=False, kinds=("message", "tool", "reply"), role="exempt"),
    Field("max_lines", "Most lines", "number", 0, "the file is longer than this, and than before",
          top=False, kinds=_FILES, reads="text"),
    Field("code", "Code", "yaml", [],
          "an ast-grep pattern (text) or rule (a mapping) that the file matches more often than before",
          top=False, kinds=_FILES, reads="text", joins=True),
    Field("branches", "Branches", "globs", [], "globs. It holds only on these git branches",
          kinds=KINDS, role="limit", live=True),
    Field("requires", "Requires", "patterns", [],
          "it matches while one is missing: a command pattern or `{tool: GLOB}` that succeeded since the last edit, "
          "`{read: GLOB}` or `{ran: PATTERN}` in this conversation, `{changed: GLOB}` on this branch, `{any: [...]}`",
          kinds=KINDS, slow=True),
    Field("unless_asked", "Unless asked", "words", [],
          "words or phrases. The entry stands back for a turn in which the person asks for one",
          top=False, kinds=KINDS, role="exempt", live=True, slow=True),
    Field("match", "Match", "yaml", [], "an entry, or a list of entries of which any may match"),
    Field("examples", "Examples", "yaml", {}, "`match` and `pass` cases, which `doctor` runs"),
    Field("created", "Created", "date", "", "a date"),
    Field("confidence", "Confidence", "number", 0.9, "the base confidence, from 0 to 1"),
    Field("source", "Source", "text", "", "where the rule came from"),
    Field("quote", "Quote", "text", "", "the line of the instruction file `source` that it was drafted from"),
)
# fmt: on
FIELDS = {field.name: field for field in _ROWS}
RULE_FIELDS = {field.name: field for field in _ROWS if field.top}
RECORDED = ("created", "confidence", "source", "quote")  # Hardwon fills these in
ENTRY_FIELDS = {field.name: field for field in _ROWS if field.kinds}
LIMITING = frozenset(field.name for field in _ROWS if field.role)
LIVE_ONLY = frozenset(field.name for field in _ROWS if field.live)
FILE_TESTS = frozenset(field.name for field in _ROWS if field.reads in ("name", "text", "loss"))
TEXT_TESTS = frozenset(field.name for field in _ROWS if field.reads in ("text", "loss"))
LOSS_TESTS = frozenset(field.name for field in _ROWS if field.reads == "loss")
# Those that a few lines of text can show, and of those the ones that look for something in the lines.
SNIPPET_TESTS = frozenset(name for name in TEXT_TESTS if FIELDS[name].shape != "number")
SEARCHES = frozenset(name for name in SNIPPET_TESTS if not FIELDS[name].compares)


def normalise_field_name(key: object) -> str:
    return str(key).strip().lower().replace("-", "_")
