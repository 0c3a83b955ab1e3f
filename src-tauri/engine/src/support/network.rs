//! What all requests to providers share.

use std::sync::{Arc, Mutex};

use rand::{RngExt, SeedableRng, rngs::StdRng};
use tokio::sync::watch;

use super::{Clock, http::Clients, lock};

pub(crate) struct Network {
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) clients: Clients,
    /// Signals that the computer has woken from sleep or changed networks.
    wakes: watch::Sender<()>,
    random: Mutex<StdRng>,
}

impl Network {
    /// A `seed` makes [`Self::jitter`] repeatable.
    pub(crate) fn new(clock: Arc<dyn Clock>, seed: Option<u64>) -> Self {
        let random = StdRng::seed_from_u64(seed.unwrap_or_else(rand::random)).into();
        Self { clock, clients: Clients::pooled(), wakes: Default::default(), random }
    }

    /// Drops the open connections, which are probably dead, and tells the pollers to try again.
    pub(crate) fn wake(&self) {
        self.clients.forget_connections();
        self.wakes.send_replace(());
    }

    pub(crate) fn wakes(&self) -> watch::Receiver<()> {
        self.wakes.subscribe()
    }

    /// Returns a random number from 0 to 1, for spreading out retries.
    pub(crate) fn jitter(&self) -> f64 {
        lock(&self.random).random()
    }
}
