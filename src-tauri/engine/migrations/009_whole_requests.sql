-- What an event has beyond its headers and body, if it came as a whole request.
CREATE TABLE requests (
    event_key     INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    method        TEXT,
    path          TEXT,
    query         TEXT,
    -- The whole URL that its sender used, which some schemes sign.
    public_url    TEXT,
    -- It may be from a stranger. Creel signs it only once it is verified or released.
    is_guarded    INTEGER NOT NULL,
    -- It passed although its endpoint had secrets, because the user lets such requests through.
    let_through   INTEGER NOT NULL,
    -- Sealed: a secret that came in a header, as GitLab's does.
    token         BLOB,
    -- What its sender was answered. Both are NULL until then.
    answer_status INTEGER,
    answered_by   TEXT
) STRICT;
CREATE INDEX requests_with_token ON requests (event_key) WHERE token IS NOT NULL;

-- A copy of that header, so that a search need not parse the headers.
ALTER TABLE contents ADD COLUMN content_encoding TEXT;

-- The user's own signature schemes. A removed one stays, because events may be signed in it.
CREATE TABLE schemes (
    name       TEXT PRIMARY KEY,
    definition TEXT NOT NULL,
    removed    INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- The scheme that it is for. NULL for the endpoint's general secret.
ALTER TABLE signing_secrets ADD COLUMN scheme TEXT;

-- JSON: the settings of a local endpoint.
ALTER TABLE endpoints ADD COLUMN reception TEXT NOT NULL DEFAULT '{}';

ALTER TABLE routes ADD COLUMN keep_path INTEGER NOT NULL DEFAULT 0;
ALTER TABLE routes ADD COLUMN signed_url TEXT;

-- A local endpoint is sending it while the event's sender waits, so the route's sender leaves it.
ALTER TABLE forwards ADD COLUMN live INTEGER NOT NULL DEFAULT 0;
CREATE INDEX forwards_live ON forwards (route_id) WHERE live;

-- Both are NULL for a POST to the target itself.
ALTER TABLE attempts ADD COLUMN method TEXT;
ALTER TABLE attempts ADD COLUMN request_url TEXT;
