//! Reads times as people type them.

use std::ops::Range;

use chrono::{Local, NaiveDate, NaiveDateTime, TimeZone, Utc};

use super::{Error, Result, Timestamp, excerpt};

/// Reads `now`, a time ago such as `2h`, a local date with or without a time, or RFC 3339.
pub(crate) fn parse(text: &str, now: Timestamp) -> Result<Timestamp> {
    let text = text.trim();
    let ago = || humantime::parse_duration(text).ok().map(|span| now - span);
    if let Some(in_utc) = text.strip_suffix('Z').and_then(|rest| local(rest, &Utc)) {
        return Ok(in_utc);
    }
    let found = (text == "now").then_some(now).or_else(|| Timestamp::parse(text));
    found.or_else(|| local(text, &Local)).or_else(ago).ok_or_else(|| {
        Error::invalid(
            format!("\"{}\" is not a time.", excerpt(text)),
            "Write how long ago, such as 2h or 7d, or a local time such as 2026-10-18T14:00.",
        )
    })
}

/// Reads both ends. An end that is only the date of the start means the end of that day.
pub(crate) fn parse_range(since: &str, until: &str, now: Timestamp) -> Result<Range<Timestamp>> {
    let range = parse(since, now)?..parse(until, now)?;
    let day = until.trim().parse::<NaiveDate>().ok().filter(|_| range.start >= range.end);
    let end_of_day = day.and_then(|day| local(&day.succ_opt()?.to_string(), &Local));
    Ok(range.start..end_of_day.unwrap_or(range.end))
}

fn local(text: &str, zone: &impl TimeZone) -> Option<Timestamp> {
    let text = text.replacen(' ', "T", 1);
    let mut formats = ["%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M"].into_iter();
    let time = formats.find_map(|format| NaiveDateTime::parse_from_str(&text, format).ok());
    let time = time.or_else(|| text.parse::<NaiveDate>().ok()?.and_hms_opt(0, 0, 0))?;
    // When summer time ends, a repeated hour means its first occurrence. When it starts, a skipped
    // hour means the next one.
    let mut readings =
        [time].into_iter().chain(time.checked_add_signed(chrono::TimeDelta::hours(1)));
    readings.find_map(|time| zone.from_local_datetime(&time).earliest()).map(|t| t.to_utc().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_is_read_and_nonsense_is_not() {
        let at = |text| Timestamp::parse(text).unwrap();
        let now = at("2026-10-18T12:00:00Z");
        assert_eq!(parse(" 1h 30m ", now), Ok(at("2026-10-18T10:30:00Z")));
        assert_eq!(parse("2026-01-01T02:00:00+02:00", now), Ok(at("2026-01-01T00:00:00Z")));
        assert_eq!(parse("2026-10-18T12:00Z", now), Ok(now));
        let zone = chrono::FixedOffset::east_opt(7200).unwrap();
        assert_eq!(local("2026-10-18 14:00", &zone), Some(now));
        assert_eq!(local("2026-10-18", &zone), Some(at("2026-10-17T22:00:00Z")));
        parse("+262142-12-31T23:30", now).ok();
        for text in ["", "5", "soon", "2026-13-01", "-2h"] {
            assert!(parse(text, now).is_err(), "{text}");
        }
    }
}
