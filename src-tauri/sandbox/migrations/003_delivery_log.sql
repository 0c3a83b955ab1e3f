CREATE TABLE delivery_log (
    only_row    INTEGER PRIMARY KEY CHECK (only_row = 1),
    key_version INTEGER NOT NULL,
    -- The last id made for a row of the present. It outlives a purge, so the next is higher.
    latest_id   TEXT    NOT NULL
) STRICT;

INSERT INTO delivery_log VALUES (1, 1, '00000000000000000000000000');

CREATE TABLE delivery_log_rows (
    -- The order of arrival, which need not be that of the ids.
    number          INTEGER PRIMARY KEY,
    id              TEXT    NOT NULL UNIQUE,
    webhook_id      TEXT    NOT NULL,
    event_type      TEXT    NOT NULL,
    created_at      INTEGER NOT NULL,
    status          TEXT    NOT NULL CHECK (status IN ('pending', 'delivered', 'failed')),
    attempts        INTEGER NOT NULL,
    last_attempt_at INTEGER,
    next_retry_at   INTEGER,
    payload         TEXT    NOT NULL,
    CHECK ((status = 'pending') = (next_retry_at IS NOT NULL))
) STRICT;

CREATE INDEX delivery_log_rows_by_status ON delivery_log_rows (status, id);
