//! What must hold whatever happens. It is judged from outside: by what the provider and the
//! handlers saw, and by what an engine shows that has just been opened.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use creel_engine::{
    Engine, Event, EventDetail, EventFilter, ForwardState, Outcome, Result, RouteId, Seek,
};
use creel_sandbox::{Flaw, Message};

use super::{
    handler::Visit,
    plan::{Conduct, RoutePlan},
    wire::Poll,
    world::World,
};

pub const POLLS_A_MINUTE: usize = 120;
pub const LOST: &str = "was acknowledged, but is not stored";

pub struct Published {
    pub message: Message,
    /// It may have been served under a secret that Creel did not have. Then it is rightly held,
    /// and joins the tail of its queues if the secret releases it.
    pub met_unknown_secret: bool,
}

impl Published {
    fn id(&self) -> &str {
        self.message.id.as_deref().unwrap()
    }
}

struct Stored {
    detail: EventDetail,
    body: Vec<u8>,
}

/// After every crash, before Creel can fetch anything again.
pub fn check_acknowledged(world: &mut World) {
    let events = world.ask(events).unwrap().expect("the events should be readable");
    let stored: HashSet<_> = events.iter().filter_map(|event| event.id.as_deref()).collect();
    let acknowledged = world.published.len() - world.provider.unacknowledged();
    for id in world.published[..acknowledged].iter().map(Published::id) {
        assert!(stored.contains(id), "{id} {LOST}");
    }
}

/// Once everything has been acknowledged.
pub fn check_outcome(world: &mut World) {
    let mut stored = world.ask(everything).unwrap().expect("the events should be readable");
    let visits: Vec<_> = world.handlers.iter().map(|(handler, _)| handler.visits()).collect();
    for published in &world.published {
        let copies = stored.remove(published.id()).unwrap_or_default();
        let event = check_stored_once(published, &copies);
        for ((route, &id), visits) in world.plan.routes.iter().zip(&world.routes).zip(&visits) {
            let visits: Vec<_> = visits.iter().filter(|visit| visit.id == published.id()).collect();
            check_forward(published, event, (route, id), &visits);
        }
    }
    assert!(stored.is_empty(), "{:?} are stored, but were never published", stored.keys());
    for (route, visits) in world.plan.routes.iter().zip(&visits) {
        if route.concurrency == 1 {
            check_order(&world.published, visits);
        }
    }
    check_polls(&world.wire.traffic.lock().unwrap().polls);
}

/// Gives the copy that is not held, if there is one.
fn check_stored_once<'a>(published: &Published, copies: &'a [Stored]) -> Option<&'a EventDetail> {
    let (id, Message { flaw, body, .. }) = (published.id(), &published.message);
    let may_fail = *flaw == Some(Flaw::WrongSignature) || published.met_unknown_secret;
    // A message that fails is kept under each signature that it came with, as any may prove right.
    let signatures: HashSet<_> =
        copies.iter().map(|copy| copy.detail.headers.get("webhook-signature")).collect();
    let expected = if may_fail { signatures.len().max(1) } else { 1 };
    assert!(copies.len() == expected, "{id} is stored {} times", copies.len());
    if !matches!(flaw, Some(Flaw::Error(_))) {
        assert!(copies.iter().all(|copy| copy.body == body.as_bytes()), "{id} was altered");
    }

    let mut free = copies.iter().map(|copy| &copy.detail).filter(|it| it.event.hold.is_none());
    let event = free.next();
    assert!(free.next().is_none(), "{id} has two copies that may be forwarded");
    match flaw {
        Some(flaw) => assert!(event.is_none(), "{id} is not held, in spite of {flaw:?}"),
        None => assert!(event.is_some() || may_fail, "{id} is held for no reason"),
    }
    event
}

