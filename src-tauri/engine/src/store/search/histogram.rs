use rusqlite::{Connection, Row};

use super::Search;
use crate::domain::{
    Bar, ForwardState, Histogram, Result, Timestamp,
    query::{Query, Term, Test},
};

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
    let tests = [ForwardState::Held, ForwardState::Dead].map(Test::Forward).into();
    let troubled = Search::of(Query(vec![Term { negated: false, tests }])).all_keys(db)?;
    let events: Vec<(i64, bool)> = search.select(db, "l.happened_at, l.key", |row: &Row| {
        Ok((row.get::<_, i64>(0)?.div_euclid(1000), troubled.binary_search(&row.get(1)?).is_ok()))
    })?;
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
    let first = since.map_or(oldest, Timestamp::seconds);
    let last = until.map(|end| end.seconds() - 1).or(since.map(|_| now.seconds()));
    let last = last.unwrap_or(0).max(newest);

    // Steps begin on round times, which can cost one more bar.
    let least = (last - first) / i64::from(most_bars.clamp(2, 1000) - 1) + 1;
    let round = STEP_SECONDS.into_iter().find(|&step| step >= least);
    let step = round.unwrap_or((least + DAY_SECONDS - 1) / DAY_SECONDS * DAY_SECONDS);
    let start = first - first.rem_euclid(step);
    let mut bars = vec![Bar::default(); ((last - start) / step + 1) as usize];
    for (time, is_troubled) in &events {
        let bar = &mut bars[((time - start) / step) as usize];
        bar.events += 1;
        bar.troubled += u64::from(*is_troubled);
    }
    Ok(Histogram {
        total: events.len() as u64,
        start: Timestamp::from_seconds(start).unwrap_or(now),
        step_ms: step as u64 * 1000,
        bars,
    })
}
