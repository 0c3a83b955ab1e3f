//! The columns of a scheme's row. No column has a default, so a new row must decide each of them.

use std::time::Duration;

use base64::{
    Engine,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use hmac::{EagerHash, Hmac, KeyInit, Mac};

pub(crate) struct Rules {
    /// The name that users know the scheme by.
    pub(crate) name: &'static str,
    /// Creel verifies the first of these headers, and writes all of them.
    pub(crate) signatures: &'static [SignatureHeader],
    /// A signature covers these parts, followed by the body.
    pub(crate) signed_before_body: &'static [Part],
    /// A sentence that tells the user what a signature covers.
    pub(crate) signed_text: &'static str,
    pub(crate) key: KeyForm,
    /// How the scheme's secrets start, so that Creel can find them in pasted text.
    pub(crate) secret_prefixes: &'static [&'static str],
    pub(crate) timestamp: Option<TimestampRules>,
    pub(crate) id: IdPlace,
    pub(crate) event_type: TypePlace,
}

pub(crate) struct SignatureHeader {
    /// In lower case, as are all header names in a row.
    pub(crate) name: &'static str,
    pub(crate) algorithm: Algorithm,
    pub(crate) encoding: Encoding,
    /// The text in front of each signature.
    pub(crate) prefix: &'static str,
    /// What separates the signatures of several secrets. With `None`, only the newest secret signs.
    pub(crate) separator: Option<&'static str>,
    /// Creel leaves this header out if the event came signed without it.
    pub(crate) is_optional: bool,
}

pub(crate) enum Part {
    Text(&'static str),
    Id,
    Timestamp,
}

/// How a secret becomes a key.
pub(crate) enum KeyForm {
    /// The secret's own text is the key.
    Text,
    /// A `whsec_` secret is decoded. A `whpk_` public key verifies the Ed25519 signatures, which
    /// start with `public_prefix`.
    Decoded { public_prefix: &'static str },
}

pub(crate) struct TimestampRules {
    pub(crate) place: TimestampPlace,
    /// The timestamp counts these units since 1970.
    pub(crate) unit: Duration,
    /// How far the timestamp may be from the clock, in either direction.
    pub(crate) tolerance: Duration,
}

pub(crate) enum TimestampPlace {
    /// Creel reads the first of these headers, and writes all of them.
    Headers(&'static [&'static str]),
    /// It is the entry of the signature header that starts with this text.
    InSignature(&'static str),
}

pub(crate) enum IdPlace {
    /// Creel reads the first of these headers that a request has, and writes all of them. The list
    /// is empty if the scheme has no id.
    Headers(&'static [&'static str]),
    /// It is under this key at the top of the body.
    Body(&'static str),
}

pub(crate) enum TypePlace {
    /// It is in this header. If the body has the key `action`, that value follows after a dot.
    Header { name: &'static str, action: Option<&'static str> },
    /// It is under this key at the top of the body.
    Body(&'static str),
}

#[derive(Clone, Copy)]
pub(crate) enum Algorithm {
    HmacSha1,
    HmacSha256,
}

impl Algorithm {
    /// Signs `parts` as one text.
    pub(crate) fn sign(self, key: &[u8], parts: [&[u8]; 2]) -> Vec<u8> {
        match self {
            Self::HmacSha1 => hmac::<sha1::Sha1>(key, parts),
            Self::HmacSha256 => hmac::<sha2::Sha256>(key, parts),
        }
    }
}

fn hmac<Hash: EagerHash>(key: &[u8], parts: [&[u8]; 2]) -> Vec<u8> {
    let mac = Hmac::<Hash>::new_from_slice(key).expect("HMAC takes a key of any length");
    parts.into_iter().fold(mac, Mac::chain_update).finalize().into_bytes().to_vec()
}

#[derive(Clone, Copy)]
pub(crate) enum Encoding {
    Hex,
    /// The padding is optional when it is read.
    Base64,
}

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

impl Encoding {
    pub(crate) fn encode(self, bytes: &[u8]) -> String {
        match self {
            Self::Hex => hex::encode(bytes),
            Self::Base64 => BASE64.encode(bytes),
        }
    }

    pub(crate) fn decode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Hex => hex::decode(text).ok(),
            Self::Base64 => BASE64.decode(text).ok(),
        }
    }
}
