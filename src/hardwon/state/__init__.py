"""What hooks remember between calls, in small files that need no database."""
