//! Finds vendors' secrets in the text of an application's `.env` file, by their usual names.

use serde::Serialize;
use ts_rs::TS;

use super::Scheme;
use crate::domain::basics::{unquote, value_in_env_text};

/// A secret in pasted text, for a form to offer to the user.
#[derive(Clone, Serialize, TS)]
#[non_exhaustive]
pub struct FoundSecret {
    pub scheme: Scheme,
    /// The name that it has in the text.
    pub variable: String,
    pub secret: String,
}

/// Returns at most one for each scheme.
pub(crate) fn find_secrets(text: &str, own: &[Scheme]) -> Vec<FoundSecret> {
    let find = |scheme: Scheme, variable: &str| {
        let secret = unquote(value_in_env_text(text, variable)?).to_owned();
        Some(FoundSecret { scheme, variable: variable.into(), secret })
    };
    let found = Scheme::all().chain(own.iter().copied()).filter_map(|scheme| {
        let mut usual = scheme.rules().secret.usual_names.iter();
        find(scheme, &scheme.variable()).or_else(|| usual.find_map(|name| find(scheme, name)))
    });
    found.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_env_file_gives_each_vendors_secret() {
        let text = "\u{feff}SLACK_SIGNING_SECRET=old\r\nexport SLACK_SIGNING_SECRET = \"s 1\" # new\r\n\
                    # TWILIO_AUTH_TOKEN=t\r\nLINE_CHANNEL_SECRET=\r\nZOOM_SECRET_TOKEN=''\r\n\
                    SHOPIFY_API_SECRET=usual\r\nCREEL_SECRET_SHOPIFY='own'";
        let found: Vec<_> =
            find_secrets(text, &[]).into_iter().map(|it| (it.variable, it.secret)).collect();
        let expected = [("CREEL_SECRET_SHOPIFY", "own"), ("SLACK_SIGNING_SECRET", "s 1")];
        assert_eq!(found, expected.map(|(name, value)| (name.into(), value.into())));
    }
}
