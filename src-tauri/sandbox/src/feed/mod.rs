//! What Svix, Stripe, GitHub and the mailboxes have in common: events that are kept for a time, and a token to
//! read them with.

mod failure;
mod table;

use std::{
    marker::PhantomData,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::SeqCst},
    },
};

use axum::{http, response::Response};
use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::Mutex;
use serde::Deserialize;

pub(crate) use failure::{Failure, Outcome, ok};
pub(crate) use table::{Event, Place, Table};

use crate::{
    Error, Fault, LogRequest,
    context::Context,
    desk::{Call, Desk},
    error::or_panic,
    rate_limit::RateLimit,
    refusal::{Refusal, off_runtime},
};

/// Only this many events are kept while the traffic is on, so that it cannot fill a disk.
const MAX_TRAFFIC_EVENTS: u32 = 50_000;

/// An event for [`Feed::publish`].
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Published {
    /// For GitHub, `event` or `event.action`.
    pub event_type: String,
    /// JSON text, which is served verbatim.
    pub payload: String,
    /// `None` is now.
    pub at: Option<DateTime<Utc>>,
}

impl Published {
    pub fn new(event_type: impl AsRef<str>, payload: impl AsRef<str>) -> Self {
        Self { event_type: event_type.as_ref().into(), payload: payload.as_ref().into(), at: None }
    }
}

/// What sets one vendor apart, besides its routes.
pub(crate) struct Vendor {
    pub(crate) name: &'static str,
    pub(crate) retention: TimeDelta,
    pub(crate) token_prefix: &'static str,
    pub(crate) write_secret: fn([u8; 32]) -> String,
    pub(crate) new_id: fn(&Context) -> String,
    /// Takes the current token.
    pub(crate) authenticate: fn(&Call, &str) -> Result<(), Failure>,
    /// Takes the limit, and the time at which a request would pass again.
    pub(crate) throttled: fn(u32, DateTime<Utc>) -> Failure,
}

impl Vendor {
    fn signing_key(&self, context: &Context) -> [u8; 32] {
        context.seed.derive("feed signing key", self.name, 1)
    }
}

/// One vendor's events. `Api` tells whose, and so which further methods there are.
#[derive(Clone)]
pub struct Feed<Api>(Arc<Shared>, PhantomData<Api>);

struct Shared {
    context: Arc<Context>,
    vendor: &'static Vendor,
    token_version: AtomicI64,
    rate_limit: Mutex<RateLimit>,
    desk: Mutex<Desk>,
}

impl<Api> Feed<Api> {
    pub fn token(&self) -> String {
        let Shared { context, vendor, token_version, .. } = &*self.0;
        let bytes = context.seed.derive("feed token", vendor.name, token_version.load(SeqCst));
        format!("{}{}", vendor.token_prefix, hex::encode(&bytes[..18]))
    }

    /// At a mailbox, published events are signed with it. Elsewhere nothing that is served is
    /// signed, and this is a secret to sign with for the sample handler.
    pub fn signing_secret(&self) -> String {
        (self.0.vendor.write_secret)(self.0.vendor.signing_key(self.context()))
    }
}

/// Switches for tests. Each panics if the database fails, or if its arguments are invalid.
impl<Api> Feed<Api> {
    /// Adds the events in one transaction, and returns their ids.
    #[track_caller]
    pub fn publish(&self, events: Vec<Published>) -> Vec<String> {
        or_panic(self.try_publish(&events))
    }

    /// Adds events that were made `late_by` ago and are listed only now. Stripe and GitHub list them
    /// behind the events that were made since. Returns their ids.
    #[track_caller]
    pub fn publish_late(&self, mut events: Vec<Published>, late_by: TimeDelta) -> Vec<String> {
        self.backdate(&mut events, late_by);
        self.publish(events)
    }

    /// Expires every event.
    #[track_caller]
    pub fn purge(&self) {
        or_panic(self.try_purge());
    }

    /// Spoils the next `times` requests that pass the token and the rate limit.
    #[track_caller]
    pub fn inject(&self, fault: Fault, times: usize) {
        or_panic(self.try_inject(fault, times));
    }

