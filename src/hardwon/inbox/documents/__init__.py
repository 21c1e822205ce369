"""Reads Markdown that people and agents write: instruction files and daily logs."""
