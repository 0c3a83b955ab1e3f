//! One row for each built-in scheme. `rules.rs` explains the columns.

use std::time::Duration;

use super::{
    Encoding::{self, Base64, Hex},
    Hash,
    rules::{Part::*, *},
};

/// A request has the first scheme that fits it. So a scheme that also sends the headers of another
/// one comes before that one.
pub(super) const ROWS: &[Rules] = &[
    Rules {
        word: "svix",
        name: "Svix",
        signatures: &[
            SignatureHeader { name: "svix-signature", ..STANDARD_SIGNATURE },
            STANDARD_SIGNATURE,
        ],
        recognition: Recognition::SignatureOr(&["svix-id"]),
        signed: STANDARD_PARTS,
        signed_text: STANDARD_TEXT,
        key: STANDARD_KEY,
        secret: SecretRules {
            is_general: true,
            prefixes: &["whsec_", "whpk_"],
            usual_names: &[
                "SVIX_WEBHOOK_SECRET",
                "CLERK_WEBHOOK_SIGNING_SECRET",
                "CLERK_WEBHOOK_SECRET",
                "RESEND_WEBHOOK_SECRET",
            ],
            source: "It is the signing secret on the endpoint's page at the sender, such as Clerk \
             or Resend.",
        },
        timestamp: Some(TimestampRules {
            place: TimestampPlace::Headers(&["svix-timestamp", "webhook-timestamp"]),
            form: TimeForm::Seconds,
            limit: Some(Duration::from_mins(5)),
        }),
        id: unique(IdPlace::Headers(&["svix-id", "webhook-id"])),
        event_type: type_at(&["type"]),
        handshake: None,
        sample_headers: &[],
    },
    Rules {
        word: "standard",
        name: "Standard Webhooks",
        signatures: &[STANDARD_SIGNATURE],
        recognition: Recognition::SignatureOr(&["webhook-id"]),
        signed: STANDARD_PARTS,
        signed_text: STANDARD_TEXT,
        key: STANDARD_KEY,
        secret: SecretRules {
            is_general: true,
            prefixes: &["whsec_", "whpk_"],
            usual_names: &["OPENAI_WEBHOOK_SECRET"],
            source: "It is in the sender's settings for this webhook, and starts with whsec_ or \
             whpk_.",
        },
        timestamp: Some(TimestampRules {
            place: TimestampPlace::Headers(&["webhook-timestamp"]),
            form: TimeForm::Seconds,
            limit: Some(Duration::from_mins(5)),
        }),
        id: unique(IdPlace::Headers(&["webhook-id"])),
        event_type: type_at(&["type"]),
        handshake: None,
        sample_headers: &[],
    },
    Rules {
        word: "stripe",
        name: "Stripe",
        signatures: &[SignatureHeader {
            separator: Some(","),
            ..sha256("stripe-signature", "v1=", Hex)
        }],
        recognition: Recognition::Signature,
        signed: &[Timestamp, Text("."), Body],
        signed_text: "The timestamp and the body's exact bytes, joined by a dot.",
        key: KeyForm::Text,
        secret: SecretRules {
            is_general: true,
            prefixes: &["whsec_"],
            usual_names: &["STRIPE_WEBHOOK_SECRET", "STRIPE_WEBHOOK_SIGNING_SECRET"],
            source: "It is the signing secret of the webhook in Stripe's dashboard, or the one that \
             stripe listen prints.",
        },
        timestamp: Some(TimestampRules {
            place: TimestampPlace::InSignature("t="),
            form: TimeForm::Seconds,
            limit: Some(Duration::from_mins(5)),
        }),
        id: unique(IdPlace::Body("id")),
        event_type: type_at(&["type"]),
        handshake: None,
        sample_headers: &[],
    },
    Rules {
        word: "meta",
        name: "Meta",
        signatures: &[HUB_SIGNATURE, OLD_HUB_SIGNATURE],
        recognition: Recognition::SignatureWithout("x-github-"),
        signed: &[Body],
        signed_text: BODY_ALONE,
        key: KeyForm::Text,
        secret: SecretRules {
            is_general: true,
            prefixes: &[],
            usual_names: &["META_APP_SECRET", "FACEBOOK_APP_SECRET", "WHATSAPP_APP_SECRET"],
            source: "It is the app secret in the app's basic settings, and not the verify token.",
        },
        timestamp: None,
        id: NO_ID,
        event_type: type_at(&["object"]),
        handshake: None,
        sample_headers: &[],
    },
    Rules {
        word: "github",
        name: "GitHub",
        signatures: &[HUB_SIGNATURE, OLD_HUB_SIGNATURE],
        recognition: Recognition::SignatureOr(&["x-github-delivery", "x-github-event"]),
        signed: &[Body],
        signed_text: BODY_ALONE,
        key: KeyForm::Text,
        secret: SecretRules {
            is_general: true,
            prefixes: &[],
            usual_names: &["GITHUB_WEBHOOK_SECRET"],
            source: "It is the secret that you typed in the webhook's settings. GitHub does not \
             show it again.",
        },
        timestamp: None,
        id: unique(IdPlace::Headers(&["x-github-delivery"])),
        event_type: TypePlace::Headers { names: &["x-github-event"], action: Some("action") },
        handshake: None,
        sample_headers: &[],
    },
    Rules {
        word: "shopify",
        name: "Shopify",
        signatures: &[SignatureHeader {
            other_name: Some("shopify-hmac-sha256"),
            ..sha256("x-shopify-hmac-sha256", "", Base64)
        }],
        recognition: Recognition::SignatureOr(&["x-shopify-topic", "shopify-topic"]),
        signed: &[Body],
        signed_text: BODY_ALONE,
        key: KeyForm::Text,
        secret: own_secret(
            &["SHOPIFY_API_SECRET", "SHOPIFY_API_SECRET_KEY", "SHOPIFY_WEBHOOK_SECRET"],
            "It is the app's client secret. For a webhook made in a store's admin, it is \
             shown below the list of webhooks.",
        ),
        timestamp: None,
        id: unique(IdPlace::Headers(&["x-shopify-webhook-id", "shopify-webhook-id"])),
        event_type: TypePlace::Headers {
            names: &["x-shopify-topic", "shopify-topic"],
            action: None,
        },
        handshake: None,
        sample_headers: &[
            ("x-shopify-shop-domain", "creel-sample.myshopify.com"),
            ("x-shopify-api-version", "2026-01"),
        ],
    },
    Rules {
        word: "slack",
        name: "Slack",
        signatures: &[sha256("x-slack-signature", "v0=", Hex)],
        recognition: Recognition::Signature,
        signed: &[Text("v0:"), Timestamp, Text(":"), Body],
        signed_text: V0_TEXT,
        key: KeyForm::Text,
        secret: own_secret(
            &["SLACK_SIGNING_SECRET"],
            "It is the signing secret on the app's Basic Information page.",
        ),
        timestamp: Some(TimestampRules {
            place: TimestampPlace::Headers(&["x-slack-request-timestamp"]),
            form: TimeForm::Seconds,
            limit: Some(Duration::from_mins(5)),
        }),
        id: unique(IdPlace::Body("event_id")),
        event_type: type_at(&["event.type", "type", "command"]),
        handshake: Some(Handshake::EchoChallenge),
        sample_headers: &[],
    },
    Rules {
        word: "twilio",
        name: "Twilio",
        signatures: &[SignatureHeader {
            hash: Hash::Sha1,
            hash_header: Some("x-twilio-webhooks-signature-settings"),
            ..sha256("x-twilio-signature", "", Base64)
        }],
        recognition: Recognition::Signature,
        signed: &[Url(SignedUrl::Target), FormOrHashInUrl("bodySHA256")],
        signed_text: "The URL, followed by the form's sorted names and values. For any other body, \
             the URL holds the body's hash.",
        key: KeyForm::Text,
        secret: own_secret(
            &["TWILIO_AUTH_TOKEN"],
            "It is the account's auth token in Twilio's console, or the shared key's secret if \
             your webhooks use one.",
        ),
        timestamp: None,
        id: repeatable(IdPlace::Headers(&["i-twilio-idempotency-token"])),
        event_type: type_at(&["MessageStatus", "CallStatus", "SmsStatus"]),
        handshake: None,
        sample_headers: &[],
    },
    Rules {
        word: "paddle",
        name: "Paddle",
        signatures: &[SignatureHeader {
            separator: Some(";"),
            ..sha256("paddle-signature", "h1=", Hex)
        }],
        recognition: Recognition::Signature,
        signed: &[Timestamp, Text(":"), Body],
        signed_text: "The timestamp and the body's exact bytes, joined by a colon.",
        key: KeyForm::Text,
        secret: own_secret(
            &[
                "PADDLE_WEBHOOK_SECRET",
                "PADDLE_NOTIFICATION_WEBHOOK_SECRET",
                "PADDLE_WEBHOOK_SECRET_KEY",
            ],
            "It is the secret key of the notification destination in Paddle's developer \
             tools.",
        ),
        timestamp: Some(TimestampRules {
            place: TimestampPlace::InSignature("ts="),
            form: TimeForm::Seconds,
            limit: Some(Duration::from_secs(5)),
        }),
        id: unique(IdPlace::Body("event_id")),
        event_type: type_at(&["event_type"]),
        handshake: None,
        sample_headers: &[],
    },
    Rules {
        word: "linear",
        name: "Linear",
        signatures: &[sha256("linear-signature", "", Hex)],
        recognition: Recognition::Signature,
        signed: &[Body],
        signed_text: "The body's exact bytes, which hold the time as webhookTimestamp.",
        key: KeyForm::Text,
        secret: own_secret(
            &["LINEAR_WEBHOOK_SECRET", "LINEAR_SIGNING_SECRET"],
            "It is the signing secret on the webhook's page in Linear's API settings.",
        ),
        timestamp: Some(TimestampRules {
            place: TimestampPlace::Body("webhookTimestamp"),
            form: TimeForm::Milliseconds,
            limit: Some(Duration::from_mins(1)),
        }),
        id: repeatable(IdPlace::Headers(&["linear-delivery"])),
        event_type: TypePlace::Body { paths: &["type"], action: Some("action") },
        handshake: None,
        sample_headers: &[],
    },
    Rules {
        word: "gitlab",
        name: "GitLab",
        signatures: &[sha256("x-gitlab-token", "", Hex)],
        recognition: Recognition::SignatureOr(&["x-gitlab-event"]),
        signed: &[],
        signed_text: "Nothing. The header holds the secret itself, so it does not protect the body.",
        key: KeyForm::Token,
        secret: own_secret(
            &["GITLAB_WEBHOOK_SECRET", "GITLAB_WEBHOOK_TOKEN", "GITLAB_SECRET_TOKEN"],
            "It is the secret token that you typed in the webhook's settings.",
        ),
        timestamp: None,
        id: unique(IdPlace::Headers(&["idempotency-key"])),
        event_type: type_at(&["object_kind", "event_name"]),
        handshake: None,
        sample_headers: &[],
    },
    Rules {
        word: "square",
        name: "Square",
        signatures: &[sha256("x-square-hmacsha256-signature", "", Base64)],
        recognition: Recognition::Signature,
        signed: &[Url(SignedUrl::Public), Body],
        signed_text: "The URL that is registered at Square, followed by the body's exact bytes.",
        key: KeyForm::Text,
        secret: own_secret(
            &["SQUARE_WEBHOOK_SIGNATURE_KEY", "SQUARE_SIGNATURE_KEY"],
            "It is the signature key of the webhook subscription in Square's developer \
             console.",
        ),
        timestamp: None,
        id: unique(IdPlace::Body("event_id")),
        event_type: type_at(&["type"]),
        handshake: None,
        sample_headers: &[],
    },
    Rules {
        word: "hubspot",
        name: "HubSpot",
        signatures: &[sha256("x-hubspot-signature-v3", "", Base64)],
        recognition: Recognition::Signature,
        signed: &[Method, Url(SignedUrl::Public), Body, Timestamp],
        signed_text: "The method, the URL, the body's exact bytes and the timestamp.",
        key: KeyForm::Text,
        secret: own_secret(
            &["HUBSPOT_CLIENT_SECRET", "HUBSPOT_WEBHOOK_SECRET"],
            "It is the app's client secret, in its auth settings.",
        ),
        timestamp: Some(TimestampRules {
            place: TimestampPlace::Headers(&["x-hubspot-request-timestamp"]),
            form: TimeForm::Milliseconds,
            limit: Some(Duration::from_mins(5)),
        }),
        id: NO_ID,
        event_type: type_at(&["subscriptionType"]),
        handshake: None,
        sample_headers: &[],
    },
    Rules {
        word: "zoom",
        name: "Zoom",
        signatures: &[sha256("x-zm-signature", "v0=", Hex)],
        recognition: Recognition::Signature,
        signed: &[Text("v0:"), Timestamp, Text(":"), ReprintedBody],
        signed_text: V0_TEXT,
        key: KeyForm::Text,
        secret: own_secret(
            &["ZOOM_WEBHOOK_SECRET_TOKEN", "ZOOM_SECRET_TOKEN"],
            "It is the app's secret token, beside its event subscriptions.",
        ),
        timestamp: Some(TimestampRules {
            place: TimestampPlace::Headers(&["x-zm-request-timestamp"]),
            form: TimeForm::Seconds,
            limit: None,
        }),
        id: repeatable(IdPlace::Headers(&["x-zm-trackingid"])),
        event_type: type_at(&["event"]),
        handshake: Some(Handshake::SignToken),
        sample_headers: &[],
    },
    Rules {
        word: "sendgrid",
        name: "SendGrid",
        signatures: &[sha256("x-twilio-email-event-webhook-signature", "", Base64)],
        recognition: Recognition::Signature,
        signed: &[Timestamp, Body],
        signed_text: PUBLIC_KEY_TEXT,
        key: KeyForm::P256,
        secret: own_secret(
            &["SENDGRID_WEBHOOK_PUBLIC_KEY", "SENDGRID_WEBHOOK_VERIFICATION_KEY"],
            "It is the verification key of the signed event webhook, in SendGrid's mail \
             settings.",
        ),
        timestamp: Some(TimestampRules {
            place: TimestampPlace::Headers(&["x-twilio-email-event-webhook-timestamp"]),
            form: TimeForm::Seconds,
            limit: None,
        }),
        id: NO_ID,
        event_type: type_at(&["event"]),
        handshake: None,
        sample_headers: &[],
    },
    Rules {
        word: "discord",
        name: "Discord",
        signatures: &[sha256("x-signature-ed25519", "", Hex)],
        recognition: Recognition::Signature,
        signed: &[Timestamp, Body],
        signed_text: PUBLIC_KEY_TEXT,
        key: KeyForm::Ed25519,
        secret: own_secret(
            &["DISCORD_PUBLIC_KEY"],
            "It is the public key on the application's General Information page.",
        ),
        timestamp: Some(TimestampRules {
            place: TimestampPlace::Headers(&["x-signature-timestamp"]),
            form: TimeForm::Seconds,
            limit: None,
        }),
        id: repeatable(IdPlace::Body("id")),
        event_type: type_at(&["type"]),
        handshake: Some(Handshake::Pong),
        sample_headers: &[],
    },
    Rules {
        word: "workos",
        name: "WorkOS",
        signatures: &[SignatureHeader {
            separator: Some(", "),
            ..sha256("workos-signature", "v1=", Hex)
        }],
        recognition: Recognition::Signature,
        signed: &[Timestamp, Text("."), ReprintedBody],
        signed_text: "The timestamp and the body's exact bytes, joined by a dot.",
        key: KeyForm::Text,
        secret: own_secret(
            &["WORKOS_WEBHOOK_SECRET"],
            "It is the signing secret on the endpoint's page in WorkOS's dashboard.",
        ),
        timestamp: Some(TimestampRules {
            place: TimestampPlace::InSignature("t="),
            form: TimeForm::Milliseconds,
            limit: Some(Duration::from_mins(3)),
        }),
        id: unique(IdPlace::Body("id")),
        event_type: type_at(&["event"]),
        handshake: None,
        sample_headers: &[],
    },
    Rules {
        word: "line",
        name: "LINE",
        signatures: &[sha256("x-line-signature", "", Base64)],
        recognition: Recognition::Signature,
        signed: &[Body],
        signed_text: BODY_ALONE,
        key: KeyForm::Text,
        secret: own_secret(
            &["LINE_CHANNEL_SECRET"],
            "It is the channel secret in the channel's basic settings.",
        ),
        timestamp: None,
        id: NO_ID,
        event_type: type_at(&["events.type"]),
        handshake: None,
        sample_headers: &[],
    },
    Rules {
        word: "notion",
        name: "Notion",
        signatures: &[sha256("x-notion-signature", "sha256=", Hex)],
        recognition: Recognition::Signature,
        signed: &[Body],
        signed_text: BODY_ALONE,
        key: KeyForm::Text,
        secret: own_secret(
            &["NOTION_VERIFICATION_TOKEN", "NOTION_WEBHOOK_SECRET"],
            "It is the verification_token in the body of the first request that Notion \
             sends.",
        ),
        timestamp: None,
        id: repeatable(IdPlace::Body("id")),
        event_type: type_at(&["type"]),
        handshake: None,
        sample_headers: &[],
    },
    Rules {
        word: "razorpay",
        name: "Razorpay",
        signatures: &[sha256("x-razorpay-signature", "", Hex)],
        recognition: Recognition::Signature,
        signed: &[Body],
        signed_text: BODY_ALONE,
        key: KeyForm::Text,
        secret: own_secret(
            &["RAZORPAY_WEBHOOK_SECRET"],
            "It is the secret that you typed in the webhook's settings, \
             and not the API key's secret.",
        ),
        timestamp: None,
        id: repeatable(IdPlace::Headers(&["x-razorpay-event-id"])),
        event_type: type_at(&["event"]),
        handshake: None,
        sample_headers: &[],
    },
];

