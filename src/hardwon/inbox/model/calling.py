"""Calls a model through the person's own client or any command, and reads the rule files in its answer."""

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

from hardwon import clients
from hardwon.base import system
from hardwon.base.errors import BadInput
from hardwon.base.strings import last_line, one_line, storable
from hardwon.guard.secrets import redact

TIMEOUT = 600  # seconds for one call, unless HARDWON_MODEL_TIMEOUT is set
MAX_OUTPUT = 4_000_000  # bytes
_SYSTEM = "You write rule files for Hardwon. Follow the guide in the message, and answer in the JSON that it asks for."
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

    `client` is one of `clients.MODEL_CLIENTS`, or "command". `choice` is the client's model, if any, or the command.
    """

    client: str
    choice: str = ""

    @classmethod
    def from_option(cls, name: str) -> "Model":
        """Returns the model that `--model` names."""
        names = clients.MODEL_CLIENTS
        found = re.fullmatch(rf"(?i)({'|'.join(names)})(?::(\w[\w.:/@\[\]-]*))?|command", name.strip())
        if not found:
            choices = ", ".join(f"{client}, {client}:MODEL" for client in names)
            raise BadInput("bad_model", f"--model takes {choices} or command: {name!r}")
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
        return clients.model_module(self.client).describe_recipient(through)

    def ask(self, prompt: str) -> str:
        """Sends a prompt, and returns the answer. Raises BadInput with one line that names the cause."""
        # Windows cannot remove a folder that a remaining child process is in.
        with tempfile.TemporaryDirectory(prefix="hardwon-", ignore_cleanup_errors=True) as folder:
            request = _Request(self.client, self.choice, prompt, Path(folder))
            if self.client != "command":
                return clients.model_module(self.client).ask_model(request)
            code, out, err = request.run_isolated(system.shell_arguments(self.choice), prompt, {})
            if code:
                raise request.make_error(last_line(err or out), code)
            return out


@dataclass
class _Request:
    """One prompt on its way to a model, as `clients.contract.ModelRequest` describes."""

    client: str
    model: str
    prompt: str
    folder: Path
    system_prompt = _SYSTEM
    schema = SCHEMA

    def make_error(self, detail: str, code: int) -> BadInput:
        detail = one_line(redact(detail), 200)
        who = "the model command" if self.client == "command" else f"`{self.client}`"
        causes = _CAUSES if self.client != "command" else {}
        cause = next((cause for cause, signs in causes.items() if re.search(signs, detail, re.I)), "")
        return BadInput("model_failed", f"{who} {cause or f'failed with exit code {code}'}: {detail or 'no message'}")

    def run_isolated(self, argv: str | list[str], text: str, env: dict[str, str]) -> tuple[int, str, str]:
        """Runs a command in an empty folder, so that it loads nothing of the project. Its children end with it."""
        (empty := self.folder / "empty").mkdir(exist_ok=True)
        env = {**os.environ, **env, "HARDWON_OFF": "1", "PWD": str(empty)}
        if isinstance(argv, list):  # on Windows only `which` finds npm's `claude.cmd`
            argv = [shutil.which(argv[0]) or argv[0], *argv[1:]]
        seconds = _timeout_seconds()
        deadline = time.monotonic() + seconds
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            stdin.write(text.encode(errors="replace"))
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
