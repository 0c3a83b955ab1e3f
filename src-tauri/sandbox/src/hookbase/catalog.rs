//! The parts of the account that never change.

use crate::{context::uuid_from, seed::Seed, shop};

pub(super) const APPLICATION_NAME: &str = "Tackle shop";
/// The account's one transform, which leaves a payload as it is.
pub(super) const TRANSFORM_ID: &str = "identity";

pub(super) struct Catalog {
    pub(super) api_key: String,
    pub(super) user_id: String,
    pub(super) organization_id: String,
    pub(super) application_id: String,
    pub(super) event_types: Vec<EventType>,
}

pub(super) struct EventType {
    pub(super) id: String,
    pub(super) name: &'static str,
    pub(super) display_name: &'static str,
    pub(super) description: &'static str,
    /// JSON text.
    pub(super) example: String,
}

impl Catalog {
    pub(super) fn new(seed: &Seed) -> Self {
        let event_types = shop::EVENT_TYPES.map(|(name, display_name, description)| EventType {
            id: derive_id(seed, "hookbase event type", name, 1),
            name,
            display_name,
            description,
            example: shop::example(name),
        });
        Self {
            api_key: format!("whr_{}", hex::encode(&seed.derive("hookbase api key", "", 1)[..24])),
            user_id: derive_id(seed, "hookbase user", "", 1),
            organization_id: derive_id(seed, "hookbase organization", "", 1),
            application_id: derive_id(seed, "hookbase application", "", 1),
            event_types: event_types.into(),
        }
    }

    pub(super) fn event_type_named(&self, name: &str) -> Option<&EventType> {
        self.event_types.iter().find(|event_type| event_type.name == name)
    }
}

/// The id is derived from the seed, so that it is the same even in a sandbox that keeps no state.
pub(super) fn derive_id(seed: &Seed, purpose: &str, subject: &str, number: i64) -> String {
    let bytes = seed.derive(purpose, subject, number);
    uuid_from(std::array::from_fn(|index| bytes[index]))
}
