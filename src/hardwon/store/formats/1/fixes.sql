-- A command that failed with an error, and the variation of it with which that error went away.
CREATE TABLE fixes (
    signature TEXT NOT NULL, conversation TEXT NOT NULL, at TEXT NOT NULL, failed TEXT NOT NULL, fixed TEXT NOT NULL,
    counted INTEGER NOT NULL DEFAULT 0, -- towards a lesson
    PRIMARY KEY (signature, conversation)
) WITHOUT ROWID;
