"""Proves drafts against their examples, recorded calls, accepted commits and existing files."""
