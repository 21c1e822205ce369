-- Each rule as it was last seen in each worktree, to tell what a hand edit or a pull changed. `rule` is redacted JSON.
CREATE TABLE rule_versions (
    root TEXT NOT NULL, slug TEXT NOT NULL, checksum TEXT NOT NULL, rule TEXT NOT NULL,
    PRIMARY KEY (root, slug)
) WITHOUT ROWID;
