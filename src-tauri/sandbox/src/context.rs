use std::sync::Arc;

use parking_lot::Mutex;
use rand::{
    RngExt, SeedableRng,
    distr::{Alphanumeric, SampleString},
    rngs::StdRng,
};

use crate::{Clock, seed::Seed, store::Store};

/// What every provider in one sandbox shares.
pub(crate) struct Context {
    pub(crate) seed: Seed,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) store: Store,
    pub(crate) base_url: String,
    rng: Mutex<StdRng>,
}

impl Context {
    pub(crate) fn new(
        seed: Seed,
        clock: Arc<dyn Clock>,
        store: Store,
        port: u16,
        starts: i64,
    ) -> Self {
        // A consumer drops an id that it has seen, so no run may repeat the ids of another. The
        // count separates the runs of one folder, and the time separates runs that kept no state.
        let rng = StdRng::from_seed(seed.derive("random", &clock.now().to_rfc3339(), starts));
        let base_url = format!("http://127.0.0.1:{port}");
        Self { seed, clock, store, base_url, rng: Mutex::new(rng) }
    }

    pub(crate) fn new_id(&self) -> String {
        uuid_from(self.rng.lock().random())
    }

    pub(crate) fn new_prefixed_id(&self, prefix: &str, length: usize) -> String {
        format!("{prefix}{}", Alphanumeric.sample_string(&mut *self.rng.lock(), length))
    }

    pub(crate) fn new_rng(&self) -> StdRng {
        StdRng::from_seed(self.rng.lock().random())
    }
}

pub(crate) fn uuid_from(bytes: [u8; 16]) -> String {
    uuid::Builder::from_random_bytes(bytes).into_uuid().to_string()
}
