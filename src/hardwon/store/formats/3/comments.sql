-- Review comments of pull requests, redacted and without logins. `lines` are those commented on; with `removed`, the
-- pull request removed them.
CREATE TABLE comments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url TEXT NOT NULL UNIQUE,
    number INTEGER NOT NULL, -- GitHub's id
    reply_to INTEGER NOT NULL, -- a `number`, or 0
    at TEXT NOT NULL,
    path TEXT NOT NULL,
    text TEXT NOT NULL,
    lines TEXT NOT NULL,
    removed INTEGER NOT NULL,
    suggestion TEXT,
    sent INTEGER NOT NULL DEFAULT 0 -- a model has answered for it
);
CREATE INDEX comments_by_thread ON comments (reply_to) WHERE reply_to;
