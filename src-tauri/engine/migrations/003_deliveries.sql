ALTER TABLE counters ADD COLUMN deliveries INTEGER NOT NULL DEFAULT 0;

-- JSON: the settings that only some providers have.
ALTER TABLE endpoints ADD COLUMN options TEXT NOT NULL DEFAULT '{}';
-- `created_at` by the provider's clock, once a reply has told what that says.
ALTER TABLE endpoints ADD COLUMN created_there_at INTEGER;

-- A look at a log stored it ahead of the poll loop, which routes it when it gets there.
ALTER TABLE events ADD COLUMN unrouted INTEGER NOT NULL DEFAULT 0;

-- A copy of each delivery log. From `id` to `next_retry_at`, the columns are the provider's
-- fields as it wrote them. The payload is the event's body.
CREATE TABLE deliveries (
    key             INTEGER PRIMARY KEY AUTOINCREMENT,
    endpoint_id     INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
    event_key       INTEGER REFERENCES events ON DELETE SET NULL,
    id              TEXT NOT NULL,
    object          TEXT,
    merchant_id     TEXT,
    webhook_id      TEXT,
    event_type      TEXT,
    created_at      TEXT,
    status          TEXT,
    attempts        INTEGER,
    last_attempt_at TEXT,
    next_retry_at   TEXT,
    occurred_at     INTEGER,
    -- When the request began that last gave it.
    read_at         INTEGER NOT NULL,
    gone_at         INTEGER,
    -- A handler here has accepted it. This outlives the event and its forwards.
    handled         INTEGER NOT NULL DEFAULT 0,
    discarded       INTEGER NOT NULL DEFAULT 0,
    UNIQUE (endpoint_id, id)
) STRICT;
CREATE INDEX deliveries_in_order ON deliveries (id);
CREATE INDEX deliveries_of_event ON deliveries (event_key);
CREATE INDEX deliveries_by_webhook ON deliveries (endpoint_id, webhook_id);
CREATE INDEX deliveries_pending ON deliveries (endpoint_id, id)
    WHERE status = 'pending' AND gone_at IS NULL;
CREATE INDEX deliveries_unhandled ON deliveries (endpoint_id, id)
    WHERE status = 'failed' AND NOT handled;

CREATE TABLE delivery_changes (
    id              INTEGER PRIMARY KEY,
    delivery_key    INTEGER NOT NULL REFERENCES deliveries ON DELETE CASCADE,
    seen_at         INTEGER NOT NULL,
    status          TEXT,
    attempts        INTEGER,
    last_attempt_at TEXT,
    next_retry_at   TEXT
) STRICT;
CREATE INDEX changes_of_delivery ON delivery_changes (delivery_key);
