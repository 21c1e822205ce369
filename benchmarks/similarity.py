"""Finding duplicates, contradictions and near rules for 500 proposals among 2,000 rules, with nothing cached."""

import random
import time

from hardwon.base.rule import Rule
from hardwon.inbox.drafting.similarity import SimilarityIndex
from hardwon.inbox.grammar.vocabulary import SUBCOMMANDS
from hardwon.rules.fields import validate_fields

RULES, PROPOSALS = 2000, 500
_COMMANDS = sorted(f"{program} {word}" for program, words in SUBCOMMANDS.items() for word in words)


def run():
    chance = random.Random(0)
    rules = [_rule(chance, number) for number in range(RULES + PROPOSALS)]
    began = time.process_time()
    index = SimilarityIndex(enumerate(rules[:RULES]))
    rows = [_row(f"index {RULES:,} rules", began)]
    began = time.process_time()
    index.conflicts(rules[RULES])
    rows.append(_row("then one contradiction check", began))
    began = time.process_time()
    for number, rule in enumerate(rules[RULES:], RULES):
        index.duplicates(rule), index.conflicts(rule), index.find_related_rules(rule)
        index.add(number, rule)
    return [*rows, _row(f"then all checks for {PROPOSALS} proposals", began)]


def _row(job, began):
    return {"job": job, "CPU seconds": f"{time.process_time() - began:.2f}"}


def _rule(chance, number):
    banned, wanted = chance.sample(_COMMANDS, 2)
    area = f"area{number}"
    title, match = [
        (f"Never run `{banned}` for {area}, use `{wanted}`", {"command": banned}),
        (f"Do not edit the generated files of {area}", {"paths": f"{area}/gen/**"}),
        (f"Run `{wanted}` after changing {area}", {"when": "finish", "paths": f"{area}/**", "requires": wanted}),
        (f"Keep the notes of {area} current", {"paths": f"{area}/**", "requires": {"changed": f"docs/{area}.md"}}),
        (f"Validate the input of {area} at its boundary", None),
    ][number % 5]
    return Rule(area, title, f"It broke {area} twice.", validate_fields({"enforce": "deny", "match": match}))
