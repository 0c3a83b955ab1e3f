-- The newest event that some process has notified of, or passed over.
ALTER TABLE endpoints ADD COLUMN notified_through INTEGER NOT NULL DEFAULT 0;
-- It was paused along with all others, and is resumed with them.
ALTER TABLE endpoints ADD COLUMN paused_with_all INTEGER NOT NULL DEFAULT 0;

-- An import keeps `received_at`, so its age here counts from this.
ALTER TABLE events ADD COLUMN imported_at INTEGER;
CREATE INDEX events_by_age ON events (coalesce(imported_at, received_at));

-- Trouble that is still going on, and that the user has been told of.
CREATE TABLE incidents (
    -- Its kind and its subject.
    name      TEXT PRIMARY KEY,
    -- It rises with each new occurrence.
    level     INTEGER NOT NULL,
    raised_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- A row counts only while its lock is held.
CREATE TABLE runs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    process_id INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    -- JSON: those that it named, or null for the saved ones.
    endpoints  TEXT NOT NULL,
    routes     TEXT NOT NULL
) STRICT;
