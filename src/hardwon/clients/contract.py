"""Defines what the modules of a client's package must offer. Imported only for type checking."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

from hardwon.base.errors import BadInput
from hardwon.base.hook_event import HookEvent, HookReply
from hardwon.clients.settings.entries import HookEntries, PluginInstaller
from hardwon.clients.transcript import ReadProgress, SkippedLine


class HookAdapter(Protocol):
    CAN_ASK: bool
    SHOWS_NOTICES: bool  # to the person. Where it does not, the model is asked to pass them on

    def parse_payload(self, payload: dict[str, Any], args: list[str]) -> HookEvent | None:
        """Parses a hook's payload into an event, or returns None for an event to ignore.

        The event may name another client, whose `format_reply` must then be used.
        """

    def format_reply(self, event: HookEvent, reply: HookReply) -> dict[str, Any] | None:
        """Converts Hardwon's reply to the JSON that this client expects, or None. It never grants a permission."""

    def can_add_context(self, event: HookEvent) -> bool:
        """Returns whether `HookReply.context` would reach the model."""


class HookInstaller(Protocol):
    TITLE: str
    NEXT_STEP: str

    @property
    def HOOK_ENTRIES(self) -> HookEntries | PluginInstaller: ...

    def sample_hook_payload(self, root: str, command: str) -> dict[str, object]:
        """Returns the payload that the client sends before it runs a command, with which `doctor` tries the guard."""

    def is_client_in_use(self, root: Path) -> bool: ...

    def install(self, root: Path, program: str, *, shared: bool = False, mcp: bool = False) -> list[Path]:
        """Registers `program`, the absolute path of hardwon-hook. Returns the files that hold the entries."""

    def uninstall(self, root: Path) -> list[Path]:
        """Removes Hardwon's hooks from the client's settings, and returns the files that were changed or removed."""

    def settings_problems(self, root: Path, is_global: bool = False) -> list[str]:
        """Lists problems in the client's settings that would keep Hardwon's project or global hooks from running."""


class ModelRequest(Protocol):
    """One prompt for a model. `model` may be empty, and `folder` is temporary."""

    model: str
    prompt: str
    system_prompt: str
    schema: dict[str, Any]  # of the answer
    folder: Path

    def run_isolated(self, argv: list[str], text: str, env: dict[str, str]) -> tuple[int, str, str]:
        """Runs a command in an empty folder, with `text` on stdin. Returns its exit code, stdout and stderr."""

    def make_error(self, detail: str, code: int) -> BadInput:
        """Builds the error for a failed call, naming the cause if `detail` shows it."""


class ModelCaller(Protocol):
    """The `model` module of a client whose record says `calls_model`."""

    def describe_recipient(self, through: str) -> str:
        """Names the company that receives a prompt. `through` says which client and model carry it."""

    def ask_model(self, request: ModelRequest) -> str: ...


class TranscriptReader(Protocol):
    def find_transcripts(self, roots: list[Path]) -> list[Path]:
        """Returns the transcripts of conversations that began in or below one of `roots`."""

    def recognises(self, path: Path) -> bool: ...

    def read_events(
        self, path: Path, bookmark: dict[str, Any], roots: list[Path]
    ) -> Iterator[HookEvent | SkippedLine | ReadProgress]:
        """Yields a transcript's events after the saved position `bookmark`, which it advances as it reads.

        The bookmark is safe to save at each ReadProgress and at the end.
        """

    def read_events_at(self, path: Path, places: set[int]) -> Iterator[HookEvent]:
        """Yields the events at the given positions of a transcript, or nothing if the file cannot be read."""
