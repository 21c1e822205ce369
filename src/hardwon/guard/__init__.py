"""Decides whether an action breaks a rule."""
