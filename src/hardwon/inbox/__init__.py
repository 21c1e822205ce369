"""Turns what was said and done into rules: sources yield items, drafts are proven, and the person decides."""
