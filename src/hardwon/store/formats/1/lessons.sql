CREATE TABLE lessons (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE COLLATE NOCASE,
    title TEXT NOT NULL,
    type TEXT NOT NULL,
    category TEXT NOT NULL,
    evidence TEXT NOT NULL,
    tags TEXT NOT NULL,
    feature TEXT NOT NULL,
    draft TEXT NOT NULL,
    confidence REAL NOT NULL,
    source TEXT NOT NULL,
    status TEXT NOT NULL,
    rule TEXT NOT NULL,
    created_at TEXT NOT NULL
);

CREATE TABLE proposals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    origin TEXT NOT NULL,
    rule TEXT NOT NULL,
    evidence TEXT NOT NULL,
    target TEXT NOT NULL,
    note TEXT NOT NULL,
    status TEXT NOT NULL,
    created_at TEXT NOT NULL
);

-- `status` is in_progress, done, failed, abandoned or paused. `closed_at` is empty while it is open.
CREATE TABLE features (
    slug TEXT PRIMARY KEY,
    classification TEXT NOT NULL,
    status TEXT NOT NULL,
    branch TEXT NOT NULL,
    started_at TEXT NOT NULL,
    closed_at TEXT NOT NULL
);
