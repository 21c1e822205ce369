"""Moves rules in and out: export, import, migration, instruction files and teams."""
