-- `amendment` is JSON with `before` and `after`. It is NULL for a new rule, and for what format 1 queued.
ALTER TABLE proposals ADD COLUMN amendment TEXT;
ALTER TABLE proposals ADD COLUMN personal INTEGER NOT NULL DEFAULT 0;
ALTER TABLE proposals ADD COLUMN decided_at TEXT NOT NULL DEFAULT '';
