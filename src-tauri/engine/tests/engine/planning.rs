//! A search takes different ways by how many events its terms leave. All must find the same.

use creel_engine::{Event, EventFilter, EventKey, ForwardState, Seek, Signature};
use creel_sandbox::{Flaw, Message};
use futures_util::FutureExt;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use tokio_util::task::AbortOnDropHandle;

use crate::support::*;

/// Enough for several stretches, two blocks, and words that are common.
const EVENTS: u64 = 4400;

type Holds = fn(&Event, u64) -> bool;

const TERMS: [(&str, Holds); 17] = [
    ("type:even", |_, n| n % 2 == 0),
    ("type:rare", |_, n| n % 400 == 1),
    ("type:rare,odd", |_, n| n % 2 == 1),
    ("signature:invalid", |event, _| event.signature == Signature::Invalid),
    ("forward:dead", |event, _| event.forward == ForwardState::Dead),
    ("status:2xx", |event, _| event.forward == ForwardState::Ok),
    ("is:starred", |event, _| event.starred),
    ("since:1h", |_, n| is_recent(n)),
    ("until:1h", |_, n| !is_recent(n)),
    ("id:m42*", |_, n| n.to_string().starts_with("42")),
    ("id:m*", |_, _| true),
    ("always", |_, _| true),
    ("thi", |_, n| n % 3 == 0),
    ("w401", |_, n| n.to_string().starts_with("401")),
    ("w1", |_, n| n.to_string().starts_with('1')),
    ("body.n<1500", |_, n| n < 1500),
    ("body.part=third", |_, n| n % 3 == 0),
];

fn is_recent(number: u64) -> bool {
    number > 4200 && !number.is_multiple_of(7)
}

async fn many_events() -> (World, Vec<(Event, u64)>) {
    let world = World::new().await;
    let messages = (0..EVENTS).map(|n| {
        let kind = if n % 400 == 1 { "rare" } else { ["even", "odd"][n as usize % 2] };
        let part = if n % 3 == 0 { "third" } else { "other" };
        Message {
            id: Some(format!("m{n}")),
            occurred_at: Some(world.clock.utc() - secs(if is_recent(n) { 1 } else { 7200 })),
            flaw: (n % 500 == 3).then_some(Flaw::WrongSignature),
            ..Message::new(kind, &format!(r#"{{"always":"w{n}","n":{n},"part":"{part}"}}"#))
        }
    });
    world.provider.publish_all(messages.collect());
    world.handler.answer_with([500, 200, 500, 200]);
    let route = world.route(|draft| {
        (draft.settings.max_attempts, draft.settings.query) = (1, "type:rare".into());
    });
    let (route, run) = (route.await, world.run().await);
    world.route_when(route, |route| route.forwarded == 9).await;
    world.pull().await;
    run.stop().await;

    let every = |step| world.events().map(move |all| all.into_iter().step_by(step).map(|e| e.key));
    world.engine.star_events(every(301).await.collect(), true).await.unwrap();
    world.engine.delete_events(every(97).await.collect()).await.unwrap();
    let number = |event: &Event| event.id.as_ref().unwrap()[1..].parse().unwrap();
    let events = world.events().await.into_iter().map(|event| (event.clone(), number(&event)));
    let events = events.collect();
    (world, events)
}

#[tokio::test]
async fn every_mix_of_terms_finds_what_a_look_at_each_event_finds() {
    let ((world, events), mut random) = (many_events().await, StdRng::seed_from_u64(1));
    for _ in 0..250 {
        let count = random.random_range(1..=3);
        let terms: Vec<_> = TERMS.sample(&mut random, count).collect();
        let terms: Vec<_> = terms.into_iter().map(|term| (term, random.random_bool(0.3))).collect();
        let words =
            terms.iter().map(|&((text, _), not)| ["", "-"][usize::from(not)].to_owned() + text);
        let query = words.collect::<Vec<_>>().join(" ");
        let passes = |(event, n): &&(Event, u64)| {
            terms.iter().all(|((_, holds), not)| holds(event, *n) != *not)
        };
        let expected: Vec<_> = events.iter().filter(passes).map(|(event, _)| event.key).collect();

        let (engine, filter) = (&world.engine, || EventFilter::query(&query));
        let from = events.choose(&mut random).unwrap().0.key;
        let (older, newer): (Vec<_>, Vec<_>) =
            expected.iter().filter(|&&key| key != from).partition(|&&key| key < from);
        let page = async |filter, seek| keys(engine.events(filter, seek, 20).await.unwrap());
        let last = |keys: &[EventKey]| keys[keys.len().saturating_sub(20)..].to_vec();
        assert_eq!(page(filter(), Seek::Newest).await, last(&expected), "{query}");
        assert_eq!(page(filter(), Seek::Before(from)).await, last(&older), "{query}");
        assert_eq!(
            page(filter(), Seek::After(from)).await,
            newer[..newer.len().min(20)],
            "{query}"
        );
        assert_eq!(engine.count_events(filter()).await.unwrap(), expected.len() as u64, "{query}");

        let chosen: Vec<_> = events.sample(&mut random, 15).map(|(event, _)| event.key).collect();
        let among: Vec<_> = expected.iter().copied().filter(|key| chosen.contains(key)).collect();
        assert_eq!(page(EventFilter { keys: Some(chosen), ..filter() }, Seek::Newest).await, among);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_search_that_runs_out_of_time_gives_what_it_has_and_goes_on_from_there() {
    let (world, events) = many_events().await;
    let clock = world.clock.clone();
    let _time_flies = AbortOnDropHandle::new(tokio::spawn(async move {
        loop {
            clock.skip(secs(1));
            tokio::task::yield_now().await;
        }
    }));
    let expected: Vec<_> =
        events.iter().filter(|(_, n)| n % 400 == 1).map(|(e, _)| e.key).collect();
    let mut bound = EVENTS;
    until("a search in several steps", async || {
        bound += 1;
        let (mut steps, mut next) = (Vec::new(), Some(Seek::Newest));
        while let Some(seek) = next {
            let filter = EventFilter::query(format!("body.n<{bound} type:rare"));
            let finds = world.engine.events_so_far(filter, seek, 99).await.unwrap();
            steps.insert(0, keys(finds.events));
            next = finds.go_on;
        }
        assert_eq!(steps.concat(), expected);
        (steps.len() > 1).then_some(())
    })
    .await;
}

/// Oldest first.
fn keys(page: Vec<Event>) -> Vec<EventKey> {
    page.into_iter().rev().map(|event| event.key).collect()
}
