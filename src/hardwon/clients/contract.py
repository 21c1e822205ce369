"""Defines what the three modules of a client's package must offer. Imported only for type checking."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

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
