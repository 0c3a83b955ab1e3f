//! Verifying and signing, in every scheme. Nothing here reads a clock.

mod diagnose;
mod key;
mod keys;
#[cfg(test)]
mod tests;
mod verifier;

use std::time::Duration;

pub(crate) use diagnose::{Case, Signed};
pub(crate) use key::Reading;
pub(crate) use keys::Keys;
pub(crate) use verifier::{LocalRules, Verifier};

use crate::domain::{
    basics::{Secret, Timestamp},
    model::{Event, Hold, Signature},
    schemes::Encoding,
};

/// When a message arrived, on this computer's clock and on the provider's. A timestamp is fresh if
/// it is fresh on either.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Arrival {
    pub(crate) received_at: Timestamp,
    pub(crate) provider_time: Option<Timestamp>,
}

impl Arrival {
    /// A request in a mailbox is fresh if it was so when the mailbox received it, however much later
    /// Creel pulled it.
    pub(crate) fn at_mailbox(received_at: Option<Timestamp>, pulled_at: Timestamp) -> Self {
        Self { received_at: received_at.unwrap_or(pulled_at), provider_time: None }
    }

    /// The arrival that a stored event's signature is judged by.
    pub(crate) fn of(event: &Event, provider_time: Option<Timestamp>) -> Self {
        match event.mailed {
            true => Self::at_mailbox(event.occurred_at, event.received_at),
            false => Self { received_at: event.received_at, provider_time },
        }
    }

    /// What the provider's clock said when this computer's said `moment`.
    pub(crate) fn by_provider(self, moment: Timestamp) -> Timestamp {
        // `Date` has whole seconds and a reply takes time, so a small difference means nothing.
        const SLACK: Duration = Duration::from_secs(5);
        let (here, there) = (self.received_at, self.provider_time.unwrap_or(self.received_at));
        match (here.since(there), there.since(here)) {
            (ahead, behind) if ahead.max(behind) > SLACK => moment - ahead + behind,
            _ => moment,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Verdict {
    pub(crate) signature: Signature,
    pub(crate) hold: Option<Hold>,
    pub(crate) reading: Option<Reading>,
}

impl Verdict {
    pub(crate) const UNSIGNED: Self =
        Self { signature: Signature::Unsigned, hold: None, reading: None };

    pub(crate) fn unchecked(hold: Option<Hold>) -> Self {
        Self { signature: Signature::Unchecked, hold, reading: None }
    }

    /// Whether the sender had the secret, whatever the time was.
    pub(crate) fn is_authentic(self) -> bool {
        matches!(self.signature, Signature::Valid | Signature::Stale)
    }

    fn invalid(hold: Hold) -> Self {
        Self { signature: Signature::Invalid, hold: Some(hold), reading: None }
    }
}

/// Creates a secret for signing unsigned events, when the user gives none.
pub(crate) fn make_secret() -> Secret {
    Secret::new(&format!("whsec_{}", Encoding::Base64.encode(&rand::random::<[u8; 32]>())))
}

pub(crate) fn make_id() -> String {
    format!("msg_{}", hex::encode(rand::random::<[u8; 12]>()))
}

/// An id for an event that has none, and must get the same one each time.
pub(crate) fn id_from_hash(hash: &[u8]) -> String {
    format!("msg_{}", hex::encode(&hash[..12]))
}
