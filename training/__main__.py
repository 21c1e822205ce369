"""python -m training [MESSAGES.jsonl]: rewrites the detector's tables. The same input gives the same tables."""

import argparse
from pathlib import Path

from hardwon.base.errors import BadInput
from training import sources, tables
from training.fitting import fit


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description="Rewrite the detector's tables.")
    parser.add_argument("real", nargs="?", type=Path, help="JSON Lines of real messages, with text and label")
    path = parser.parse_args().real
    try:
        real = sources.collected(path) if path else []
        for name, table in tables.cue_tables().items():
            tables.write(name, table)
    except (BadInput, OSError) as error:
        parser.error(str(error))
    written = sources.written()
    weights = fit(written, real)
    tables.write("weights", weights)
    print(f"{len(weights)} weights from {len(written)} written and {len(real)} real messages")


main()
