//! The figures behind the charts: a row a minute, for a week. An endpoint's first minutes are also
//! kept in finer steps, so that its chart has something to show from the start.

use rusqlite::{Connection, params};

use crate::{
    domain::{EndpointId, History, Period, Result, Sample, Timestamp},
    store::db::{Queries, Tx},
};

const KEPT_MINUTES: i64 = 7 * 24 * 60;
const EARLY_SECONDS: i64 = 10 * 60;
const EARLY_STEP_SECONDS: i64 = 5;
/// A Creel that is running adds a sample at least once in this many early steps.
const EARLY_STEPS_BETWEEN_SAMPLES: usize = 6;
const PERIODS: [Period; 3] = [Period::Hour, Period::Day, Period::Week];

const ADD_ON_CONFLICT: &str = "ON CONFLICT DO UPDATE SET
    lag_seconds = coalesce(max(lag_seconds, ?3), lag_seconds, ?3), events = events + ?4,
    held = held + ?5, failed_polls = failed_polls + ?6, failed_attempts = failed_attempts + ?7";

/// Adds to the current minute. An empty sample still says that Creel was running. Does nothing
/// for an endpoint that has been removed.
pub(crate) fn add(tx: &Tx, endpoint: EndpointId, now: Timestamp, sample: Sample) -> Result<()> {
    let Sample { lag_seconds: lag, events, held, failed_polls, failed_attempts } = sample;
    let values = "SELECT id, ?2, ?3, ?4, ?5, ?6, ?7 FROM endpoints WHERE id = ?1";
    tx.run(
        &format!("INSERT INTO samples {values} {ADD_ON_CONFLICT}"),
        params![endpoint, minute(now), lag, events, held, failed_polls, failed_attempts],
    )?;
    let second = round_down(now.seconds(), EARLY_STEP_SECONDS);
    tx.run(
        &format!(
            "INSERT INTO early_samples {values} AND ?2 <= created_at / 1000 + {EARLY_SECONDS} {ADD_ON_CONFLICT}"
        ),
        params![endpoint, second, lag, events, held, failed_polls, failed_attempts],
    )?;
    Ok(())
}

pub(crate) fn forget_old(tx: &Tx, endpoint: EndpointId, now: Timestamp) -> Result<()> {
    let sql = "DELETE FROM samples WHERE endpoint_id = ? AND minute <= ?";
    tx.run(sql, params![endpoint, minute(now) - KEPT_MINUTES])?;
    let sql = "DELETE FROM early_samples WHERE endpoint_id = ? AND second < ?";
    tx.run(sql, params![endpoint, now.seconds() - 2 * EARLY_SECONDS]).map(drop)
}

pub(crate) fn history(
    db: &Connection,
    endpoint: EndpointId,
    period: Period,
    now: Timestamp,
) -> Result<History> {
    let (step, first) = steps_of(period, now);
    read(db, endpoint, MINUTES, (step, first), now)
}

/// As [`history`], but an endpoint that is younger than the period gets a history that starts when
/// it was added, in the finest steps that reach back so far.
pub(crate) fn history_since_added(
    db: &Connection,
    endpoint: EndpointId,
    period: Period,
    now: Timestamp,
) -> Result<History> {
    let sql = "SELECT created_at FROM endpoints WHERE id = ?";
    let added: Option<Timestamp> = db.first(sql, [endpoint], |row| row.get(0))?;
    let added = added.map(|added| added.min(now).seconds());
    let Some(added) = added.filter(|&added| added >= steps_of(period, now).1) else {
        return history(db, endpoint, period, now);
    };

    if now.seconds() - added < EARLY_SECONDS && has_all_early_samples(db, endpoint)? {
        let steps = (EARLY_STEP_SECONDS, round_down(added, EARLY_STEP_SECONDS));
        let mut history = read(db, endpoint, EARLY, steps, now)?;
        fill_quiet_steps(&mut history.steps);
        return Ok(history);
    }
    let finest = PERIODS.into_iter().find(|&finer| added >= steps_of(finer, now).1);
    let (step, _) = steps_of(finest.unwrap_or(period), now);
    read(db, endpoint, MINUTES, (step, round_down(added, step)), now)
}

/// An endpoint that an earlier version of Creel ran has minutes with no early samples.
fn has_all_early_samples(db: &Connection, endpoint: EndpointId) -> Result<bool> {
    db.value(
        "SELECT NOT EXISTS (SELECT 1 FROM samples WHERE endpoint_id = ?1
             AND minute NOT IN (SELECT second / 60 FROM early_samples WHERE endpoint_id = ?1))",
        [endpoint],
    )
}

/// An early step is shorter than the time between two samples, so one without a sample is not a gap.
fn fill_quiet_steps(steps: &mut [Option<Sample>]) {
    let mut since_sample = 0;
    for step in steps {
        since_sample = if step.is_some() { 0 } else { since_sample + 1 };
        if since_sample <= EARLY_STEPS_BETWEEN_SAMPLES {
            step.get_or_insert_default();
        }
    }
}

/// The length of the period's steps, and when the first begins, in seconds. Steps begin on round
/// times, so that a finished one never changes.
fn steps_of(period: Period, now: Timestamp) -> (i64, i64) {
    let (step, count) = match period {
        Period::Hour => (60, 60),
        Period::Day => (15 * 60, 96),
        Period::Week => (60 * 60, 168),
    };
    (step, round_down(now.seconds(), step) - (count - 1) * step)
}

/// A table of samples, its column of time, and the seconds in one unit of that column.
type Table = (&'static str, &'static str, i64);
const MINUTES: Table = ("samples", "minute", 60);
const EARLY: Table = ("early_samples", "second", 1);

fn read(
    db: &Connection,
    endpoint: EndpointId,
    (table, time, unit): Table,
    (step, first): (i64, i64),
    now: Timestamp,
) -> Result<History> {
    let found: Vec<(usize, Sample)> = db.all(
        &format!(
            "SELECT ({time} - ?2) / ?3, max(lag_seconds), sum(events), sum(held), sum(failed_polls),
                    sum(failed_attempts)
             FROM {table} WHERE endpoint_id = ?1 AND {time} BETWEEN ?2 AND ?4 GROUP BY 1"
        ),
        params![endpoint, first / unit, step / unit, now.seconds().div_euclid(unit)],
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
    let mut steps = vec![None; ((now.seconds() - first) / step + 1) as usize];
    for (index, sample) in found {
        steps[index] = Some(sample);
    }
    let start = Timestamp::from_seconds(first).unwrap_or(now);
    Ok(History { start, step_seconds: step as u32, steps })
}

fn minute(time: Timestamp) -> i64 {
    time.seconds().div_euclid(60)
}

fn round_down(seconds: i64, step: i64) -> i64 {
    seconds - seconds.rem_euclid(step)
}
