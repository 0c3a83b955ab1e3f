//! The engine at a million events, and at a tenth of that. `scripts/bench scale` runs it, and
//! `docs/performance.md` gives the method.

mod busy;
mod inbox;
mod searches;
mod server;
mod traffic;

use std::{path::Path, time::Duration};

use creel_engine::{Engine, Period};
use inbox::Inbox;
use searches::{QUERIES, Timings};

type Result<T, E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// What is measured at both sizes.
struct Stage {
    events: u64,
    stored_a_second: f64,
    /// What the files gained for each byte of a body, before any was forwarded.
    growth: f64,
    searches: Vec<Timings>,
    opening: Duration,
}

#[tokio::main]
async fn main() -> Result<()> {
    let args: Vec<_> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this too, without the flag.
    if !args.iter().any(|arg| arg == "--bench") {
        return Ok(());
    }
    let mut args = args.iter().filter(|arg| *arg != "--bench");
    let folder = Path::new(args.next().ok_or("Arguments: FOLDER [EVENTS]")?).join("data");
    let total = args.next().map_or(Ok(1_000_000), |text| text.parse())?;
    if folder.exists() {
        return Err(format!("{} is in the way.", folder.display()).into());
    }

    let inbox = Inbox::open(&folder, total).await?;
    let (small, large) = (grow_to(&inbox, total / 10).await?, grow_to(&inbox, total).await?);
    print_searches(&small, &large);
    print_the_rest(&inbox, &small, &large).await?;
    inbox.close().await
}

async fn grow_to(inbox: &Inbox, events: u64) -> Result<Stage> {
    eprintln!("Storing and forwarding {events} events");
    let (before, new) = (inbox.engine.storage().await?.bytes, events - inbox.stored());
    let timed = (events / 2).min(50_000);
    inbox.store(events - timed - inbox.stored()).await?;
    let stored_a_second = timed as f64 / inbox.store(timed).await?.as_secs_f64();
    let growth = per_body_byte(inbox.engine.storage().await?.bytes - before, new);
    inbox.forward_all().await?;

    eprintln!("Searching them");
    let mut searches = Vec::new();
    for query in QUERIES {
        searches.push(searches::time(inbox, query).await?);
    }
    Ok(Stage {
        events,
        stored_a_second,
        growth,
        searches,
        opening: searches::open_an_event(inbox).await?,
    })
}

fn print_searches(small: &Stage, large: &Stage) {
    println!(
        "| query | first page at {} | at {} | ratio | count | histogram |",
        small.events, large.events
    );
    println!("|---|--:|--:|--:|--:|--:|");
    println!("| target | | 50 ms | 2 | 300 ms | 300 ms |");
    for ((query, before), now) in QUERIES.iter().zip(&small.searches).zip(&large.searches) {
        println!(
            "| {} | {} | {} | {} | {} | {} |",
            if query.is_empty() { "none".into() } else { format!("`{query}`") },
            show(before.page),
            within(now.page, ms(50)),
            ratio(now.page, before.page),
            within(now.count, ms(300)),
            within(now.histogram, ms(300)),
        );
    }
}

async fn print_the_rest(inbox: &Inbox, small: &Stage, large: &Stage) -> Result<()> {
    let engine = &inbox.engine;
    let row =
        |work: &str, figure: String, target: &str| println!("| {work} | {figure} | {target} |");
    println!("\n| at {} events | measured | target |\n|---|--:|---|", large.events);

    row("Opening an event, p95", within(large.opening, ms(50)), "under 50 ms");
    row(
        "The same, against a tenth of the events",
        ratio(large.opening, small.opening),
        "at most 2",
    );
    let dashboard = searches::p95(20, async |_| dashboard(engine).await).await?;
    row("The dashboard, p95", within(dashboard, ms(300)), "under 300 ms");
    let list = busy::list_beside_histograms(engine).await?;
    row("The first page while two histograms run, p95", within(list, ms(50)), "under 50 ms");

    let rate = large.stored_a_second;
    row("Events stored a second", mark(format!("{rate:.0}"), rate > 5000.0), "over 5,000");
    let size = |times: f64| mark(format!("{times:.2}"), times < 2.5);
    row("The files against the bodies: stored and queued", size(large.growth), "under 2.5");
    let forwarded = per_body_byte(engine.storage().await?.bytes, large.events);
    row("The same, with the record of a request for each", size(forwarded), "under 2.5");

    let (first, whole) = busy::scan(engine).await?;
    row("Reading every body: the first matches", show(first), "as it goes");
    row("The same: to the end", show(whole), "");
    row("The same: cancelling it", show(busy::cancel(engine).await?), "can be cancelled");
    let [alone, beside] = busy::poll_beside_a_scan(inbox).await?;
    let polls = format!("{}, and {} without", show(beside), show(alone));
    let polls = mark(polls, beside < alone.mul_f64(1.1));
    row("The same: pulling and storing a page meanwhile, median", polls, "at most 10% slower");
    Ok(())
}

/// All that the Endpoints and the Dead letters screens ask for.
async fn dashboard(engine: &Engine) -> creel_engine::Result<()> {
    for endpoint in engine.overview().await?.endpoints {
        engine.history(endpoint.id, Period::Week).await?;
    }
    engine.dead_letters().await.map(drop)
}

fn per_body_byte(bytes: u64, events: u64) -> f64 {
    bytes as f64 / (events as f64 * traffic::BODY_BYTES as f64)
}

fn show(time: Duration) -> String {
    let millis = time.as_secs_f64() * 1000.0;
    format!("{millis:.*} ms", usize::from(millis < 10.0))
}

fn within(time: Duration, limit: Duration) -> String {
    mark(show(time), time < limit)
}

fn ratio(now: Duration, before: Duration) -> String {
    let ratio = now.div_duration_f64(before);
    mark(format!("{ratio:.1}"), ratio <= 2.0)
}

fn mark(figure: String, is_met: bool) -> String {
    if is_met { figure } else { format!("**{figure}, missed**") }
}
