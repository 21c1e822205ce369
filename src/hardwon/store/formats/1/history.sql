CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    target TEXT NOT NULL,
    event_type TEXT NOT NULL,
    start_at TEXT NOT NULL,
    end_at TEXT,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    feature TEXT NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX history_by_target ON history (target);

CREATE TRIGGER history_is_never_deleted BEFORE DELETE ON history BEGIN
    SELECT RAISE(ABORT, 'history is append-only');
END;

CREATE TRIGGER history_is_never_replaced BEFORE INSERT ON history WHEN new.id IN (SELECT id FROM history) BEGIN
    SELECT RAISE(ABORT, 'history is append-only');
END;

CREATE TRIGGER history_is_closed_once BEFORE UPDATE ON history
WHEN old.end_at IS NOT NULL OR new.end_at IS NULL
    OR (old.id, old.target, old.event_type, old.start_at, old.reason, old.feature, old.data)
    IS NOT (new.id, new.target, new.event_type, new.start_at, new.reason, new.feature, new.data)
BEGIN
    SELECT RAISE(ABORT, 'history is append-only: an entry can only be closed, once');
END;
