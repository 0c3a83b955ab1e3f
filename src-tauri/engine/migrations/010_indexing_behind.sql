-- Events get their listings and their words after they are stored: see store/db/indexing.rs.
-- The events up to this key have both, and later ones have neither.
ALTER TABLE counters ADD COLUMN indexed_through INTEGER NOT NULL DEFAULT 0;
UPDATE counters SET indexed_through = (SELECT coalesce(max(key), 0) FROM events);
-- An upper bound on the weight of the later ones.
ALTER TABLE counters ADD COLUMN unindexed_weight INTEGER NOT NULL DEFAULT 0;
-- A topic, like the first columns.
ALTER TABLE counters ADD COLUMN indexing INTEGER NOT NULL DEFAULT 0;

CREATE VIEW unlisted AS SELECT * FROM facets WHERE key > (SELECT indexed_through FROM counters);

DROP TRIGGER events_leave_search;
CREATE TRIGGER events_leave_search AFTER DELETE ON events
WHEN old.key <= (SELECT indexed_through FROM counters) BEGIN
    DELETE FROM search WHERE rowid = old.key;
    UPDATE word_index SET deleted = deleted + 1;
END;

-- The headers of the request and of the reply: see store/db/packing.rs. It is NULL for earlier
-- attempts, which have them in the two columns of JSON.
ALTER TABLE attempts ADD COLUMN packed_headers BLOB;
