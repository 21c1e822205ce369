"""Handles the hooks of agent clients. It runs before every tool call, so it keeps its imports few and lazy."""
