"""Measures rules, and archives those that are no longer used."""