    /// The latest 10,000 requests, oldest first, refused ones included.
    pub fn requests(&self) -> Vec<LogRequest> {
        self.0.desk.lock().requests()
    }

    /// Returns the new token. The old one stops working at once.
    #[track_caller]
    pub fn rotate_token(&self) -> String {
        or_panic(self.try_rotate_token())
    }

    /// `None`, the default, is no limit.
    pub fn set_rate_limit(&self, requests_a_minute: Option<u32>) {
        self.0.rate_limit.lock().per_minute = requests_a_minute;
    }
}

impl<Api> Feed<Api> {
    pub(crate) fn open(context: Arc<Context>, vendor: &'static Vendor) -> Result<Self, Error> {
        let sql = "SELECT token_version FROM feeds WHERE vendor = ?1";
        let version =
            context.store.transact(|db| db.query_row(sql, [vendor.name], |r| r.get(0)))?;
        let shared = Shared {
            context,
            vendor,
            token_version: AtomicI64::new(version),
            rate_limit: Mutex::default(),
            desk: Mutex::default(),
        };
        Ok(Self(Arc::new(shared), PhantomData))
    }

    pub(crate) fn try_publish(&self, events: &[Published]) -> Result<Vec<String>, Error> {
        self.transact(|table| events.iter().map(|event| table.publish(event)).collect())
    }

    pub(crate) fn backdate(&self, events: &mut [Published], by: TimeDelta) {
        let now = self.context().clock.now();
        for event in events {
            event.at = Some(event.at.unwrap_or(now) - by);
        }
    }

    pub(crate) fn broadcast(&self, event: &Published) -> Result<(), Error> {
        self.transact(|table| {
            table.publish(event)?;
            table.keep_newest(MAX_TRAFFIC_EVENTS)
        })
    }

    pub(crate) fn try_purge(&self) -> Result<(), Error> {
        self.transact(|table| table.keep_newest(0))
    }

    pub(crate) fn try_inject(&self, fault: Fault, times: usize) -> Result<(), http::Error> {
        self.0.desk.lock().mishaps.push(fault.try_into()?, times);
        Ok(())
    }

    pub(crate) fn try_rotate_token(&self) -> Result<String, Error> {
        let sql = "UPDATE feeds SET token_version = token_version + 1 WHERE vendor = ?1
                   RETURNING token_version";
        let name = self.0.vendor.name;
        let version = self.transact(|table| table.db.query_row(sql, [name], |row| row.get(0)))?;
        self.0.token_version.fetch_max(version, SeqCst);
        Ok(self.token())
    }

    /// Purges expired events first, so that a test can move the clock and see the effect at once.
    pub(crate) fn transact<T>(
        &self,
        work: impl FnOnce(&Table) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let Shared { context, vendor, .. } = &*self.0;
        context.store.transact(|db| work(&Table::open(db, context, vendor)?))
    }

    pub(crate) fn context(&self) -> &Context {
        &self.0.context
    }

    fn admit(&self, call: &Call, now: DateTime<Utc>) -> Result<(), Failure> {
        (self.0.vendor.authenticate)(call, &self.token())?;
        let mut rate_limit = self.0.rate_limit.lock();
        rate_limit.admit(now).map_err(|seconds| {
            let limit = rate_limit.per_minute.unwrap_or_default();
            (self.0.vendor.throttled)(limit, now + TimeDelta::seconds(seconds))
        })
    }
}

impl<Api: Send + 'static> Feed<Api> {
    /// Answers with the result of `work`, unless the token, the rate limit or a fault refuses the
    /// request.
    pub(crate) async fn answer(
        self,
        call: Call,
        work: impl FnOnce(&Table, &Call) -> Outcome + Send + 'static,
    ) -> Result<Response, Refusal> {
        off_runtime(move || {
            // The lock is held throughout, so that requests are timed in the order in which they
            // are answered.
            let mut desk = self.0.desk.lock();
            let now = self.context().clock.now();
            let refusal = self.admit(&call, now).err().map(Failure::into_reply);
            Ok(desk.answer(&call, now, refusal, || {
                let outcome = self.transact(|table| Ok(work(table, &call)));
                outcome.map_err(Failure::from).flatten().unwrap_or_else(Failure::into_reply)
            }))
        })
        .await
    }
}
