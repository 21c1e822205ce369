"""Stores data in SQLite, and commits changes to files together with it."""
