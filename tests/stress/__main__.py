import argparse
import os
import tempfile
import time
from pathlib import Path

from tests.stress import fuzzing, kills, load, mixing

parser = argparse.ArgumentParser(prog="./dev stress")
parser.add_argument("--operations", type=int, default=10_000)
parser.add_argument("--processes", type=int, default=32)
parser.add_argument("--kills", type=int, default=2000, help="how many must land inside a write")
parser.add_argument("--inputs", type=int, default=20_000, help="for each fuzzed reader")
parser.add_argument("--mixes", type=int, default=200, help="runs of 100 steps in one working tree")
parser.add_argument("--seed", type=int, default=1)
options = parser.parse_args()


def fuzz(folder):
    findings = fuzzing.run(folder, options.inputs, options.seed)
    assert not findings, "\n\n".join(f"{target}: {given[:2000]}\n{what}" for target, given, what in findings)
    return {"inputs": options.inputs, "findings": len(findings)}


def mix(folder):
    seeds = range(options.seed, options.seed + options.mixes)
    return {"steps": sum(mixing.run(folder / str(seed), seed, 100) for seed in seeds)}


with tempfile.TemporaryDirectory() as scratch:
    os.environ |= {"HOME": scratch, "XDG_CONFIG_HOME": scratch, "CLAUDE_CONFIG_DIR": scratch, "CODEX_HOME": scratch}
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.invalid"}
    os.environ.pop("HARDWON_TEAM_URL", None)
    for name, run in {
        "load": lambda folder: load.run(folder, options.operations, options.processes, options.seed),
        "kills": lambda folder: kills.run(folder, options.kills, options.seed),
        "fuzzing": fuzz,
        "mixing": mix,
    }.items():
        if not {"load": options.operations, "kills": options.kills, "fuzzing": options.inputs, "mixing": options.mixes}[
            name
        ]:
            continue
        start = time.monotonic()
        print(f"{name}: {dict(run(Path(scratch, name)))}, in {time.monotonic() - start:.0f} s", flush=True)
