//! Works through one route's queue.
//!
//! The queue is the table. The sender reads a little ahead of it and records a little behind it,
//! both while a request is in flight. It goes back to the table whenever anything but a success has
//! happened.

mod alarm;
mod read_ahead;
mod recorder;

use std::{sync::Arc, time::Duration};

use alarm::Alarm;
use read_ahead::ReadAhead;
use recorder::Recorder;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::{
    policy,
    record::Turn,
    repeats::Repeatable,
    setup::{Setup, restore_token},
};
use crate::{
    domain::{
        Error, ErrorCode, Exchange, ForwardId, Outcome, Private, Problem, Result, RouteId,
        Timestamp, Withdrawals,
    },
    store::{
        Durability, Topic, Tx, Watch,
        queue::{self, Basis, Queued, Step, routes},
    },
    work::{
        core::{
            Core,
            write_failure::{WRITE_RETRY_INTERVAL, WriteFailure},
        },
        jobs,
        status::route_problems,
    },
};

/// How often to try to connect while the handler is not running.
const RECONNECT_INTERVAL: Duration = Duration::from_millis(500);
/// How long a stop waits for requests in flight.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);
/// A request that takes this long is shown as in flight. Showing each would cost a write apiece.
const MIN_SHOWN_DURATION: Duration = Duration::from_millis(300);

type Sent = (Queued, Result<Exchange>);

struct InFlight {
    id: ForwardId,
    since: Timestamp,
    interrupt: CancellationToken,
}

pub(super) struct Sender {
    core: Arc<Core>,
    unsaved: Option<Private>,
    setup: Setup,
    watch: Watch,
    ahead: ReadAhead,
    requests: JoinSet<Sent>,
    /// Oldest first.
    in_flight: Vec<InFlight>,
    /// Cancels the requests in flight.
    interrupt: CancellationToken,
    recorder: Recorder,
    /// While the handler is not running: when to try to connect again.
    reconnect_at: Option<Timestamp>,
}

impl Sender {
    pub(super) async fn new(
        core: Arc<Core>,
        id: RouteId,
        unsaved: Option<Private>,
    ) -> Result<Self> {
        let watch = core.store.watch();
        let setup = Setup::load(&core, id, unsaved.as_ref(), None).await?;
        Ok(Self {
            ahead: ReadAhead::new(core.store.clone(), id),
            recorder: Recorder::new(core.store.clone(), id),
            core,
            unsaved,
            setup,
            watch,
            requests: JoinSet::new(),
            in_flight: Vec::new(),
            interrupt: CancellationToken::new(),
            reconnect_at: None,
        })
    }

    pub(super) async fn run(
        mut self,
        stop: &CancellationToken,
        failure: &mut WriteFailure,
    ) -> Result<()> {
        // What an earlier sender saw may no longer be true.
        self.show(None).await?;
        let result = self.send_until(stop).await;

        let (clock, interrupt) = (self.core.clock.clone(), self.interrupt.clone());
        clock.within(SHUTDOWN_GRACE, self.settle_all()).await;
        interrupt.cancel();
        self.settle_all().await;
        // The next sender would repeat every request that is not recorded.
        while let Err(error) = self.recorder.flush().await {
            failure.report(error.clone());
            stop.run_until_cancelled(clock.sleep(WRITE_RETRY_INTERVAL)).await.ok_or(error)?;
        }
        failure.end();
        result
    }

    async fn settle_all(&mut self) {
        while let Some(sent) = self.requests.join_next().await {
            sent.map(|sent| self.settle(sent)).ok();
        }
    }

    async fn send_until(&mut self, stop: &CancellationToken) -> Result<()> {
        let mut alarm = Alarm::default();
        while !stop.is_cancelled() {
            self.catch_up().await?;
            let due = self.start_those_due().await?;
            self.read_and_record();
            let deadlines = [due, self.recorder.due(self.core.now()), self.show_in_flight().await?];
            if let Some(deadline) = deadlines.into_iter().flatten().min() {
                alarm.ring_by(deadline, &*self.core.clock);
            }
            tokio::select! {
                biased;
                written = self.recorder.written() => written?,
                read = self.ahead.read() => self.take_read(read?).await?,
                Some(sent) = self.requests.join_next() => {
                    let problem = self.settle(sent?);
                    self.show(problem).await?;
                }
                () = stop.cancelled() => {}
                () = self.watch.pending(&[Topic::Settings, Topic::Queue]) => {}
                set_to = alarm.rung() => {
                    self.reconnect_at.take_if(|at| *at <= set_to);
                    self.recorder.start();
                }
            }
        }
        Ok(())
    }

