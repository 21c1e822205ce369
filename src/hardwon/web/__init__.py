"""The local dashboard and the one-file report."""
