//! The engine at a million events. `scripts/bench scale` runs it, and `docs/performance.md` gives the method.

mod busy;
mod inbox;
mod searches;
mod server;
mod traffic;

use std::{path::Path, time::Duration};

use creel_engine::{Engine, Period};
use inbox::Inbox;
use searches::QUERIES;

type Result<T, E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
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
    eprintln!("Storing and forwarding {total} events");
    let timed = (total / 2).min(50_000);
    inbox.store(total - timed).await?;
    let stored_a_second = timed as f64 / inbox.store(timed).await?.as_secs_f64();
    inbox.forward_all().await?;

    eprintln!("Searching them");
    print_searches(&inbox).await?;
    print_the_rest(&inbox, stored_a_second).await?;
    inbox.close().await
}

async fn print_searches(inbox: &Inbox) -> Result<()> {
    println!("| query | first page | count | histogram |\n|---|--:|--:|--:|");
    println!("| target | 50 ms | 300 ms | 300 ms |");
    for query in QUERIES {
        let timings = searches::time(inbox, query).await?;
        println!(
            "| {} | {} | {} | {} |",
            if query.is_empty() { "none".into() } else { format!("`{query}`") },
            within(timings.page, ms(50)),
            within(timings.count, ms(300)),
            within(timings.histogram, ms(300)),
        );
    }
    Ok(())
}

async fn print_the_rest(inbox: &Inbox, rate: f64) -> Result<()> {
    let engine = &inbox.engine;
    let row =
        |work: &str, figure: String, target: &str| println!("| {work} | {figure} | {target} |");
    println!("\n| at {} events | measured | target |\n|---|--:|---|", inbox.stored());

    let opening = searches::open_an_event(inbox).await?;
    row("Opening an event, p95", within(opening, ms(50)), "under 50 ms");
    let dashboard = searches::p95(20, async |_| dashboard(engine).await).await?;
    row("The dashboard, p95", within(dashboard, ms(300)), "under 300 ms");
    let list = busy::list_beside_histograms(engine).await?;
    row("The first page while two histograms run, p95", within(list, ms(50)), "under 50 ms");

    let list = searches::p95(3, async |_| engine.types("").await).await?;
    row("The list of types", within(list, ms(300)), "under 300 ms");
    let types = engine.types("").await?.types;
    let commonest = types.iter().max_by_key(|summary| summary.events).ok_or("There is no type.")?;
    let name = commonest.event_type.as_deref();
    let shape = searches::p95(3, async |_| engine.type_shape(name, "").await).await?;
    let work = format!("The shape of the commonest type, which has {} events", commonest.events);
    row(&work, within(shape, ms(1000)), "under 1 s");

    row("Events stored a second", mark(format!("{rate:.0}"), rate > 5000.0), "over 5,000");
    let bodies = inbox.stored() as f64 * traffic::BODY_BYTES as f64;
    let times = engine.storage().await?.bytes as f64 / bodies;
    let size = mark(format!("{times:.2}"), times < 2.5);
    row("The files against the bodies, with an attempt for each", size, "under 2.5");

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

fn show(time: Duration) -> String {
    let millis = time.as_secs_f64() * 1000.0;
    format!("{millis:.*} ms", usize::from(millis < 10.0))
}

fn within(time: Duration, limit: Duration) -> String {
    mark(show(time), time < limit)
}

fn mark(figure: String, is_met: bool) -> String {
    if is_met { figure } else { format!("**{figure}, missed**") }
}
