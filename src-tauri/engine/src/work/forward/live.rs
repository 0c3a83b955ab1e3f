//! Sends a request to a handler while its sender waits for the answer. These requests go side by
//! side, apart from the route's queue, and each gets one attempt.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::{
    exchange::Handler,
    record::{Turn, record_attempt},
    repeats::Repeatable,
    setup::Dispatch,
};
use crate::{
    domain::{
        AnsweredBy, EndpointId, Exchange, Fault, ForwardId, Outcome, Private, RECORDED_REPLY_BYTES,
        Result, RouteId, RouteRow, Skip, Timestamp, only_reads, signature::Keys,
    },
    store::{
        Durability, Topic, Tx,
        queue::{self, Step, Webhook, live, routes},
    },
    support::{lock, locks::Duty},
    work::{core::Core, ingest::Ticket},
};

/// For all local endpoints together. A request keeps its connection to the handler even after its
/// sender has left, so the limit on senders' connections does not cover it.
static SLOTS: Semaphore = Semaphore::const_new(100);
const ABANDONED_CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// Sends the live requests of one local endpoint.
pub(crate) struct LiveSender {
    core: Arc<Core>,
    /// What this run keeps in memory for the routes of its own.
    unsaved: HashMap<RouteId, Option<Private>>,
    /// Each is used for as long as its route stays as it was.
    dispatches: Mutex<HashMap<RouteId, (RouteRow, Arc<Dispatch>)>>,
}

/// A live request that has ended, and must be recorded.
#[derive(Clone)]
pub(crate) struct Sent {
    ticket: Arc<Ticket>,
    endpoint: Option<EndpointId>,
    only_reads: bool,
    repeatable: Option<Repeatable>,
    /// Its reply is cut to the length that is recorded. The error says why nothing was sent.
    exchange: Result<Arc<Exchange>, AnsweredBy>,
}

impl LiveSender {
    pub(crate) fn new(core: Arc<Core>, unsaved: HashMap<RouteId, Option<Private>>) -> Self {
        Self { core, unsaved, dispatches: Mutex::default() }
    }

    /// Returns what happened, and the reply's body if all of it came within `reply_limit` bytes.
    pub(crate) async fn send(
        &self,
        ticket: Ticket,
        (webhook, keys): (Webhook, &Keys),
        reply_limit: usize,
        stop: &CancellationToken,
    ) -> (Sent, Option<Vec<u8>>) {
        let (ticket, interrupt) = (Arc::new(ticket), stop.child_token());
        let talk = async {
            let dispatch = self.dispatch(&ticket.route).await?;
            let request = dispatch.prepare_with(&webhook, keys, self.core.now());
            dispatch
                .handler
                .send_and_read(request, webhook.body.clone(), reply_limit, &interrupt)
                .await
        };
        let cancel_if_withdrawn = async {
            self.until_withdrawn(&ticket).await;
            interrupt.cancel();
            std::future::pending().await
        };
        // After an error, the route's own sender meets the same one, and shows it.
        let mut exchange = match SLOTS.try_acquire() {
            Ok(_slot) => tokio::select! {
                biased;
                result = talk => result.or(Err(AnsweredBy::HandlerAway)),
                never = cancel_if_withdrawn => never,
            },
            Err(_) => Err(AnsweredBy::Backlog),
        };
        let whole_reply = exchange.as_mut().ok().and_then(cut_reply);
        let sent = Sent {
            repeatable: Repeatable::of(ticket.event, &webhook),
            ticket: ticket.clone(),
            endpoint: webhook.endpoint,
            only_reads: webhook.request.only_reads(),
            exchange: exchange.map(Arc::new),
        };
        (sent, whole_reply)
    }

    async fn dispatch(&self, route: &RouteRow) -> Result<Arc<Dispatch>> {
        if let Some((known, dispatch)) = lock(&self.dispatches).get(&route.id)
            && (&known.settings, &known.sealed) == (&route.settings, &route.sealed)
        {
            return Ok(dispatch.clone());
        }
        let unsaved = self.unsaved.get(&route.id).and_then(Option::as_ref);
        let handler = Handler::new(&route.settings, self.core.clock.clone())?;
        let dispatch = Arc::new(Dispatch::of_route(&self.core, route, unsaved, handler).await?);
        lock(&self.dispatches).insert(route.id, (route.clone(), dispatch.clone()));
        Ok(dispatch)
    }

