//! One row for each scheme. `rules.rs` explains the columns.

use std::time::Duration;

use super::rules::*;

const STANDARD_SIGNATURE: SignatureHeader = SignatureHeader {
    name: "webhook-signature",
    algorithm: Algorithm::HmacSha256,
    encoding: Encoding::Base64,
    prefix: "v1,",
    separator: Some(" "),
    is_optional: false,
};

pub(super) const STANDARD: Rules = Rules {
    name: "Standard Webhooks",
    signatures: &[STANDARD_SIGNATURE],
    signed_before_body: &[Part::Id, Part::Text("."), Part::Timestamp, Part::Text(".")],
    signed_text: "The id, the timestamp and the body's exact bytes, joined by dots.",
    key: KeyForm::Decoded { public_prefix: "v1a," },
    secret_prefixes: &["whsec_", "whpk_"],
    timestamp: Some(TimestampRules {
        place: TimestampPlace::Headers(&["webhook-timestamp"]),
        unit: Duration::from_secs(1),
        tolerance: Duration::from_mins(5),
    }),
    id: IdPlace::Headers(&["webhook-id"]),
    event_type: TypePlace::Body("type"),
};

pub(super) const SVIX: Rules = Rules {
    name: "Svix",
    signatures: &[
        SignatureHeader { name: "svix-signature", ..STANDARD_SIGNATURE },
        STANDARD_SIGNATURE,
    ],
    timestamp: Some(TimestampRules {
        place: TimestampPlace::Headers(&["svix-timestamp", "webhook-timestamp"]),
        unit: Duration::from_secs(1),
        tolerance: Duration::from_mins(5),
    }),
    id: IdPlace::Headers(&["svix-id", "webhook-id"]),
    ..STANDARD
};

pub(super) const STRIPE: Rules = Rules {
    name: "Stripe",
    signatures: &[SignatureHeader {
        name: "stripe-signature",
        algorithm: Algorithm::HmacSha256,
        encoding: Encoding::Hex,
        prefix: "v1=",
        separator: Some(","),
        is_optional: false,
    }],
    signed_before_body: &[Part::Timestamp, Part::Text(".")],
    signed_text: "The timestamp and the body's exact bytes, joined by a dot.",
    key: KeyForm::Text,
    secret_prefixes: &["whsec_"],
    timestamp: Some(TimestampRules {
        place: TimestampPlace::InSignature("t="),
        unit: Duration::from_secs(1),
        tolerance: Duration::from_mins(5),
    }),
    id: IdPlace::Body("id"),
    event_type: TypePlace::Body("type"),
};

pub(super) const GITHUB: Rules = Rules {
    name: "GitHub",
    signatures: &[
        SignatureHeader {
            name: "x-hub-signature-256",
            algorithm: Algorithm::HmacSha256,
            encoding: Encoding::Hex,
            prefix: "sha256=",
            separator: None,
            is_optional: false,
        },
        SignatureHeader {
            name: "x-hub-signature",
            algorithm: Algorithm::HmacSha1,
            encoding: Encoding::Hex,
            prefix: "sha1=",
            separator: None,
            is_optional: true,
        },
    ],
    signed_before_body: &[],
    signed_text: "The body's exact bytes, with no id and no timestamp.",
    key: KeyForm::Text,
    secret_prefixes: &[],
    timestamp: None,
    id: IdPlace::Headers(&["x-github-delivery"]),
    event_type: TypePlace::Header { name: "x-github-event", action: Some("action") },
};
