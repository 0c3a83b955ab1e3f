CREATE TABLE feeds (
    vendor        TEXT    PRIMARY KEY,
    token_version INTEGER NOT NULL DEFAULT 1,
    -- It outlives a purge, so that no number is given twice.
    next_number   INTEGER NOT NULL DEFAULT 0
) STRICT;

INSERT INTO feeds (vendor) VALUES ('svix'), ('stripe'), ('github');

CREATE TABLE feed_events (
    vendor     TEXT    NOT NULL REFERENCES feeds,
    -- The order of publishing.
    number     INTEGER NOT NULL,
    -- A redelivery repeats it.
    id         TEXT    NOT NULL,
    event_type TEXT    NOT NULL,
    at         INTEGER NOT NULL,
    redelivery INTEGER NOT NULL,
    payload    TEXT    NOT NULL,
    PRIMARY KEY (vendor, number)
) STRICT;

CREATE INDEX feed_events_by_time ON feed_events (vendor, at, number);
CREATE INDEX feed_events_by_id ON feed_events (vendor, id);

CREATE TABLE svix (
    only_row       INTEGER PRIMARY KEY CHECK (only_row = 1),
    -- Iterators of an earlier one are refused.
    iterator_epoch INTEGER NOT NULL
) STRICT;

INSERT INTO svix VALUES (1, 1);

CREATE TABLE svix_iterators (
    consumer TEXT PRIMARY KEY,
    iterator TEXT
) STRICT;

CREATE TABLE svix_leases (
    consumer      TEXT    PRIMARY KEY,
    first_offset  INTEGER NOT NULL,
    committed     INTEGER,
    -- The highest offset ever served.
    served        INTEGER,
    -- The last offset of the latest page, and when the lease on that page ends.
    leased_offset INTEGER,
    leased_until  INTEGER NOT NULL DEFAULT 0
) STRICT;
