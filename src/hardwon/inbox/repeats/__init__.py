"""Finds what recurs across conversations: the same request, and the same error."""
