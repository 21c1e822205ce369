"""Search and `lesson add` at 100,000 lessons and 1,000 rules, in-process. One lesson in five is Chinese."""

import random
import statistics
import time
from itertools import accumulate

from benchmarks import workspaces
from hardwon.base.workspace import Workspace
from hardwon.loop import lessons as learning
from hardwon.store import lessons
from hardwon.store.lessons import Lesson
from hardwon.store.search import search
from hardwon.upkeep import opening

LESSONS, REPEATS = 100_000, 5
_chance = random.Random(1)
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
# The word of rank n is used 1/n as often as the first, as in real text.
WORDS = ["the", "test", "run", "before", "use", *("".join(_chance.choices(_SYLLABLES, k=3)) for _ in range(20_000))]
CHARACTERS = ["的", "不", "要", *(chr(0x4E10 + n) for n in range(3000))]
_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
_SIZES = (("title", 9), ("evidence", 20))


def run():
    with opening.open_store(Workspace(str(workspaces.build(1000)))) as store:
        with store.transaction():
            added = [lessons.add(store, _lesson(number % 5 == 0)) for number in range(LESSONS)]
        store.checkpoint()
        search(store, "first")  # indexes the rule files
        english, chinese = added[1::1000], added[::1000]
        queries = {
            "typical: two words of a lesson": [" ".join(_chance.sample(one.title.split(), 2)) for one in english],
            "typical: four characters of a Chinese one": [one.title[3:7] for one in chinese],
            "the commonest word": WORDS[:1] * REPEATS,
            "the five commonest words": [" ".join(WORDS[:5])] * REPEATS,
            "the commonest Chinese character": CHARACTERS[:1] * REPEATS,
            "500 characters": [" ".join(WORDS)[:500]] * REPEATS,
        }
        rows = [_row(name, lambda query: search(store, query), asked) for name, asked in queries.items()]
        for name, given in (("new", [_lesson(False) for _ in english]), ("known", english), ("Chinese", chinese)):
            titles = [Lesson(one.title) for one in given]
            rows.append(_row(f"lesson add, {name}", lambda lesson: learning.add(store, lesson), titles))
    return rows


def _lesson(chinese):
    if chinese:
        weights = _WEIGHTS[: len(CHARACTERS)]
        return Lesson(**{part: "".join(_chance.choices(CHARACTERS, cum_weights=weights, k=k)) for part, k in _SIZES})
    return Lesson(**{part: " ".join(_chance.choices(WORDS, cum_weights=_WEIGHTS, k=k)) for part, k in _SIZES})


def _row(name, work, inputs):
    walls, cpus = [], []
    for one in inputs:
        wall, cpu = time.perf_counter(), time.process_time()
        work(one)
        walls.append((time.perf_counter() - wall) * 1000)
        cpus.append((time.process_time() - cpu) * 1000)
    figures = {"median ms": statistics.median(walls), "worst ms": max(walls)}
    figures |= {"median CPU ms": statistics.median(cpus), "worst CPU ms": max(cpus)}
    return {"at 100,000 lessons": name, "runs": len(inputs), **{key: f"{ms:.1f}" for key, ms in figures.items()}}
