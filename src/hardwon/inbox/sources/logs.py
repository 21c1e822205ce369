"""Finds the rules and lessons in an agent's daily logs."""

import os
from pathlib import Path

from hardwon.base.strings import checksum
from hardwon.base.text.terms import search_terms
from hardwon.inbox import grammar
from hardwon.inbox.documents import daily_logs
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.sources import FileSource
from hardwon.store import marks
from hardwon.store.items import Item

_ENOUGH_TERMS = 2


class LogSource(FileSource):
    def read_file(self, path: Path) -> list[Item | Draft]:
        name, stat = self.store.workspace.relative(path.resolve()), path.stat()
        mark, version = f"log read {name}", [stat.st_size, stat.st_mtime_ns]
        found: list[Item | Draft] = []
        if marks.get(self.store, mark) != version:
            stated = [one for one in daily_logs.read_log_passages(path) if one.is_stated]
            self.marks[mark], self.held[name, ""] = version, []
            for passage in stated:
                rule = grammar.draft_rule(passage.said).with_fields(source=path.name if os.path.isabs(name) else name)
                if not rule.is_advice or len(set(search_terms(passage.said))) >= _ENOUGH_TERMS:
                    item = Item("note", passage.text, f"log {checksum(passage.said)}", name, passage.line)
                    self.held[name, ""].append(item)
                    found.append(Draft(rule, items=[item], origin="log", key=item.key))
        self.names.append(name)
        return found
