"""Sets a project up, checks it, and measures and retires its rules. The front doors call these."""
