//! The columns of a scheme's row. No column has a default, so a new row must decide each of them.

use std::time::Duration;

use super::{Encoding, Hash};
use crate::domain::basics::string_enum;

#[derive(Clone, Copy)]
pub(crate) struct Rules {
    /// The scheme's name in commands, queries and stored events.
    pub(crate) word: &'static str,
    /// The name that users know the scheme by.
    pub(crate) name: &'static str,
    /// Creel verifies the first of these headers, and writes all of them.
    pub(crate) signatures: &'static [SignatureHeader],
    pub(crate) recognition: Recognition,
    /// A signature covers these parts, joined with nothing between them.
    pub(crate) signed: &'static [Part],
    /// A sentence that tells the user what a signature covers.
    pub(crate) signed_text: &'static str,
    pub(crate) key: KeyForm,
    pub(crate) secret: SecretRules,
    pub(crate) timestamp: Option<TimestampRules>,
    pub(crate) id: IdRules,
    pub(crate) event_type: TypePlace,
    pub(crate) handshake: Option<Handshake>,
    /// What the vendor's verifier wants besides the signature, for a request that Creel makes up.
    pub(crate) sample_headers: &'static [(&'static str, &'static str)],
}

#[derive(Clone, Copy)]
pub(crate) struct SignatureHeader {
    /// In lower case, as are all header names in a row.
    pub(crate) name: &'static str,
    /// The vendor also sends it under this name. Creel writes the one that a request came with.
    pub(crate) other_name: Option<&'static str>,
    pub(crate) hash: Hash,
    /// If a request has this header and it names SHA-256, that is the hash instead.
    pub(crate) hash_header: Option<&'static str>,
    pub(crate) encoding: Encoding,
    /// The text in front of each signature.
    pub(crate) prefix: &'static str,
    /// What separates the signatures of several secrets. With `None`, only the newest secret signs.
    pub(crate) separator: Option<&'static str>,
    /// Creel leaves this header out if the event came signed without it.
    pub(crate) is_optional: bool,
}

/// A request with the scheme's signature header has this scheme, unless an earlier row fits too.
#[derive(Clone, Copy)]
pub(crate) enum Recognition {
    Signature,
    /// A request with no known signature has this scheme too, if it has one of these headers.
    SignatureOr(&'static [&'static str]),
    /// The row does not fit a request with a header whose name starts with this text.
    SignatureWithout(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Text(&'static str),
    Id,
    Timestamp,
    Method,
    /// With the URL that Creel signs for, unless the route chooses the other one.
    Url(SignedUrl),
    Body,
    /// The body, which the vendor's verifier may parse and print again before it checks it.
    ReprintedBody,
    /// The names and values of a form, sorted. Any other body is covered by its SHA-256 hash, which
    /// is in the URL under this name.
    FormOrHashInUrl(&'static str),
}

string_enum! {
    /// Which URL is signed, in a scheme whose signature covers the URL.
    pub enum SignedUrl {
        /// The one that the vendor sent the request to.
        Public = "public",
        /// The one that Creel sends it to.
        Target = "target",
    }
}

/// How a secret becomes a key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum KeyForm {
    /// The secret's own text is the key of an HMAC.
    Text,
    /// A `whsec_` secret is decoded. A `whpk_` public key verifies the Ed25519 signatures, which
    /// start with `public_prefix`.
    Decoded { public_prefix: &'static str },
    /// Nothing is signed. The header holds the secret itself.
    Token,
    /// A public key of 32 bytes, in hex. Only the vendor can sign.
    Ed25519,
    /// A public ECDSA key, as SPKI in base64. Only the vendor can sign.
    P256,
}

#[derive(Clone, Copy)]
pub(crate) struct SecretRules {
    /// Whether an endpoint's one signing secret is meant for this scheme. Otherwise that secret
    /// signs in this scheme only what it has verified.
    pub(crate) is_general: bool,
    /// How the scheme's secrets start, so that Creel can find them in pasted text.
    pub(crate) prefixes: &'static [&'static str],
    /// The variables that applications usually keep it in.
    pub(crate) usual_names: &'static [&'static str],
    /// A sentence that says where the user finds it.
    pub(crate) source: &'static str,
}

#[derive(Clone, Copy)]
pub(crate) struct TimestampRules {
    pub(crate) place: TimestampPlace,
    pub(crate) form: TimeForm,
    /// How old a timestamp the vendor's own verifier accepts. `None` if it does not check.
    pub(crate) limit: Option<Duration>,
}

#[derive(Clone, Copy)]
pub(crate) enum TimestampPlace {
    /// Creel reads the first of these headers, and writes all of them.
    Headers(&'static [&'static str]),
    /// It is the entry of the signature header that starts with this text.
    InSignature(&'static str),
    /// It is under this key at the top of the body, so only an edit can renew it.
    Body(&'static str),
}

#[derive(Clone, Copy)]
pub(crate) enum TimeForm {
    Seconds,
    Milliseconds,
    /// Seconds, milliseconds or RFC 3339. Creel writes the form that a request came with.
    Any,
}

#[derive(Clone, Copy)]
pub(crate) struct IdRules {
    pub(crate) place: IdPlace,
    /// Whether the vendor says that no two events share an id. Otherwise a request is a repeat only
    /// if its body is the same too.
    pub(crate) is_unique: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum IdPlace {
    /// Creel reads the first of these headers that a request has, and writes all of them. The list
    /// is empty if the scheme has no id.
    Headers(&'static [&'static str]),
    /// It is under this key at the top of the body.
    Body(&'static str),
}

/// If the body has the key `action`, that value follows the type after a dot.
#[derive(Clone, Copy)]
pub(crate) enum TypePlace {
    /// It is in the first of these headers that a request has.
    Headers { names: &'static [&'static str], action: Option<&'static str> },
    /// It is at the first of these paths that the body has. A path leaves out the indexes of arrays.
    Body { paths: &'static [&'static str], action: Option<&'static str> },
}

/// A request by which a vendor tests a URL. `handshake.rs` has the answers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Handshake {
    EchoChallenge,
    SignToken,
    Pong,
}
