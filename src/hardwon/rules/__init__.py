"""Reads and edits rule files, compiles them for the hook, and chooses which to show."""
