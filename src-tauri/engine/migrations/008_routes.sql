-- The new events that its filters have left out. NULL once they have taken one.
ALTER TABLE routes ADD COLUMN passed_over INTEGER;
UPDATE routes SET passed_over = 0 WHERE id NOT IN (SELECT route_id FROM forwards);

-- The events that its age limit has skipped since its latest attempt.
ALTER TABLE routes ADD COLUMN too_old INTEGER NOT NULL DEFAULT 0;

-- Counts the times that the user took forwards out of its queue, and how many of those times its
-- sender has noticed.
ALTER TABLE routes ADD COLUMN withdrawals INTEGER NOT NULL DEFAULT 0;
ALTER TABLE routes ADD COLUMN withdrawals_seen INTEGER NOT NULL DEFAULT 0;
-- JSON: the forwards that were taken out while their requests were in flight, and still are.
ALTER TABLE routes ADD COLUMN unanswered TEXT NOT NULL DEFAULT '[]';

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

-- When the provider created the message. NULL if it did not say, or until the next reading.
ALTER TABLE provider_dead_letters ADD COLUMN created_at INTEGER;
-- The message's position in the provider's list, which has the newest first. It decides the order
-- of messages that were created at the same time.
ALTER TABLE provider_dead_letters ADD COLUMN position INTEGER;
