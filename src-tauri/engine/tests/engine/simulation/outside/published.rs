//! The record of every message that a provider was given.

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard},
};

use creel_engine::EndpointId;
use creel_sandbox::Flaw;

/// A message's place in the order of publishing. It is in the body too, for the trace.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label(pub usize);

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "m{}", self.0)
    }
}

impl Label {
    /// Its spacing and digits would not survive being parsed and written again.
    pub fn body(self, event_type: &str) -> String {
        format!(
            r#"{{ "label":"<{self:?}>",  "type": "{event_type}", "total": 1.10, "name": "Zoë" }}"#
        )
    }
}

/// The labels in a page or a body, each once.
pub fn labels_in(bytes: &[u8]) -> Vec<&str> {
    let parts = str::from_utf8(bytes).unwrap().split('<').skip(1);
    let mut labels: Vec<_> = parts.filter_map(|part| Some(part.split_once('>')?.0)).collect();
    labels.dedup();
    labels
}

/// Which secret a message may have been signed with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SecretUsed {
    /// One that Creel had, or none.
    Known,
    /// One that Creel gets later. It may be held until then.
    New,
    /// One that was replaced while the message was on its way or held. It may be held for good.
    Lost,
}

#[derive(Clone)]
pub struct Published {
    pub label: Label,
    pub endpoint: EndpointId,
    /// The provider's.
    pub id: String,
    pub event_type: &'static str,
    pub body: String,
    /// The provider wraps the body in an object of its own.
    pub is_wrapped: bool,
    pub flaw: Option<Flaw>,
    pub secret: SecretUsed,
    pub is_late: bool,
    /// The expired message that it is a requeue of.
    pub requeue_of: Option<Label>,
    /// The provider gave up on it before it was acknowledged.
    pub is_expired: bool,
    /// A delivery log has it as pending or failed, which protects it from deletion for a time.
    pub is_undelivered: bool,
}

impl Published {
    pub fn has_body(&self, bytes: &[u8]) -> bool {
        let is_inside = |text: &str| text.contains(&self.body);
        bytes == self.body.as_bytes()
            || (self.is_wrapped && str::from_utf8(bytes).is_ok_and(is_inside))
    }
}

#[derive(Clone, Default)]
pub struct Ledger(Arc<Mutex<Vec<Published>>>);

impl Ledger {
    /// Indexed by label.
    pub fn all(&self) -> MutexGuard<'_, Vec<Published>> {
        self.0.lock().unwrap()
    }

    /// For a dead letter that the provider has queued again. Returns a line for the trace.
    pub fn add_copy(&self, original_id: &str, id: &str) -> String {
        let mut all = self.all();
        let original = all.iter().find(|it| it.id == original_id).unwrap().clone();
        let label = Label(all.len());
        let line = format!("{:?} is requeued as {label:?}", original.label);
        // It is signed when it is served, like any other that is waiting.
        let secret = SecretUsed::Known;
        let (id, requeue_of) = (id.into(), Some(original.label));
        all.push(Published { label, id, secret, requeue_of, is_expired: false, ..original });
        line
    }
}
