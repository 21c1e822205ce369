"""Sends one prompt to a model through the person's own `codex`, with no tools and none of their settings."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.base.errors import BadInput
from hardwon.base.strings import last_line
from hardwon.clients import CLIENTS
from hardwon.clients.health import client_config_folder
from hardwon.clients.payload import object_field, parse_object, text_field

if TYPE_CHECKING:
    from hardwon.clients.contract import ModelRequest

_COMMAND = "codex exec --ephemeral --ignore-user-config --ignore-rules --skip-git-repo-check -s read-only --json"
_SETTINGS = """project_doc_max_bytes=0 web_search="disabled" agents.enabled=false
    skills.include_instructions=false approval_policy="never" """
_DISABLED = """hooks plugins apps shell_tool view_image goals image_generation sleep_tool tool_suggest memories
    unbounded_connection_retries"""


def describe_recipient(through: str) -> str:
    return f"OpenAI, {through}"


def ask_model(request: ModelRequest) -> str:
    # Logged out, `exec` retries for 15 seconds. `login status` does not look at a key in the environment.
    if not os.environ.get("CODEX_API_KEY"):
        code, out, err = request.run_isolated(["codex", "login", "status"], "", {})
        if code:
            raise request.make_error(last_line(err or out), code)
    (schema := request.folder / "schema.json").write_text(json.dumps(request.schema))
    (system := request.folder / "system.md").write_text(request.system_prompt)
    settings = [*_SETTINGS.split(), f"model_instructions_file={json.dumps(str(system), ensure_ascii=False)}"]
    argv = [*_COMMAND.split(), "--output-schema", str(schema), *(["-m", request.model] if request.model else [])]
    argv += [word for setting in settings for word in ("-c", setting)]
    argv += [word for feature in _DISABLED.split() for word in ("--disable", feature)]
    code, out, err = request.run_isolated([*argv, "-"], request.prompt, _env_for_temporary_home(request.folder))
    events = [parse_object(line) for line in out.split("\n")]
    failed = [text_field(object_field(one, "error"), "message") for one in events if one.get("type") == "turn.failed"]
    if code or failed:
        errors = [line for line in err.split("\n") if line.lower().startswith("error")]
        raise request.make_error([*failed, *errors, last_line(err)][0], code)
    done = [object_field(event, "item") for event in events if event.get("type") == "item.completed"]
    return next((text_field(item, "text") for item in reversed(done) if item.get("type") == "agent_message"), "")


def _env_for_temporary_home(folder: Path) -> dict[str, str]:
    """Returns environment variables for a temporary Codex home that holds only the user's login.

    Otherwise Codex would add the AGENTS.md in its real home to the prompt.
    """
    real = client_config_folder("codex")
    own = [path for name in CLIENTS["codex"].user_instructions if (path := real / name).is_file()]
    if not own:
        return {}
    (home := folder / "codex-home").mkdir()
    if (login := real / "auth.json").is_file():
        (home / "auth.json").symlink_to(login.resolve())  # a renewed token must reach the real file
    elif not os.environ.get("CODEX_API_KEY"):
        why = f"Codex would send {own[0]} along, and its login is not in auth.json, so it cannot be started without"
        raise BadInput("model_failed", f"nothing was sent: {why}. Use --model command, or move that file aside")
    return {"CODEX_HOME": str(home)}
