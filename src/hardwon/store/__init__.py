"""The database, and the changes to files that commit with it."""
