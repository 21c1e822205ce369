CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    type TEXT NOT NULL,
    at TEXT NOT NULL,
    category TEXT NOT NULL,
    tags TEXT NOT NULL,
    problem TEXT NOT NULL,
    solution TEXT NOT NULL,
    sentiment TEXT NOT NULL,
    target TEXT NOT NULL,
    feature TEXT NOT NULL,
    agent TEXT NOT NULL,
    conversation TEXT NOT NULL,
    source TEXT NOT NULL,
    count INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX events_by_type ON events (type, at);
CREATE INDEX events_by_target ON events (target, type, at) WHERE target != '';

-- Hashes of the keys of all that was ever stored. They outlive compaction, so nothing is counted twice.
CREATE TABLE seen (key INTEGER PRIMARY KEY);

-- The roll-ups outlive compaction too: every count is read from them. Besides the types of event they count 'save'
-- and 'call'.
CREATE TABLE daily_types (
    day TEXT NOT NULL, type TEXT NOT NULL, category TEXT NOT NULL, sentiment TEXT NOT NULL,
    count INTEGER NOT NULL, tokens INTEGER NOT NULL,
    PRIMARY KEY (day, type, category, sentiment)
) WITHOUT ROWID;

CREATE TABLE daily_targets (
    target TEXT NOT NULL, type TEXT NOT NULL, day TEXT NOT NULL, count INTEGER NOT NULL, tokens INTEGER NOT NULL,
    PRIMARY KEY (target, type, day)
) WITHOUT ROWID;

CREATE TABLE daily_tags (
    day TEXT NOT NULL, tag TEXT NOT NULL, type TEXT NOT NULL, count INTEGER NOT NULL,
    PRIMARY KEY (day, tag, type)
) WITHOUT ROWID;

CREATE TABLE totals (
    target TEXT NOT NULL, type TEXT NOT NULL, count INTEGER NOT NULL, tokens INTEGER NOT NULL, last_at TEXT NOT NULL,
    PRIMARY KEY (target, type)
) WITHOUT ROWID;

-- The same totals from the team's other machines, as of the last sync.
CREATE TABLE team_totals (
    target TEXT NOT NULL, type TEXT NOT NULL, count INTEGER NOT NULL, last_at TEXT NOT NULL,
    PRIMARY KEY (target, type)
) WITHOUT ROWID;

-- Inserting into this view adds to each roll-up.
CREATE VIEW tally (at, type, category, sentiment, target, count, tokens) AS SELECT '', '', '', '', '', 0, 0 WHERE 0;

CREATE TRIGGER tally_insert INSTEAD OF INSERT ON tally BEGIN
    INSERT INTO daily_types VALUES (substr(new.at, 1, 10), new.type, new.category, new.sentiment, new.count, new.tokens)
        ON CONFLICT DO UPDATE SET count = count + excluded.count, tokens = tokens + excluded.tokens;
    INSERT INTO daily_targets SELECT new.target, new.type, substr(new.at, 1, 10), new.count, new.tokens
        WHERE new.target != ''
        ON CONFLICT DO UPDATE SET count = count + excluded.count, tokens = tokens + excluded.tokens;
    INSERT INTO totals VALUES (new.target, new.type, new.count, new.tokens, new.at)
        ON CONFLICT DO UPDATE SET
            count = count + excluded.count, tokens = tokens + excluded.tokens, last_at = max(last_at, excluded.last_at);
END;

-- A stop is a save for as long as no matching call runs later in its conversation.
CREATE TABLE saves (
    target TEXT NOT NULL, conversation TEXT NOT NULL, at TEXT NOT NULL,
    PRIMARY KEY (target, conversation)
) WITHOUT ROWID;

CREATE TRIGGER events_insert AFTER INSERT ON events BEGIN
    INSERT INTO tally VALUES (new.at, new.type, new.category, new.sentiment, new.target, new.count, new.tokens);
    INSERT INTO daily_tags SELECT substr(new.at, 1, 10), value, new.type, new.count FROM json_each(new.tags) WHERE true
        ON CONFLICT DO UPDATE SET count = count + excluded.count;
    INSERT INTO saves SELECT new.target, new.conversation, new.at WHERE new.type = 'stopped' ON CONFLICT DO NOTHING;
    DELETE FROM saves WHERE new.type IN ('override', 'warning', 'violation', 'wrong')
        AND target = new.target AND conversation = new.conversation;
END;

CREATE TRIGGER saves_insert AFTER INSERT ON saves BEGIN
    INSERT INTO tally VALUES (new.at, 'save', '', '', new.target, 1, 0);
END;

CREATE TRIGGER saves_delete AFTER DELETE ON saves BEGIN
    INSERT INTO tally VALUES (old.at, 'save', '', '', old.target, -1, 0);
    UPDATE totals SET last_at = (SELECT coalesce(max(at), '') FROM saves WHERE target = old.target)
        WHERE target = old.target AND type = 'save';
END;
