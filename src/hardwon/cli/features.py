"""`feature` and `distill`."""

from dataclasses import asdict
from typing import Any

import click

from hardwon.cli import frame, output
from hardwon.cli.lessons import merge_lines, promotion_lines
from hardwon.db.features import list_all
from hardwon.loop import features

feature = frame.group("feature")
_SHOWN_PAIRS = 10


@frame.command("start", feature)
@click.argument("slug")
@click.option("--classification", default="", help="Its size. A MICRO feature is not distilled.")
def start(slug: str, classification: str) -> None:
    """File loads and lessons under this feature from now on."""
    with frame.store() as store:
        started = features.start(store, slug, classification)
    output.emit(asdict(started), f"Started {started.slug}.")


@frame.command("close", feature)
@click.argument("slug")
@click.option("--verdict", required=True, metavar="|".join(features.STATUSES))
@click.option("--no-distill", is_flag=True, help="Leave the distillation for `hardwon distill`.")
def close(slug: str, verdict: str, no_distill: bool) -> None:
    """Close a feature, and distil it if it passed."""
    with frame.store() as store:
        done = features.close(store, slug, verdict, distill=not no_distill)
    output.emit(done, _told(done, f"Closed {done['slug']} as {done['verdict']}."))


@frame.command("list", feature)
def listing() -> None:
    """List the features, with how their distillation went."""
    with frame.store() as store:
        items = [asdict(one) | {"distillation": features.state(store, one) or None} for one in list_all(store)]
    headings = ["slug", "status", "classification", "branch", "started_at", "closed_at", "distillation"]
    rows = [[str(one[name] or "-")[: 10 if name.endswith("_at") else None] for name in headings] for one in items]
    shown = [name.removesuffix("_at") for name in headings]
    output.emit({"items": items}, (lambda: output.table(shown, rows)) if rows else "No features yet.")


@frame.command("distill")
@click.argument("slug", default="")
def distill(slug: str) -> None:
    """With SLUG, that one is distilled even if it was before."""
    with frame.store() as store:
        done = features.catch_up(store, slug)
    told = [_told(one, f"{one['slug']}: distillation {one['distillation']['state']}.") for one in done]
    output.emit({"items": done}, "\n".join(told) or "No feature has missed its distillation.")


def _told(done: dict[str, Any], headline: str) -> str:
    result = done["distillation"]
    if result["state"] == "in_progress":
        return f"The distillation of {done['slug']} is already in progress."
    pairs = result["merge_candidates"]
    more = [f"(`hardwon merge` lists all {len(pairs):,})"] * (len(pairs) > _SHOWN_PAIRS)
    return "\n".join([headline, *promotion_lines(result), *merge_lines(pairs[:_SHOWN_PAIRS]), *more])
