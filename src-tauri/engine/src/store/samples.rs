//! The figures behind the charts: a row a minute, for a week.

use rusqlite::{Connection, params};

use super::{Queries, Tx};
use crate::{EndpointId, History, Period, Result, Sample, Timestamp};

const KEPT_MINUTES: i64 = 7 * 24 * 60;

/// Adds to the current minute. An empty sample still says that Creel was running. Does nothing
/// for an endpoint that has been removed.
pub(crate) fn add(tx: &Tx, endpoint: EndpointId, now: Timestamp, sample: Sample) -> Result<()> {
    let Sample { lag_seconds, events, held, failed_polls, failed_attempts } = sample;
    tx.run(
        "INSERT INTO samples SELECT id, ?2, ?3, ?4, ?5, ?6, ?7 FROM endpoints WHERE id = ?1
         ON CONFLICT DO UPDATE SET lag_seconds = coalesce(max(lag_seconds, ?3), lag_seconds, ?3),
             events = events + ?4, held = held + ?5, failed_polls = failed_polls + ?6,
             failed_attempts = failed_attempts + ?7",
        params![endpoint, minute(now), lag_seconds, events, held, failed_polls, failed_attempts],
    )?;
    Ok(())
}

pub(crate) fn forget_old(tx: &Tx, endpoint: EndpointId, now: Timestamp) -> Result<()> {
    let sql = "DELETE FROM samples WHERE endpoint_id = ? AND minute <= ?";
    tx.run(sql, params![endpoint, minute(now) - KEPT_MINUTES]).map(drop)
}

pub(crate) fn history(
    db: &Connection,
    endpoint: EndpointId,
    period: Period,
    now: Timestamp,
) -> Result<History> {
    let (minutes, count): (i64, i64) = match period {
        Period::Hour => (1, 60),
        Period::Day => (15, 96),
        Period::Week => (60, 168),
    };
    // Steps begin on round times, so that a finished one never changes.
    let first = (minute(now).div_euclid(minutes) - count + 1) * minutes;
    let found: Vec<(usize, Sample)> = db.all(
        "SELECT (minute - ?2) / ?3, max(lag_seconds), sum(events), sum(held), sum(failed_polls),
                sum(failed_attempts)
         FROM samples WHERE endpoint_id = ?1 AND minute BETWEEN ?2 AND ?4 GROUP BY 1",
        params![endpoint, first, minutes, minute(now)],
        |row| {
            let sample = Sample {
                lag_seconds: row.get(1)?,
                events: row.get(2)?,
                held: row.get(3)?,
                failed_polls: row.get(4)?,
                failed_attempts: row.get(5)?,
            };
            Ok((row.get(0)?, sample))
        },
    )?;
    let mut steps = vec![None; count as usize];
    for (index, sample) in found {
        steps[index] = Some(sample);
    }
    let start = Timestamp::from_seconds(first * 60).unwrap_or(now);
    Ok(History { start, step_seconds: minutes as u32 * 60, steps })
}

fn minute(time: Timestamp) -> i64 {
    time.seconds().div_euclid(60)
}
