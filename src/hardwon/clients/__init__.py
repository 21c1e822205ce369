"""Describes each agent client in one record. Its package reads hook payloads, and has a module for each other job."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hardwon.clients.contract import HookAdapter, HookInstaller, ModelCaller, TranscriptReader


class Client:
    """Describes one agent client, such as Claude Code, so that other code needs no client-specific branches."""

    files: tuple[str, ...]  # those that can hold or disable Hardwon's entries; `init` writes the first
    home: tuple[str, str, str]  # the variable that moves its home, the default, and its folder in there
    user_file: str  # in that folder, for `init --global`
    program = ""  # its command, if that is not its name
    shell = "bash"  # what starts its hooks; empty for the user's $SHELL
    skills = ".agents/skills"
    project_variable = ""  # names the project's folder for a hook
    agent_variable = ""  # is set in its agent's shell
    instructions: tuple[tuple[str, ...], ...] = (("AGENTS.md",),)  # of each group, it reads the first that exists
    rules_folder = ""  # holds more instruction files
    fallback_instructions: tuple[str, ...] = ()  # read where the project has none of those
    user_instructions: tuple[str, ...] = ()  # in its folder
    follows_imports = False  # `@file.md` in an instruction file
    max_instruction_bytes = 512 * 1024
    also_runs = ""  # the client whose entries it runs too
    looks_upwards = True  # for a project's entries, from where it was started
    start_folder_file = ""  # holds entries that it finds only where it was started
    main_worktree_if = ""  # it reads the main worktree's entries, if a linked one has this folder
    calls_model = False  # `--model` can name it
    waits_if = b""  # it is reported to lose the answer of a hook that exits at once. Only its payloads hold this
    gaps: tuple[tuple[str, str], ...] = ()  # a topic on which it cannot enforce a rule, and why

    def __init__(self, **facts: Any) -> None:
        vars(self).update(facts)


_CANNOT_HOLD = "it does not go on with a turn once a tool has run"
_NO_WEB = "it is not known to report its web tools to hooks"
CLIENTS = {
    "claude": Client(
        files=(".claude/settings.local.json", ".claude/settings.json", "~/.claude/settings.json"),
        home=("CLAUDE_CONFIG_DIR", "~/.claude", ""),
        user_file="settings.json",
        shell="/bin/sh",
        skills=".claude/skills",
        project_variable="CLAUDE_PROJECT_DIR",
        agent_variable="CLAUDE_CODE_CHILD_SESSION",
        instructions=(("CLAUDE.md",), ("CLAUDE.local.md",), (".claude/CLAUDE.md",)),
        rules_folder=".claude/rules",
        fallback_instructions=("AGENTS.md",),
        user_instructions=("CLAUDE.md",),
        follows_imports=True,
        start_folder_file=".claude/settings.json",
        main_worktree_if=".",
        calls_model=True,
    ),
    "codex": Client(
        files=(".codex/hooks.json", ".codex/config.toml", "~/.codex/hooks.json", "~/.codex/config.toml"),
        home=("CODEX_HOME", "~/.codex", ""),
        user_file="hooks.json",
        shell="",
        agent_variable="CODEX_THREAD_ID",
        instructions=(("AGENTS.override.md", "AGENTS.md"),),
        user_instructions=("AGENTS.override.md", "AGENTS.md"),
        max_instruction_bytes=32 * 1024,
        main_worktree_if=".codex",
        calls_model=True,
        gaps=(("web_search", "it is not known to report a web search to hooks"),),
    ),
    "gemini": Client(
        files=(".gemini/settings.json", "~/.gemini/settings.json"),
        home=("GEMINI_CLI_HOME", "~", ".gemini"),
        user_file="settings.json",
        project_variable="GEMINI_PROJECT_DIR",
        agent_variable="GEMINI_CLI",
        instructions=(("GEMINI.md",),),
        user_instructions=("GEMINI.md",),
        follows_imports=True,
        looks_upwards=False,
    ),
    "opencode": Client(
        files=(".opencode/plugins/hardwon.js",),
        home=("XDG_CONFIG_HOME", "~/.config", "opencode"),
        user_file="plugins/hardwon.js",
        instructions=(("AGENTS.md", "CLAUDE.md"),),
    ),
    "cursor": Client(
        files=(".cursor/hooks.json",),
        home=("HOME", "~", ".cursor"),
        user_file="hooks.json",
        program="cursor-agent",
        waits_if=b'"cursor_version"',
        also_runs="claude",
        gaps=(("fetch", _NO_WEB), ("web_search", _NO_WEB), ("mcp", "it does not name the server; write mcp:*:TOOL")),
    ),
    "copilot": Client(
        files=(
            ".github/hooks/hardwon.json",
            ".github/copilot/settings.json",
            ".github/copilot/settings.local.json",
            "~/.copilot/settings.json",
        ),
        home=("COPILOT_HOME", "~/.copilot", ""),
        user_file="hooks/hardwon.json",
        project_variable="COPILOT_PROJECT_DIR",
        instructions=(("AGENTS.md",), (".github/copilot-instructions.md",)),
        also_runs="claude",
    ),
    "openclaw": Client(
        files=(
            ".openclaw/extensions/hardwon/index.js",
            ".openclaw/extensions/hardwon/openclaw.plugin.json",
            ".openclaw/extensions/hardwon/package.json",
            "~/.openclaw/openclaw.json",
        ),
        home=("OPENCLAW_STATE_DIR", "~/.openclaw", ""),
        user_file="extensions/hardwon/index.js",
        agent_variable="OPENCLAW_SHELL",
        max_instruction_bytes=12_000,
        gaps=(("reply", _CANNOT_HOLD), ("finish", _CANNOT_HOLD)),
    ),
}
NAMES = tuple(CLIENTS)
MODEL_CLIENTS = tuple(name for name, client in CLIENTS.items() if client.calls_model)
DEFAULT = "claude"  # set up where no client is found
HOOK_FILES = tuple(file for client in CLIENTS.values() for file in client.files)
CONTEXT_BYTES = 9000  # the most that every client passes to its model whole
# The last argument of an entry in the user's settings, and of the plugin's.
GLOBAL, PLUGIN = "--global", "--plugin"
LEAVING_ON = ("", "0", "false", "no")  # values of HARDWON_OFF


def user_settings_location(name: str) -> tuple[str, str]:
    """Returns the client's own folder, and the file in it that `init --global` writes."""
    variable, default, folder = CLIENTS[name].home
    home = os.path.expanduser(os.environ.get(variable) or default)
    return os.path.normpath(os.path.join(home, folder)), CLIENTS[name].user_file


