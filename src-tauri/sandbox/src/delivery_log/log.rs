use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicI64, Ordering::SeqCst},
};

use axum::http;
use base64::{Engine, prelude::BASE64_STANDARD};
use parking_lot::{Mutex, MutexGuard};
use serde_json::json;
use tokio::sync::watch;

use super::{
    Code, Delivery, DeliveryStatus, NewDelivery,
    gate::Gate,
    table::{Selection, Table},
    webhook::{Webhook, derive_id},
};
use crate::{Error, Fault, LogRequest, context::Context, error::or_panic};

/// The delivery log of the sandbox's one merchant.
#[derive(Clone)]
pub struct DeliveryLog(Arc<Shared>);

struct Shared {
    context: Arc<Context>,
    webhooks: [Webhook; 3],
    key_version: AtomicI64,
    merchant_id: Mutex<String>,
    strict_cursors: AtomicBool,
    gate: Mutex<Gate>,
    churn: watch::Sender<bool>,
}

impl DeliveryLog {
    /// The API's base.
    pub fn url(&self) -> String {
        self.context().base_url.clone()
    }

    /// The merchant's API key.
    pub fn key(&self) -> String {
        let version = self.0.key_version.load(SeqCst);
        let bytes = self.context().seed.derive("delivery log key", "", version);
        format!("mk_{}", hex::encode(&bytes[..24]))
    }

    /// The log signs nothing. This is a secret to sign with for the sample handler.
    pub fn signing_secret(&self) -> String {
        let key = self.context().seed.derive("delivery log signing key", "", 1);
        format!("whsec_{}", BASE64_STANDARD.encode(key))
    }

    pub fn merchant_id(&self) -> String {
        self.0.merchant_id.lock().clone()
    }

    /// The ids of the merchant's webhooks. The last is the flaky one.
    pub fn webhooks(&self) -> Vec<String> {
        self.0.webhooks.iter().map(|webhook| webhook.id.clone()).collect()
    }
}

/// Switches for tests. Each panics if the database fails, or if its arguments are invalid.
impl DeliveryLog {
    /// Adds the rows in one transaction, and returns their ids.
    #[track_caller]
    pub fn append(&self, rows: Vec<NewDelivery>) -> Vec<String> {
        or_panic(self.try_append(&rows))
    }

    /// Counts one more attempt, made now, which leaves the row as `outcome`.
    #[track_caller]
    pub fn attempt(&self, id: &str, outcome: DeliveryStatus) {
        assert!(or_panic(self.try_attempt(id, outcome)), "the log has no row {id}");
    }

    /// Deletes these rows, whatever their age and status.
    #[track_caller]
    pub fn purge(&self, ids: &[String]) {
        or_panic(self.try_purge(ids));
    }

    /// The whole log, in ascending order of id.
    #[track_caller]
    pub fn rows(&self) -> Vec<Delivery> {
        or_panic(self.try_rows())
    }

    /// Spoils the next `times` requests that pass the key and the rate limit.
    #[track_caller]
    pub fn inject(&self, fault: Fault, times: usize) {
        or_panic(self.try_inject(fault, times));
    }

    /// Like [`Self::inject`], with one of the provider's error codes.
    #[track_caller]
    pub fn refuse(&self, code: &str, times: usize) {
        self.refuse_with(or_panic(serde_json::from_value(json!(code))), times);
    }

    /// The latest 10,000 requests, oldest first, refused ones included.
    pub fn requests(&self) -> Vec<LogRequest> {
        self.gate().desk.requests()
    }

    /// Returns the new key. The old one stops working at once.
    #[track_caller]
    pub fn rotate_key(&self) -> String {
        or_panic(self.try_rotate_key())
    }

    /// Serves every row as this merchant's.
    pub fn set_merchant_id(&self, id: &str) {
        id.clone_into(&mut self.0.merchant_id.lock());
    }

