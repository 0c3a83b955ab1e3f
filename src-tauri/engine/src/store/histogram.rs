use rusqlite::{Connection, Row};

use super::search::{IS_DEAD, Search};
use crate::{Bar, Histogram, Result, Seek, Timestamp, query::Test};

const STEP_SECONDS: [i64; 16] =
    [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 10_800, 21_600, 43_200];
const DAY_SECONDS: i64 = 86_400;

/// It spans the query's own `since:` and `until:`, or else what matches.
pub(crate) fn of(
    db: &Connection,
    search: &Search,
    most_bars: u32,
    now: Timestamp,
) -> Result<Histogram> {
    let columns = format!("e.happened_at, e.hold IS NOT NULL OR {IS_DEAD}");
    let events: Vec<(Timestamp, bool)> =
        search.select(db, &columns, Seek::Newest, |row: &Row| row.try_into())?;
    let times = || events.iter().map(|&(time, _)| time);
    let (Some(oldest), Some(newest)) = (times().min(), times().max()) else {
        return Ok(Histogram { total: 0, start: now, step_ms: 1000, bars: Vec::new() });
    };

    let (mut since, mut until) = (None, None);
    for term in search.query.0.iter().filter(|term| !term.negated) {
        match term.tests[..] {
            [Test::Since(moment)] => since = since.max(Some(moment)),
            [Test::Until(moment)] => until = until.into_iter().chain([moment]).min(),
            _ => {}
        }
    }
    let first = since.unwrap_or(oldest).seconds();
    let last = until.map(|end| end.seconds() - 1).or(since.map(|_| now.seconds()));
    let last = last.unwrap_or(0).max(newest.seconds());

    // Steps begin on round times, which can cost one more bar.
    let least = (last - first) / i64::from(most_bars.clamp(2, 1000) - 1) + 1;
    let round = STEP_SECONDS.into_iter().find(|&step| step >= least);
    let step = round.unwrap_or((least + DAY_SECONDS - 1) / DAY_SECONDS * DAY_SECONDS);
    let start = first - first.rem_euclid(step);
    let mut bars = vec![Bar::default(); ((last - start) / step + 1) as usize];
    for (time, is_troubled) in &events {
        let bar = &mut bars[((time.seconds() - start) / step) as usize];
        bar.events += 1;
        bar.troubled += u64::from(*is_troubled);
    }
    Ok(Histogram {
        total: events.len() as u64,
        start: Timestamp::from_seconds(start).unwrap_or(oldest),
        step_ms: step as u64 * 1000,
        bars,
    })
}
