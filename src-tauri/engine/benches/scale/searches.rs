//! The searches that are timed at each size.

use std::time::{Duration, Instant};

use creel_engine::{EventFilter, Seek};

use crate::{Result, inbox::Inbox, traffic::webhook};

/// As the window asks for.
pub(crate) const PAGE: u32 = 240;
pub(crate) const BARS: u32 = 72;
const RUNS: u64 = 40;
const COUNTING_RUNS: u64 = 3;

/// A word in angle brackets is filled in anew for each run, from anywhere in the log.
pub(crate) const QUERIES: [&str; 26] = [
    "",
    "type:order.created",
    "type:order.*",
    "-type:order.*",
    "type:no.such",
    "endpoint:billing",
    "signature:invalid",
    "signature:stale",
    "forward:dead",
    "-forward:ok",
    "type:order.*,invoice.* status:5xx",
    "until:<time>",
    "since:<time> until:<later>",
    "id:<id>",
    "<customer>",
    "value:<customer>",
    "body.data.customer.id=<customer>",
    "invoice",
    "currency",
    "\"gift wrap\"",
    "nosuchword",
    "-invoice",
    "Lisbon type:order.paid",
    "currency forward:dead",
    "Lisbon until:<time>",
    // The start of so many words that the index has to read them all.
    "inv",
];

pub(crate) struct Timings {
    pub(crate) page: Duration,
    pub(crate) count: Duration,
    pub(crate) histogram: Duration,
}

pub(crate) async fn time(inbox: &Inbox, query: &str) -> Result<Timings> {
    let engine = &inbox.engine;
    let filter = |run| EventFilter::query(fill(inbox, query, run));
    let page = p95(RUNS, async |run| engine.events(filter(run), Seek::Newest, PAGE).await).await?;
    let count = p95(COUNTING_RUNS, async |run| engine.count_events(filter(run)).await).await?;
    let histogram =
        p95(COUNTING_RUNS, async |run| engine.histogram(filter(run), BARS).await).await?;

    let listed = engine.events(filter(0), Seek::Newest, PAGE).await?.len() as u64;
    let counted = engine.count_events(filter(0)).await?;
    let finds_none = ["no.such", "nosuch", "stale"].iter().any(|word| query.contains(word));
    assert_eq!((listed, counted == 0), (counted.min(PAGE.into()), finds_none), "{query}");
    Ok(Timings { page, count, histogram })
}

pub(crate) async fn open_an_event(inbox: &Inbox) -> Result<Duration> {
    p95(RUNS * 5, async |run| {
        let key = inbox.engine.find_event(&webhook(anywhere(inbox, run)).id).await?;
        inbox.engine.event(key).await?;
        inbox.engine.event_body(key).await
    })
    .await
}

pub(crate) async fn p95<T>(
    runs: u64,
    work: impl AsyncFn(u64) -> creel_engine::Result<T>,
) -> Result<Duration> {
    let mut times = Vec::new();
    for run in 0..runs {
        let began = Instant::now();
        work(run).await?;
        times.push(began.elapsed());
    }
    times.sort_unstable();
    Ok(times[(times.len() * 95).div_ceil(100) - 1])
}

fn anywhere(inbox: &Inbox, run: u64) -> u64 {
    (run + 1) * 618_034 % 1_000_003 * inbox.stored() / 1_000_003
}

fn fill(inbox: &Inbox, query: &str, run: u64) -> String {
    let number = anywhere(inbox, run);
    let (webhook, time) = (webhook(number), inbox.server.happened_at(number));
    query
        .replace("<id>", &webhook.id)
        .replace("<customer>", &webhook.customer)
        .replace("<time>", &time.to_string())
        .replace("<later>", &(time + Duration::from_hours(1)).to_string())
}
