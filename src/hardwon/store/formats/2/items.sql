-- Text that states a rule which nobody has drafted yet. `calls` is a JSON list of ids in `calls`, newest first.
CREATE TABLE items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    file TEXT NOT NULL,
    line INTEGER NOT NULL,
    heading TEXT NOT NULL,
    folder TEXT NOT NULL,
    conversation TEXT NOT NULL,
    event INTEGER NOT NULL,
    calls TEXT NOT NULL,
    rule TEXT NOT NULL,
    proposal INTEGER NOT NULL,
    at TEXT NOT NULL,
    status TEXT NOT NULL,
    sent INTEGER NOT NULL
);
CREATE INDEX items_by_status ON items (status);
CREATE INDEX items_by_file ON items (file) WHERE file != '';