const STANDARD_SIGNATURE: SignatureHeader =
    SignatureHeader { separator: Some(" "), ..sha256("webhook-signature", "v1,", Base64) };
const STANDARD_PARTS: &[Part] = &[Id, Text("."), Timestamp, Text("."), Body];
const STANDARD_KEY: KeyForm = KeyForm::Decoded { public_prefix: "v1a," };

const HUB_SIGNATURE: SignatureHeader = sha256("x-hub-signature-256", "sha256=", Hex);
const OLD_HUB_SIGNATURE: SignatureHeader = SignatureHeader {
    hash: Hash::Sha1,
    is_optional: true,
    ..sha256("x-hub-signature", "sha1=", Hex)
};

const STANDARD_TEXT: &str = "The id, the timestamp and the body's exact bytes, joined by dots.";
const BODY_ALONE: &str = "The body's exact bytes, with no id and no timestamp.";
const V0_TEXT: &str = "The text v0, the timestamp and the body's exact bytes, joined by colons.";
const PUBLIC_KEY_TEXT: &str =
    "The timestamp, followed by the body's exact bytes. Only the vendor has the private key.";

const NO_ID: IdRules = repeatable(IdPlace::Headers(&[]));

/// A header with one signature.
const fn sha256(name: &'static str, prefix: &'static str, encoding: Encoding) -> SignatureHeader {
    let hash = Hash::Sha256;
    SignatureHeader {
        name,
        other_name: None,
        hash,
        hash_header: None,
        encoding,
        prefix,
        separator: None,
        is_optional: false,
    }
}

const fn own_secret(usual_names: &'static [&'static str], source: &'static str) -> SecretRules {
    SecretRules { is_general: false, prefixes: &[], usual_names, source }
}

const fn unique(place: IdPlace) -> IdRules {
    IdRules { place, is_unique: true }
}

const fn repeatable(place: IdPlace) -> IdRules {
    IdRules { place, is_unique: false }
}

const fn type_at(paths: &'static [&'static str]) -> TypePlace {
    TypePlace::Body { paths, action: None }
}