    /// Brings the table up to date with the sender, and the sender with the table.
    async fn catch_up(&mut self) -> Result<()> {
        self.recorder.keep_up().await?;
        if self.watch.take(Topic::Queue) {
            self.ahead.expect_more();
        }
        if self.watch.take(Topic::Settings) {
            let (id, unsaved) = (self.setup.route.id, self.unsaved.as_ref());
            let setup = Setup::load(&self.core, id, unsaved, Some(&self.setup)).await?;
            let (before, after) = (&self.setup.route, &setup.route);
            let is_cancelled =
                after.cancels != before.cancels || after.settings.target != before.settings.target;
            for &InFlight { id, ref interrupt, .. } in &self.in_flight {
                if is_cancelled || self.core.store.read(move |db| queue::is_passed(db, id)).await? {
                    interrupt.cancel();
                }
            }
            self.setup = setup;
            self.reconnect_at = None;
            self.ahead.forget();
        }
        self.report_withdrawals().await
    }

    /// Stores that this sender knows what the user has taken out of the queue, and which of those
    /// forwards are still in flight.
    async fn report_withdrawals(&mut self) -> Result<()> {
        let Withdrawals { made, seen, ref unanswered } = self.setup.route.withdrawals;
        let is_in_flight = |id: &ForwardId| self.in_flight.iter().any(|request| request.id == *id);
        if made == seen && unanswered.iter().all(is_in_flight) {
            return Ok(());
        }
        self.recorder.flush().await?;
        let id = self.setup.route.id;
        let in_flight: Vec<_> = self.in_flight.iter().map(|request| request.id).collect();
        let write = self.core.store.write_as(Durability::Unsynced, move |tx| {
            let unanswered = queue::skipped_among(tx, &in_flight)?;
            let withdrawals = Withdrawals { made, seen: made, unanswered };
            routes::set_withdrawals_seen(tx, id, &withdrawals).map(|()| withdrawals)
        });
        self.setup.route.withdrawals = write.await?;
        Ok(())
    }

    fn free_slots(&self) -> usize {
        let slots = match &self.setup.route {
            route if route.paused => route.step.iter().len(),
            // One connection attempt at a time is enough.
            _ if self.is_handler_down() => 1,
            route => route.settings.concurrency as usize,
        };
        slots.saturating_sub(self.in_flight.len())
    }

    fn is_handler_down(&self) -> bool {
        self.setup.route.problem.as_ref().is_some_and(|p| p.error.code == ErrorCode::HandlerAway)
    }

    /// Starts what goes on beside the requests.
    fn read_and_record(&mut self) {
        let is_flowing = !self.setup.route.paused && !self.is_handler_down();
        self.ahead.fill(self.free_slots(), is_flowing, || {
            let in_flight = self.in_flight.iter().map(|request| request.id);
            in_flight.chain(self.recorder.forwards()).collect()
        });
        // No more turns are coming, so there is no batch to wait for.
        if self.in_flight.is_empty() {
            self.recorder.start();
        }
    }

    async fn take_read(&mut self, read: Vec<Queued>) -> Result<()> {
        // A process with no secret may have stored an event. One that has the secret must verify
        // it before signing it.
        for Queued { webhook, event, .. } in read.iter().rev() {
            let keys = self.setup.dispatch.load_keys(&self.core, webhook.endpoint).await?;
            let needs_judging = webhook.basis == Basis::Unchecked && !keys.is_empty();
            if let Some(endpoint) = webhook.endpoint.filter(|_| needs_judging)
                && self.setup.judged_through.get(&endpoint) < Some(event)
            {
                jobs::judge_if_needed(&self.core, endpoint).await?;
                self.setup.judged_through.insert(endpoint, *event);
                self.ahead.forget();
                return Ok(());
            }
        }
        self.ahead.forwards.extend(read);
        if self.ahead.forwards.is_empty() && self.in_flight.is_empty() {
            self.show(None).await?;
        }
        Ok(())
    }

    /// Starts the forwards at the head that are due, and returns when the next one is due. A
    /// forward that waits for its retry keeps its slot, which preserves the order.
    async fn start_those_due(&mut self) -> Result<Option<Timestamp>> {
        let now = self.core.now();
        if let Some(at) = self.reconnect_at.filter(|at| at.is_still_ahead(now, RECONNECT_INTERVAL))
        {
            return Ok(Some(at));
        }
        let (mut waiting, mut next_due) = (0, None);
        while waiting < self.free_slots() {
            let Some(forward) = self.ahead.forwards.remove(waiting) else { break };

            let is_pending =
                |at: &Timestamp| at.is_still_ahead(now, policy::retry_wait(forward.failures));
            let route = &self.setup.route;
            if route.paused && route.step == Some(forward.id) {
                self.start(forward, now).await?;
            } else if route.paused {
                self.ahead.forwards.insert(waiting, forward);
                break;
            } else if policy::is_too_old(&forward, route.settings.max_age_ms, now) {
                self.recorder.add(Turn {
                    forward: forward.id,
                    endpoint: forward.webhook.endpoint,
                    repeatable: None,
                    attempt: None,
                    step: Step::TooOld,
                    at: now,
                });
            } else if let Some(at) = forward.retry_at.filter(is_pending) {
                next_due = next_due.into_iter().chain([at]).min();
                self.ahead.forwards.insert(waiting, forward);
                waiting += 1;
            } else {
                self.start(forward, now).await?;
            }
        }
        Ok(next_due)
    }

