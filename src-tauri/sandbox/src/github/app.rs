//! Simulates the deliveries of a GitHub App, which are read with a token that the app signs.

use aws_lc_rs::{
    encoding::AsDer,
    rsa::{KeyPair, KeySize},
    signature::{KeyPair as _, RSA_PKCS1_2048_8192_SHA256, UnparsedPublicKey},
};
use axum::{Router, extract::State, http::StatusCode, response::Response, routing::get};
use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD},
};
use rusqlite::OptionalExtension;
use serde::Deserialize;
use serde_json::Value;

use super::{
    deliveries::{self, Target},
    failure, require_user_agent,
};
use crate::{
    Error,
    desk::Call,
    error::or_panic,
    feed::{Failure, Feed, Table, Vendor},
    refusal::Refusal,
    server::bearer_token,
};

const APP_ID: u64 = 410_001;
const MAX_TOKEN_SECONDS: i64 = 600;
const TARGET: Target = Target {
    url: "https://bot.example/api/github/webhooks",
    hook_id: 512_000_003,
    owner_id: "410001",
    owner_kind: "Integration",
};

pub(crate) const VENDOR: Vendor = Vendor {
    name: "github-app",
    // The key is in the database, so each route checks the token itself.
    authenticate: |call, _| require_user_agent(call),
    ..super::VENDOR
};

#[derive(Clone)]
pub enum GitHubAppApi {}

/// The deliveries of one app. Rotating its token replaces its private key.
pub type GitHubApp = Feed<GitHubAppApi>;

impl GitHubApp {
    /// The API's base.
    pub fn url(&self) -> String {
        self.context().base_url.clone()
    }

    pub fn app_id(&self) -> String {
        APP_ID.to_string()
    }

    /// As the text of a `.pem` file.
    ///
    /// # Panics
    /// If the database fails.
    #[track_caller]
    pub fn private_key(&self) -> String {
        or_panic(self.try_private_key())
    }

    pub(crate) fn try_private_key(&self) -> Result<String, Error> {
        let base64 = BASE64_STANDARD.encode(self.transact(current_key)?);
        let lines = (0..base64.len()).step_by(64).map(|at| &base64[at..base64.len().min(at + 64)]);
        let lines = Vec::from_iter(lines).join("\n");
        Ok(format!("-----BEGIN PRIVATE KEY-----\n{lines}\n-----END PRIVATE KEY-----\n"))
    }
}

pub(crate) fn router(app: GitHubApp) -> Router {
    Router::new()
        .route("/app/hook/deliveries", get(list))
        .route("/app/hook/deliveries/{delivery}", get(retrieve))
        .with_state(app)
}

async fn list(State(app): State<GitHubApp>, call: Call) -> Result<Response, Refusal> {
    let page = |table: &Table, call: &Call| {
        authenticate(table, call)?;
        deliveries::page(table, call)
    };
    app.answer(call, page).await
}

async fn retrieve(State(app): State<GitHubApp>, call: Call) -> Result<Response, Refusal> {
    let delivery = |table: &Table, call: &Call| {
        authenticate(table, call)?;
        deliveries::delivery(table, call, &TARGET)
    };
    app.answer(call, delivery).await
}

#[derive(Deserialize)]
struct Claims {
    iss: Value,
    iat: i64,
    exp: i64,
}

fn authenticate(table: &Table, call: &Call) -> Result<(), Failure> {
    let refuse = |message| Err(failure(StatusCode::UNAUTHORIZED, message));
    let token = bearer_token(&call.headers).unwrap_or_default();
    let now = table.now.timestamp();
    match verified_claims(&token, &current_key(table)?) {
        None => refuse("The token is not a JWT that was signed with the app's key"),
        Some(Claims { iss, .. }) if iss.to_string().trim_matches('"').parse() != Ok(APP_ID) => {
            refuse("The token names another app")
        }
        Some(Claims { iat, exp, .. })
            if iat > now || exp <= now || exp > now + MAX_TOKEN_SECONDS =>
        {
            refuse("The token is not valid at this time")
        }
        Some(_) => Ok(()),
    }
}

fn verified_claims(token: &str, pkcs8: &[u8]) -> Option<Claims> {
    let decode = |part| BASE64_URL_SAFE_NO_PAD.decode(part).ok();
    let (signed, signature) = token.rsplit_once('.')?;
    let key = KeyPair::from_pkcs8(pkcs8).ok()?;
    let public_key = UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, key.public_key());
    public_key.verify(signed.as_bytes(), &decode(signature)?).ok()?;
    serde_json::from_slice(&decode(signed.split_once('.')?.1)?).ok()
}

fn current_key(table: &Table) -> rusqlite::Result<Vec<u8>> {
    let sql =
        "SELECT pkcs8 FROM github_app_keys JOIN feeds USING (token_version) WHERE vendor = ?1";
    if let Some(key) = table.db.query_row(sql, [VENDOR.name], |row| row.get(0)).optional()? {
        return Ok(key);
    }
    let key = KeyPair::generate(KeySize::Rsa2048).and_then(|key| key.as_der());
    let key = key.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
    let sql = "INSERT INTO github_app_keys SELECT token_version, ?2 FROM feeds WHERE vendor = ?1";
    table.db.execute(sql, (VENDOR.name, key.as_ref()))?;
    Ok(key.as_ref().into())
}
