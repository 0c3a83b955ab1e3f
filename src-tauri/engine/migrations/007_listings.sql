-- What a query's fields ask of an event. Of several forwards, the one in most trouble speaks for it.
CREATE VIEW facets AS
SELECT e.key, e.happened_at, e.received_at, e.endpoint_id, e.source, e.type, e.signature, e.origin,
       e.quiet, e.starred, iif(e.hold IS NULL, coalesce(f.state, 'none'), 'held') AS forward,
       a.status, f.retry_at, a.duration_ms
FROM events e
LEFT JOIN forwards f ON f.id = (
    SELECT id FROM forwards WHERE event_key = e.key AND latest
    ORDER BY state = 'dead' DESC, state = 'queued' DESC, state = 'skipped' DESC, id DESC)
LEFT JOIN attempts a ON a.id = (SELECT max(id) FROM attempts WHERE forward_id = f.id);

-- The three tables below are derived from `facets`, and store/listings.rs keeps them so.

-- Events that are alike in all these stand on one shelf. There are few shelves, however many events.
CREATE TABLE shelves (
    id          INTEGER PRIMARY KEY,
    endpoint_id INTEGER,
    source      TEXT,
    type        TEXT,
    signature   TEXT NOT NULL,
    origin      TEXT NOT NULL,
    quiet       INTEGER NOT NULL,
    starred     INTEGER NOT NULL,
    forward     TEXT NOT NULL,
    status      INTEGER,
    events      INTEGER NOT NULL
) STRICT;
CREATE INDEX shelves_by_type ON shelves (type, endpoint_id, forward, status);

CREATE TABLE listings (
    key         INTEGER PRIMARY KEY,
    shelf       INTEGER NOT NULL,
    happened_at INTEGER NOT NULL,
    received_at INTEGER NOT NULL
) STRICT;

-- Bounds on the times of each block of 4,096 keys. A deletion does not narrow them.
CREATE TABLE blocks (
    first_key      INTEGER PRIMARY KEY,
    first_happened INTEGER NOT NULL,
    last_happened  INTEGER NOT NULL,
    first_received INTEGER NOT NULL,
    last_received  INTEGER NOT NULL
) STRICT;

INSERT INTO shelves
SELECT NULL, endpoint_id, source, type, signature, origin, quiet, starred, forward, status, count(*)
FROM facets GROUP BY 2, 3, 4, 5, 6, 7, 8, 9, 10;

INSERT INTO listings
SELECT key, s.id, happened_at, received_at FROM facets f CROSS JOIN shelves s
ON (s.endpoint_id, s.source, s.type, s.signature, s.origin, s.quiet, s.starred, s.forward, s.status)
IS (f.endpoint_id, f.source, f.type, f.signature, f.origin, f.quiet, f.starred, f.forward, f.status);

INSERT INTO blocks
SELECT key - key % 4096, min(happened_at), max(happened_at), min(received_at), max(received_at)
FROM listings GROUP BY 1;

CREATE INDEX listings_on_shelf ON listings (shelf, key, happened_at, received_at);

-- Each page of events adds a segment. Merging eight at a time, not four, rewrites each word less often.
INSERT INTO search (search, rank) VALUES ('automerge', 8);
CREATE VIRTUAL TABLE search_words USING fts5vocab (search, instance);

DROP INDEX events_by_type;
DROP INDEX events_by_time;
DROP INDEX events_starred;
