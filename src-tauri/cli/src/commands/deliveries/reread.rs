//! Reads a time range again, with progress on stderr.

use std::time::Duration;

use creel_engine::{Endpoint, Engine, Timestamp};
use tokio::time::{Instant, timeout};

use crate::{
    exit::{Exit, Result},
    output,
    text::{self, units},
};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

pub(super) async fn read_again(
    engine: &Engine,
    log: &Endpoint,
    (since, until): (Timestamp, Timestamp),
    patience: Duration,
) -> Result {
    let name = &log.name;
    let mut step = engine.begin_reread(log.id, since, until).await?;
    let (since, until) = (units::date_and_time(since), units::date_and_time(until));
    output::note(&format!("Reading {name} again, from {since} to {until}."));

    let mut noted_at = Instant::now();
    let mut stalled_at = None;
    while !step.done {
        step = match step.problem.clone() {
            None => {
                stalled_at = None;
                engine.reread(step).await?
            }
            Some(problem) => {
                let stalled_at = *stalled_at.get_or_insert_with(|| {
                    output::warn(&format!("{name}: {}", problem.error));
                    Instant::now()
                });
                let left = patience.saturating_sub(stalled_at.elapsed());
                timeout(left, engine.reread(step)).await.map_err(|_| {
                    Exit::failed(format!(
                        "Gave up on {name} after {}: {} Run this again later, or with more \
                         --patience.",
                        humantime::format_duration(patience),
                        problem.error.message
                    ))
                })??
            }
        };
        if !step.done && step.problem.is_none() && noted_at.elapsed() >= PROGRESS_INTERVAL {
            output::note(&format!("{name}: {}.", text::deliveries::progress(&step.progress)));
            noted_at = Instant::now();
        }
    }
    output::note(&format!("Read {}.", units::count(step.progress.rows, "row")));
    Ok(())
}
