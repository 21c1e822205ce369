-- Where each message that a person typed can be found. Its text is not here: it is read from the transcript.
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key INTEGER UNIQUE, -- NULL until its transcript was read
    conversation TEXT NOT NULL,
    at TEXT NOT NULL,
    last_call INTEGER NOT NULL, -- orders it among calls of the same time
    client TEXT NOT NULL,
    transcript TEXT NOT NULL,
    place INTEGER, -- in the transcript; NULL until that was read, and -1 if it was not found there
    checksum INTEGER NOT NULL, -- 16 bits: enough to notice a rewritten transcript, too few to give the text away
    steps TEXT, -- JSON: what the agent did in the turn before it, and in its own. NULL until worked out
    sent INTEGER NOT NULL DEFAULT 0 -- a model has answered for it
);
CREATE INDEX messages_by_conversation ON messages (conversation, at);
CREATE INDEX messages_unread ON messages (id) WHERE place IS NULL;

-- Each time that what a proposal cites came up, also after it was accepted.
CREATE TABLE repeats (
    proposal INTEGER NOT NULL, conversation TEXT NOT NULL, at TEXT NOT NULL,
    PRIMARY KEY (proposal, conversation, at)
) WITHOUT ROWID;

-- `causes` is a JSON list of the lines of a failed call's output that name an error.
ALTER TABLE calls ADD COLUMN causes TEXT;
CREATE INDEX calls_failed ON calls (id) WHERE error != '';

-- `evidence` is a JSON list, as in `proposals`. `told` is set once the person has heard of the item.
ALTER TABLE items ADD COLUMN evidence TEXT NOT NULL DEFAULT '[]';
ALTER TABLE items ADD COLUMN conversations INTEGER NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN context TEXT NOT NULL DEFAULT '';
ALTER TABLE items ADD COLUMN told INTEGER NOT NULL DEFAULT 0;
UPDATE items SET conversations = conversation != '',
    evidence = json_array(json_object('text', text, 'at', at, 'conversation', conversation, 'event', event))
    WHERE event;

-- Hashes of the messages that were forgotten.
CREATE TABLE forgotten (digest INTEGER PRIMARY KEY);
