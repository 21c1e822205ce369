"""Stores data in SQLite, and makes changes to rule files atomic with the database's transactions."""
