use std::{
    ops::{Add, Sub},
    time::Duration,
};

use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use ts_rs::TS;

/// A moment on the wall clock, to the millisecond. RFC 3339 in UTC when written out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, TS)]
#[ts(type = "string")]
pub struct Timestamp(pub(crate) i64);

impl Timestamp {
    pub fn to_utc(self) -> DateTime<Utc> {
        DateTime::from_timestamp_millis(self.0).unwrap_or(DateTime::<Utc>::MAX_UTC)
    }

    /// The time from `earlier` to this, or zero if it is not earlier.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0).try_into().unwrap_or(0))
    }

    /// Whether a wait that ends at this time is still running, if it was at most `longest`.
    ///
    /// An end that is further away was set before the clock was set back, so that wait is over.
    pub(crate) fn is_still_ahead(self, now: Self, longest: Duration) -> bool {
        now < self && self <= now + longest
    }

    /// Compares whole seconds, as verifiers do.
    pub(crate) fn is_within(self, tolerance: Duration, other: Self) -> bool {
        self.seconds().abs_diff(other.seconds()) <= tolerance.as_secs()
    }

    pub(crate) fn parse(rfc3339: &str) -> Option<Self> {
        DateTime::parse_from_rfc3339(rfc3339).ok().map(|time| time.to_utc().into())
    }

    pub(crate) fn from_seconds(seconds: i64) -> Option<Self> {
        DateTime::from_timestamp(seconds, 0).map(Self::from)
    }

    pub(crate) fn from_millis(millis: i64) -> Option<Self> {
        DateTime::from_timestamp_millis(millis).map(Self::from)
    }

    pub(crate) fn seconds(self) -> i64 {
        self.0.div_euclid(1000)
    }
}

/// Whole milliseconds, capped so that any sum with a real time is still a time.
pub(crate) fn millis(duration: Duration) -> i64 {
    const A_THOUSAND_YEARS: u128 = 1000 * 365 * 86_400_000;
    duration.as_millis().min(A_THOUSAND_YEARS) as i64
}

impl From<DateTime<Utc>> for Timestamp {
    fn from(time: DateTime<Utc>) -> Self {
        Self(time.timestamp_millis())
    }
}

impl Add<Duration> for Timestamp {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self(self.0 + millis(duration))
    }
}

impl Sub<Duration> for Timestamp {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0 - millis(duration))
    }
}

impl std::fmt::Display for Timestamp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&self.to_utc().to_rfc3339_opts(SecondsFormat::Millis, true))
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        DateTime::<Utc>::deserialize(deserializer).map(Self::from)
    }
}
