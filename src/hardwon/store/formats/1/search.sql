-- The search index. All of it can be made again from the lessons and the files, by running this script once more.
-- A positive rowid is a lesson's number, and a negative one a document's.
CREATE VIRTUAL TABLE search USING fts5(title, body, tokenize = 'porter unicode61 remove_diacritics 2');

-- A rule file or a brain's node, as it was when `stamp` was taken. A broken file has one row, with its `problem`.
CREATE TABLE search_documents (
    number INTEGER PRIMARY KEY, path TEXT NOT NULL, stamp TEXT NOT NULL, node TEXT NOT NULL, problem TEXT NOT NULL
);
CREATE INDEX search_documents_by_path ON search_documents (path, stamp);

-- Inserting into this view indexes a text. Thai, Japanese, Chinese and Korean get char(31) around each character, which
-- makes it a token, so that any part of a sentence is a phrase. It is plain SQL, so any program may write lessons.
CREATE VIEW search_input (number, title, body) AS SELECT 0, '', '' WHERE 0;

CREATE TRIGGER search_input_insert INSTEAD OF INSERT ON search_input BEGIN
    DELETE FROM search WHERE rowid = new.number;
    INSERT INTO search (rowid, title, body)
    SELECT new.number, substr(spaced, 1, instr(spaced, char(30)) - 1), substr(spaced, instr(spaced, char(30)) + 1)
    FROM (
        SELECT CASE WHEN new.title || new.body NOT GLOB '*[' || char(0xE00, 45, 0x31FFF) || ']*'
        THEN new.title || char(30) || new.body ELSE (
            -- By blocks, because finding the nth character of a text takes n steps.
            WITH RECURSIVE blocks (block, rest) AS (
                SELECT '', new.title || char(30) || new.body
                UNION ALL SELECT substr(rest, 1, 200), substr(rest, 201) FROM blocks WHERE rest != ''
            )
            SELECT group_concat((
                WITH RECURSIVE letters (letter, rest) AS (
                    SELECT '', block UNION ALL SELECT substr(rest, 1, 1), substr(rest, 2) FROM letters WHERE rest != ''
                )
                SELECT group_concat(CASE
                    WHEN unicode(letter) BETWEEN 0xE00 AND 0xE7F OR unicode(letter) BETWEEN 0x3040 AND 0x9FFF
                        OR unicode(letter) BETWEEN 0xAC00 AND 0xD7AF OR unicode(letter) BETWEEN 0x20000 AND 0x31FFF
                    THEN char(31) || letter || char(31) ELSE letter
                END, '') FROM letters
            ), '') FROM blocks
        ) END AS spaced
    );
END;

CREATE TRIGGER search_lessons_insert AFTER INSERT ON lessons BEGIN
    INSERT INTO search_input SELECT new.number, new.title,
        new.evidence || coalesce((SELECT char(10) || group_concat(value, ' ') FROM json_each(new.tags)), '');
END;

CREATE TRIGGER search_lessons_update AFTER UPDATE ON lessons
WHEN (old.number, old.title, old.evidence, old.tags) IS NOT (new.number, new.title, new.evidence, new.tags) BEGIN
    DELETE FROM search WHERE rowid = old.number;
    INSERT INTO search_input SELECT new.number, new.title,
        new.evidence || coalesce((SELECT char(10) || group_concat(value, ' ') FROM json_each(new.tags)), '');
END;

CREATE TRIGGER search_lessons_delete AFTER DELETE ON lessons BEGIN
    DELETE FROM search WHERE rowid = old.number;
END;

CREATE TRIGGER search_documents_delete AFTER DELETE ON search_documents BEGIN
    DELETE FROM search WHERE rowid = old.number;
END;

CREATE INDEX search_retired_lessons ON lessons (number) WHERE status IN ('archived', 'merged');

INSERT INTO search_input SELECT number, title,
    evidence || coalesce((SELECT char(10) || group_concat(value, ' ') FROM json_each(tags)), '') FROM lessons;
