"""Calls a model through the person's own `claude`, `codex` or any command, and reads the rule files in its answer."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hardwon.base import system
from hardwon.base.errors import BadInput
from hardwon.base.strings import one_line, storable
from hardwon.clients.health import client_config_folder
from hardwon.clients.payload import object_field, parse_object, text_field
from hardwon.guard.secrets import redact

TIMEOUT = 600  # seconds for one call, unless HARDWON_MODEL_TIMEOUT is set
MAX_OUTPUT = 4_000_000  # bytes
_SYSTEM = "You write rule files for Hardwon. Follow the guide in the message, and answer in the JSON that it asks for."
_CLAUDE = ["claude", "-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"]
_CLAUDE += ["--no-session-persistence", "--system-prompt", _SYSTEM, "--output-format", "json"]
# With attachments on, `@path` in a prompt sends that file. With the default retries, a rate limit takes minutes.
_CLAUDE_ENV = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "1"}
_CODEX = "codex exec --ephemeral --ignore-user-config --ignore-rules --skip-git-repo-check -s read-only --json"
_CODEX_SETTINGS = """project_doc_max_bytes=0 web_search="disabled" agents.enabled=false
    skills.include_instructions=false approval_policy="never" """
_CODEX_DISABLED = """hooks plugins apps shell_tool view_image goals image_generation sleep_tool tool_suggest memories
    unbounded_connection_retries"""
_CAUSES = {
    "is rate-limited; try again later": r"\b429\b|rate.?limit|usage.limit|quota|overloaded",
    "is not logged in": r"\b401\b|no_credential|not logged in|/login|unauthorized|authenticat|invalid api key",
    "cannot reach its service": r"connect|error sending request|network|ENOTFOUND",
    "does not accept Hardwon's options; use another version, or --model command": r"unknown (option|feature|conf)"
    r"|unexpected argument",
}
_NUMBERS = {"type": "array", "items": {"type": "integer"}}
_RULE = {
    "type": "object",
    "properties": {"file": {"type": "string"}, "items": _NUMBERS},
    "required": ["file", "items"],
    "additionalProperties": False,
}
SCHEMA = {
    "type": "object",
    "properties": {"rules": {"type": "array", "items": _RULE}, "contradictions": {"type": "array", "items": _NUMBERS}},
    "required": ["rules", "contradictions"],
    "additionalProperties": False,
}
MAX_RULES = 500
_START = re.compile(r'\{\s*"')
_TRIES = 200  # objects looked at
_THINKING = re.compile(r"\A.*</think>", re.DOTALL)


@dataclass(frozen=True)
class Model:
    """Sends prompts to a model through a client or a command.

    `client` is "claude", "codex" or "command". `choice` is the client's model, if one is named, or the command.
    """

    client: str
    choice: str = ""

    @classmethod
    def from_option(cls, name: str) -> "Model":
        """Returns the model that `--model` names."""
        found = re.fullmatch(r"(?i)(claude|codex)(?::(\w[\w.:/@\[\]-]*))?|command", name.strip())
        if not found:
            raise BadInput("bad_model", f"--model takes claude, claude:MODEL, codex, codex:MODEL or command: {name!r}")
        if found[1]:
            return cls(found[1].lower(), found[2] or "")
        if not (command := os.environ.get("HARDWON_MODEL_COMMAND", "").strip()):
            raise BadInput("bad_model", "set HARDWON_MODEL_COMMAND to a command that reads a prompt on stdin")
        return cls("command", command)

    @property
    def recipient(self) -> str:
        """Describes who will receive the prompt, so that the person can confirm it."""
        if self.client == "command":
            return f"the command `{redact(self.choice)}`"
        through = f"through your own `{self.client}`" + (f" with the model {self.choice}" if self.choice else "")
        if self.client == "claude":
            billed = " (billed to ANTHROPIC_API_KEY)" if os.environ.get("ANTHROPIC_API_KEY") else ""
            return f"Anthropic, or the provider that you set up, {through}{billed}"
        return f"OpenAI, {through}"

    def ask(self, prompt: str) -> str:
        """Sends a prompt, and returns the answer. Raises BadInput with one line that names the cause."""
        # Windows cannot remove a folder that a remaining child process is in.
        with tempfile.TemporaryDirectory(prefix="hardwon-", ignore_cleanup_errors=True) as folder:
            return {"claude": self._ask_claude, "codex": self._ask_codex, "command": self._ask_command}[self.client](
                prompt, Path(folder)
            )

    def _ask_claude(self, prompt: str, folder: Path) -> str:
        argv = [*_CLAUDE, "--json-schema", json.dumps(SCHEMA), *(["--model", self.choice] if self.choice else [])]
        code, out, err = _run_isolated(argv, prompt, folder, _CLAUDE_ENV)
        result = _parse_last_json(out)
        if code or result.get("is_error"):
            raise self._make_error(
                f"{text_field(result, 'result') or err or out} {text_field(result, 'api_error')}", code
            )
        structured = object_field(result, "structured_output")
        return json.dumps(structured) if structured else text_field(result, "result")

    def _ask_codex(self, prompt: str, folder: Path) -> str:
        # Logged out, `exec` retries for 15 seconds. `login status` does not look at a key in the environment.
        if not os.environ.get("CODEX_API_KEY"):
            code, out, err = _run_isolated(["codex", "login", "status"], "", folder)
            if code:
                raise self._make_error(_last_line(err or out), code)
        (schema := folder / "schema.json").write_text(json.dumps(SCHEMA))
        (system := folder / "system.md").write_text(_SYSTEM)
        settings = [*_CODEX_SETTINGS.split(), f"model_instructions_file={json.dumps(str(system), ensure_ascii=False)}"]
        argv = [*_CODEX.split(), "--output-schema", str(schema), *(["-m", self.choice] if self.choice else [])]
        argv += [word for setting in settings for word in ("-c", setting)]
        argv += [word for feature in _CODEX_DISABLED.split() for word in ("--disable", feature)]
        code, out, err = _run_isolated([*argv, "-"], prompt, folder, _isolated_codex_env(folder))
        events = [parse_object(line) for line in out.split("\n")]
        failed = [
            text_field(object_field(event, "error"), "message")
            for event in events
            if event.get("type") == "turn.failed"
        ]
        if code or failed:
            errors = [line for line in err.split("\n") if line.lower().startswith("error")]
            raise self._make_error([*failed, *errors, _last_line(err)][0], code)
        done = [object_field(event, "item") for event in events if event.get("type") == "item.completed"]
        return next((text_field(item, "text") for item in reversed(done) if item.get("type") == "agent_message"), "")

    def _ask_command(self, prompt: str, folder: Path) -> str:
        code, out, err = _run_isolated(system.shell_arguments(self.choice), prompt, folder)
        if code:
            raise self._make_error(_last_line(err or out), code)
        return out

    def _make_error(self, detail: str, code: int) -> BadInput:
        detail = one_line(redact(detail), 200)
        who = "the model command" if self.client == "command" else f"`{self.client}`"
        causes = _CAUSES if self.client != "command" else {}
        cause = next((cause for cause, signs in causes.items() if re.search(signs, detail, re.I)), "")
        return BadInput("model_failed", f"{who} {cause or f'failed with exit code {code}'}: {detail or 'no message'}")


def _run_isolated(
    argv: str | list[str], prompt: str, folder: Path, env: dict[str, str] | None = None
) -> tuple[int, str, str]:
    """Runs a command in an empty folder, so that it loads nothing of the project. Its children end with it."""
    (empty := folder / "empty").mkdir(exist_ok=True)
    env = {**os.environ, **(env or {}), "HARDWON_OFF": "1", "PWD": str(empty)}
    if isinstance(argv, list):  # on Windows only `which` finds npm's `claude.cmd`
        argv = [shutil.which(argv[0]) or argv[0], *argv[1:]]
    seconds = _timeout_seconds()
    deadline = time.monotonic() + seconds
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        stdin.write(prompt.encode(errors="replace"))
        stdin.seek(0)
        try:
            child = subprocess.Popen(
                argv, stdin=stdin, stdout=out, stderr=err, cwd=empty, env=env, **system.process_group_options()
            )
        except FileNotFoundError:
            raise BadInput("model_failed", f"`{argv[0]}` is not on your PATH") from None
        try:
            while True:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    child.wait(0.1)
                if max(os.fstat(file.fileno()).st_size for file in (out, err)) > MAX_OUTPUT:
                    raise BadInput("model_failed", f"the model's answer is over {MAX_OUTPUT // 1_000_000} MB")
                if child.returncode is not None:
                    break
                if time.monotonic() > deadline:
                    message = f"the model gave no answer in {seconds:g} s; HARDWON_MODEL_TIMEOUT sets that limit"
                    raise BadInput("model_failed", message)
        finally:
            system.kill_group(child)
            child.wait()
        out.seek(0)
        err.seek(0)
        return child.returncode, out.read().decode(errors="replace"), err.read().decode(errors="replace").strip()


def _timeout_seconds() -> float:
    given = os.environ.get("HARDWON_MODEL_TIMEOUT", "").strip() or str(TIMEOUT)
    if not re.fullmatch(r"\d+(\.\d+)?", given):
        raise BadInput("bad_model", f"HARDWON_MODEL_TIMEOUT is {given!r}, which is not a number of seconds")
    return float(given)


def _last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2]


def _parse_last_json(output: str) -> dict[str, Any]:
    return parse_object(output) or parse_object(_last_line(output))


def _isolated_codex_env(folder: Path) -> dict[str, str]:
    """Returns environment variables for a temporary Codex home that holds only the user's login.

    Otherwise Codex would add the AGENTS.md in its real home to the prompt.
    """
    own = [
        path for name in ("AGENTS.override.md", "AGENTS.md") if (path := client_config_folder("codex") / name).is_file()
    ]
    if not own:
        return {}
    (home := folder / "codex-home").mkdir()
    if (login := client_config_folder("codex") / "auth.json").is_file():
        (home / "auth.json").symlink_to(login.resolve())  # a renewed token must reach the real file
    elif not os.environ.get("CODEX_API_KEY"):
        why = f"Codex would send {own[0]} along, and its login is not in auth.json, so it cannot be started without"
        raise BadInput("model_failed", f"nothing was sent: {why}. Use --model command, or move that file aside")
    return {"CODEX_HOME": str(home)}


@dataclass
class RuleFromModel:
    file: str
    numbers: list[int]


def read_answer(answer: str) -> tuple[list[RuleFromModel], list[list[int]]]:
    """Parses a model's answer into drafted rules and groups of items that contradict each other.

    The JSON may be bare, in a code fence or among prose. Raises BadInput if there is none of the right shape.
    """
    whole = _extract_json(answer if answer.lstrip().startswith(("{", "`")) else _THINKING.sub("", answer))
    if (rules := whole.get("rules")) is None:
        begins = f"it begins: {one_line(redact(answer[:2000]), 80)}" if answer.strip() else "it is empty"
        raise BadInput("bad_answer", f'the model\'s answer is not JSON of the form {{"rules": [...]}}; {begins}')
    if len(rules) > MAX_RULES:
        raise BadInput("bad_answer", f"the model's answer has more than {MAX_RULES} rules")
    found = []
    for place, rule in enumerate(rules, 1):
        if not isinstance(rule, dict) or not isinstance(rule.get("file"), str):
            raise BadInput("bad_answer", f"rule {place} of the model's answer has no `file` that is text")
        found.append(RuleFromModel(storable(rule["file"]), _item_numbers(rule.get("items"))))
    opposed = whole.get("contradictions")
    return found, list(map(_item_numbers, opposed[:MAX_RULES])) if isinstance(opposed, list) else []


def _item_numbers(given: object) -> list[int]:
    named = given if isinstance(given, list) else [given]
    return list(dict.fromkeys(int(str(one)) for one in named if re.fullmatch(r"[0-9]{1,6}", str(one))))


def _extract_json(answer: str) -> dict[str, Any]:
    decoder = json.JSONDecoder(strict=False)  # small models put real line breaks in strings
    for _, start in zip(range(_TRIES), _START.finditer(answer), strict=False):
        try:
            whole: dict[str, Any] = decoder.raw_decode(answer, start.start())[0]
        except (ValueError, RecursionError):
            continue
        if isinstance(whole.get("rules"), list):
            return whole
    return {}