    async fn start(&mut self, mut forward: Queued, now: Timestamp) -> Result<()> {
        // An event that was made or imported has not passed its endpoint, so it may be sent there.
        let has_passed = !matches!(forward.webhook.basis, Basis::Made | Basis::Imported);
        let passed = forward.webhook.endpoint.filter(|_| has_passed);
        let via = passed.and_then(|id| self.setup.via_headers.get(&id));
        forward.webhook.headers.0.extend(via.cloned());
        restore_token(&self.core, &mut forward.webhook).await?;
        let request = self.setup.dispatch.prepare(&forward.webhook, now)?;
        let (handler, interrupt) =
            (self.setup.dispatch.handler.clone(), self.interrupt.child_token());
        let (is_expired, scheme) = (request.is_expired, forward.webhook.scheme);
        self.in_flight.push(InFlight { id: forward.id, since: now, interrupt: interrupt.clone() });
        let span =
            tracing::debug_span!("forward", route = %self.setup.route.id, forward = %forward.id);
        self.requests.spawn(async move {
            let send = handler.send(request, forward.webhook.body.clone(), &interrupt);
            let exchange = send.instrument(span).await;
            (forward, exchange)
        });

        if is_expired != self.setup.route.warning.is_some() {
            let (id, warning) = (
                self.setup.route.id,
                is_expired.then(|| route_problems::expired(scheme).since(now)),
            );
            self.setup.route.warning = warning.clone();
            let write = move |tx: &Tx| routes::set_warning(tx, id, warning.as_ref());
            self.core.store.write_as(Durability::Unsynced, write).await?;
        }
        Ok(())
    }

    /// Processes an answer. Returns the reason if the handler is not ready for events.
    fn settle(&mut self, (forward, result): Sent) -> Option<Error> {
        self.in_flight.retain(|request| request.id != forward.id);
        let exchange = match result {
            Ok(exchange) => exchange,
            Err(away) => {
                self.reconnect_at = Some(self.core.now() + RECONNECT_INTERVAL);
                self.ahead.forget();
                return Some(away);
            }
        };
        self.setup.route.step.take_if(|step| *step == forward.id);
        let (outcome, step) =
            policy::judge(&forward, &exchange, self.setup.route.settings.max_attempts);
        if matches!(step, Step::Again { .. }) {
            self.ahead.forget();
        }
        let is_current = exchange.url == self.setup.route.settings.target;
        if !is_current {
            self.ahead.forget();
        }
        let problem = (outcome == Outcome::Starting && is_current)
            .then(|| route_problems::starting(&self.setup.dispatch.handler.url, &exchange));
        let at = exchange.ended_at;
        self.recorder.add(Turn {
            forward: forward.id,
            endpoint: forward.webhook.endpoint,
            repeatable: Repeatable::of(forward.event, &forward.webhook),
            attempt: Some((outcome, exchange.into())),
            step,
            at,
        });
        problem
    }

    /// Stores why the route waits, when that changes. A pause keeps its own explanation.
    async fn show(&mut self, error: Option<Error>) -> Result<()> {
        let route = &mut self.setup.route;
        let problem: Option<Problem> =
            error.map(|error| error.continuing(&route.problem, self.core.now()));
        let paused_itself =
            route.problem.as_ref().is_some_and(|p| p.error.code == ErrorCode::RoutePaused);
        if (route.paused && paused_itself) || problem == route.problem {
            return Ok(());
        }
        let id = route.id;
        tracing::info!("{id}: {}", problem.as_ref().map_or("It can send.", |p| &p.error.message));
        route.problem = problem.clone();
        let write = move |tx: &Tx| routes::set_problem(tx, id, problem.as_ref());
        self.core.store.write_as(Durability::Unsynced, write).await
    }

    /// Stores since when a request has been in flight, or returns when that will be worth storing.
    async fn show_in_flight(&mut self) -> Result<Option<Timestamp>> {
        let (route, now) = (&mut self.setup.route, self.core.now());
        let oldest = self.in_flight.first().map(|request| request.since);
        let (id, since) = (route.id, oldest.filter(|&since| since + MIN_SHOWN_DURATION <= now));
        if std::mem::replace(&mut route.in_flight_since, since) != since {
            let write = move |tx: &Tx| routes::set_in_flight_since(tx, id, since);
            self.core.store.write_as(Durability::Unsynced, write).await?;
        }
        Ok(oldest.filter(|_| since.is_none()).map(|since| since + MIN_SHOWN_DURATION))
    }
}
