"""Measures rules, and retires those that no longer earn their place."""
