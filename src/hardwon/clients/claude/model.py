"""Sends one prompt to a model through the person's own `claude`, with no tools and none of their settings."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING

from hardwon.base.strings import last_line
from hardwon.clients.payload import object_field, parse_object, text_field

if TYPE_CHECKING:
    from hardwon.clients.contract import ModelRequest

_COMMAND = ["claude", "-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"]
_COMMAND += ["--no-session-persistence", "--output-format", "json"]
# With attachments on, `@path` in a prompt sends that file. With the default retries, a rate limit takes minutes.
_ENV = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "1"}


def describe_recipient(through: str) -> str:
    billed = " (billed to ANTHROPIC_API_KEY)" if os.environ.get("ANTHROPIC_API_KEY") else ""
    return f"Anthropic, or the provider that you set up, {through}{billed}"


def ask_model(request: ModelRequest) -> str:
    argv = [*_COMMAND, "--system-prompt", request.system_prompt, "--json-schema", json.dumps(request.schema)]
    argv += ["--model", request.model] if request.model else []
    code, out, err = request.run_isolated(argv, request.prompt, _ENV)
    result = parse_object(out) or parse_object(last_line(out))
    if code or result.get("is_error"):
        detail = f"{text_field(result, 'result') or err or out} {text_field(result, 'api_error')}"
        raise request.make_error(detail, code)
    structured = object_field(result, "structured_output")
    return json.dumps(structured) if structured else text_field(result, "result")
