-- The last event stored before each rule or lesson arrived. It says which came first when their times are equal, as
-- they are under a fixed clock.
CREATE TABLE arrivals (target TEXT PRIMARY KEY, last_event INTEGER NOT NULL) WITHOUT ROWID;

CREATE TRIGGER rule_arrives AFTER INSERT ON met BEGIN
    REPLACE INTO arrivals SELECT 'rule:' || new.slug, coalesce(max(id), 0) FROM events;
END;

CREATE TRIGGER lesson_arrives AFTER INSERT ON lessons BEGIN
    REPLACE INTO arrivals SELECT 'lesson:' || new.id, coalesce(max(id), 0) FROM events;
END;
