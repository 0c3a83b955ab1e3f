//! The real engine against the sandbox, under faults drawn from a seed. `docs/reliability.md` has
//! the method.
//!
//! `plan` draws what will happen, `world` and `user` carry it out, and `invariants` judges the
//! result. Creel runs as a `process`, whose every way out is watched: `disk`, `wire` and `handler`.

mod clock;
mod disk;
mod handler;
mod invariants;
mod plan;
mod port;
mod process;
mod stage;
mod trace;
mod user;
mod vfs;
mod wire;
mod world;

use std::{
    env,
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex},
    thread,
    time::Instant,
};

use disk::Syncing;
use plan::Plan;
use stage::Stage;
use trace::{Fault, Tally, Trace};
use world::World;

const USUAL_SEEDS: Range<u64> = 0..48;

struct Outcome {
    trace: Trace,
    failure: Option<String>,
}

fn simulate(seed: u64, syncing: Syncing) -> Outcome {
    let stage = Arc::new(Stage::default());
    let run = AssertUnwindSafe(|| World::play(&Plan::draw(seed), stage.clone(), syncing));
    let failure = catch_unwind(run).err().map(|panic| match panic.downcast::<String>() {
        Ok(message) => *message,
        Err(panic) => panic.downcast_ref::<&str>().unwrap_or(&"a panic").to_string(),
    });
    Outcome { trace: stage.take_trace(), failure }
}

/// `CREEL_SEEDS` is one seed, or a range such as `0..10000`.
fn chosen_seeds() -> Range<u64> {
    let Ok(text) = env::var("CREEL_SEEDS") else { return USUAL_SEEDS };
    let number = |text: &str| text.parse().expect("CREEL_SEEDS should look like 7 or 0..100");
    match text.split_once("..") {
        Some((first, end)) => number(first)..number(end),
        None => number(&text)..number(&text) + 1,
    }
}

#[test]
fn the_invariants_hold_for_every_seed() {
    let (seeds, began) = (chosen_seeds(), Instant::now());
    let count = seeds.clone().count();
    assert!(count > 0, "CREEL_SEEDS names no seed");
    let (waiting, tally, failures) =
        (Mutex::new(seeds), Mutex::new(Tally::default()), Mutex::new(Vec::new()));
    let next = || waiting.lock().unwrap().next().filter(|_| failures.lock().unwrap().is_empty());
    let work = || {
        while let Some(seed) = next() {
            let Outcome { trace, failure } = simulate(seed, Syncing::Honest);
            tally.lock().unwrap().add(&trace);
            match failure {
                Some(failure) => failures.lock().unwrap().push((seed, failure, trace)),
                None if count == 1 => println!("{trace}"),
                None => {}
            }
        }
    };
    thread::scope(|threads| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            threads.spawn(work);
        }
    });

    let first = failures.into_inner().unwrap().into_iter().min_by_key(|&(seed, ..)| seed);
    if let Some((seed, failure, trace)) = first {
        panic!(
            "{trace}\nSeed {seed} failed: {failure}\nTo repeat it: scripts/simulate --seed {seed}"
        );
    }
    let tally = tally.into_inner().unwrap();
    println!("{tally}\nThe invariants held for {count} seeds, in {:.1?}.", began.elapsed());
    if count >= USUAL_SEEDS.count() {
        assert_eq!(tally.never_fired(), [] as [Fault; 0], "some faults never fired");
    }
}

#[test]
fn a_disk_that_only_pretends_to_sync_is_caught_losing_acknowledged_messages() {
    let mut failures = USUAL_SEEDS.filter_map(|seed| simulate(seed, Syncing::Pretended).failure);
    assert!(failures.any(|failure| failure.contains(invariants::LOST)));
}
