-- Tool calls, kept for a while so that a rule can be replayed over them. Paths are relative to the workspace root.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key INTEGER NOT NULL UNIQUE,
    at TEXT NOT NULL,
    stored_at TEXT NOT NULL,
    client TEXT NOT NULL,
    conversation TEXT NOT NULL,
    cwd TEXT NOT NULL,
    branch TEXT NOT NULL,
    command TEXT NOT NULL,
    changes TEXT NOT NULL,
    status TEXT NOT NULL,
    error TEXT NOT NULL
);
CREATE INDEX calls_by_conversation ON calls (conversation, at);

CREATE TRIGGER calls_insert AFTER INSERT ON calls BEGIN
    INSERT INTO tally VALUES (new.at, 'call', '', '', '', 1, 0);
END;
