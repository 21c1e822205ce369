"""What each client reports to a hook, and so which rules it can enforce. The manual's table comes from here."""

from fnmatch import fnmatchcase

from hardwon.model.entry import Entry
from hardwon.model.rule import Rule

TOPICS = {
    "command": "commands, commits, messages",
    "write": "writes",
    "read": "reads",
    "fetch": "`fetch`",
    "web_search": "`web_search`",
    "subagent": "`subagent`",
    "mcp": "MCP tools",
    "reply": "`reply`",
    "finish": "`finish`, unseen changes",
}
_CANNOT_HOLD = "it does not go on with a turn once a tool has run"
_NO_WEB = "it is not known to report its web tools to hooks"
# Why a client cannot enforce a rule on a topic. It can on all others.
GAPS = {
    "codex": {"web_search": "it is not known to report a web search to hooks"},
    "openclaw": {"reply": _CANNOT_HOLD, "finish": _CANNOT_HOLD},
    "cursor": {"fetch": _NO_WEB, "web_search": _NO_WEB, "mcp": "it does not name the server; write mcp:*:TOOL"},
}
# For the manual's table, where "yes" or "no" would mislead.
NOTES = {
    "codex": {"read": "by the shell", "fetch": "has none"},
    "opencode": {"reply": "follow-up", "finish": "follow-up"},
    "cursor": {"mcp": "by tool only"},
}


def gaps(client: str, rule: Rule) -> list[str]:
    """Returns why some entry of the rule cannot be enforced in this client."""
    known = GAPS.get(client, {})
    return list(dict.fromkeys(known[topic] for entry in rule.entries for topic in _topics(entry) if topic in known))


def _topics(entry: Entry) -> list[str]:
    """Those in which clients differ."""
    globs = [glob.casefold() for glob in entry.values("tool")]
    named = [name for name in ("fetch", "web_search") if any(fnmatchcase(name, glob) for glob in globs if glob != "*")]
    names_server = any(glob.startswith("mcp:") and glob.split(":")[1] not in ("", "*") for glob in globs)
    return [*entry.kinds, *named, *["mcp"] * names_server]
