-- Small facts by name, as JSON: how far a transcript was read, when a job last ran.
CREATE TABLE marks (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
-- Names this machine to a team.
INSERT INTO marks VALUES ('database id', json_quote(lower(hex(randomblob(8)))));

-- Spool and undo files whose transaction has committed, for as long as the file may still be there.
CREATE TABLE committed (folder TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (folder, name)) WITHOUT ROWID;

-- When each rule was first met, which dates a hand-written one.
CREATE TABLE met (slug TEXT PRIMARY KEY, at TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE notices (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    level TEXT NOT NULL,
    topic TEXT NOT NULL,
    message TEXT NOT NULL,
    shown INTEGER NOT NULL
);

CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    cleared_at TEXT NOT NULL
);
