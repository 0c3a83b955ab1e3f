use chrono::{DateTime, SecondsFormat};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    call::{Call, Outcome, ok},
    failure::Failure,
};

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 100;

/// Where a row stands in its list. A page starts past one, so rows may come and go during a walk.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) created_at: i64,
    pub(super) number: i64,
}

impl Place {
    /// Holds `+ | : / =`, which catches a client that does not percent-encode.
    fn encode(self) -> String {
        let time = DateTime::from_timestamp_millis(self.created_at).unwrap_or_default();
        format!("{}|row/{}=", time.to_rfc3339_opts(SecondsFormat::Millis, false), self.number)
    }

    fn decode(cursor: &str) -> Option<Self> {
        let (time, number) = cursor.strip_suffix('=')?.split_once("|row/")?;
        let created_at = DateTime::parse_from_rfc3339(time).ok()?.timestamp_millis();
        Some(Self { created_at, number: number.parse().ok()? })
    }
}

pub(super) struct Paging {
    pub(super) limit: usize,
    pub(super) after: Option<Place>,
}

#[derive(Serialize)]
struct List<T> {
    data: Vec<T>,
    pagination: Value,
}

impl Paging {
    pub(super) fn parse(limit: Option<String>, cursor: Option<String>) -> Result<Self, Failure> {
        let limit = limit
            .map_or(Some(DEFAULT_LIMIT), |text| text.parse().ok())
            .filter(|limit| (1..=MAX_LIMIT).contains(limit))
            .ok_or_else(|| Failure::invalid_field("limit", format!("From 1 to {MAX_LIMIT}")))?;
        let malformed = || Failure::invalid_field("cursor", "Malformed cursor");
        let after = cursor.map(|text| Place::decode(&text).ok_or_else(malformed)).transpose()?;
        Ok(Self { limit, after })
    }

    /// For a list that is short enough to be read whole, in order of number.
    pub(super) fn reply_from_all(
        &self,
        call: &Call,
        mut rows: Vec<(Place, impl Serialize)>,
    ) -> Outcome {
        rows.retain(|(place, _)| self.after.is_none_or(|after| place.number > after.number));
        self.reply(call, rows)
    }

    /// `rows` are those past the cursor: one more than the limit, if there are that many.
    pub(super) fn reply(&self, call: &Call, mut rows: Vec<(Place, impl Serialize)>) -> Outcome {
        let has_more = rows.len() > self.limit;
        rows.truncate(self.limit);
        let next = rows.last().filter(|_| has_more).map(|(place, _)| place.encode());
        ok(List {
            data: rows.into_iter().map(|(_, row)| row).collect(),
            pagination: json!({ "hasMore": call.flag(has_more), "nextCursor": next }),
        })
    }
}
