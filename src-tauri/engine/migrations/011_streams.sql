-- NULL is an endpoint's own stream, which is all that most providers have.
ALTER TABLE events ADD COLUMN stream TEXT;
ALTER TABLE routes ADD COLUMN streams TEXT NOT NULL DEFAULT '["own"]';
