//! Finds the version of its vendor's API that gave an event its shape.

use super::Scheme;
use crate::domain::{basics::excerpt, body::Body};

impl Scheme {
    /// The top-level key that holds it, if the vendor has one.
    pub(crate) fn api_version_key(self) -> Option<&'static str> {
        (self == Self::Stripe).then_some("api_version")
    }

    pub(crate) fn api_version(self, body: &Body) -> Option<String> {
        body.top_level(self.api_version_key()?).as_deref().map(excerpt)
    }
}
