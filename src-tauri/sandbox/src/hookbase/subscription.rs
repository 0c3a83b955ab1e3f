//! Which events an endpoint asks for.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use rusqlite::{Connection, OptionalExtension, Result, Row};
use serde::{Deserialize, Serialize};

use crate::{context::Context, store::JsonColumn};

pub(crate) type Labels = BTreeMap<String, String>;

pub(super) struct Subscription {
    pub(super) number: i64,
    pub(super) id: String,
    pub(super) endpoint_id: String,
    pub(super) event_type: String,
    pub(super) created_at: i64,
    pub(super) terms: Terms,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Terms {
    /// Kept but not evaluated: no source describes its language.
    pub(super) filter_expression: Option<String>,
    pub(super) label_filters: Option<BTreeMap<String, Wanted>>,
    pub(super) label_filter_mode: Option<Mode>,
    pub(super) transform_id: Option<String>,
    pub(super) is_disabled: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "a label filter must be a string or an array of strings")]
pub(super) enum Wanted {
    One(String),
    AnyOf(Vec<String>),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Mode {
    All,
    Any,
}

impl Terms {
    pub(super) fn admit(&self, labels: &Labels) -> bool {
        let mut matches = self.label_filters.iter().flatten().peekable();
        let is_met = |(name, wanted): (&String, &Wanted)| {
            labels.get(name).is_some_and(|value| match wanted {
                Wanted::One(one) => one == value,
                Wanted::AnyOf(many) => many.contains(value),
            })
        };
        !self.is_disabled
            && match self.label_filter_mode {
                Some(Mode::Any) if matches.peek().is_some() => matches.any(is_met),
                _ => matches.all(is_met),
            }
    }
}

impl Subscription {
    /// `None` if the endpoint is subscribed to that type already.
    pub(super) fn create(
        db: &Connection,
        context: &Context,
        endpoint_id: &str,
        event_type: &str,
        terms: &Terms,
        now: DateTime<Utc>,
    ) -> Result<Option<Self>> {
        db.query_row(
            "INSERT INTO hookbase_subscriptions (id, endpoint_id, event_type, created_at, terms)
             VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO NOTHING RETURNING *",
            (context.new_id(), endpoint_id, event_type, now.timestamp_millis(), JsonColumn(terms)),
            Self::from_row,
        )
        .optional()
    }

    pub(super) fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            number: row.get("number")?,
            id: row.get("id")?,
            endpoint_id: row.get("endpoint_id")?,
            event_type: row.get("event_type")?,
            created_at: row.get("created_at")?,
            terms: row.get::<_, JsonColumn<_>>("terms")?.0,
        })
    }
}
