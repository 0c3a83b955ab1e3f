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

-- Bulk work that did not fit in one transaction, as JSON. Any run finishes it if its process ends.
CREATE TABLE jobs (
    id  INTEGER PRIMARY KEY AUTOINCREMENT,
    job TEXT NOT NULL
) STRICT;

-- The row stays, under another name, until a job has deleted its events.
ALTER TABLE endpoints ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;
-- The fingerprint of the keys that have judged all its events which have not passed.
ALTER TABLE endpoints ADD COLUMN judged_with INTEGER;

-- Running totals, so that nothing has to count a backlog. The triggers follow updates and
-- deletions. The code that inserts a row adds it itself, because a trigger on an insert would make
-- the index of words write a segment for each event.
ALTER TABLE endpoints ADD COLUMN held_count INTEGER NOT NULL DEFAULT 0;
ALTER TABLE endpoints ADD COLUMN held_bytes INTEGER NOT NULL DEFAULT 0;
UPDATE endpoints SET (held_count, held_bytes) = (
    SELECT count(*), coalesce(sum(size), 0) FROM events
    WHERE endpoint_id = endpoints.id AND hold IS NOT NULL);

CREATE TRIGGER held_totals_after_update AFTER UPDATE OF hold ON events
WHEN (old.hold IS NULL) <> (new.hold IS NULL) BEGIN
    UPDATE endpoints SET held_count = held_count + iif(new.hold IS NULL, -1, 1),
                         held_bytes = held_bytes + iif(new.hold IS NULL, -1, 1) * new.size
    WHERE id = new.endpoint_id;
END;
CREATE TRIGGER held_totals_after_delete AFTER DELETE ON events WHEN old.hold IS NOT NULL BEGIN
    UPDATE endpoints SET held_count = held_count - 1, held_bytes = held_bytes - old.size
    WHERE id = old.endpoint_id;
END;

ALTER TABLE routes ADD COLUMN queued_count INTEGER NOT NULL DEFAULT 0;
ALTER TABLE routes ADD COLUMN dead_count INTEGER NOT NULL DEFAULT 0;
UPDATE routes SET
    queued_count = (SELECT count(*) FROM forwards WHERE route_id = routes.id AND state = 'queued'),
    dead_count = (SELECT count(*) FROM forwards WHERE route_id = routes.id AND state = 'dead' AND latest);

CREATE TRIGGER route_totals_after_update AFTER UPDATE OF state, latest, route_id ON forwards BEGIN
    UPDATE routes SET queued_count = queued_count - (old.state = 'queued'),
                      dead_count = dead_count - (old.state = 'dead' AND old.latest)
    WHERE id = old.route_id AND old.state IN ('queued', 'dead');
    UPDATE routes SET queued_count = queued_count + (new.state = 'queued'),
                      dead_count = dead_count + (new.state = 'dead' AND new.latest)
    WHERE id = new.route_id AND new.state IN ('queued', 'dead');
END;
CREATE TRIGGER route_totals_after_delete AFTER DELETE ON forwards
WHEN old.state IN ('queued', 'dead') BEGIN
    UPDATE routes SET queued_count = queued_count - (old.state = 'queued'),
                      dead_count = dead_count - (old.state = 'dead' AND old.latest)
    WHERE id = old.route_id;
END;

-- A short hash of its type and body, by which an import finds a twin among events that share an
-- id. It is NULL for an earlier event that had its id to itself.
ALTER TABLE events ADD COLUMN digest INTEGER;
UPDATE events SET digest = (SELECT body_digest(body, type) FROM contents WHERE event_key = key)
WHERE provider_id IS NULL
    OR provider_id IN (SELECT provider_id FROM events GROUP BY provider_id HAVING count(*) > 1);
DROP INDEX events_by_provider_id;
CREATE INDEX events_by_provider_id ON events (provider_id, digest);

-- New GitHub endpoints send a form where their hook does. The handlers of these ones expect JSON.
UPDATE endpoints SET checkpoint = json_set(coalesce(checkpoint, '{}'), '$.keeps_json', json('true'))
WHERE provider = 'github';

-- How its provider hands messages over: 'queue', 'feed', 'log' or 'push'.
ALTER TABLE endpoints ADD COLUMN handover TEXT NOT NULL DEFAULT 'feed';
UPDATE endpoints SET handover = CASE provider
    WHEN 'hookbase' THEN 'queue' WHEN 'delivery-log' THEN 'log' WHEN 'local' THEN 'push' ELSE 'feed' END;

ALTER TABLE events RENAME COLUMN quiet TO is_history;
ALTER TABLE shelves RENAME COLUMN quiet TO is_history;

-- The engine merges the index of words itself: see store/db/word_index.rs.
INSERT INTO search (search, rank) VALUES ('automerge', 0), ('deletemerge', 0), ('usermerge', 8);
CREATE TABLE word_index (
    -- The deleted events whose words are still in it.
    deleted    INTEGER NOT NULL,
    -- How many of those the compaction that is under way will remove. 0 if there is none.
    compacting INTEGER NOT NULL
) STRICT;
INSERT INTO word_index VALUES (0, 0);
DROP TRIGGER events_leave_search;
CREATE TRIGGER events_leave_search AFTER DELETE ON events BEGIN
    DELETE FROM search WHERE rowid = old.key;
    UPDATE word_index SET deleted = deleted + 1;
END;
