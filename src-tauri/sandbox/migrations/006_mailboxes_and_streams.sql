INSERT INTO feeds (vendor) VALUES
    ('svix-play'), ('hookdeck'), ('github-app'), ('stripe-thin'), ('stripe-rods'), ('stripe-reels');

-- The events of Stripe's own account have this API version from this number on.
CREATE TABLE stripe_api_versions (
    first_number INTEGER PRIMARY KEY,
    version      TEXT NOT NULL
) STRICT;

-- An RSA key cannot be derived from the seed, so it is made when it is first needed.
CREATE TABLE github_app_keys (
    token_version INTEGER PRIMARY KEY,
    pkcs8         BLOB NOT NULL
) STRICT;

-- The requests at Hookdeck whose bodies get a 500.
CREATE TABLE hookdeck_broken_bodies (id TEXT PRIMARY KEY) STRICT;
