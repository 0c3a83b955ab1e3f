use base64::{
    Engine,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use ed25519_dalek::VerifyingKey;
use hmac::{Hmac, KeyInit};
use sha2::Sha256;

use crate::{Error, Result, Secret, model::words};

/// Base64 whose padding is optional.
pub(super) const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

words! {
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
        mac: Hmac<Sha256>,
        reading: Option<Reading>,
    },
    Ed25519(VerifyingKey),
}

impl Key {
    /// Every key that `secret` can stand for in Standard Webhooks. Stripe's and GitHub's secrets
    /// need not be base64, and one that is not stands for its own text.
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
            .or_else(|error| if is_usable { Ok(vec![Self::as_text(secret)?]) } else { Err(error) })
    }

    pub(super) fn as_text(secret: &Secret) -> Result<Self> {
        Self::hmac(secret.expose().as_bytes(), None)
    }

    pub(super) fn decode(secret: &Secret) -> Result<Vec<Self>> {
        let text = secret.expose();
        if let Some(encoded) = text.strip_prefix("whpk_") {
            let bytes = BASE64.decode(encoded).ok();
            let key = bytes.and_then(|bytes| VerifyingKey::try_from(bytes.as_slice()).ok());
            let key = key.ok_or_else(|| unusable("The public key is no Ed25519 key."))?;
            return Ok(vec![Self::Ed25519(key)]);
        }

        let encoded = match (text.strip_prefix("whsec_"), secret.kind()) {
            (Some(rest), _) => rest.strip_prefix("op_").unwrap_or(rest),
            (None, Some(kind)) => {
                return Err(unusable(format!("What was given as the signing secret is {kind}.")));
            }
            (None, None) => text,
        };
        let as_base64 = match BASE64.decode(encoded) {
            Ok(bytes) if bytes.is_empty() => return Err(unusable("The signing secret is empty.")),
            Ok(bytes) => bytes,
            Err(_) => return Err(unusable("The signing secret is neither base64 nor hex.")),
        };
        match hex::decode(encoded) {
            Ok(as_hex) if as_hex.len() == 32 => Ok(vec![
                Self::hmac(&as_hex, Some(Reading::Hex))?,
                Self::hmac(&as_base64, Some(Reading::Base64))?,
            ]),
            _ => Ok(vec![Self::hmac(&as_base64, None)?]),
        }
    }

    pub(super) fn reading(&self) -> Option<Reading> {
        match self {
            Self::Hmac { reading, .. } => *reading,
            Self::Ed25519(_) => None,
        }
    }

    fn hmac(bytes: &[u8], reading: Option<Reading>) -> Result<Self> {
        Ok(Self::Hmac { mac: Hmac::new_from_slice(bytes).map_err(Error::internal)?, reading })
    }
}

fn unusable(message: impl Into<String>) -> Error {
    Error::invalid(message, "Copy the value that starts with whsec_ or whpk_, whole and by itself.")
}
