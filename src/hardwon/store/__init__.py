"""The workspace on disk: rule files, the database, the spool and caches. All SQL lives here."""
