"""Drafts of rules, their sources, and the proof that every draft goes through."""
