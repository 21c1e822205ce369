"""Limits a rule from a nested instruction file to that file's folder."""

from hardwon.model.rule import Rule


def limited(rule: Rule, folder: str) -> Rule | None:
    """None if no field can say it."""
    return None if folder else rule
