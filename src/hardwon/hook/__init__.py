"""Handles the hooks of agent clients. It runs before every tool call, so it imports little, and late."""
