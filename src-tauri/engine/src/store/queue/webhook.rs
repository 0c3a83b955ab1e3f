use bytes::Bytes;
use rusqlite::{Connection, Row};

use crate::{
    domain::{
        EndpointId, Error, EventKey, Headers, Origin, Request, Result, Scheme, Signature, Stream,
        signature::Reading,
    },
    store::{
        db::{Named, Queries},
        events::{HOME, requests},
        state::schemes,
    },
};

/// An event as it goes into a request.
#[derive(Clone, Default)]
pub(crate) struct Webhook {
    pub(crate) endpoint: Option<EndpointId>,
    pub(crate) provider_id: String,
    pub(crate) basis: Basis,
    /// It may be from a stranger, so nothing may sign it.
    pub(crate) is_unverified: bool,
    pub(crate) scheme: Scheme,
    pub(crate) stream: Stream,
    pub(crate) reading: Option<Reading>,
    pub(crate) content_type: Option<String>,
    pub(crate) request: Request,
    pub(crate) headers: Headers,
    pub(crate) body: Bytes,
}

/// What Creel knows of where an event is from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Basis {
    /// Its signature is authentic, or it was pulled from a provider that does not sign.
    Authentic,
    /// It arrived when there was no secret to verify it with.
    Unchecked,
    /// It failed its check.
    Failed,
    Imported,
    /// The user edited or composed it.
    #[default]
    Made,
}

impl Basis {
    pub(crate) fn of(origin: Origin, signature: Signature) -> Self {
        match (origin, signature) {
            (Origin::Edited | Origin::Composed, _) => Self::Made,
            (Origin::Imported, _) => Self::Imported,
            (Origin::Pulled, Signature::Unchecked) => Self::Unchecked,
            (Origin::Pulled, Signature::Invalid) => Self::Failed,
            (Origin::Pulled, _) => Self::Authentic,
        }
    }
}

impl Webhook {
    /// The columns to select from `events e`, `contents c` and `requests r`.
    pub(super) fn columns() -> String {
        format!(
            "{HOME} AS home, e.provider_id, e.origin, e.signature, e.key_reading, e.stream,
             c.content_type, c.headers, c.body, {} AS scheme, {} AS is_unverified, {}",
            schemes::OF_EVENT,
            requests::IS_UNVERIFIED,
            requests::COLUMNS,
        )
    }

    pub(super) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let row = Named::new(row);
        Ok(Self {
            endpoint: row.get("home")?,
            provider_id: row.get::<Option<String>>("provider_id")?.unwrap_or_default(),
            basis: Basis::of(row.get("origin")?, row.get("signature")?),
            is_unverified: row.get("is_unverified")?,
            scheme: row.get("scheme")?,
            stream: row.get::<Option<_>>("stream")?.unwrap_or_default(),
            reading: row.get("key_reading")?,
            content_type: row.get("content_type")?,
            request: requests::from_row(&row)?,
            headers: row.json("headers")?,
            body: row.get::<Vec<u8>>("body")?.into(),
        })
    }

    pub(crate) fn id(&self) -> &str {
        self.scheme.id(&self.headers).unwrap_or(&self.provider_id)
    }

    /// Returns the same webhook with the id `id`.
    pub(crate) fn under(mut self, id: Option<String>) -> Self {
        id.into_iter().for_each(|id| self.scheme.set_id(&mut self.headers, &id));
        self
    }
}

pub(crate) fn webhook(db: &Connection, key: EventKey) -> Result<Webhook> {
    let sql = format!(
        "SELECT {} FROM events e JOIN contents c ON c.event_key = e.key {} WHERE e.key = ?",
        Webhook::columns(),
        requests::JOIN,
    );
    db.first(&sql, [key], Webhook::from_row)?.ok_or_else(|| Error::gone("event"))
}
