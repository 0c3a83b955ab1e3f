//! Finds the scheme of a request from its headers.

use super::{Scheme, rules::Recognition};
use crate::domain::basics::Headers;

impl Scheme {
    /// The first built-in scheme that fits.
    pub(crate) fn of(headers: &Headers) -> Option<Self> {
        fitting_schemes(headers, &[]).first().copied()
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
