//! Compares two events, value by value.

use std::collections::BTreeMap;

use super::Engine;
use crate::{
    domain::{EventDiff, EventKey, Headers, Result, difference},
    store::{Connection, Lane, events},
};

const MAX_DIFFERENCES: usize = 10_000;
const IDENTICAL: &str = "The bodies are the same, byte for byte.";

impl Engine {
    /// Compares the bodies as people read them: decompressed, as UTF-8, and a form by its fields.
    pub async fn diff_bodies(&self, before: EventKey, after: EventKey) -> Result<EventDiff> {
        self.core
            .read_in(Lane::List, move |_, db| {
                let Bodies { old, new, alike } = Bodies::read(db, before, after)?;
                Ok(of(&old, &new, alike))
            })
            .await
    }

    /// The note of [`Self::diff_bodies`] if that would list no difference. It takes less work.
    pub async fn bodies_alike(&self, before: EventKey, after: EventKey) -> Result<Option<String>> {
        self.core
            .read_in(Lane::List, move |_, db| {
                let Bodies { old, new, alike } = Bodies::read(db, before, after)?;
                Ok((alike == IDENTICAL || difference::is_same(&old, &new)).then(|| alike.into()))
            })
            .await
    }

    /// Credentials are hidden, and the order of different headers does not count.
    pub async fn diff_headers(&self, before: EventKey, after: EventKey) -> Result<EventDiff> {
        self.core
            .read(move |_, db| {
                let side = |key| events::detail_row(db, key).map(|row| by_name(row.headers));
                let alike = "The headers are the same, apart from their order and the case of their \
                             names. Hidden values are not compared.";
                Ok(of(side(before)?.as_bytes(), side(after)?.as_bytes(), alike))
            })
            .await
    }
}

/// Two readable bodies.
struct Bodies {
    old: Vec<u8>,
    new: Vec<u8>,
    /// What to say if no value differs.
    alike: &'static str,
}

impl Bodies {
    fn read(db: &Connection, before: EventKey, after: EventKey) -> Result<Self> {
        let ((old, is_old_partial), (new, is_new_partial)) =
            (readable(db, before)?, readable(db, after)?);
        let alike = if events::body(db, before)? == events::body(db, after)? {
            IDENTICAL
        } else if is_old_partial || is_new_partial {
            "The bodies start alike, but their bytes differ. The rest could not be decompressed."
        } else {
            "The bodies have the same values. They differ in spacing, in encoding, or in the order \
             of their keys."
        };
        Ok(Self { old, new, alike })
    }
}

/// `alike` is the note for two sides that do not differ.
pub(super) fn of(before: &[u8], after: &[u8], alike: &str) -> EventDiff {
    let mut differences = difference::in_full(before, after, &[], MAX_DIFFERENCES + 1);
    let note = match differences.len() {
        0 => Some(alike.into()),
        1..=MAX_DIFFERENCES => None,
        _ => Some(format!("Only the first {MAX_DIFFERENCES} differences are listed.")),
    };
    differences.truncate(MAX_DIFFERENCES);
    EventDiff { differences, note }
}

/// Also returns whether that is only the start of the body.
pub(super) fn readable(db: &Connection, key: EventKey) -> Result<(Vec<u8>, bool)> {
    events::with_unpacked(db, key, |unpacked| {
        let json = unpacked.body().form_as_json();
        (json.map_or_else(|| unpacked.bytes.to_vec(), String::into_bytes), unpacked.is_partial)
    })
}

/// A JSON object, in which the values of a repeated header are joined.
fn by_name(mut headers: Headers) -> String {
    headers.mask();
    let mut object = BTreeMap::<String, Vec<String>>::new();
    for (name, value) in headers.iter() {
        object.entry(name.to_ascii_lowercase()).or_default().push(Headers::readable(value));
    }
    let members = object.into_iter().map(|(name, values)| (name, values.join(", ")));
    serde_json::Value::from_iter(members).to_string()
}
