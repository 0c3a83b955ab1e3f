-- What the management API shows and changes. The organisation, its application and the event types
-- never change, so they have no tables.

ALTER TABLE hookbase_endpoints ADD is_default    INTEGER NOT NULL DEFAULT 0;
ALTER TABLE hookbase_endpoints ADD endpoint_type TEXT    NOT NULL DEFAULT 'polling';
-- Null for a polling endpoint, whose URL follows the sandbox's port.
ALTER TABLE hookbase_endpoints ADD url           TEXT;
ALTER TABLE hookbase_endpoints ADD description   TEXT;
ALTER TABLE hookbase_endpoints ADD is_disabled   INTEGER NOT NULL DEFAULT 0;
-- When it was last disabled or enabled.
ALTER TABLE hookbase_endpoints ADD switched_at   INTEGER NOT NULL DEFAULT 0;
-- Until then the previous secret signs too.
ALTER TABLE hookbase_endpoints ADD grace_ends_at INTEGER NOT NULL DEFAULT 0;
-- Counted as they happen, because old messages are dropped.
ALTER TABLE hookbase_endpoints ADD successes     INTEGER NOT NULL DEFAULT 0;
ALTER TABLE hookbase_endpoints ADD failures      INTEGER NOT NULL DEFAULT 0;
ALTER TABLE hookbase_endpoints ADD succeeded_at  INTEGER;
ALTER TABLE hookbase_endpoints ADD failed_at     INTEGER;

ALTER TABLE hookbase_messages ADD event_id          TEXT    NOT NULL DEFAULT '';
-- 'pending', 'success', 'dlq', or 'exhausted' once a retry has taken it out of the DLQ.
ALTER TABLE hookbase_messages ADD status            TEXT    NOT NULL DEFAULT 'pending';
-- Retention counts from here, whatever occurred_at claims.
ALTER TABLE hookbase_messages ADD queued_at         INTEGER NOT NULL DEFAULT 0;
-- When it stopped being pending.
ALTER TABLE hookbase_messages ADD completed_at      INTEGER;
ALTER TABLE hookbase_messages ADD failed_attempts   TEXT    NOT NULL DEFAULT '[]';
ALTER TABLE hookbase_messages ADD dlq_reason        TEXT;
ALTER TABLE hookbase_messages ADD dlq_retry_count   INTEGER NOT NULL DEFAULT 0;
ALTER TABLE hookbase_messages ADD dlq_last_retry_at INTEGER;

CREATE TABLE hookbase_subscriptions (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,
    id          TEXT    NOT NULL UNIQUE,
    endpoint_id TEXT    NOT NULL REFERENCES hookbase_endpoints (id) ON DELETE CASCADE,
    event_type  TEXT    NOT NULL,
    created_at  INTEGER NOT NULL,
    terms       TEXT    NOT NULL DEFAULT '{}',
    UNIQUE (endpoint_id, event_type)
) STRICT;

CREATE TABLE hookbase_idempotency_keys (
    key     TEXT    PRIMARY KEY,
    used_at INTEGER NOT NULL,
    receipt TEXT    NOT NULL
) STRICT;

UPDATE hookbase_endpoints
SET successes = acknowledged, is_default = number = (SELECT min(number) FROM hookbase_endpoints);

UPDATE hookbase_messages
SET event_id = id, queued_at = occurred_at, status = iif(
    position <= (SELECT acknowledged FROM hookbase_endpoints e WHERE e.id = endpoint_id),
    'success', 'pending');

INSERT INTO hookbase_subscriptions (id, endpoint_id, event_type, created_at)
SELECT lower(hex(randomblob(16))), e.id, type.value, e.created_at
FROM hookbase_endpoints e, json_each('["customer.created", "order.created", "order.paid",
    "invoice.issued", "order.shipped", "order.refunded"]') type
WHERE e.is_default;

CREATE INDEX hookbase_messages_by_id ON hookbase_messages (id);
CREATE INDEX hookbase_messages_by_status ON hookbase_messages (endpoint_id, status, position);
CREATE INDEX hookbase_messages_waiting ON hookbase_messages (queued_at) WHERE status = 'pending';
CREATE INDEX hookbase_messages_dead ON hookbase_messages (completed_at)
    WHERE dlq_reason IS NOT NULL;

CREATE TRIGGER hookbase_count_success AFTER UPDATE OF status ON hookbase_messages
WHEN new.status = 'success' BEGIN
    UPDATE hookbase_endpoints
    SET successes = successes + 1, succeeded_at = max(coalesce(succeeded_at, 0), new.completed_at)
    WHERE id = new.endpoint_id;
END;

CREATE TRIGGER hookbase_count_failure AFTER UPDATE OF status ON hookbase_messages
WHEN new.status = 'dlq' AND old.status = 'pending' BEGIN
    UPDATE hookbase_endpoints
    SET failures = failures + 1, failed_at = max(coalesce(failed_at, 0), new.completed_at)
    WHERE id = new.endpoint_id;
END;
