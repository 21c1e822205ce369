"""Defines the settings in `.hardwon/config.toml`."""

from __future__ import annotations

from hardwon.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Config(Record):
    classification: str = ""
    promote_threshold: int = 3
    auto_promote: bool = False
    distill: bool = True
    distill_timeout_ms: int = 5000
    skip_classifications: list[str] = ["MICRO"]  # noqa: RUF012
    staleness_window: int = 5
    decay_rate: float = 0.05
    budget: int = 1000
    agent_handle: str = ""
    wrappers: list[str] = []  # noqa: RUF012
    nudge: bool = True
    auto_maintain: bool = True
    event_days: int = 90
    call_days: int = 90
    project: str = ""

    def __init__(self, values: dict[str, Any] | None = None) -> None:
        vars(self).update(values or {})