def is_agents_shell() -> bool:
    """Returns whether this process runs in an agent's shell."""
    # Claude Code's editor extension sets CLAUDECODE for the person's shell too.
    in_claude = bool(os.environ.get("CLAUDECODE")) and not os.environ.get("CLAUDE_CODE_SSE_PORT")
    return in_claude or any(os.environ.get(one.agent_variable) for one in CLIENTS.values())


def hook_files() -> list[str]:
    """Lists every client settings file that can register or disable a hook.

    The user's files have absolute paths, and a project's are relative to its root.
    """
    return list(
        {*map(os.path.expanduser, HOOK_FILES), *(os.path.join(*user_settings_location(name)) for name in NAMES)}
    )


def hooks_module(name: str) -> HookAdapter:
    module: HookAdapter = _import_module(name)
    return module


def setup_module(name: str) -> HookInstaller:
    module: HookInstaller = _import_module(name, "setup")
    return module


def model_module(name: str) -> ModelCaller:
    module: ModelCaller = _import_module(name, "model")
    return module


def transcripts_module(name: str) -> TranscriptReader | None:
    from importlib.util import find_spec

    return _import_module(name, "transcripts") if find_spec(f"{__name__}.{name}.transcripts") else None


def _import_module(name: str, *part: str) -> Any:
    if name not in CLIENTS:
        raise ValueError(f"unknown client {name!r}; choose from {', '.join(NAMES)}")
    return __import__(".".join((__name__, name, *part)), fromlist=["__name__"])
