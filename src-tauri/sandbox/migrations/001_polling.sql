-- A provider's tables carry its name. No table holds a secret, only the version numbers from
-- which secrets are derived.

CREATE TABLE sandbox (
    only_row INTEGER PRIMARY KEY CHECK (only_row = 1),
    starts   INTEGER NOT NULL,
    port     INTEGER NOT NULL,
    traffic  INTEGER NOT NULL
) STRICT;

CREATE TABLE hookbase_endpoints (
    -- The lowest number is the default endpoint.
    number         INTEGER PRIMARY KEY AUTOINCREMENT,
    id             TEXT    NOT NULL UNIQUE,
    created_at     INTEGER NOT NULL,
    token_version  INTEGER NOT NULL DEFAULT 1,
    secret_version INTEGER NOT NULL DEFAULT 1,
    signing        TEXT    NOT NULL DEFAULT '"hmac"',
    -- Cursors of any other epoch are refused.
    cursor_epoch   INTEGER NOT NULL DEFAULT 1,
    -- The highest position that has reached each stage.
    published      INTEGER NOT NULL DEFAULT 0,
    served         INTEGER NOT NULL DEFAULT 0,
    acknowledged   INTEGER NOT NULL DEFAULT 0,
    CHECK (acknowledged <= served AND served <= published)
) STRICT;

CREATE TABLE hookbase_messages (
    endpoint_id  TEXT    NOT NULL REFERENCES hookbase_endpoints (id) ON DELETE CASCADE,
    position     INTEGER NOT NULL,
    -- Not unique, because tests serve one id twice.
    id           TEXT    NOT NULL,
    event_type   TEXT    NOT NULL,
    -- Milliseconds since 1970, like every time here.
    occurred_at  INTEGER NOT NULL,
    content_type TEXT    NOT NULL,
    headers      TEXT    NOT NULL,
    flaw         TEXT    NOT NULL,
    body         TEXT    NOT NULL,
    PRIMARY KEY (endpoint_id, position)
) STRICT;
