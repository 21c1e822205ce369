"""Implements the Python API behind `hardwon.open`. Results are the same data that the commands print with --json."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from hardwon.base.errors import BadInput, HardwonError
from hardwon.base.workspace import Workspace
from hardwon.inbox import teaching
from hardwon.inbox.capture import reports
from hardwon.rules.rulebook import Rulebook
from hardwon.store import database
from hardwon.store.database import Store
from hardwon.upkeep import checking, describing, opening

__all__ = ["HardwonError", "Project"]


class Project:
    """Gives access to one project's rules.

    Holds nothing open, so it always sees the rules as they are now. Expected faults raise HardwonError.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._workspace = Workspace.require(path)
        self._cwd = os.path.realpath(path)
        self.root = self._workspace.root

    def check(
        self,
        command: str = "",
        *,
        path: str = "",
        content: str | None = None,
        read: str = "",
        tool: str = "",
        input: dict[str, object] | None = None,
        reply: str | None = None,
    ) -> dict[str, Any]:
        """Returns the `decision` and `matches` for a command, a write to `path`, a read, a tool's call or a reply."""
        action = checking.build_call(self._cwd, command, path, content, read, tool, input)
        with closing(Rulebook(self._workspace)) as book:
            return checking.check_call(book, action, reply).as_json()

    def context(self, prompt: str = "", *, paths: Sequence[str] = (), budget: int | None = None) -> dict[str, Any]:
        """Returns the `rules`, `text` and `tokens` to show for a prompt or for files."""
        with closing(Rulebook(self._workspace)) as book:
            return checking.rules_to_show(book, self._cwd, prompt, paths, budget=budget)

    def rules(self, *, archived: bool = False) -> list[dict[str, Any]]:
        with self._open_store() as store:
            return describing.list_rules(store, archived)

    def show(self, id: str) -> dict[str, Any]:
        with self._open_store() as store:
            return describing.describe_by_id(store, id)

    def teach(self, sentence: str, *, dry_run: bool = False) -> dict[str, Any]:
        with self._open_store() as store:
            return teaching.put_in_force(store, teaching.draft_and_prove(store, sentence), dry_run=dry_run).as_json(
                store
            )

    def record(self, type: str, problem: str, solution: str = "", category: str = "", tags: Sequence[str] = ()) -> int:
        """Records an event, and returns its id."""
        report = {"type": type, "problem": problem, "solution": solution, "category": category, "tags": list(tags)}
        try:
            event = reports.event_from_report(report)
        except ValueError as error:
            raise BadInput("bad_event", str(error)) from None
        with self._open_store() as store:
            return reports.record_event(store, event, self._workspace.branch) or 0

    @contextmanager
    def _open_store(self) -> Iterator[Store]:
        try:
            with opening.open_store(self._workspace) as store:
                yield store
        except Exception as error:
            raise database.as_expected_error(error) or error from None
