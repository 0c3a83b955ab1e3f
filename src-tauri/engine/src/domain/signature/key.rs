use std::borrow::Cow;

use ed25519_dalek::VerifyingKey;
use p256::{ecdsa::signature::Verifier, pkcs8::DecodePublicKey};
use subtle::ConstantTimeEq;

use crate::domain::{
    basics::{Error, Headers, Result, Secret, string_enum},
    schemes::{Encoding, KeyForm, Scheme},
};

/// Each public-key signature takes one pass over the body, while one pass is enough for any number of
/// HMACs.
const MAX_PUBLIC_SIGNATURES: usize = 8;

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
    P256(p256::ecdsa::VerifyingKey),
}

impl Key {
    /// Returns every key that `secret` can stand for in `scheme`.
    pub(super) fn in_scheme(scheme: Scheme, secret: &Secret) -> Result<Vec<Self>> {
        let text = secret.expose();
        let key = match scheme.rules().key {
            KeyForm::Decoded { .. } => return Self::decode(secret),
            KeyForm::Text | KeyForm::Token => (!text.is_empty()).then(|| Self::as_text(secret)),
            KeyForm::Ed25519 => {
                let bytes = hex::decode(text).unwrap_or_default();
                VerifyingKey::try_from(bytes.as_slice()).ok().map(Self::Ed25519)
            }
            KeyForm::P256 => {
                // It may be written as PEM, on one line or on several.
                let parts = text.split("-----").filter(|part| !part.ends_with(" KEY"));
                let encoded: String = parts.flat_map(str::split_whitespace).collect();
                let der = Encoding::Base64.decode(&encoded.replace("\\n", "")).unwrap_or_default();
                DecodePublicKey::from_public_key_der(&der).ok().map(Self::P256)
            }
        };
        key.map(|key| vec![key]).ok_or_else(|| {
            let (name, noun) = (scheme.rules().name, scheme.secret_noun());
            Error::invalid(format!("That is not a {name} {noun}."), scheme.rules().secret.source)
        })
    }

    /// Returns every key that `secret` can stand for in Standard Webhooks. Other schemes' secrets
    /// need not be base64. For those, the text itself is the key.
    pub(super) fn parse(secret: &Secret) -> Result<Vec<Self>> {
        let text = secret.expose();
        let is_usable = match text.strip_prefix("whsec_") {
            Some(rest) => {
                !rest.is_empty()
                    && rest.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it))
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
            Self::Ed25519(_) | Self::P256(_) => None,
        }
    }

    /// Whether one of the request's signatures is this key's signature of `text`.
    pub(super) fn verifies(&self, scheme: Scheme, headers: &Headers, text: &[Cow<[u8]>]) -> bool {
        let (header, form, entries) =
            (scheme.signature(), scheme.rules().key, scheme.entries(headers));
        let prefix = match (self, form) {
            (Self::Ed25519(_), KeyForm::Decoded { public_prefix }) => public_prefix,
            _ => header.prefix,
        };
        let mut signatures =
            entries.iter().filter_map(|entry| header.encoding.decode(entry.strip_prefix(prefix)?));
        match self {
            Self::Hmac { bytes, .. } if form == KeyForm::Token => {
                entries.iter().any(|token| token.as_bytes().ct_eq(bytes).into())
            }
            Self::Hmac { bytes, .. } => {
                let expected = header.hash_in(headers).hmac(bytes, text);
                signatures.any(|signature| signature.ct_eq(&expected).into())
            }
            Self::Ed25519(public) => {
                let content = text.concat();
                signatures
                    .filter_map(|bytes| ed25519_dalek::Signature::from_slice(&bytes).ok())
                    .take(MAX_PUBLIC_SIGNATURES)
                    .any(|signature| public.verify_strict(&content, &signature).is_ok())
            }
            Self::P256(public) => signatures
                .filter_map(|bytes| p256::ecdsa::Signature::from_der(&bytes).ok())
                .take(MAX_PUBLIC_SIGNATURES)
                .any(|signature| public.verify(&text.concat(), &signature).is_ok()),
        }
    }
}

fn unusable(message: impl Into<String>) -> Error {
    Error::invalid(
        message,
        "Copy the whole value that starts with whsec_ or whpk_, with no other text.",
    )
}
