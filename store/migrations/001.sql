-- Times are microseconds since 1970 in UTC. Lists and maps are JSON.

CREATE TABLE owners (
    id      INTEGER PRIMARY KEY,
    level   TEXT NOT NULL,
    name    TEXT NOT NULL,
    counter INTEGER NOT NULL DEFAULT 0,
    epoch   INTEGER NOT NULL DEFAULT 0,
    UNIQUE (level, name)
) STRICT;

CREATE TABLE records (
    seq         INTEGER PRIMARY KEY AUTOINCREMENT,
    version     INTEGER NOT NULL,
    id          TEXT NOT NULL UNIQUE,
    key         TEXT NOT NULL,
    text        TEXT NOT NULL,
    title       TEXT NOT NULL,
    kind        TEXT NOT NULL,
    category    TEXT NOT NULL,
    tags        TEXT,
    attributes  TEXT,
    author      TEXT NOT NULL,
    agent       TEXT NOT NULL,
    source      TEXT NOT NULL,
    source_id   TEXT NOT NULL,
    importance  REAL NOT NULL,
    confidence  REAL NOT NULL,
    thread      TEXT NOT NULL,
    position    INTEGER NOT NULL,
    first_line  INTEGER NOT NULL,
    last_line   INTEGER NOT NULL,
    drawn_from  TEXT,
    replaces    TEXT NOT NULL,
    replaced_by TEXT NOT NULL,
    time        INTEGER,
    restored    INTEGER,
    replaced    INTEGER,
    expires     INTEGER,
    created     INTEGER,
    updated     INTEGER,
    accessed    INTEGER,
    accesses    INTEGER NOT NULL,
    pinned      INTEGER NOT NULL,
    base        REAL NOT NULL,
    base_since  INTEGER,
    model       TEXT NOT NULL,
    dimensions  INTEGER NOT NULL,
    vectors     BLOB
) STRICT;
CREATE INDEX records_by_model ON records (model);

CREATE TABLE links (
    record  INTEGER NOT NULL REFERENCES records,
    owner   INTEGER NOT NULL REFERENCES owners,
    key     TEXT,
    counter INTEGER NOT NULL,
    PRIMARY KEY (record, owner)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX links_by_key ON links (owner, key) WHERE key IS NOT NULL;
CREATE INDEX links_by_counter ON links (owner, counter);

-- A tombstone tells indexes in other processes that a record left an owner.
CREATE TABLE tombstones (
    record  INTEGER NOT NULL,
    owner   INTEGER NOT NULL REFERENCES owners,
    counter INTEGER NOT NULL,
    PRIMARY KEY (record, owner)
) STRICT, WITHOUT ROWID;
CREATE INDEX tombstones_by_counter ON tombstones (owner, counter);

CREATE TABLE state (
    owner   INTEGER NOT NULL REFERENCES owners,
    key     TEXT NOT NULL,
    version INTEGER NOT NULL,
    data    BLOB NOT NULL,
    PRIMARY KEY (owner, key)
) STRICT;

CREATE TABLE cache (
    owner INTEGER NOT NULL REFERENCES owners,
    key   TEXT NOT NULL,
    data  BLOB NOT NULL,
    PRIMARY KEY (owner, key)
) STRICT;
