//! One vendor's events in the database.

use chrono::{DateTime, Utc};
use rusqlite::{Connection, Error, Params, Result, Row};
use serde_json::value::RawValue;

use super::{Published, Vendor};
use crate::{context::Context, store::JsonColumn};

/// The table within one transaction.
pub(crate) struct Table<'a> {
    pub(crate) db: &'a Connection,
    pub(crate) context: &'a Context,
    pub(crate) now: DateTime<Utc>,
    vendor: &'static Vendor,
}

pub(crate) struct Event {
    /// The order of publishing, from 0.
    pub(crate) number: i64,
    pub(crate) id: String,
    pub(crate) event_type: String,
    pub(crate) at: DateTime<Utc>,
    pub(crate) redelivery: bool,
    pub(crate) payload: Box<RawValue>,
}

/// A point in the order of time: milliseconds, then an event's number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place(pub(crate) i64, pub(crate) i64);

impl Place {
    pub(crate) const FIRST: Self = Self(i64::MIN, -1);
    pub(crate) const LAST: Self = Self(i64::MAX, -1);

    /// Between the events of that millisecond and those before it.
    pub(crate) fn before(moment: DateTime<Utc>) -> Self {
        Self(moment.timestamp_millis(), -1)
    }

    /// Reads its two numbers, with `_` between them.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (at, number) = text.split_once('_')?;
        Some(Self(at.parse().ok()?, number.parse().ok()?))
    }

    /// Between the events of that second and those before it.
    pub(crate) fn before_second(seconds: i64) -> Self {
        Self(seconds.saturating_mul(1000), -1)
    }
}

impl Event {
    pub(crate) fn place(&self) -> Place {
        Place(self.at.timestamp_millis(), self.number)
    }

    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            number: row.get("number")?,
            id: row.get("id")?,
            event_type: row.get("event_type")?,
            at: DateTime::from_timestamp_millis(row.get("at")?).unwrap_or_default(),
            redelivery: row.get("redelivery")?,
            payload: row.get::<_, JsonColumn<_>>("payload")?.0,
        })
    }
}

/// Some events, and whether more lie beyond them.
type Page = (Vec<Event>, bool);

impl<'a> Table<'a> {
    pub(super) fn open(
        db: &'a Connection,
        context: &'a Context,
        vendor: &'static Vendor,
    ) -> Result<Self> {
        let now = context.clock.now();
        let sql = "DELETE FROM feed_events WHERE vendor = ?1 AND at < ?2";
        db.execute(sql, (vendor.name, (now - vendor.retention).timestamp_millis()))?;
        Ok(Self { db, context, now, vendor })
    }

    /// Another vendor's table, in the same transaction.
    pub(crate) fn beside(&self, vendor: &'static Vendor) -> Result<Self> {
        Self::open(self.db, self.context, vendor)
    }

    pub(crate) fn signing_key(&self) -> [u8; 32] {
        self.vendor.signing_key(self.context)
    }

    /// Returns its id.
    pub(super) fn publish(&self, event: &Published) -> Result<String> {
        let payload = RawValue::from_string(event.payload.clone())
            .map_err(|error| Error::ToSqlConversionFailure(error.into()))?;
        let (id, at) = ((self.vendor.new_id)(self.context), event.at.unwrap_or(self.now));
        let (number, event_type) = (self.next_number()?, event.event_type.clone());
        let event = Event { number, id, event_type, at, redelivery: false, payload };
        self.insert(&event).map(|()| event.id)
    }

    /// Adds a copy, made now.
    pub(crate) fn repeat(&self, event: Event) -> Result<()> {
        self.insert(&Event { number: self.next_number()?, at: self.now, redelivery: true, ..event })
    }

    pub(super) fn keep_newest(&self, count: u32) -> Result<()> {
        let sql = "DELETE FROM feed_events WHERE vendor = ?1 AND number < ?2";
        self.db.execute(sql, (self.vendor.name, self.next_number()? - i64::from(count))).map(drop)
    }

    pub(crate) fn next_number(&self) -> Result<i64> {
        let sql = "SELECT next_number FROM feeds WHERE vendor = ?1";
        self.db.prepare_cached(sql)?.query_row([self.vendor.name], |row| row.get(0))
    }

    pub(crate) fn with_id(&self, id: &str) -> Result<Option<Event>> {
        Ok(self.select("id = ?2", (self.vendor.name, id), 1)?.0.pop())
    }

    pub(crate) fn with_number(&self, number: i64) -> Result<Option<Event>> {
        Ok(self.select("number = ?2", (self.vendor.name, number), 1)?.0.pop())
    }

    /// In the order of publishing, from that number, leaving out those before `since_ms`.
    pub(crate) fn published_from(&self, number: i64, since_ms: i64, limit: u32) -> Result<Page> {
        let clause = "number >= ?2 AND +at >= ?3 ORDER BY number";
        self.select(clause, (self.vendor.name, number, since_ms), limit)
    }

    /// The newest between the two places, newest first.
    pub(crate) fn newest(&self, after: Place, before: Place, limit: u32) -> Result<Page> {
        self.between(after, before, "DESC", limit)
    }

    /// The oldest between the two places, oldest first.
    pub(crate) fn oldest(&self, after: Place, before: Place, limit: u32) -> Result<Page> {
        self.between(after, before, "ASC", limit)
    }

    fn between(&self, after: Place, before: Place, order: &str, limit: u32) -> Result<Page> {
        let clause = format!(
            "(at, number) > (?2, ?3) AND (at, number) < (?4, ?5) ORDER BY at {order}, number {order}"
        );
        self.select(&clause, (self.vendor.name, after.0, after.1, before.0, before.1), limit)
    }

    fn select(&self, clause: &str, values: impl Params, limit: u32) -> Result<Page> {
        let sql = format!("SELECT * FROM feed_events WHERE vendor = ?1 AND {clause}");
        let mut statement = self.db.prepare(&sql)?;
        let mut events = statement.query_map(values, Event::from_row)?;
        let page = events.by_ref().take(limit as usize).collect::<Result<_>>()?;
        Ok((page, events.next().is_some()))
    }

    fn insert(&self, event: &Event) -> Result<()> {
        let Event { number, id, event_type, at, redelivery, payload } = event;
        let (vendor, at) = (self.vendor.name, at.timestamp_millis());
        self.db
            .prepare_cached("INSERT INTO feed_events VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)")?
            .execute((vendor, number, id, event_type, at, redelivery, payload.get()))?;
        self.db
            .prepare_cached("UPDATE feeds SET next_number = ?2 + 1 WHERE vendor = ?1")?
            .execute((vendor, number))
            .map(drop)
    }
}
