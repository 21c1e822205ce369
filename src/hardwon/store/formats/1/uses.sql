-- The features in which each rule was loaded or fired. Like the roll-ups, this outlives compaction.
CREATE TABLE feature_uses (
    feature TEXT NOT NULL, target TEXT NOT NULL, first_at TEXT NOT NULL,
    PRIMARY KEY (feature, target)
) WITHOUT ROWID;

CREATE TRIGGER events_use AFTER INSERT ON events
WHEN new.feature != '' AND new.type IN ('rule_loaded', 'stopped', 'warning', 'violation', 'override') BEGIN
    INSERT INTO feature_uses VALUES (new.feature, new.target, new.at) ON CONFLICT DO NOTHING;
END;
