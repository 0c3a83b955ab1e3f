-- The first minutes of an endpoint's chart, in steps of a few seconds. The columns are those of `samples`.
CREATE TABLE early_samples (
    endpoint_id     INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
    -- When the step begins, in seconds since 1970.
    second          INTEGER NOT NULL,
    lag_seconds     INTEGER,
    events          INTEGER NOT NULL,
    held            INTEGER NOT NULL,
    failed_polls    INTEGER NOT NULL,
    failed_attempts INTEGER NOT NULL,
    PRIMARY KEY (endpoint_id, second)
) STRICT, WITHOUT ROWID;
