"""Replays real conversations under the starter rules, and lists each stop, to be read and judged.

It takes the folder that `evals.histories` describes. The calls are replayed from transcripts, so a test that needs the
disk, such as what a recursive search prints, is not made.
"""

from collections import Counter
from pathlib import Path

from evals.histories import workspace
from hardwon.inbox.proof.backtests import describe_call
from hardwon.inbox.proof.replay import replay
from hardwon.inbox.sources import starter
from hardwon.store import calls


def run(data: Path | None = None) -> dict:
    if data is None:
        return {"skipped": "needs a folder of histories"}
    rules, stops, total = starter.load_starter_rules(), [], Counter()
    for folder in sorted(path.parent for path in data.resolve().glob("*/transcripts")):
        with workspace(folder / "project") as project:
            project.run("learn", folder / "transcripts")
            with project.store() as store:
                total["calls"] += calls.count(store)
                for place, call, is_in_doubt in replay(store, rules):
                    total["undecided" if is_in_doubt else rules[place].slug] += 1
                    if not is_in_doubt:
                        stops.append(
                            {
                                "rule": rules[place].slug,
                                "project": folder.name,
                                "at": call.at,
                                "call": describe_call(call),
                            }
                        )
    return {"total": dict(total), "stops": stops}
