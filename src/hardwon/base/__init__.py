"""Provides what every other package builds on: plain types, text, files, git and the workspace."""

__version__ = "0.3.0"
