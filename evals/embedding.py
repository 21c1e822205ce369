"""The recall evaluation with a small embedding model in place of words, and what a cold call of it costs.

Optional, and no part of Hardwon. It downloads the model (90 MB). In an environment of its own:

    pip install -e . numpy onnxruntime 'tokenizers<1' huggingface_hub
    python -m evals.embedding [DATA]

The comparison favours the model: each set of cases gets the cut-off that just leaves 90% of its own unrelated prompts
without a rule, and a rule that has a scope or holds a call counts as shown wherever the hook would show it.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean, median

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from evals.recall import BUDGET, suites
from hardwon.base import globs
from hardwon.base.rule import Rule
from hardwon.base.strings import estimate_tokens

MODEL = "Xenova/all-MiniLM-L6-v2"
_COLD_CALL = """
import sys, numpy, onnxruntime, tokenizers
ids = numpy.array([tokenizers.Tokenizer.from_file(sys.argv[1]).encode("the login page 500s").ids])
inputs = {"input_ids": ids, "attention_mask": (ids > 0).astype(ids.dtype), "token_type_ids": ids * 0}
onnxruntime.InferenceSession(sys.argv[2]).run(None, inputs)
"""


class Model:
    def __init__(self) -> None:
        self.files = [hf_hub_download(MODEL, name) for name in ("tokenizer.json", "onnx/model.onnx")]
        self.tokenizer = Tokenizer.from_file(self.files[0])
        self.tokenizer.enable_padding()
        self.session = onnxruntime.InferenceSession(self.files[1])

    def embed(self, texts: list[str]) -> np.ndarray:
        ids = np.array([encoding.ids for encoding in self.tokenizer.encode_batch(texts)])
        mask = (ids > 0).astype(ids.dtype)
        states = self.session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})[0]
        sums = (states * mask[..., None]).sum(axis=1)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def run(data: Path | None = None) -> dict:
    model = Model()
    figures = {}
    for name, rules, parts in suites(data):
        vectors = model.embed([" ".join([f"{rule.title}.", rule.body, *rule.triggers]) for rule in rules])
        figures |= {f"{name}/{part}": _measure(model, rules, vectors, cases) for part, cases in parts.items()}
    cold, bare = _seconds(_COLD_CALL, *model.files), _seconds("pass")
    return figures | {"cold_call_ms": round(cold * 1000), "times_bare_python": round(cold / bare, 1)}


def _measure(model: Model, rules: list[Rule], vectors: np.ndarray, cases: dict) -> dict:
    noise = (model.embed(cases["unrelated"]) @ vectors.T).max(axis=1)
    cut_off = float(np.quantile(noise, 0.9, method="higher"))
    by_slug = {rule.slug: rule for rule in rules}
    in_time = []
    for slug, *steps in cases["conversations"]:
        rule, texts = by_slug[slug], [step.split(" ", 1)[1] for step in steps[:-1]]
        in_time.append(
            rule.enforce != "warn"
            or any(rule.scope and globs.matches(rule.scope, text) for text in texts[1:])
            or any(slug in _shown(rules, scores, cut_off) for scores in model.embed(texts) @ vectors.T)
        )
    return {
        "shown_in_time": round(mean(in_time), 3),
        "unrelated_given_none": round(float((noise <= cut_off).mean()), 3),
    }


def _shown(rules: list[Rule], scores: np.ndarray, cut_off: float) -> list[str]:
    best = [rules[at] for at in np.argsort(-scores) if scores[at] > cut_off]
    spent = np.cumsum([estimate_tokens(rule.text) for rule in best])
    return [rule.slug for rule, total in zip(best, spent, strict=True) if total <= BUDGET]


def _seconds(code: str, *arguments: str) -> float:
    times = []
    for _ in range(7):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", code, *arguments], check=True)
        times.append(time.perf_counter() - start)
    return median(times)


if __name__ == "__main__":
    print(json.dumps(run(Path(sys.argv[1]) if sys.argv[1:] else None), indent=2))
