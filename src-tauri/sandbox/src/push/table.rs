//! What each vendor sends.
//!
//! The texts are templates. `$uuid`, `$hex` and `$number` are new for each request. `$seconds`,
//! `$millis` and `$time` are its time. `$url`, `$body` and `$fields` (a form's sorted names and
//! values) are its parts, and `$signature` is made from `signed`.

use super::signer::Signer::{self, Base64Sha1, Base64Sha256, Ecdsa, Ed25519, HexSha256, Token};

pub(super) struct Row {
    pub(super) name: &'static str,
    pub(super) signer: Signer,
    pub(super) signed: &'static str,
    pub(super) headers: &'static [(&'static str, &'static str)],
    pub(super) content_type: &'static str,
    pub(super) body: &'static str,
}

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";

pub(super) static ROWS: [Row; 16] = [
    Row {
        name: "shopify",
        signer: Base64Sha256,
        signed: "$body",
        headers: &[
            ("x-shopify-hmac-sha256", "$signature"),
            ("x-shopify-topic", "orders/create"),
            ("x-shopify-webhook-id", "$uuid"),
            ("x-shopify-shop-domain", "tackle-shop.myshopify.com"),
            ("x-shopify-api-version", "2026-01"),
        ],
        content_type: JSON,
        body: r#"{"id":$number,"created_at":"$time","email":"isla@example.com","currency":"EUR","total_price":"64.00","line_items":[{"sku":"CRL-WIL","title":"Willow creel","quantity":1,"price":"64.00"}]}"#,
    },
    Row {
        name: "slack",
        signer: HexSha256,
        signed: "v0:$seconds:$body",
        headers: &[
            ("x-slack-signature", "v0=$signature"),
            ("x-slack-request-timestamp", "$seconds"),
        ],
        content_type: FORM,
        body: "team_id=T0TACKLE&channel_id=C0ORDERS&user_id=U0ISLA&user_name=isla\
               &command=%2Fstock&text=willow+creel&trigger_id=$number.$hex",
    },
    Row {
        name: "twilio",
        signer: Base64Sha1,
        signed: "$url$fields",
        headers: &[("x-twilio-signature", "$signature"), ("i-twilio-idempotency-token", "$uuid")],
        content_type: FORM,
        body: "MessageSid=SM$hex&MessageStatus=received&From=%2B15555550123&To=%2B15555550100\
               &Body=Has+my+order+shipped%3F&NumMedia=0&ApiVersion=2010-04-01",
    },
    Row {
        name: "paddle",
        signer: HexSha256,
        signed: "$seconds:$body",
        headers: &[("paddle-signature", "ts=$seconds;h1=$signature")],
        content_type: JSON,
        body: r#"{"event_id":"evt_$hex","event_type":"transaction.completed","occurred_at":"$time","data":{"id":"txn_$number","status":"completed","currency_code":"EUR","details":{"totals":{"total":"18900"}}}}"#,
    },
    Row {
        name: "linear",
        signer: HexSha256,
        signed: "$body",
        headers: &[("linear-signature", "$signature"), ("linear-delivery", "$uuid")],
        content_type: JSON,
        body: r#"{"action":"create","type":"Issue","createdAt":"$time","data":{"identifier":"SHOP-42","title":"Restock the dry flies","priority":2},"webhookTimestamp":$millis}"#,
    },
    Row {
        name: "gitlab",
        signer: Token,
        signed: "",
        headers: &[
            ("x-gitlab-token", "$signature"),
            ("x-gitlab-event", "Pipeline Hook"),
            ("idempotency-key", "$uuid"),
        ],
        content_type: JSON,
        body: r#"{"object_kind":"pipeline","object_attributes":{"id":$number,"ref":"main","status":"success","finished_at":"$time"},"project":{"path_with_namespace":"tackle-shop/storefront"}}"#,
    },
    Row {
        name: "square",
        signer: Base64Sha256,
        signed: "$url$body",
        headers: &[("x-square-hmacsha256-signature", "$signature")],
        content_type: JSON,
        body: r#"{"merchant_id":"ML0TACKLE","type":"payment.created","event_id":"$uuid","created_at":"$time","data":{"type":"payment","id":"$hex","object":{"payment":{"status":"APPROVED","amount_money":{"amount":4250,"currency":"EUR"}}}}}"#,
    },
    Row {
        name: "hubspot",
        signer: Base64Sha256,
        signed: "POST$url$body$millis",
        headers: &[
            ("x-hubspot-signature-v3", "$signature"),
            ("x-hubspot-request-timestamp", "$millis"),
        ],
        content_type: JSON,
        body: r#"[{"eventId":$number,"subscriptionType":"contact.creation","portalId":62515,"objectId":1246978,"occurredAt":$millis,"attemptNumber":0}]"#,
    },
    Row {
        name: "zoom",
        signer: HexSha256,
        signed: "v0:$seconds:$body",
        headers: &[
            ("x-zm-signature", "v0=$signature"),
            ("x-zm-request-timestamp", "$seconds"),
            ("x-zm-trackingid", "$uuid"),
        ],
        content_type: JSON,
        body: r#"{"event":"meeting.started","event_ts":$millis,"payload":{"object":{"id":"$number","topic":"Fly tying for beginners","start_time":"$time"}}}"#,
    },
    Row {
        name: "sendgrid",
        signer: Ecdsa,
        signed: "$seconds$body",
        headers: &[
            ("x-twilio-email-event-webhook-signature", "$signature"),
            ("x-twilio-email-event-webhook-timestamp", "$seconds"),
        ],
        content_type: JSON,
        body: r#"[{"event":"delivered","email":"mateo@example.com","timestamp":$seconds,"sg_event_id":"$hex","response":"250 OK"}]"#,
    },
    Row {
        name: "discord",
        signer: Ed25519,
        signed: "$seconds$body",
        headers: &[("x-signature-ed25519", "$signature"), ("x-signature-timestamp", "$seconds")],
        content_type: JSON,
        body: r#"{"type":2,"id":"$number","token":"$hex","version":1,"data":{"type":1,"name":"stock"},"user":{"username":"farid"}}"#,
    },
    Row {
        name: "meta",
        signer: HexSha256,
        signed: "$body",
        headers: &[("x-hub-signature-256", "sha256=$signature")],
        content_type: JSON,
        body: r#"{"object":"page","entry":[{"id":"104729","time":$millis,"messaging":[{"sender":{"id":"$number"},"message":{"mid":"m_$hex","text":"Are you open on Sunday?"}}]}]}"#,
    },
    Row {
        name: "workos",
        signer: HexSha256,
        signed: "$millis.$body",
        headers: &[("workos-signature", "t=$millis, v1=$signature")],
        content_type: JSON,
        body: r#"{"id":"event_$hex","event":"user.created","created_at":"$time","data":{"object":"user","id":"user_$number","email":"hana@example.com"}}"#,
    },
    Row {
        name: "line",
        signer: Base64Sha256,
        signed: "$body",
        headers: &[("x-line-signature", "$signature")],
        content_type: JSON,
        body: r#"{"destination":"U0tackle","events":[{"type":"message","timestamp":$millis,"replyToken":"$hex","message":{"type":"text","id":"$number","text":"こんにちは"}}]}"#,
    },
    Row {
        name: "notion",
        signer: HexSha256,
        signed: "$body",
        headers: &[("x-notion-signature", "sha256=$signature")],
        content_type: JSON,
        body: r#"{"id":"$uuid","type":"page.created","timestamp":"$time","workspace_name":"Tackle Shop","entity":{"type":"page","id":"$hex"},"attempt_number":1}"#,
    },
    Row {
        name: "razorpay",
        signer: HexSha256,
        signed: "$body",
        headers: &[("x-razorpay-signature", "$signature"), ("x-razorpay-event-id", "$hex")],
        content_type: JSON,
        body: r#"{"entity":"event","event":"payment.captured","contains":["payment"],"payload":{"payment":{"entity":{"id":"pay_$number","amount":280000,"currency":"INR","status":"captured"}}},"created_at":$seconds}"#,
    },
];