fn check_forward(
    published: &Published,
    event: Option<&EventDetail>,
    (route, route_id): (&RoutePlan, RouteId),
    visits: &[&Visit],
) {
    let (id, Message { event_type, body, .. }) = (published.id(), &published.message);
    let forwards: Vec<_> =
        event.iter().flat_map(|it| &it.forwards).filter(|it| it.route_id == route_id).collect();
    if event.is_none() || route.event_type.is_some_and(|wanted| wanted != event_type) {
        return assert!(forwards.is_empty() && visits.is_empty(), "{id} is not for {route_id}");
    }
    let [forward] = forwards[..] else {
        panic!("{id} has {} forwards on {route_id}", forwards.len())
    };
    assert!(visits.iter().all(|visit| visit.body == body.as_bytes()), "{id} was sent altered");

    let is_accepted = |visit: &&Visit| {
        matches!(visit.conduct, Conduct::Accept | Conduct::AcceptAfter(_) | Conduct::CrashAfter(_))
    };
    match forward.state {
        ForwardState::Ok => assert!(
            visits.iter().any(is_accepted),
            "{id} counts as handled on {route_id}, but the handler never accepted it"
        ),
        ForwardState::Dead => {
            let failed = forward.attempts.iter().filter(|it| it.outcome == Outcome::Failed).count();
            assert!(
                failed.min(visits.len()) >= route.max_attempts as usize,
                "{id} is dead on {route_id} before its attempts were used up"
            );
        }
        other => panic!("{id} is neither handled, held nor dead on {route_id}, but {other}"),
    }
    for pair in visits.windows(2) {
        assert!(
            pair[0].conduct != Conduct::Accept || pair[0].stretch != pair[1].stretch,
            "{id} was accepted on {route_id}, and sent again with no crash between"
        );
    }
}

/// Events reach a handler for the first time in the order of their publishing, and within a
/// stretch no request is for an earlier event than the one before it.
fn check_order(published: &[Published], visits: &[Visit]) {
    let in_order = published.iter().filter(|it| !it.met_unknown_secret);
    let places: HashMap<_, _> = in_order.map(Published::id).zip(0..).collect();
    let (mut seen, mut furthest, mut previous) = (HashSet::new(), 0, (0, 0));
    for Visit { id, stretch, .. } in visits {
        let Some(&place) = places.get(id.as_str()) else { continue };
        let is_new = seen.insert(place);
        assert!(!is_new || place >= furthest, "{id} was overtaken");
        assert!((*stretch, place) >= previous, "{id} was sent again after a later event");
        (furthest, previous) = (furthest.max(place), (*stretch, place));
    }
}

pub fn check_polls(polls: &[Poll]) {
    for end in 1..=polls.len() {
        let (count, at) = (in_last_minute(&polls[..end]), polls[end - 1].at.elapsed);
        assert!(count <= POLLS_A_MINUTE, "{count} polls came in the minute up to {at:?}");
    }
    for pair in polls.windows(2) {
        let (refused, next) = (pair[0], pair[1]);
        if let Some(wait) = refused.told_to_wait
            && (refused.stretch, refused.at.jumps) == (next.stretch, next.at.jumps)
        {
            let at = next.at.elapsed;
            assert!(at >= refused.at.elapsed + wait, "the poll at {at:?} ignored Retry-After");
        }
    }
}

/// How many came in the minute that ends with the last. A clock set forward counts as time.
pub fn in_last_minute(polls: &[Poll]) -> usize {
    let times = polls.iter().rev().map(|poll| poll.at.elapsed + poll.at.set_forward);
    let end = times.clone().next().unwrap_or_default();
    times.take_while(|&at| end - at < Duration::from_mins(1)).count()
}

async fn events(engine: Engine) -> Result<Vec<Event>> {
    engine.events(EventFilter::default(), Seek::Newest, u32::MAX).await
}

/// By the provider's id.
async fn everything(engine: Engine) -> Result<HashMap<String, Vec<Stored>>> {
    let mut stored = HashMap::<_, Vec<_>>::new();
    for Event { key, id, .. } in events(engine.clone()).await? {
        let (detail, body) = (engine.event(key).await?, engine.event_body(key).await?);
        stored.entry(id.unwrap_or_default()).or_default().push(Stored { detail, body });
    }
    Ok(stored)
}
