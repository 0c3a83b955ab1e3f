CREATE TABLE github (
    only_row     INTEGER PRIMARY KEY CHECK (only_row = 1),
    repository   TEXT    NOT NULL,
    -- Whether the hooks' content type is `form` instead of `json`.
    sends_forms  INTEGER NOT NULL
) STRICT;

INSERT INTO github VALUES (1, 'storefront', FALSE);

-- A request that uses one of these names is redirected.
CREATE TABLE github_former_names (
    repository TEXT PRIMARY KEY
) STRICT;

-- Until a client subscribes, the sink is not a polling endpoint.
ALTER TABLE svix ADD COLUMN is_subscribed INTEGER NOT NULL DEFAULT TRUE;
