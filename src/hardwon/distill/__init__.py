"""Turns events into lessons, proposals and rules."""
