//! What long work does to the work beside it.

use std::time::{Duration, Instant};

use creel_engine::{Engine, EventFilter, Seek};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    Result,
    inbox::Inbox,
    searches::{BARS, PAGE, p95},
};

const POLLS: u64 = 20;

pub(crate) async fn list_beside_histograms(engine: &Engine) -> Result<Duration> {
    let _busy = [(); 2].map(|()| keep_counting(engine, |_| "currency".into()));
    p95(200, async |_| engine.events(EventFilter::default(), Seek::Newest, PAGE).await).await
}

/// The time to its first matches, and to its end.
pub(crate) async fn scan(engine: &Engine) -> Result<(Duration, Duration)> {
    let (began, mut first, mut next) = (Instant::now(), None, Some(Seek::Newest));
    while let Some(seek) = next {
        // One event in 10,000, so that the page never fills.
        let filter = EventFilter::query("body.data.total<110");
        let finds = engine.events_so_far(filter, seek, PAGE).await?;
        first = first.or((!finds.events.is_empty()).then(|| began.elapsed()));
        next = finds.go_on;
    }
    Ok((first.ok_or("the scan found nothing")?, began.elapsed()))
}

/// From dropping scans that take up every reader, to the answer of a count that needs one.
pub(crate) async fn cancel(engine: &Engine) -> Result<Duration> {
    let scans = [1, 2, 3].map(|n| keep_counting(engine, move |run| every_body(n * 1000 + run)));
    tokio::time::sleep(Duration::from_millis(200)).await;
    let began = Instant::now();
    drop(scans);
    engine.count_events(EventFilter::default()).await?;
    Ok(began.elapsed())
}

/// The median time to pull and store a page, alone and beside a scan.
pub(crate) async fn poll_beside_a_scan(inbox: &Inbox) -> Result<[Duration; 2]> {
    let median = async || -> Result<Duration> {
        let mut times = Vec::new();
        for _ in 0..POLLS {
            times.push(inbox.store(100).await?);
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        times.sort_unstable();
        Ok(times[times.len() / 2])
    };
    let alone = median().await?;
    let _busy = keep_counting(&inbox.engine, every_body);
    Ok([alone, median().await?])
}

/// Each is new to the engine, which remembers what bodies said to a test.
fn every_body(run: u64) -> String {
    format!("body.data.total>{}", 100_000 + run)
}

fn keep_counting(
    engine: &Engine,
    query: impl Fn(u64) -> String + Send + 'static,
) -> AbortOnDropHandle<()> {
    let engine = engine.clone();
    AbortOnDropHandle::new(tokio::spawn(async move {
        for run in 0.. {
            let counted = engine.histogram(EventFilter::query(query(run)), BARS).await;
            counted.expect("a count in the background");
        }
    }))
}
