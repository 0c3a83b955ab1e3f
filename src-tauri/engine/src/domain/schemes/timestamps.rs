//! Reads and writes the time in a request.

use std::time::Duration;

use chrono::SecondsFormat;

use super::{
    Scheme,
    rules::{TimeForm, TimestampPlace},
};
use crate::domain::{
    basics::{Headers, Timestamp},
    body::{self, Body},
};

/// How far a timestamp may be from the clock when a request arrives, in every scheme.
pub(crate) const ARRIVAL_TOLERANCE: Duration = Duration::from_mins(5);
/// As seconds, a number this long would be thousands of years from now.
const DIGITS_OF_MILLISECONDS: usize = 12;

impl Scheme {
    pub(crate) fn has_timestamp(self) -> bool {
        self.rules().timestamp.is_some()
    }

    /// How old a timestamp the vendor's own verifier accepts, if it checks that.
    pub(crate) fn time_limit(self) -> Option<Duration> {
        self.rules().timestamp?.limit
    }

    pub(crate) fn time_in_body(self) -> Option<&'static str> {
        match self.rules().timestamp?.place {
            TimestampPlace::Body(key) => Some(key),
            TimestampPlace::Headers(_) | TimestampPlace::InSignature(_) => None,
        }
    }

    pub(crate) fn signed_at(self, headers: &Headers, body: &[u8]) -> Option<Timestamp> {
        let in_body = self.time_in_body().and_then(|key| Body::new(body, None).at(key));
        let text = in_body.as_deref().or(self.timestamp(headers))?;
        match self.rules().timestamp?.form {
            TimeForm::Any if text.contains(':') => Timestamp::parse(text),
            TimeForm::Any if text.len() >= DIGITS_OF_MILLISECONDS => {
                Timestamp::from_millis(text.parse().ok()?)
            }
            TimeForm::Milliseconds => Timestamp::from_millis(text.parse().ok()?),
            TimeForm::Seconds | TimeForm::Any => {
                Timestamp::from_millis(text.parse::<i64>().ok()?.checked_mul(1000)?)
            }
        }
    }

    /// Whether the vendor's own verifier would refuse the request's timestamp at the time `now`.
    pub(crate) fn is_expired(self, headers: &Headers, body: &[u8], now: Timestamp) -> bool {
        let signed_at = self.time_limit().and_then(|_| self.signed_at(headers, body));
        signed_at.zip(self.time_limit()).is_some_and(|(at, limit)| !at.is_within(limit, now))
    }

    /// Returns `now` as this scheme writes it, and sets the timestamp headers to that.
    pub(crate) fn set_timestamp(self, headers: &mut Headers, now: Timestamp) -> Option<String> {
        let timestamp = self.write_time(self.timestamp(headers).unwrap_or(""), now)?;
        self.timestamp_headers().iter().for_each(|name| headers.set(name, &timestamp));
        Some(timestamp)
    }

    /// Returns a copy of the body with the time `now` and no other change, if it holds the time.
    pub(crate) fn with_time_in_body(self, body: &[u8], now: Timestamp) -> Option<Vec<u8>> {
        body::with_top_level_value(body, self.time_in_body()?, &self.write_time("", now)?)
    }

    /// The text in front of the timestamp, if that is an entry of the signature header.
    pub(crate) fn timestamp_prefix(self) -> Option<&'static str> {
        match self.rules().timestamp?.place {
            TimestampPlace::InSignature(prefix) => Some(prefix),
            TimestampPlace::Headers(_) | TimestampPlace::Body(_) => None,
        }
    }

    pub(crate) fn timestamp_headers(self) -> &'static [&'static str] {
        match self.rules().timestamp.map(|rules| rules.place) {
            Some(TimestampPlace::Headers(names)) => names,
            Some(TimestampPlace::InSignature(_) | TimestampPlace::Body(_)) | None => &[],
        }
    }

    /// The timestamp in the headers, as it is written there.
    pub(crate) fn timestamp(self, headers: &Headers) -> Option<&str> {
        match self.timestamp_prefix() {
            Some(prefix) => self.all_entries(headers).find_map(|entry| entry.strip_prefix(prefix)),
            None => headers.get(self.timestamp_headers().first()?),
        }
    }

    fn write_time(self, earlier: &str, now: Timestamp) -> Option<String> {
        Some(match self.rules().timestamp?.form {
            TimeForm::Any if earlier.contains(':') => {
                now.to_utc().to_rfc3339_opts(SecondsFormat::Secs, true)
            }
            TimeForm::Any if earlier.len() >= DIGITS_OF_MILLISECONDS => now.0.to_string(),
            TimeForm::Milliseconds => now.0.to_string(),
            TimeForm::Seconds | TimeForm::Any => now.seconds().to_string(),
        })
    }
}
