"""Adds Hardwon's entries to a client's settings, and removes them, leaving the rest of the file as it was."""
