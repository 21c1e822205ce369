"""Search, and choosing the rules to show within a budget."""
