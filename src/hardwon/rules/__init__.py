"""Rule files: their fields, parsing, edits, and the compiled cache that the hook reads."""