    /// Returns when the user has cancelled the request, skipped its event, or moved or removed its
    /// route.
    async fn until_withdrawn(&self, Ticket { route, forward, .. }: &Ticket) {
        let (mut watch, id, forward) = (self.core.store.watch(), route.id, *forward);
        loop {
            watch.changed(&[Topic::Settings]).await;
            let read = self.core.store.read(move |db| {
                Ok((
                    routes::all(db)?.into_iter().find(|it| it.id == id),
                    queue::is_passed(db, forward)?,
                ))
            });
            match read.await {
                Ok((Some(now), false))
                    if (now.cancels, &now.settings.target)
                        == (route.cancels, &route.settings.target) => {}
                Ok(_) => return,
                Err(_) => {}
            }
        }
    }
}

fn cut_reply(exchange: &mut Exchange) -> Option<Vec<u8>> {
    if exchange.response_truncated {
        let why =
            "The answer was larger than the endpoint's size limit, so its sender did not get it.";
        exchange.fault = Some((Fault::TooLarge, why.into()));
    }
    let start = exchange.response_body.iter().take(RECORDED_REPLY_BYTES).copied().collect();
    let all = std::mem::replace(&mut exchange.response_body, start);
    exchange.response_truncated |= all.len() > RECORDED_REPLY_BYTES;
    exchange.fault.is_none().then_some(all)
}

impl Sent {
    pub(crate) fn exchange(&self) -> Result<&Exchange, AnsweredBy> {
        self.exchange.as_deref().map_err(|why| *why)
    }

    /// A failure makes a dead letter at once, and never pauses the route. A request that did not
    /// get its attempt joins the queue.
    pub(crate) fn record(&self, tx: &Tx, now: Timestamp) -> Result<()> {
        let Ticket { ref route, forward, .. } = *self.ticket;
        let Ok(exchange) = self.exchange.clone() else {
            return give_to_queue(tx, forward, self.only_reads, now);
        };
        let (outcome, step) = match (exchange.status, &exchange.fault) {
            // Without the whole answer, the sender takes it as failed and repeats it.
            (Some(200..300), None) => (Outcome::Ok, Some(Step::Done)),
            (None, Some((Fault::Interrupted, _))) => (Outcome::Failed, None),
            _ => (Outcome::Failed, (!self.only_reads).then_some(Step::Dead)),
        };
        let has_advanced = step.map_or(Ok(false), |step| queue::advance(tx, forward, step, now))?;
        let turn = Turn {
            forward,
            endpoint: self.endpoint.filter(|_| !self.only_reads),
            repeatable: self.repeatable,
            attempt: Some((outcome, exchange)),
            step: step.unwrap_or(Step::Dead),
            at: now,
        };
        let mut gave_up = has_advanced && step == Some(Step::Dead);
        match self.repeatable {
            Some(event) if gave_up => {
                gave_up = !event.settle_failure(tx, route.id, forward, now)?
            }
            Some(event) if outcome == Outcome::Ok => {
                routes::count_forwarded(tx, route.id)?;
                event.settle_earlier(tx, route.id, now)?;
            }
            _ => {}
        }
        record_attempt(tx, route.id, &turn, gave_up)?;
        give_to_queue(tx, forward, self.only_reads, now)
    }
}

/// If the forward is not finished, the route's sender takes it over.
fn give_to_queue(tx: &Tx, id: ForwardId, only_reads: bool, now: Timestamp) -> Result<()> {
    if only_reads && queue::is_waiting(tx, id)? {
        queue::skip(tx, id, Skip::NotQueued, now)?;
    }
    live::set(tx, id, false)
}

/// Queues the live forwards that `is_abandoned` picks, whose process ended before it recorded them.
pub(crate) fn requeue_abandoned(
    tx: &Tx,
    now: Timestamp,
    is_abandoned: impl Fn(EndpointId) -> Result<bool>,
) -> Result<()> {
    for forward in live::all(tx)? {
        if is_abandoned(forward.endpoint)? {
            give_to_queue(tx, forward.id, only_reads(&forward.method), now)?;
        }
    }
    Ok(())
}

/// Keeps the route's queue from waiting for a local endpoint that nobody serves any more. Runs
/// until the future is dropped.
pub(super) async fn watch_for_abandoned(core: &Arc<Core>, route: RouteId) {
    let mut watch = core.store.watch();
    loop {
        let mut forwards = core.store.read(live::all).await.unwrap_or_default();
        forwards.retain(|forward| forward.route == route);
        let locks = core.locks.clone();
        let is_abandoned = move |id| Ok(!locks.is_taken(Duty::Poll(id))?);
        if forwards.iter().any(|forward| is_abandoned(forward.endpoint).unwrap_or(false)) {
            let now = core.now();
            let write = move |tx: &Tx| requeue_abandoned(tx, now, is_abandoned);
            core.store.write_as(Durability::Unsynced, write).await.ok();
        }
        if forwards.is_empty() {
            watch.changed(&[Topic::Queue]).await;
        }
        core.clock.sleep(ABANDONED_CHECK_INTERVAL).await;
    }
}
