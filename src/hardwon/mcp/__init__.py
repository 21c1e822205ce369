"""Serves agents over the Model Context Protocol."""
