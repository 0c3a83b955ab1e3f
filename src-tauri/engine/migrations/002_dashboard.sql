ALTER TABLE counters ADD COLUMN accounts INTEGER NOT NULL DEFAULT 0;

-- JSON: what the latest "Check backlog" found.
ALTER TABLE endpoints ADD COLUMN checked_backlog TEXT;
ALTER TABLE endpoints ADD COLUMN fast_until INTEGER;
-- NULL, or the events that the rewind in progress has restored so far.
ALTER TABLE endpoints ADD COLUMN rewound INTEGER;

-- When a rotation began whose new value has not been saved.
ALTER TABLE endpoints ADD COLUMN token_rotated_at INTEGER;
ALTER TABLE endpoints ADD COLUMN secret_rotated_at INTEGER;

-- It is no news, so only the user's word forwards it, and it raises no notification.
ALTER TABLE events ADD COLUMN quiet INTEGER NOT NULL DEFAULT 0;

-- The route that made it, which a forward that changes hands no longer tells.
ALTER TABLE attempts ADD COLUMN route_id INTEGER;
UPDATE attempts SET route_id = (SELECT route_id FROM forwards WHERE id = forward_id);
CREATE INDEX attempts_of_route ON attempts (route_id);

-- Earlier checkpoints, each dated by the arrival of the page that followed it.
CREATE TABLE rewind_points (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    endpoint_id INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
    at          INTEGER NOT NULL,
    checkpoint  TEXT NOT NULL
) STRICT;
CREATE INDEX rewind_points_of_endpoint ON rewind_points (endpoint_id, at);

-- One row for each minute of the last week in which Creel ran.
CREATE TABLE samples (
    endpoint_id     INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
    minute          INTEGER NOT NULL,
    lag_seconds     INTEGER,
    events          INTEGER NOT NULL,
    held            INTEGER NOT NULL,
    failed_polls    INTEGER NOT NULL,
    failed_attempts INTEGER NOT NULL,
    PRIMARY KEY (endpoint_id, minute)
) STRICT, WITHOUT ROWID;

CREATE TABLE accounts (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Its URL, or 'sandbox', whose URL can change.
    identity        TEXT NOT NULL UNIQUE,
    url             TEXT NOT NULL,
    name            TEXT NOT NULL,
    organization_id TEXT,
    -- Sealed.
    key             BLOB NOT NULL,
    problem         TEXT,
    -- The end of the pause that a 429 asked for.
    not_before      INTEGER
) STRICT;

-- When each list was last read from an account, and how that went.
CREATE TABLE readings (
    account_id INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    subject    TEXT NOT NULL,
    tried_at   INTEGER NOT NULL,
    read_at    INTEGER,
    -- JSON, for what is too small for a table of its own.
    value      TEXT,
    problem    TEXT,
    PRIMARY KEY (account_id, subject)
) STRICT, WITHOUT ROWID;

CREATE TABLE applications (
    account_id      INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    id              TEXT NOT NULL,
    name            TEXT NOT NULL,
    organization_id TEXT,
    disabled        INTEGER NOT NULL,
    UNIQUE (account_id, id)
) STRICT;

CREATE TABLE account_endpoints (
    account_id      INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    id              TEXT NOT NULL,
    application_id  TEXT NOT NULL,
    kind            TEXT NOT NULL,
    label           TEXT NOT NULL,
    -- What an endpoint that pulls it has as its identity.
    identity        TEXT,
    disabled        INTEGER NOT NULL,
    disabled_reason TEXT,
    circuit_open    INTEGER NOT NULL,
    subscriptions   INTEGER,
    UNIQUE (account_id, id)
) STRICT;
CREATE INDEX account_endpoints_by_identity ON account_endpoints (identity);

-- A copy of the provider's DLQ.
CREATE TABLE provider_dead_letters (
    account_id   INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    id           TEXT NOT NULL,
    endpoint_id  TEXT,
    endpoint_url TEXT,
    event_type   TEXT,
    reason       TEXT,
    dead_since   INTEGER,
    last_answer  TEXT,
    -- The start of the latest reading that had it. NULL once it has left the DLQ.
    listed_at    INTEGER,
    PRIMARY KEY (account_id, id)
) STRICT, WITHOUT ROWID;

-- Written before the request is sent. Tied to no account, so that disconnecting forgets none.
CREATE TABLE requeues (
    message_id TEXT PRIMARY KEY,
    at         INTEGER NOT NULL,
    -- NULL while the outcome is unknown.
    new_id     TEXT
) STRICT, WITHOUT ROWID;

-- The creation of an endpoint at the provider, from before its first request until its last.
CREATE TABLE setups (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    account_id  INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    name        TEXT NOT NULL UNIQUE COLLATE NOCASE,
    -- JSON.
    plan        TEXT NOT NULL,
    remote_id   TEXT,
    endpoint_id INTEGER REFERENCES endpoints ON DELETE SET NULL,
    problem     TEXT NOT NULL
) STRICT;
