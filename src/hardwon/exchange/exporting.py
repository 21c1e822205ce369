"""`export`: the project's rules in the learning-loop skill's format."""

import os
from collections import Counter
from statistics import fmean
from typing import Any

from hardwon.db import outcomes, rule_changes
from hardwon.db.database import Store
from hardwon.exchange import records
from hardwon.exchange.existing_rules import project_rules
from hardwon.model import clock


def export(store: Store, category: str = "") -> dict[str, Any]:
    own, found, wanted = project_rules(store.rulebook), outcomes.list_all(store), category.strip().casefold()
    exported = []
    for rule in own:
        if wanted in ("", (rule.category or records.NO_CATEGORY).casefold()):
            outcome, created = found[f"rule:{rule.slug}"], rule.created or outcomes.born(store, rule)[:10]
            validations = outcome.count("validated", "save")
            exported.append(
                records.record_of(
                    rule_changes.without_secrets(rule, keeps_regexes=True),
                    created,
                    outcome.last_validated[:10],
                    validations,
                )
            )
    metadata = {
        "export_version": "1.4.0",
        "export_format": "learning-loop-rules",
        "agent_handle": os.environ.get("AGENT_HANDLE") or store.config.agent_handle or "anonymous",
        "exported_at": clock.stamp()[:19] + "Z",
        "source_workspace": store.config.project or os.path.basename(os.path.dirname(store.workspace.folder)),
        "filter_applied": bool(wanted),
        "filter_category": category.strip() or None,
        "total_rules_in_source": len(own),
        "exported_rules_count": len(exported),
    }
    statistics = {
        "categories": dict(Counter(one["category"] for one in exported)),
        "rule_types": dict(Counter(one["type"] for one in exported)),
        "avg_confidence": round(fmean([one["confidence_score"] for one in exported] or [0]), 2),
    }
    metadata["manifest_hash"] = records.manifest_hash(metadata, exported)
    return {"metadata": metadata, "statistics": statistics, "rules": exported}
