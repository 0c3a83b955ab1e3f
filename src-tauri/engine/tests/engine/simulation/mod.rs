//! The real engine against the sandbox, under faults drawn from a seed. `docs/reliability.md` has
//! the method.
//!
//! `plan` draws what will happen, `world` and `user` carry it out, and `model` judges the result.
//! Creel runs on a `machine` that can crash, and all that it sends to the `outside` is watched.

mod clock;
mod kinds;
mod machine;
mod model;
mod outside;
mod plan;
mod stage;
mod trace;
mod user;
mod world;

use std::{
    env,
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex},
    thread,
    time::Instant,
};

use machine::Syncing;
use plan::Plan;
use stage::Stage;
use trace::{Tally, Trace};
use world::World;

const USUAL_SEEDS: Range<u64> = 0..48;
/// A run stops after so many seeds have failed.
const MOST_FAILURES: usize = 10;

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
    let next = || {
        waiting.lock().unwrap().next().filter(|_| failures.lock().unwrap().len() < MOST_FAILURES)
    };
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

    let mut failures = failures.into_inner().unwrap();
    failures.sort_by_key(|&(seed, ..)| seed);
    if let Some((first, _, trace)) = failures.first() {
        let lines =
            failures.iter().map(|(seed, failure, _)| format!("Seed {seed} failed: {failure}\n"));
        let lines: String = lines.collect();
        panic!(
            "{trace}\n{lines}The trace is of seed {first}. To repeat it: scripts/simulate --seed {first}"
        );
    }
    let tally = tally.into_inner().unwrap();
    println!("{tally}\nThe invariants held for {count} seeds, in {:.1?}.", began.elapsed());
    if count >= USUAL_SEEDS.count() {
        assert_eq!(tally.never_fired(), [] as [&str; 0], "the seeds never met these");
    }
}

/// In each, the clock is set back and a power cut then takes the first poll's unsynced writes.
#[test]
fn an_endpoints_start_survives_a_power_cut() {
    for seed in [1234, 2872, 4488] {
        assert_eq!(simulate(seed, Syncing::Honest).failure, None, "seed {seed}");
    }
}

#[test]
fn a_disk_that_only_pretends_to_sync_is_caught_losing_acknowledged_messages() {
    let mut failures = USUAL_SEEDS.filter_map(|seed| simulate(seed, Syncing::Pretended).failure);
    assert!(failures.any(|failure| failure.contains(world::LOST)));
}
