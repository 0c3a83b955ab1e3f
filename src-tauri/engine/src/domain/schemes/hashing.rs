//! The hashes and the encodings that signatures are made with.

use std::borrow::Cow;

use base64::{
    Engine,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use hmac::{EagerHash, Hmac, KeyInit, Mac};

use crate::domain::basics::string_enum;

/// The text that a signature covers, in pieces, so that a body need not be copied.
pub(crate) type SignedText<'a> = Vec<Cow<'a, [u8]>>;

string_enum! {
    /// The hash of an HMAC.
    pub enum Hash {
        Sha1 = "sha1",
        Sha256 = "sha256",
        Sha512 = "sha512",
    }
}

impl Hash {
    pub(crate) fn hmac(self, key: &[u8], text: &[Cow<[u8]>]) -> Vec<u8> {
        match self {
            Self::Sha1 => hmac::<sha1::Sha1>(key, text),
            Self::Sha256 => hmac::<sha2::Sha256>(key, text),
            Self::Sha512 => hmac::<sha2::Sha512>(key, text),
        }
    }
}

fn hmac<Hash: EagerHash>(key: &[u8], text: &[Cow<[u8]>]) -> Vec<u8> {
    let mac = Hmac::<Hash>::new_from_slice(key).expect("HMAC takes a key of any length");
    text.iter().fold(mac, Mac::chain_update).finalize().into_bytes().to_vec()
}

string_enum! {
    /// How a signature is written in its header.
    pub enum Encoding {
        Hex = "hex",
        /// The padding is optional when it is read.
        Base64 = "base64",
    }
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
