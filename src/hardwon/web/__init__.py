"""Serves the local dashboard, and writes the one-file report."""
