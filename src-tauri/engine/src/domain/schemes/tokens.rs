//! A token is a secret that a sender puts in a header as it is, as GitLab does. It is stored only
//! encrypted, apart from the headers.

use std::sync::LazyLock;

use super::{KeyForm, Scheme};
use crate::domain::basics::{HIDDEN, Headers, Secret};

/// The scheme whose token is in the header with this name.
pub(crate) fn scheme_of(name: &str) -> Option<Scheme> {
    static WITH_TOKEN: LazyLock<Vec<Scheme>> =
        LazyLock::new(|| Scheme::all().filter(|it| it.rules().key == KeyForm::Token).collect());
    WITH_TOKEN.iter().copied().find(|scheme| scheme.signature().name.eq_ignore_ascii_case(name))
}

pub(crate) fn is_header(name: &str) -> bool {
    scheme_of(name).is_some()
}

/// Returns the request's token, and leaves a placeholder in the headers.
pub(crate) fn take(headers: &mut Headers) -> Option<Secret> {
    let values = headers.0.iter_mut().filter(|(name, value)| is_header(name) && value != HIDDEN);
    let tokens: Vec<_> = values.map(|(_, value)| std::mem::replace(value, HIDDEN.into())).collect();
    tokens.first().map(|token| Secret::exactly(token))
}

/// Undoes [`take`]. With no token, the placeholder is removed.
pub(crate) fn put_back(headers: &mut Headers, token: Option<&Secret>) {
    headers.0.retain_mut(|(name, value)| {
        if value != HIDDEN || !is_header(name) {
            return true;
        }
        token.map(|token| *value = token.expose().into()).is_some()
    });
}
