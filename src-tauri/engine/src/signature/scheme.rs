//! Where each scheme puts its parts.

use base64::Engine;

use super::key::BASE64;
use crate::{Headers, Scheme, Timestamp};

pub(super) const STANDARD: [&str; 3] = ["webhook-id", "webhook-timestamp", "webhook-signature"];
pub(super) const SVIX: [&str; 3] = ["svix-id", "svix-timestamp", "svix-signature"];
pub(super) const STRIPE: &str = "stripe-signature";
pub(super) const GITHUB: &str = "x-hub-signature-256";
/// GitHub still sends this beside it.
pub(super) const GITHUB_SHA1: &str = "x-hub-signature";
pub(crate) const GITHUB_ID: &str = "x-github-delivery";
pub(crate) const GITHUB_EVENT: &str = "x-github-event";

impl Scheme {
    /// The one that a request came with. A signature says more than an id.
    pub(crate) fn of(headers: &Headers) -> Option<Self> {
        let marks = [
            (SVIX[2], Self::Svix),
            (STANDARD[2], Self::Standard),
            (STRIPE, Self::Stripe),
            (GITHUB, Self::GitHub),
            (SVIX[0], Self::Svix),
            (STANDARD[0], Self::Standard),
            (GITHUB_ID, Self::GitHub),
            (GITHUB_EVENT, Self::GitHub),
        ];
        marks.into_iter().find(|(name, _)| headers.get(name).is_some()).map(|(_, scheme)| scheme)
    }

    /// Stripe has none: its id is in the body.
    pub(crate) fn id_headers(self) -> &'static [&'static str] {
        match self {
            Self::Standard => &[STANDARD[0]],
            Self::Svix => &[SVIX[0], STANDARD[0]],
            Self::Stripe => &[],
            Self::GitHub => &[GITHUB_ID],
        }
    }

    pub(crate) fn id(self, headers: &Headers) -> Option<&str> {
        self.id_headers().iter().find_map(|name| headers.get(name)).filter(|id| !id.is_empty())
    }

    pub(crate) fn set_id(self, headers: &mut Headers, id: &str) {
        self.id_headers().iter().for_each(|name| headers.set(name, id));
    }

    /// The first is the one that Creel verifies.
    pub(crate) fn signature_headers(self) -> &'static [&'static str] {
        match self {
            Self::Standard => &[STANDARD[2]],
            Self::Svix => &[SVIX[2], STANDARD[2]],
            Self::Stripe => &[STRIPE],
            Self::GitHub => &[GITHUB, GITHUB_SHA1],
        }
    }

    /// The name of a header that looks like a signature, and that signing in this scheme leaves
    /// as it is.
    pub(crate) fn foreign_signature(self, headers: &Headers) -> Option<&str> {
        let mut names = headers.iter().map(|(name, _)| name);
        names.find(|name| {
            let name = name.to_ascii_lowercase();
            let is_signature =
                name.contains("signature") || name.contains("hmac") || name.ends_with("-sig");
            is_signature && !self.signature_headers().contains(&name.as_str())
        })
    }

    /// Takes out what is true only of one signing.
    pub(crate) fn unsign(self, headers: &mut Headers) {
        self.signature_headers()
            .iter()
            .chain(&[STANDARD[1], SVIX[1]])
            .for_each(|name| headers.remove(name));
    }

    /// Those that a verifier needs, and that are not there.
    pub(super) fn missing(self, headers: &Headers) -> Vec<&'static str> {
        let needed = match self {
            Self::Standard => &STANDARD,
            Self::Svix => &SVIX,
            Self::Stripe | Self::GitHub => &self.signature_headers()[..1],
        };
        needed.iter().copied().filter(|name| headers.get(name).is_none_or(str::is_empty)).collect()
    }

    pub(crate) fn has_timestamp(self) -> bool {
        self != Self::GitHub
    }

    pub(crate) fn signed_at(self, headers: &Headers) -> Option<Timestamp> {
        Timestamp::from_seconds(self.timestamp(headers)?.parse().ok()?)
    }

    /// A signature covers this, and then the body.
    pub(super) fn prefix(self, headers: &Headers) -> Option<String> {
        Some(match self {
            Self::Standard | Self::Svix => {
                format!("{}.{}.", self.id(headers)?, self.timestamp(headers)?)
            }
            Self::Stripe => format!("{}.", self.timestamp(headers)?),
            Self::GitHub => String::new(),
        })
    }

    /// The signatures as they came, each with its version.
    pub(crate) fn entries(self, headers: &Headers) -> Vec<&str> {
        let header = headers.get(self.signature_headers()[0]).unwrap_or("");
        match self {
            Self::Stripe => header
                .split(',')
                .map(str::trim)
                .filter(|e| !e.is_empty() && !e.starts_with("t="))
                .collect(),
            _ => header.split_whitespace().collect(),
        }
    }

    /// The bytes of an entry that is an HMAC.
    pub(super) fn tag(self, entry: &str) -> Option<Vec<u8>> {
        match self {
            Self::Standard | Self::Svix => BASE64.decode(entry.strip_prefix("v1,")?).ok(),
            Self::Stripe => hex::decode(entry.strip_prefix("v1=")?).ok(),
            Self::GitHub => hex::decode(entry.strip_prefix("sha256=")?).ok(),
        }
    }

    /// Stripe and GitHub take a secret's text as the key. The others decode it.
    pub(super) fn decodes_secret(self) -> bool {
        matches!(self, Self::Standard | Self::Svix)
    }

    fn timestamp(self, headers: &Headers) -> Option<&str> {
        match self {
            Self::Standard => headers.get(STANDARD[1]),
            Self::Svix => headers.get(SVIX[1]),
            Self::Stripe => {
                headers.get(STRIPE)?.split(',').find_map(|part| part.trim().strip_prefix("t="))
            }
            Self::GitHub => None,
        }
    }
}
