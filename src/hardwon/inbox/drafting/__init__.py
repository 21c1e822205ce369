"""Defines rule drafts, and the tools for writing, narrowing and comparing them."""
