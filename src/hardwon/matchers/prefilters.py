"""The words without which a rule cannot match, which let a call skip nearly all rules."""

from __future__ import annotations

from hardwon import matchers
from hardwon.model import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.matchers.contract import Prefilters
    from hardwon.model.entry import Entry
    from hardwon.model.rule import Rule

# Each names the text that its words are looked for in. "excerpt" marks the rules that a file's changed lines alone
# cannot rule out, and "tree" those that the working tree is checked against.
KINDS = (
    *("command", "line", "path", "content", "removed", "excerpt", "read", "tool", "reply", "finish", "tree"),
    *("requires", "requires tool", "requires read", "asked", "scope", "always"),
)
_ANY = [[[""]]]
_GIT_COMMIT = [[["git"], ["commit"]]]


def of(rule: Rule) -> Prefilters:
    found: Prefilters = {}
    for entry in rule.entries:
        for kind, choices in _of_entry(entry).items():
            found.setdefault(kind, []).extend(choices)
    if rule.scope:
        found["scope"] = [[[globs.prefilter_word(glob)]] for glob in rule.scope if not glob.startswith("!")]
    if rule.load == "always":
        found["always"] = _ANY
    return found


def index_words(choices: list[list[list[str]]]) -> set[str]:
    """Picks the words under which a rule is indexed.

    One group of each choice is enough to find the rule; the one with the longest words is likely the rarest.
    """
    return {word for groups in choices for word in max(groups, key=lambda words: min(map(len, words)))}


def _of_entry(entry: Entry) -> Prefilters:
    offered: Prefilters = {}
    for name, value in entry.fields.items():
        if give := vars(matchers.get(name)).get("prefilters"):
            offered = give(value) | offered
    found = {kind: choices for kind, choices in offered.items() if kind.startswith(("requires", "asked"))}
    kind = entry.kinds[0]
    if kind in ("command", "message", "commit"):
        best = "line" if "line" in offered and "" in index_words(offered.get("command", _ANY)) else "command"
        found[best] = offered.get(best, _GIT_COMMIT)
    elif kind == "tool":
        found["tool"] = offered["tool"]
    elif kind == "reply":
        found["reply"] = offered.get("content", _ANY)
    elif kind == "finish":
        found["finish"] = offered.get("path", _ANY)
    if "read" in entry.kinds:
        found["read"] = offered.get("read", _ANY)
    if entry.watches_writes:
        # Words of the text are rarer than a path such as *.py.
        telling = (kind for kind in ("content", "removed") if "" not in index_words(offered.get(kind, _ANY)))
        best = next(telling, "path")
        found |= {best: offered.get(best, _ANY), "tree": offered.get("path", _ANY)}
        if best != "path" and "excerpt" in offered:
            found["excerpt"] = offered.get("path", _ANY)
    return found
