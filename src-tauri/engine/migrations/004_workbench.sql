ALTER TABLE events ADD COLUMN origin TEXT NOT NULL DEFAULT 'pulled';
-- What stands for the endpoint's name where there is no endpoint.
ALTER TABLE events ADD COLUMN source TEXT;
ALTER TABLE events ADD COLUMN parent_key INTEGER REFERENCES events ON DELETE SET NULL;
ALTER TABLE events ADD COLUMN starred INTEGER NOT NULL DEFAULT 0;
ALTER TABLE events ADD COLUMN summary TEXT;
ALTER TABLE events ADD COLUMN happened_at INTEGER AS (coalesce(occurred_at, received_at));
CREATE INDEX events_by_type ON events (type);
CREATE INDEX events_by_time ON events (happened_at);
CREATE INDEX events_by_parent ON events (parent_key) WHERE parent_key IS NOT NULL;
CREATE INDEX events_starred ON events (key) WHERE starred;

-- The words of each event, by its key. It holds no text of its own.
CREATE VIRTUAL TABLE search USING fts5 (
    event_type, id, body,
    content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
);
CREATE TRIGGER events_leave_search AFTER DELETE ON events BEGIN
    DELETE FROM search WHERE rowid = old.key;
END;

-- These functions are in store/functions.rs.
INSERT INTO search (rowid, event_type, id, body)
SELECT key, words(type), words(provider_id), words(body_text(body, content_type))
FROM events JOIN contents ON event_key = key;
UPDATE events SET summary = (SELECT body_summary(body, content_type, type, provider_id)
                             FROM contents WHERE event_key = key);

CREATE TABLE views (
    id    INTEGER PRIMARY KEY AUTOINCREMENT,
    name  TEXT NOT NULL UNIQUE COLLATE NOCASE,
    query TEXT NOT NULL
) STRICT;

ALTER TABLE routes ADD COLUMN query TEXT NOT NULL DEFAULT '';
-- It stands for a target that events were replayed to, and takes no others.
ALTER TABLE routes ADD COLUMN for_replays INTEGER NOT NULL DEFAULT 0;
-- The forward that may have one attempt although the route is paused.
ALTER TABLE routes ADD COLUMN step INTEGER;
-- Counts the user's requests to cut off what is in flight.
ALTER TABLE routes ADD COLUMN cancels INTEGER NOT NULL DEFAULT 0;
-- Written only for a request that takes a while.
ALTER TABLE routes ADD COLUMN in_flight_since INTEGER;

CREATE TABLE replays (id INTEGER PRIMARY KEY AUTOINCREMENT) STRICT;
ALTER TABLE forwards ADD COLUMN replay_id INTEGER;
-- The id that it goes out under, if that is not the event's.
ALTER TABLE forwards ADD COLUMN sent_as TEXT;
CREATE INDEX forwards_of_replay ON forwards (replay_id, state) WHERE replay_id IS NOT NULL;
CREATE INDEX forwards_of_replay_in_order ON forwards (replay_id) WHERE replay_id IS NOT NULL;

-- Whose secret Creel signed it with, if it did.
ALTER TABLE attempts ADD COLUMN signer TEXT;
