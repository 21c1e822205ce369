"""Turns what people and agents did into events."""
