use std::{collections::VecDeque, sync::Arc};

use axum::http;
use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::{Mutex, MutexGuard};
use rusqlite::Connection;

use super::{
    Message, Poll, Signing, credentials::Credentials, fan_out, ledger::Ledger, message::Queued,
    queue,
};
use crate::{
    Error, Fault, context::Context, error::or_panic, fault::InjectedFaults, rate_limit::RateLimit,
};

const POLLS_A_MINUTE: u32 = 120;
const RETRY_AFTER_SECONDS: u32 = 5;
const LOGGED_POLLS: usize = 10_000;

/// A handle to one endpoint.
///
/// Its messages, position, token and signing are saved. Its faults, its log of polls and its other
/// switches last until the sandbox stops.
///
/// # Panics
/// The methods that publish, count messages or change what is saved are for tests. They panic if
/// the database fails or the sandbox has stopped. Reading the URL or a credential never does.
#[derive(Clone)]
pub struct Endpoint(Arc<Shared>);

struct Shared {
    ledger: Arc<Ledger>,
    credentials: Mutex<Credentials>,
    switches: Mutex<Switches>,
    log: Mutex<PollLog>,
}

pub(super) struct Switches {
    pub(super) mishaps: InjectedFaults,
    pub(super) rate_limit: RateLimit,
    pub(super) retry_after: u32,
    pub(super) clock_offset: i64,
}

#[derive(Default)]
pub(super) struct PollLog(VecDeque<Poll>);

impl PollLog {
    pub(super) fn record(&mut self, poll: Poll) {
        if self.0.len() == LOGGED_POLLS {
            self.0.pop_front();
        }
        self.0.push_back(poll);
    }
}

impl Endpoint {
    pub fn id(&self) -> String {
        self.credentials().endpoint_id
    }

    pub fn poll_url(&self) -> String {
        fan_out::address(self.context(), &self.id(), None)
    }

    pub fn token(&self) -> String {
        self.credentials().token(&self.context().seed)
    }

    /// What a consumer verifies with. It depends on the [`Signing`].
    pub fn signing_secret(&self) -> String {
        self.credentials().signing_secret(&self.context().seed)
    }

    /// Returns the message's id.
    #[track_caller]
    pub fn publish(&self, message: Message) -> String {
        self.publish_all(vec![message]).remove(0)
    }

    /// Publishes in one transaction, and returns the ids in order.
    #[track_caller]
    pub fn publish_all(&self, messages: Vec<Message>) -> Vec<String> {
        or_panic(self.try_publish_all(messages))
    }

    /// Queues a fault for the next `times` polls that carry the right token.
    ///
    /// # Panics
    /// If the fault's status or headers are not valid HTTP.
    #[track_caller]
    pub fn inject(&self, fault: Fault, times: usize) {
        or_panic(self.try_inject(fault, times));
    }

    /// Returns the new token. The old one is refused at once, and the position is kept.
    #[track_caller]
    pub fn rotate_token(&self) -> String {
        or_panic(self.try_rotate_token())
    }

    #[track_caller]
    pub fn set_signing(&self, signing: Signing) {
        or_panic(self.try_set_signing(signing));
    }

    /// Sets the `Retry-After` of a page with `done: true`.
    pub fn set_retry_after(&self, seconds: u32) {
        self.switches().retry_after = seconds;
    }

    /// `None` lifts the limit.
    pub fn set_rate_limit(&self, polls_a_minute: Option<u32>) {
        self.switches().rate_limit.per_minute = polls_a_minute;
    }

    /// Shifts `webhook-timestamp` and `Date` from the sandbox's clock.
    pub fn set_clock_offset(&self, seconds: i64) {
        self.switches().clock_offset = seconds;
    }

    /// Refuses, with 400, every cursor given out so far. The position is kept.
    #[track_caller]
    pub fn forget_cursors(&self) {
        or_panic(self.try_forget_cursors());
    }

    /// Moves all its unacknowledged messages to the DLQ, as if their retention had just ended.
    #[track_caller]
    pub fn expire(&self) {
        or_panic(self.try_expire());
    }

