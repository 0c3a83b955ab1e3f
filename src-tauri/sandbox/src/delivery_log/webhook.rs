//! The merchant's webhooks: what each is sent, and how well it answers.

use ulid::Ulid;

use crate::seed::Seed;

/// When the merchant and its webhooks were created, in milliseconds.
const FOUNDED_AT: u64 = 1_760_000_000_000;

pub(super) struct Webhook {
    pub(super) id: String,
    /// It is sent the event types that start with any of these.
    prefixes: &'static [&'static str],
    /// The chance that one attempt succeeds.
    pub(super) reliability: f64,
}

impl Webhook {
    /// The last is the flaky one.
    pub(super) fn all(seed: &Seed) -> [Self; 3] {
        let webhook =
            |name, prefixes, reliability| Self { id: derive_id(seed, name), prefixes, reliability };
        [
            webhook("orders webhook", &["order."], 0.97),
            webhook("accounting webhook", &["invoice.", "order.paid", "order.refunded"], 0.9),
            webhook("analytics webhook", &["customer.", "invoice.", "order."], 0.35),
        ]
    }

    pub(super) fn wants(&self, event_type: &str) -> bool {
        self.prefixes.iter().any(|prefix| event_type.starts_with(prefix))
    }
}

/// The id is derived from the seed, so that it is the same even in a sandbox that keeps no state.
pub(super) fn derive_id(seed: &Seed, name: &str) -> String {
    let bytes = seed.derive("delivery log id", name, 1);
    Ulid::from_parts(FOUNDED_AT, u128::from_be_bytes(std::array::from_fn(|n| bytes[n]))).to_string()
}
