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
