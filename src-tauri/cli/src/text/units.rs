//! Times, sizes and counts in words. Times are local.

use std::time::Duration;

use chrono::{DateTime, Local};
use creel_engine::Timestamp;

pub(crate) fn date_and_time(time: Timestamp) -> String {
    time.to_utc().with_timezone(&Local).format("%F %T").to_string()
}

/// As the provider wrote it, if that is no RFC 3339 time.
pub(crate) fn provider_time(written: &str) -> String {
    let time = DateTime::parse_from_rfc3339(written);
    time.map_or_else(|_| written.to_owned(), |time| date_and_time(time.to_utc().into()))
}

pub(crate) fn time_of_day(time: Timestamp) -> String {
    time.to_utc().with_timezone(&Local).format("%T").to_string()
}

pub(crate) fn seconds(seconds: u64) -> String {
    humantime::format_duration(Duration::from_secs(seconds)).to_string()
}

/// "1 event", "2 events".
pub(crate) fn count(number: impl Into<u64>, noun: &str) -> String {
    match number.into() {
        1 => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}
