-- Times are milliseconds since 1970. Ids use AUTOINCREMENT, so none is ever reused.

-- Facts about this data folder, such as where its master key lives.
CREATE TABLE facts (
    name  TEXT PRIMARY KEY,
    value ANY NOT NULL
) STRICT, WITHOUT ROWID;

-- One row. Each write counts up the topics that it touched, which tells every process what changed.
CREATE TABLE counters (
    settings       INTEGER NOT NULL,
    status         INTEGER NOT NULL,
    events         INTEGER NOT NULL,
    forwards       INTEGER NOT NULL,
    queue          INTEGER NOT NULL,
    -- The tail of all queues.
    queue_position INTEGER NOT NULL
) STRICT;
INSERT INTO counters VALUES (0, 0, 0, 0, 0, 0);

CREATE TABLE endpoints (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    name           TEXT NOT NULL UNIQUE COLLATE NOCASE,
    provider       TEXT NOT NULL,
    url            TEXT NOT NULL,
    -- What the checkpoint belongs to. It never goes anywhere else.
    identity       TEXT NOT NULL UNIQUE,
    sandbox        INTEGER NOT NULL,
    -- Sealed. NULL when the credentials come from the environment.
    token          BLOB,
    paused         INTEGER NOT NULL DEFAULT 0,
    max_message_mb INTEGER NOT NULL DEFAULT 64,
    -- Counts the user's edits and requests. Whoever polls answers each with a poll.
    revision       INTEGER NOT NULL DEFAULT 0,
    checkpoint     TEXT,
    -- JSON, written by whoever polls.
    status         TEXT NOT NULL DEFAULT '{}',
    notice         TEXT,
    created_at     INTEGER NOT NULL
) STRICT;

CREATE TABLE signing_secrets (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    endpoint_id INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
    sealed      BLOB NOT NULL,
    added_at    INTEGER NOT NULL
) STRICT;

-- Recent requests, for the rate limit. Kept by identity, so that testing a connection, or
-- removing and adding an endpoint, draws on the same budget.
CREATE TABLE polls (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    identity TEXT NOT NULL,
    at       INTEGER NOT NULL
) STRICT;
CREATE INDEX polls_in_window ON polls (identity, at);

CREATE TABLE events (
    key           INTEGER PRIMARY KEY AUTOINCREMENT,
    -- NULL for an event that came from no endpoint here.
    endpoint_id   INTEGER REFERENCES endpoints ON DELETE CASCADE,
    provider_id   TEXT,
    type          TEXT,
    occurred_at   INTEGER,
    received_at   INTEGER NOT NULL,
    -- The Date of the reply that it came in.
    provider_time INTEGER,
    size          INTEGER NOT NULL,
    signature     TEXT NOT NULL,
    -- Which reading of an ambiguous secret verified it.
    key_reading   TEXT,
    hold          TEXT,
    hold_detail   TEXT,
    released_at   INTEGER
) STRICT;
CREATE INDEX events_of_endpoint ON events (endpoint_id);
CREATE INDEX events_by_provider_id ON events (provider_id);
CREATE INDEX events_held ON events (endpoint_id) WHERE hold IS NOT NULL;
CREATE INDEX events_to_judge_again ON events (endpoint_id) WHERE signature IN ('invalid', 'unchecked');

-- Apart from `events`, so that lists never read a body.
CREATE TABLE contents (
    event_key    INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    content_type TEXT,
    headers      TEXT NOT NULL,
    body         BLOB NOT NULL
) STRICT;

-- What an endpoint has received, for deduplication. `event_key` is no foreign key, because a row
-- outlives its event. `copy` is empty for the one copy of an id that may be forwarded, and tells
-- held copies apart otherwise.
CREATE TABLE receipts (
    endpoint_id INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
    provider_id TEXT NOT NULL,
    copy        BLOB NOT NULL,
    event_key   INTEGER NOT NULL,
    PRIMARY KEY (endpoint_id, provider_id, copy)
) STRICT, WITHOUT ROWID;

CREATE TABLE routes (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    target        TEXT NOT NULL,
    -- 0 for a route of `creel listen -f`, which takes events only while such a run lasts.
    saved         INTEGER NOT NULL,
    all_endpoints INTEGER NOT NULL,
    event_types   TEXT NOT NULL,
    skip_verify   INTEGER NOT NULL,
    allow_remote  INTEGER NOT NULL,
    timeout_ms    INTEGER,
    max_attempts  INTEGER NOT NULL,
    concurrency   INTEGER NOT NULL,
    max_age_ms    INTEGER,
    -- Both sealed: a header may well be a credential.
    headers       BLOB,
    secret        BLOB,
    -- Stands for those two on a run's route, which does not store them.
    fingerprint   INTEGER,
    paused        INTEGER NOT NULL DEFAULT 0,
    -- JSON: the forwards that have died since the last one that got through.
    dead_streak   TEXT NOT NULL DEFAULT '[]',
    forwarded     INTEGER NOT NULL DEFAULT 0,
    problem       TEXT,
    warning       TEXT,
    -- A removed route stays, as the target of its recorded attempts.
    removed       INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE route_endpoints (
    route_id    INTEGER NOT NULL REFERENCES routes,
    endpoint_id INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
    PRIMARY KEY (route_id, endpoint_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE forwards (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    route_id       INTEGER NOT NULL REFERENCES routes,
    event_key      INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    state          TEXT NOT NULL,
    skip           TEXT,
    -- 0 once the event has a newer forward on this route.
    latest         INTEGER NOT NULL DEFAULT 1,
    -- The user asked for this one, so no age limit applies.
    requested      INTEGER NOT NULL,
    position       INTEGER NOT NULL,
    queued_at      INTEGER NOT NULL,
    failures       INTEGER NOT NULL DEFAULT 0,
    first_tried_at INTEGER,
    retry_at       INTEGER,
    finished_at    INTEGER
) STRICT;
CREATE INDEX forwards_of_event ON forwards (event_key);
CREATE INDEX forwards_in_queue ON forwards (route_id, position) WHERE state = 'queued';
CREATE INDEX forwards_dead ON forwards (route_id) WHERE state = 'dead' AND latest;

CREATE TABLE attempts (
    id                 INTEGER PRIMARY KEY AUTOINCREMENT,
    forward_id         INTEGER NOT NULL REFERENCES forwards ON DELETE CASCADE,
    url                TEXT NOT NULL,
    started_at         INTEGER NOT NULL,
    duration_ms        INTEGER NOT NULL,
    outcome            TEXT NOT NULL,
    -- It was the one that made a dead letter.
    gave_up            INTEGER NOT NULL,
    status             INTEGER,
    -- What went wrong short of a status: its kind, and in words.
    fault              TEXT,
    error              TEXT,
    request_headers    TEXT NOT NULL,
    response_headers   TEXT NOT NULL,
    response_truncated INTEGER NOT NULL,
    response_body      BLOB NOT NULL
) STRICT;
CREATE INDEX attempts_of_forward ON attempts (forward_id);