    /// Whether a `starting_after` that names no row gets 400.
    pub fn set_strict_cursors(&self, on: bool) {
        self.0.strict_cursors.store(on, SeqCst);
    }

    /// The header that must carry the bare key. `None` is `Authorization: Bearer`.
    pub fn set_auth_header(&self, name: Option<&str>) {
        self.gate().auth_header = name.map(str::to_owned);
    }

    /// Whether replies have a `Date` header.
    pub fn set_sends_date(&self, on: bool) {
        self.gate().sends_date = on;
    }

    /// `None`, the default, is no limit.
    pub fn set_rate_limit(&self, requests_a_minute: Option<u32>) {
        self.gate().rate_limit.per_minute = requests_a_minute;
    }

    /// While on, pending rows get attempts at random. Once off, it changes nothing more.
    pub fn set_churn(&self, on: bool) {
        self.0.churn.send_replace(on);
    }
}

impl DeliveryLog {
    pub(crate) fn open(context: Arc<Context>) -> Result<Self, Error> {
        let sql = "SELECT key_version FROM delivery_log";
        let key_version = context.store.transact(|db| db.query_row(sql, [], |row| row.get(0)))?;
        Ok(Self(Arc::new(Shared {
            webhooks: Webhook::all(&context.seed),
            key_version: AtomicI64::new(key_version),
            merchant_id: Mutex::new(derive_id(&context.seed, "merchant")),
            strict_cursors: AtomicBool::new(false),
            gate: Mutex::new(Gate::new()),
            churn: watch::Sender::new(false),
            context,
        })))
    }

    pub(crate) fn try_append(&self, rows: &[NewDelivery]) -> Result<Vec<String>, Error> {
        self.transact(|table| table.append(rows))
    }

    /// Returns whether the row exists.
    pub(crate) fn try_attempt(&self, id: &str, outcome: DeliveryStatus) -> Result<bool, Error> {
        self.transact(|table| table.attempt(id, outcome, table.now))
    }

    pub(crate) fn try_purge(&self, ids: &[String]) -> Result<(), Error> {
        self.transact(|table| table.purge(ids))
    }

    pub(crate) fn try_rows(&self) -> Result<Vec<Delivery>, Error> {
        self.transact(|table| table.select(&Selection::default()))
    }

    pub(crate) fn try_inject(&self, fault: Fault, times: usize) -> Result<(), http::Error> {
        self.gate().desk.mishaps.push(fault.try_into()?, times);
        Ok(())
    }

    pub(crate) fn refuse_with(&self, code: Code, times: usize) {
        self.gate().refuse(code, times);
    }

    pub(crate) fn try_rotate_key(&self) -> Result<String, Error> {
        let sql = "UPDATE delivery_log SET key_version = key_version + 1 RETURNING key_version";
        let version = self.transact(|table| table.db.query_row(sql, [], |row| row.get(0)))?;
        self.0.key_version.fetch_max(version, SeqCst);
        Ok(self.key())
    }

    /// Purges expired rows first, so that a test can move the clock and see the effect at once.
    pub(super) fn transact<T>(
        &self,
        work: impl FnOnce(&mut Table) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let (context, merchant_id) = (self.context(), self.merchant_id());
        context.store.transact(|db| {
            let (now, rng) = (context.clock.now(), context.new_rng());
            let mut table = Table { db, now, rng, webhooks: &self.0.webhooks, merchant_id };
            table.enforce_retention()?;
            work(&mut table)
        })
    }

    pub(super) fn context(&self) -> &Context {
        &self.0.context
    }

    pub(super) fn gate(&self) -> MutexGuard<'_, Gate> {
        self.0.gate.lock()
    }

    pub(super) fn has_strict_cursors(&self) -> bool {
        self.0.strict_cursors.load(SeqCst)
    }

    pub(super) fn churn_switch(&self) -> watch::Receiver<bool> {
        self.0.churn.subscribe()
    }
}
