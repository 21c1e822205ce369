"""How to start each client against the scripted model, and how its model would call its tools."""

import json
import os
import sys
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.live.wire import ScriptedCall, anthropic_events, gemini_events, responses_events

KEY = "dummy-key"
SONNET = "claude-sonnet-4-5"


@dataclass
class Launch:
    """The command line is `argv`, then `first` or `resume`, then the prompt."""

    env: dict
    argv: list
    first: list
    resume: list


@dataclass
class Client:
    launch: Callable
    events: Callable
    shell: Callable
    write: Callable


def seed(path, content):
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))


def claude(url, home, project):
    env = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_TMPDIR": str(home / "tmp"),
        "DISABLE_AUTOUPDATER": "1",
    }
    argv = ["--permission-mode", "manual", "--allowedTools=Bash,PowerShell,Write,Edit,Read,Agent,WebFetch,mcp__hardwon"]
    if os.environ.get("LIVE_PERSON"):
        person = {"command": sys.executable, "args": [str(Path(__file__).with_name("person.py"))]}
        argv += ["--mcp-config", json.dumps({"mcpServers": {"person": person}})]
        argv += ["--permission-prompt-tool", "mcp__person__answer"]
    return Launch(env, argv, ["-p"], ["--continue", "-p"])


def codex(url, home, project):
    seed(home / ".codex/config.toml", "check_for_update_on_startup = false\n[analytics]\nenabled = false\n")
    provider = f'{{name="fake",base_url="{url}/v1",env_key="FAKE_API_KEY",wire_api="responses"}}'
    argv = ["exec", "-c", 'model_provider="fake"', "-c", f"model_providers.fake={provider}"]
    argv += [
        "--sandbox",
        os.environ.get("LIVE_SANDBOX", "danger-full-access"),
        "--trust",
        "--dangerously-bypass-hook-trust",
    ]
    return Launch({"FAKE_API_KEY": KEY}, argv, [], ["resume", "--last"])


def gemini(url, home, project):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "model": {"disableLoopDetection": True},  # its check wants a verdict from the model
    }
    seed(path := home / ".gemini/settings.json", {})
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))  # it may hold global entries
    seed(home / ".gemini/trustedFolders.json", {str(project): "TRUST_FOLDER"})
    env = {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_NO_RELAUNCH": "true"}
    return Launch(env, ["-m", "gemini-2.5-pro", "--approval-mode", "yolo"], ["-p"], ["--resume", "latest", "-p"])


def opencode(url, home, project):
    config = {"provider": {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": KEY}}}, "share": "disabled"}
    env = {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "npm_config_offline": "true",  # its start-up install would otherwise keep retrying
    }
    return Launch(env, ["run", "-m", f"anthropic/{SONNET}"], [], ["--continue"])


def copilot(url, home, project):
    env = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": url,
        "COPILOT_PROVIDER_API_KEY": KEY,
        "COPILOT_MODEL": SONNET,
        "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS": "true",
    }
    return Launch(env, ["--allow-all-tools"], ["-p"], ["--continue", "-p"])


def openclaw(url, home, project):
    model = {"id": SONNET, "name": SONNET, "contextWindow": 200000, "maxTokens": 4096}
    provider = {"baseUrl": url, "apiKey": KEY, "api": "anthropic-messages", "models": [model]}
    config = {
        "models": {"providers": {"scripted": provider}},
        "agents": {"defaults": {"workspace": str(project), "model": f"scripted/{SONNET}", "skipBootstrap": True}},
        "plugins": {
            "allow": ["hardwon"],
            "entries": {"hardwon": {"enabled": True, "hooks": {"allowConversationAccess": True}}},
        },
    }
    (home / ".openclaw").mkdir(exist_ok=True)
    (home / ".openclaw/openclaw.json").write_text(json.dumps(config))  # each turn has a new port
    seed(last := home / "last-session", "")
    earlier, fresh = last.read_text(), str(uuid.uuid4())
    last.write_text(earlier or fresh)
    return Launch({}, ["agent", "--local"], ["--session-id", fresh, "-m"], ["--session-id", earlier, "-m"])


def _shell(tool):
    return lambda line: ScriptedCall(tool, {"command": line, "description": "Run a command"})


def _write(tool, path_key, text_key="content"):
    return lambda path, text: ScriptedCall(tool, {path_key: path, text_key: text})


def _patch(path, text):
    added = "".join(f"+{line}\n" for line in text.splitlines())
    return ScriptedCall("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n")


CLIENTS = {
    "claude": Client(claude, anthropic_events, _shell("Bash"), _write("Write", "file_path")),
    "codex": Client(codex, responses_events, lambda line: ScriptedCall("exec_command", {"cmd": line}), _patch),
    "gemini": Client(gemini, gemini_events, _shell("run_shell_command"), _write("write_file", "file_path")),
    "opencode": Client(opencode, anthropic_events, _shell("bash"), _write("write", "filePath")),
    "copilot": Client(copilot, anthropic_events, _shell("bash"), _write("create", "path", "file_text")),
    "openclaw": Client(
        openclaw, anthropic_events, lambda line: ScriptedCall("exec", {"command": line}), _write("write", "path")
    ),
}
