"""How many secrets survive redaction, and how many innocent commands it changes.

The shapes in data/secrets/ are model-written, and their values are made up here from a seed. A secret is missed if any
six characters of it remain in a row. `data` is a JSON Lines file of commands that hold no secret.
"""

import json
import random
import re
import string
from pathlib import Path

import yaml

from hardwon.guard.secrets import redact

DATA = Path(__file__).parent / "data/secrets"
VALUES = 5  # tried in each shape; the shape is missed if one of them is
_ALNUM = string.ascii_letters + string.digits
_ALPHABETS = {
    "hex": "0123456789abcdef",
    "alnum": _ALNUM,
    "b64": _ALNUM + "+/",
    "upper": string.ascii_uppercase + "234567",
}
_WORDS = ["walrus", "copper", "meadow", "pickle", "violin", "harbor", "tundra", "quartz", "falcon", "nutmeg"]


def run(data: Path | None = None) -> dict:
    figures = {}
    for name in ("tuning", "held-out"):
        cases = shapes(name)
        missed = [shape for shape in cases if leaks(shape)]
        figures[name] = {"shapes": len(cases), "missed": len(missed), "rate": round(len(missed) / len(cases), 3)}
        if name == "tuning":  # the others are not listed, so that nobody tunes on them
            figures[name]["wrong"] = missed
    if data:
        lines = data.read_text(encoding="utf-8-sig").splitlines()
        commands = [json.loads(line)["command"] for line in lines if line.strip()]
        changed = [hidden for command in commands if (hidden := redact(command)) != command]
        near = [re.findall(r".{0,60}\[REDACTED\].{0,20}", hidden)[:3] for hidden in changed]
        rate = round(len(changed) / max(len(commands), 1), 4)
        figures["innocent"] = {"commands": len(commands), "changed": len(changed), "rate": rate, "wrong": near}
    return figures


def shapes(name: str) -> list:
    groups = yaml.safe_load((DATA / f"{name}.yaml").read_text(encoding="utf-8"))
    return groups["commands"] + groups["texts"]


def leaks(shape: str) -> bool:
    for seed in range(VALUES):
        text, values = filled(shape, seed)
        hidden = redact(text)
        if any(value[at : at + 6] in hidden for value in values for at in range(len(value) - 5)):
            return True
    return False


def filled(shape: str, seed: int = 0) -> tuple[str, list[str]]:
    """The text, and the secrets in it."""
    chance = random.Random(f"{seed} {shape}")
    pieces = re.split("[«»]", shape)
    pieces[1::2] = [_made_up(kind, chance) for kind in pieces[1::2]]
    return "".join(pieces), pieces[1::2]


def _made_up(kind: str, chance: random.Random) -> str:
    """`word` is a weak password, `pw` one with a capital, a sign and digits, and `hex32` is 32 hex digits."""
    first, second = chance.sample(_WORDS, 2)
    if kind == "word":
        return first + second
    if kind == "pw":
        return f"{first.title()}{chance.choice('!#%*+-_@')}{second}{chance.randrange(10, 9999)}"
    if kind == "uuid":
        return "-".join(_made_up(f"hex{size}", chance) for size in (8, 4, 4, 4, 12))
    if kind == "phrase":
        return " ".join(chance.sample(_WORDS, 8))
    alphabet, size = re.fullmatch(r"(b64|[a-z]+)_?(\d+)", kind).groups()
    return "".join(chance.choices(_ALPHABETS[alphabet], k=int(size)))
