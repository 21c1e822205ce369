"""Review comments of pull requests: fetching, reading and grouping them."""
