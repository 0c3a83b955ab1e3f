//! The deliveries of a GitHub App. They are read as a hook's are, with a token that Creel signs
//! with the app's private key.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::future::BoxFuture;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};
use url::Url;

use super::{DESCRIPTOR as OF_HOOKS, walk};
use crate::{
    domain::{
        Error, ErrorCode, Page, ProviderOptions, Result, Secret, Timestamp, unquote,
        value_in_env_text,
    },
    provider::protocol::{
        Descriptor, Evidence, Failure, Link, OptionName, OwnPaste, Provider, Request, TokenField,
        UrlField, WhenEmpty, parse_named_url,
    },
};

const API: &str = "https://api.github.com";
const HOOK_PATH: &str = "/app/hook";
/// GitHub refuses a token that is dated in its future, or that lasts more than ten minutes.
const BACKDATING: Duration = Duration::from_mins(1);
const LIFETIME: Duration = Duration::from_mins(8);
const KEY_START: &str = "-----BEGIN ";
const KEY_END: &str = "PRIVATE KEY-----";
const ACCESS: &str =
    "Check the app's id, and that the private key is still listed in its settings.";

const DESCRIPTOR: Descriptor = Descriptor {
    name: "GitHub App",
    choice: "GitHub App",
    url: UrlField {
        noun: "base URL",
        placeholder: API,
        help: "Reads the deliveries of the app in --app-id, with its private key. --url is not needed",
        when_empty: WhenEmpty::Default,
        saved_label: Some("Hook"),
        marks: &[],
        evidence: Evidence::Weak,
    },
    token: Some(TokenField {
        noun: "private key",
        placeholder: "The whole text of the .pem file",
        is_a_file: true,
        prefixes: &[],
        evidence: Evidence::Weak,
    }),
    guide: Some(
        "The app's id and its private keys are on its settings page at GitHub. For a Probot app, \
         paste its .env file above.",
    ),
    secret_placeholder: "The app's webhook secret",
    options: &[OptionName::AppId],
    has_hooks: false,
    ..OF_HOOKS
};

pub(in crate::provider) struct GitHubApp;

impl Provider for GitHubApp {
    fn descriptor(&self) -> &'static Descriptor {
        &DESCRIPTOR
    }

    fn read_url(&self, text: &str) -> Result<Url> {
        let text = if text.trim().is_empty() { API } else { text };
        let mut url = parse_named_url("base URL", text)?;
        if matches!(url.host_str(), Some("github.com" | "www.github.com")) {
            return self.read_url(API);
        }
        let path = url.path().trim_end_matches('/');
        url.set_path(&format!("{}{HOOK_PATH}", path.split(HOOK_PATH).next().unwrap_or("")));
        url.set_query(None);
        url.set_fragment(None);
        Ok(url)
    }

    fn check_token(&self, key: &Secret) -> Result<()> {
        sign(key, "", Timestamp(0)).map(drop)
    }

    fn check_options(&self, options: &ProviderOptions) -> Result<()> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '.';
        if options.app_id.as_ref().is_some_and(|id| !id.chars().all(is_allowed)) {
            let next_step = "Copy the App ID or the Client ID from the app's settings page.";
            return Err(Error::invalid("That is not the id of a GitHub App.", next_step));
        }
        Ok(())
    }

    fn account(&self, _: &Secret, options: &ProviderOptions) -> String {
        format!(" {}", options.app_id.as_deref().unwrap_or(""))
    }

    /// Reading acknowledges nothing, and an id that is unknown there is replaced with a time.
    fn checkpoint_after_move(&self, checkpoint: &str) -> Option<String> {
        Some(checkpoint.into())
    }

    /// Takes a key file, or a `.env` file with Probot's names.
    fn read_paste(&self, text: &str) -> Option<OwnPaste> {
        let value = |name: &str| {
            let found = value_in_env_text(text, name);
            found.or_else(|| value_in_env_text(text, &format!("GITHUB_{name}"))).map(unquote)
        };
        let key = pem_in(text).or_else(|| pem_in_base64(value("PRIVATE_KEY")?));
        let has_key = key.is_some() || value("PRIVATE_KEY_PATH").is_some();
        let is_of_probot = has_key || value("WEBHOOK_PROXY_URL").is_some();
        let app_id = value("APP_ID").filter(|_| is_of_probot);
        let is_key_file = key.is_some() && unquote(text).starts_with(KEY_START);
        let protocol = value("GHE_PROTOCOL").unwrap_or("https");
        (app_id.is_some() || is_key_file).then(|| OwnPaste {
            url: value("GHE_HOST").map(|host| format!("{protocol}://{host}/api/v3")),
            token: key,
            signing_secret: value("WEBHOOK_SECRET").map(Into::into),
            app_id: app_id.map(Into::into),
        })
    }

    fn fetch<'a>(
        &'a self,
        link: &'a mut Link,
        request: Request<'a>,
    ) -> BoxFuture<'a, Result<Page, Failure>> {
        Box::pin(async move {
            let signed_at = link.provider_now();
            let is_refused = |failure: &Failure| failure.error.code == ErrorCode::TokenRefused;
            // The computer may have slept since, or the reply has shown that its clock is wrong.
            let is_outdated = |now: Timestamp| !now.is_within(BACKDATING / 2, signed_at);
            let page = match fetch_as_app(link, request).await {
                Err(failure) if is_refused(&failure) && is_outdated(link.provider_now()) => {
                    fetch_as_app(link, request).await
                }
                page => page,
            };
            page.map_err(|mut failure| {
                if matches!(failure.error.code, ErrorCode::TokenRefused | ErrorCode::EndpointGone) {
                    failure.error.next_step = ACCESS.into();
                }
                failure
            })
        })
    }
}

async fn fetch_as_app(link: &mut Link, request: Request<'_>) -> Result<Page, Failure> {
    let app_id = request.options.app_id.as_deref().unwrap_or("");
    let token = &sign(request.token, app_id, link.provider_now())?;
    walk::fetch(link, Request { token, ..request }).await
}

fn sign(key: &Secret, app_id: &str, now: Timestamp) -> Result<Secret> {
    let issuer: Value = app_id.parse::<u64>().map_or(app_id.into(), Into::into);
    let (issued, expires) = ((now - BACKDATING).seconds(), (now + LIFETIME).seconds());
    let claims = json!({ "iss": issuer, "iat": issued, "exp": expires });
    let pem = pem_in(key.expose()).or_else(|| pem_in_base64(key.expose())).unwrap_or_default();
    let token = EncodingKey::from_rsa_pem(pem.as_bytes())
        .and_then(|key| jsonwebtoken::encode(&Header::new(Algorithm::RS256), &claims, &key));
    token.map(|token| Secret::exactly(&token)).map_err(|_| {
        Error::invalid(
            "That is not the private key of a GitHub App.",
            "Give the whole text of the .pem file that GitHub made, from -----BEGIN to the end.",
        )
    })
}

/// Finds a private key in any text. In a variable, its line breaks are often written as `\n`.
fn pem_in(text: &str) -> Option<String> {
    let end = text.rfind(KEY_END)? + KEY_END.len();
    let start = text[..end].rfind(KEY_START)?;
    Some(text[start..end].replace("\\r", "").replace("\\n", "\n"))
}

/// Probot also takes the whole key file in base64.
fn pem_in_base64(text: &str) -> Option<String> {
    pem_in(str::from_utf8(&BASE64_STANDARD.decode(text).ok()?).ok()?)
}
