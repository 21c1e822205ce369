"""Moves rules in and out: export, import, migration and instruction files."""
