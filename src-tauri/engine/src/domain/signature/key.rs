use ed25519_dalek::VerifyingKey;
use subtle::ConstantTimeEq;

use crate::domain::{
    basics::{Error, Result, Secret, string_enum},
    schemes::{Encoding, KeyForm, Scheme},
};

/// Each Ed25519 signature takes one pass over the body, while one pass is enough for any number of
/// HMACs.
const MAX_ED25519_SIGNATURES: usize = 8;

string_enum! {
    /// A legacy secret of 64 hex digits is also valid base64. Hookbase's server reads it one way
    /// and its sample consumer the other.
    pub(crate) enum Reading {
        Hex = "hex",
        Base64 = "base64",
    }
}

#[derive(Clone)]
pub(super) enum Key {
    /// `reading` is set only where the secret has two.
    Hmac {
        bytes: Vec<u8>,
        reading: Option<Reading>,
    },
    Ed25519(VerifyingKey),
}

impl Key {
    /// Returns every key that `secret` can stand for in Standard Webhooks. Other schemes' secrets
    /// need not be base64. For those, the text itself is the key.
    pub(super) fn parse(secret: &Secret) -> Result<Vec<Self>> {
        let text = secret.expose();
        let is_usable = match text.strip_prefix("whsec_") {
            Some(rest) => {
                !rest.is_empty()
                    && rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            }
            None => !text.is_empty() && secret.kind().is_none(),
        };
        Self::decode(secret)
            .or_else(|error| if is_usable { Ok(vec![Self::as_text(secret)]) } else { Err(error) })
    }

    pub(super) fn as_text(secret: &Secret) -> Self {
        Self::Hmac { bytes: secret.expose().into(), reading: None }
    }

    pub(super) fn decode(secret: &Secret) -> Result<Vec<Self>> {
        let text = secret.expose();
        if let Some(encoded) = text.strip_prefix("whpk_") {
            let bytes = Encoding::Base64.decode(encoded);
            let key = bytes.and_then(|bytes| VerifyingKey::try_from(bytes.as_slice()).ok());
            let key = key.ok_or_else(|| unusable("The public key is not a valid Ed25519 key."))?;
            return Ok(vec![Self::Ed25519(key)]);
        }

        let encoded = match (text.strip_prefix("whsec_"), secret.kind()) {
            (Some(rest), _) => rest.strip_prefix("op_").unwrap_or(rest),
            (None, Some(kind)) => {
                return Err(unusable(format!("The value given as the signing secret is {kind}.")));
            }
            (None, None) => text,
        };
        let as_base64 = match Encoding::Base64.decode(encoded) {
            Some(bytes) if bytes.is_empty() => {
                return Err(unusable("The signing secret is empty."));
            }
            Some(bytes) => bytes,
            None => return Err(unusable("The signing secret is neither base64 nor hex.")),
        };
        match hex::decode(encoded) {
            Ok(as_hex) if as_hex.len() == 32 => Ok(vec![
                Self::Hmac { bytes: as_hex, reading: Some(Reading::Hex) },
                Self::Hmac { bytes: as_base64, reading: Some(Reading::Base64) },
            ]),
            _ => Ok(vec![Self::Hmac { bytes: as_base64, reading: None }]),
        }
    }

    pub(super) fn reading(&self) -> Option<Reading> {
        match self {
            Self::Hmac { reading, .. } => *reading,
            Self::Ed25519(_) => None,
        }
    }

    /// Whether one of `entries` is this key's signature of `parts`.
    pub(super) fn verifies(&self, scheme: Scheme, entries: &[&str], parts: [&[u8]; 2]) -> bool {
        let header = scheme.signature();
        let starting_with = |prefix: &'static str| {
            entries
                .iter()
                .filter_map(move |entry| header.encoding.decode(entry.strip_prefix(prefix)?))
        };
        match (self, &scheme.rules().key) {
            (Self::Hmac { bytes, .. }, _) => {
                let expected = header.algorithm.sign(bytes, parts);
                starting_with(header.prefix).any(|signature| signature.ct_eq(&expected).into())
            }
            (Self::Ed25519(public), KeyForm::Decoded { public_prefix }) => {
                let content = parts.concat();
                starting_with(public_prefix)
                    .filter_map(|bytes| ed25519_dalek::Signature::from_slice(&bytes).ok())
                    .take(MAX_ED25519_SIGNATURES)
                    .any(|signature| public.verify_strict(&content, &signature).is_ok())
            }
            (Self::Ed25519(_), KeyForm::Text) => false,
        }
    }
}

fn unusable(message: impl Into<String>) -> Error {
    Error::invalid(
        message,
        "Copy the whole value that starts with whsec_ or whpk_, with no other text.",
    )
}