    /// The latest 10,000 polls, oldest first, refused ones included.
    pub fn polls(&self) -> Vec<Poll> {
        self.log().0.iter().cloned().collect()
    }

    #[track_caller]
    pub fn unacknowledged(&self) -> usize {
        or_panic(usize::try_from(or_panic(self.backlog())))
    }
}

/// The same switches for the HTTP routes and the shop, which must outlive a failure.
impl Endpoint {
    pub(crate) fn try_publish_all(&self, messages: Vec<Message>) -> Result<Vec<String>, Error> {
        let context = self.context();
        let now = context.clock.now();
        let queued: Vec<_> = messages
            .into_iter()
            .map(|message| Queued::new(message, now, || context.new_id()))
            .collect();
        self.transact(|db, id, now| queue::append(db, id, &queued, now))?;
        Ok(queued.into_iter().map(|message| message.id).collect())
    }

    pub(crate) fn try_inject(&self, fault: Fault, times: usize) -> Result<(), http::Error> {
        self.switches().mishaps.push(fault.try_into()?, times);
        Ok(())
    }

    pub(crate) fn try_rotate_token(&self) -> Result<String, Error> {
        self.change_credentials(|credentials| credentials.token_version += 1)?;
        Ok(self.token())
    }

    pub(crate) fn try_set_signing(&self, signing: Signing) -> Result<(), Error> {
        self.change_credentials(|credentials| credentials.signing = signing)
    }

    pub(crate) fn try_forget_cursors(&self) -> Result<(), Error> {
        self.transact(|db, id, _| queue::forget_cursors(db, id))
    }

    pub(crate) fn try_expire(&self) -> Result<(), Error> {
        self.transact(queue::expire)
    }

    pub(crate) fn backlog(&self) -> Result<i64, Error> {
        self.transact(|db, id, _| queue::backlog(db, id))
    }
}

impl Endpoint {
    pub(super) fn new(ledger: Arc<Ledger>, credentials: Credentials) -> Self {
        let switches = Switches {
            mishaps: InjectedFaults::default(),
            rate_limit: RateLimit::new(POLLS_A_MINUTE),
            retry_after: RETRY_AFTER_SECONDS,
            clock_offset: 0,
        };
        Self(Arc::new(Shared {
            ledger,
            credentials: Mutex::new(credentials),
            switches: Mutex::new(switches),
            log: Mutex::default(),
        }))
    }

    pub(super) fn context(&self) -> &Context {
        &self.0.ledger.context
    }

    /// The work is given the endpoint's id and the time.
    pub(super) fn transact<T>(
        &self,
        work: impl FnOnce(&Connection, &str, DateTime<Utc>) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let id = self.id();
        self.0.ledger.transact(|db, now| work(db, &id, now))
    }

    pub(super) fn is_polled(&self) -> bool {
        self.credentials().is_polled
    }

    pub(super) fn is_disabled(&self) -> Result<bool, Error> {
        let sql = "SELECT 1 FROM hookbase_endpoints WHERE id = ?1 AND is_disabled";
        self.transact(|db, id, _| db.prepare(sql)?.exists([id]))
    }

    pub(super) fn rotate_secret(&self, grace: TimeDelta) -> Result<(), Error> {
        let grace_ends_at = (self.context().clock.now() + grace).timestamp_millis();
        self.change_credentials(|credentials| {
            credentials.secret_version += 1;
            credentials.grace_ends_at = grace_ends_at;
        })
    }

    pub(super) fn credentials(&self) -> Credentials {
        self.0.credentials.lock().clone()
    }

    pub(super) fn switches(&self) -> MutexGuard<'_, Switches> {
        self.0.switches.lock()
    }

    pub(super) fn log(&self) -> MutexGuard<'_, PollLog> {
        self.0.log.lock()
    }

    fn change_credentials(&self, change: impl FnOnce(&mut Credentials)) -> Result<(), Error> {
        let mut current = self.0.credentials.lock();
        let mut changed = current.clone();
        change(&mut changed);
        self.context().store.transact(|db| changed.save(db))?;
        *current = changed;
        Ok(())
    }
}
