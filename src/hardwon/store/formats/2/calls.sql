-- What a call did beyond `calls`, as JSON: `tools` (its names), `reads`, `files` (those that a shell line changes),
-- `resolved` (the hook looked at the files beforehand) and, only if a rule named the tool, `input`.
CREATE TABLE call_details (call INTEGER PRIMARY KEY, details TEXT NOT NULL);
CREATE TRIGGER call_details_delete AFTER DELETE ON calls BEGIN
    DELETE FROM call_details WHERE call = old.id;
END;
