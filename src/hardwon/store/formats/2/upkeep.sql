-- The jobs of `maintain` whose last run failed, for `doctor`.
CREATE TABLE failed_jobs (job TEXT PRIMARY KEY, at TEXT NOT NULL, message TEXT NOT NULL) WITHOUT ROWID;
