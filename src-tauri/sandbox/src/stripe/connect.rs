//! The connected accounts, and `GET /v1/accounts`.

use axum::{extract::State, http::StatusCode, response::Response};
use serde_json::json;

use super::{Stripe, VENDOR, failure, pretty};
use crate::{
    desk::Call,
    feed::{Failure, Vendor},
    refusal::Refusal,
};

pub(crate) struct Account {
    pub(crate) id: &'static str,
    name: &'static str,
    /// Whose events it has.
    pub(crate) vendor: Vendor,
}

pub(crate) static ACCOUNTS: [Account; 2] = [
    Account {
        id: "acct_1SandboxRods",
        name: "Example Rods",
        vendor: Vendor { name: "stripe-rods", ..VENDOR },
    },
    Account {
        id: "acct_1SandboxReels",
        name: "Example Reels",
        vendor: Vendor { name: "stripe-reels", ..VENDOR },
    },
];

impl Account {
    /// The account that the request is made as, if that is not the platform's own.
    pub(super) fn named_by(call: &Call) -> Result<Option<&'static Self>, Failure> {
        let Some(id) = call.headers.get("stripe-account") else { return Ok(None) };
        ACCOUNTS.iter().find(|account| account.id == id).map(Some).ok_or_else(|| {
            let message = "The key has no access to that account";
            failure(StatusCode::FORBIDDEN, message, json!({ "code": "account_invalid" }))
        })
    }
}

pub(super) async fn list(State(stripe): State<Stripe>, call: Call) -> Result<Response, Refusal> {
    let data = ACCOUNTS.each_ref().map(|Account { id, name, .. }| {
        json!({ "id": id, "object": "account", "business_profile": { "name": name }, "type": "standard" })
    });
    let list = json!({ "object": "list", "data": data, "has_more": false, "url": "/v1/accounts" });
    stripe.answer(call, move |_, _| pretty(&list)).await
}
