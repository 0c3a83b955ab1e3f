-- How it was signed, and so how Creel signs it.
ALTER TABLE events ADD COLUMN scheme TEXT NOT NULL DEFAULT 'standard';
