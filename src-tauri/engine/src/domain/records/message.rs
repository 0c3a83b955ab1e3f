use bytes::Bytes;

use super::Sealed;
use crate::domain::{
    basics::{Headers, Timestamp},
    body::Unpacked,
    model::{DeliveryState, Hold, Stream, only_reads},
    schemes::{Covered, Scheme},
    signature::{Arrival, Keys, Verdict},
};

#[derive(Debug, Clone, Default)]
pub(crate) struct Message {
    pub(crate) id: Option<String>,
    pub(crate) event_type: Option<String>,
    pub(crate) occurred_at: Option<Timestamp>,
    pub(crate) content_type: Option<String>,
    pub(crate) scheme: Scheme,
    pub(crate) headers: Headers,
    /// With a flaw, this is the whole message as it came.
    pub(crate) body: Bytes,
    pub(crate) flaw: Option<Flaw>,
    /// Set for a row of a delivery log that has an id.
    pub(crate) delivery: Option<DeliveryFields>,
    pub(crate) request: Request,
    pub(crate) stream: Stream,
    /// For a whole request: it is stored, but not offered to the routes.
    pub(crate) is_history: bool,
}

/// What an event has beyond its headers and body, if it came as a whole request.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Request {
    pub(crate) method: Option<String>,
    pub(crate) path: Option<String>,
    /// Without the `?`.
    pub(crate) query: Option<String>,
    /// The whole URL that its sender used, with `HIDDEN` in place of a mailbox's token.
    pub(crate) public_url: Option<String>,
    /// It may be from a stranger. Creel signs it only once it is verified or released.
    pub(crate) is_guarded: bool,
    /// It passed although its endpoint had secrets, because the user lets such requests through.
    pub(crate) was_let_through: bool,
    /// The secret that was taken out of its headers.
    pub(crate) token: Option<Sealed>,
}

impl Request {
    pub(crate) fn method(&self) -> &str {
        self.method.as_deref().unwrap_or("POST")
    }

    pub(crate) fn only_reads(&self) -> bool {
        only_reads(self.method())
    }

    pub(crate) fn let_through(&mut self) {
        (self.is_guarded, self.was_let_through) = (true, true);
    }

    /// Writes the public URL as its sender signed it, which is also how the handler expects it.
    pub(crate) fn respell_url(
        &mut self,
        keys: &Keys,
        scheme: Scheme,
        headers: &Headers,
        body: &[u8],
    ) {
        if let Some(url) = keys.signed_url(scheme, headers, self.covered(body)) {
            self.public_url = Some(url);
        }
    }

    /// What the signature that it came with may cover.
    pub(crate) fn covered<'a>(&'a self, body: &'a [u8]) -> Covered<'a> {
        Covered { method: self.method(), url: self.public_url.as_deref(), body }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct DeliveryFields {
    pub(crate) object: Option<String>,
    pub(crate) merchant_id: Option<String>,
    pub(crate) webhook_id: Option<String>,
    pub(crate) created_at: Option<String>,
    pub(crate) state: DeliveryState,
}

/// Why a message has no body to verify or forward.
#[derive(Debug, Clone)]
pub(crate) struct Flaw {
    pub(crate) hold: Hold,
    pub(crate) detail: String,
}

impl Message {
    /// Creates a message that is stored as it came, and held.
    pub(crate) fn unreadable(original: Bytes, detail: &str) -> Self {
        let flaw = Some(Flaw { hold: Hold::Unreadable, detail: detail.into() });
        Self { body: original, flaw, ..Self::default() }
    }

    pub(crate) fn json(body: Bytes) -> Self {
        Self { content_type: Some("application/json".into()), body, ..Self::default() }
    }

    /// The body as it is indexed.
    pub(crate) fn unpacked(&self, is_held: bool) -> Unpacked<'_> {
        let encoding = self.headers.get("content-encoding");
        Unpacked::for_index(&self.body, self.content_type.as_deref(), encoding, is_held)
    }

    pub(crate) fn id_and_time(&self) -> Option<(String, Option<Timestamp>)> {
        Some((self.id.clone()?, self.occurred_at))
    }

    /// `is_signed` says whether its provider signs messages at all.
    pub(crate) fn verdict(&self, is_signed: bool, keys: &Keys, arrival: Arrival) -> Verdict {
        match &self.flaw {
            Some(flaw) => Verdict::unchecked(Some(flaw.hold)),
            None if !is_signed => Verdict::UNSIGNED,
            None => keys.judge(self.scheme, &self.headers, Covered::body(&self.body), arrival),
        }
    }
}

/// A row that is pending here, and no longer there.
pub(crate) struct Unsettled {
    pub(crate) id: String,
    pub(crate) predecessor: Option<String>,
    /// Whether another such row follows within one page.
    pub(crate) has_company: bool,
}
