//! The log's rows in the database.

use chrono::{DateTime, TimeDelta, Utc};
use rand::{RngExt, rngs::StdRng};
use rusqlite::{Connection, OptionalExtension, Result};
use ulid::Ulid;

use super::{Delivery, DeliveryStatus, NewDelivery, row::retry_time, webhook::Webhook};

const RETENTION: TimeDelta = TimeDelta::days(30);

/// The table within one transaction.
pub(super) struct Table<'a> {
    pub(super) db: &'a Connection,
    pub(super) now: DateTime<Utc>,
    pub(super) rng: StdRng,
    pub(super) webhooks: &'a [Webhook; 3],
    pub(super) merchant_id: String,
}

/// Which rows to read. The default is all.
#[derive(Default)]
pub(super) struct Selection<'a> {
    pub(super) after: &'a str,
    pub(super) event_type: Option<&'a str>,
    pub(super) webhook_id: Option<&'a str>,
    pub(super) status: Option<DeliveryStatus>,
    pub(super) limit: Option<u32>,
}

impl Table<'_> {
    /// Returns the ids.
    pub(super) fn append(&mut self, rows: &[NewDelivery]) -> Result<Vec<String>> {
        let latest: String =
            self.db.query_row("SELECT latest_id FROM delivery_log", [], |row| row.get(0))?;
        let (mut latest, mut previous) = (latest.parse().unwrap_or_default(), Ulid::nil());
        let mut ids = Vec::with_capacity(rows.len());
        for row in rows {
            let id = match row.created_at {
                Some(at) => self.id_following(&mut previous, at),
                None => self.id_following(&mut latest, self.now),
            };
            self.insert(&id, row)?;
            ids.push(id);
        }
        self.db.execute("UPDATE delivery_log SET latest_id = ?1", [latest.to_string()])?;
        Ok(ids)
    }

    /// Ids of one millisecond count up, as the ULID specification has it.
    fn id_following(&mut self, last: &mut Ulid, at: DateTime<Utc>) -> String {
        *last = if last.timestamp_ms() == ulid_time(at) {
            Ulid(last.0 + 1)
        } else {
            Ulid::from_parts(ulid_time(at), self.rng.random())
        };
        last.to_string()
    }

    fn insert(&self, id: &str, row: &NewDelivery) -> Result<()> {
        let mut insert = self.db.prepare_cached(
            "INSERT INTO delivery_log_rows (id, webhook_id, event_type, payload, status, created_at,
                 attempts, last_attempt_at, next_retry_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6,
                 ?5 != 'pending', iif(?5 = 'pending', NULL, ?6), iif(?5 = 'pending', ?6, NULL))",
        )?;
        let webhook_id = row.webhook_id.as_ref().unwrap_or(&self.webhooks[0].id);
        let created_at = row.created_at.unwrap_or(self.now).timestamp_millis();
        insert
            .execute((
                id,
                webhook_id,
                &row.event_type,
                &row.payload,
                row.status.as_str(),
                created_at,
            ))
            .map(drop)
    }

    /// Returns whether the row exists.
    pub(super) fn attempt(
        &self,
        id: &str,
        outcome: DeliveryStatus,
        at: DateTime<Utc>,
    ) -> Result<bool> {
        let mut count =
            self.db.prepare_cached("SELECT attempts + 1 FROM delivery_log_rows WHERE id = ?1")?;
        let Some(attempts) = count.query_row([id], |row| row.get(0)).optional()? else {
            return Ok(false);
        };
        let next_retry_at = (outcome == DeliveryStatus::Pending)
            .then(|| retry_time(attempts, at).timestamp_millis());
        let mut update = self.db.prepare_cached(
            "UPDATE delivery_log_rows
             SET status = ?2, attempts = ?3, last_attempt_at = ?4, next_retry_at = ?5 WHERE id = ?1",
        )?;
        update.execute((id, outcome.as_str(), attempts, at.timestamp_millis(), next_retry_at))?;
        Ok(true)
    }

    pub(super) fn find(&self, id: &str) -> Result<Option<Delivery>> {
        let sql = "SELECT * FROM delivery_log_rows WHERE id = ?1";
        self.db.query_row(sql, [id], |row| Delivery::from_row(row, &self.merchant_id)).optional()
    }

    /// In ascending order of id.
    pub(super) fn select(&self, selection: &Selection) -> Result<Vec<Delivery>> {
        let Selection { after, event_type, webhook_id, status, limit } = *selection;
        // Only a plain comparison lets SQLite use the index on the status.
        let of_status = if status.is_some() { "status = ?4" } else { "?4 IS NULL" };
        self.db
            .prepare_cached(&format!(
                "SELECT * FROM delivery_log_rows
                 WHERE id > ?1 AND event_type = coalesce(?2, event_type)
                     AND webhook_id = coalesce(?3, webhook_id) AND {of_status}
                 ORDER BY id LIMIT coalesce(?5, -1)"
            ))?
            .query_map(
                (after, event_type, webhook_id, status.map(DeliveryStatus::as_str), limit),
                |row| Delivery::from_row(row, &self.merchant_id),
            )?
            .collect()
    }

    pub(super) fn purge(&self, ids: &[String]) -> Result<()> {
        let mut delete = self.db.prepare("DELETE FROM delivery_log_rows WHERE id = ?1")?;
        ids.iter().try_for_each(|id| delete.execute([id]).map(drop))
    }

    /// An id starts with the row's time, so the index of ids finds the old rows.
    pub(super) fn enforce_retention(&self) -> Result<()> {
        let cutoff = Ulid::from_parts(ulid_time(self.now - RETENTION), u128::MAX);
        let sql = "DELETE FROM delivery_log_rows WHERE id <= ?1 AND status != 'pending'";
        self.db.execute(sql, [cutoff.to_string()]).map(drop)
    }
}

fn ulid_time(at: DateTime<Utc>) -> u64 {
    at.timestamp_millis().try_into().unwrap_or(0)
}
