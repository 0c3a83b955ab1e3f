//! Finds the scheme of a request from its headers or its body.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Scheme, rules::Recognition};
use crate::domain::{basics::Headers, body::Body};

impl Scheme {
    /// The first built-in scheme that fits.
    pub(crate) fn of(headers: &Headers) -> Option<Self> {
        fitting_schemes(headers, &[]).first().copied()
    }

    /// Only Stripe's events show their vendor beyond doubt. Others have `"object":"event"` and an
    /// id like theirs too, but neither `livemode` nor an object in `data.object`.
    pub(crate) fn of_body(body: &Body) -> Option<Self> {
        #[derive(Deserialize)]
        struct Event<'a> {
            id: String,
            object: String,
            livemode: Option<bool>,
            #[serde(borrow)]
            data: Option<HashMap<String, &'a RawValue>>,
        }
        let Body::Json(json) = body else { return None };
        let Event { id, object, livemode, data } = serde_json::from_str(json).ok()?;
        let has_object =
            data.is_some_and(|it| it.get("object").is_some_and(|it| it.get().starts_with('{')));
        let is_event = id.starts_with("evt_") && matches!(&*object, "event" | "v2.core.event");
        (is_event && (livemode.is_some() || has_object)).then_some(Self::Stripe)
    }
}

/// Returns the schemes whose signature the request has, with the user's `own` last. If there are
/// none, it returns those that its other headers point to.
pub(crate) fn fitting_schemes(headers: &Headers, own: &[Scheme]) -> Vec<Scheme> {
    let all = Scheme::all().chain(own.iter().copied());
    let is_signed = |scheme: &Scheme| {
        let is_excluded = match scheme.rules().recognition {
            Recognition::SignatureWithout(start) => {
                headers.iter().any(|(name, _)| name.to_ascii_lowercase().starts_with(start))
            }
            Recognition::Signature | Recognition::SignatureOr(_) => false,
        };
        scheme.signature().value(headers).is_some() && !is_excluded
    };
    let is_marked = |scheme: &Scheme| match scheme.rules().recognition {
        Recognition::SignatureOr(names) => names.iter().any(|name| headers.get(name).is_some()),
        Recognition::Signature | Recognition::SignatureWithout(_) => false,
    };
    let signed: Vec<_> = all.clone().filter(is_signed).collect();
    if signed.is_empty() { all.filter(is_marked).collect() } else { signed }
}
