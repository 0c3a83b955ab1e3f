//! The switches of Svix, Stripe, GitHub and the mailboxes.

use std::collections::BTreeMap;

use axum::{
    Json, Router,
    extract::{Path, Query, State, rejection::QueryRejection},
    http::StatusCode,
    routing::{MethodRouter, get, patch, post},
};
use chrono::TimeDelta;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};

use super::{Injection, Parsed, Reply, invalid_header};
use crate::{
    Feed, GitHub, GitHubApp, Hookdeck, Letter, MailboxApi, Published, Stripe, Svix, SvixPlay,
    github::is_repository_name,
    refusal::{Refusal, off_runtime},
    stripe::connect::ACCOUNTS,
    vendors::Vendors,
};

pub(super) fn router(vendors: Vendors) -> Router {
    let Vendors { svix, stripe, github, github_app, svix_play, hookdeck, .. } = vendors;
    let svix = common("svix", get(inspect_svix))
        .route("/sandbox/svix/forget-iterators", post(forget_iterators))
        .route("/sandbox/svix/unsubscribe", post(unsubscribe))
        .with_state(svix);
    let github = common("github", get(inspect_github))
        .route("/sandbox/github/events/{guid}/redeliver", post(redeliver))
        .route("/sandbox/github/repository", patch(change_repository))
        .with_state(github);
    let mut stripe = common("stripe", get(inspect_stripe))
        .route("/sandbox/stripe/account", patch(change_stripe_account))
        .with_state(stripe);
    for (name, list) in vendors.stripe_accounts.into_iter().chain([("thin", vendors.stripe_thin)]) {
        let events = post(publish).delete(purge).with_state(list);
        stripe = stripe.route(&format!("/sandbox/stripe/{name}/events"), events);
    }
    svix.merge(github)
        .merge(stripe)
        .merge(common("github-app", get(inspect_github_app)).with_state(github_app))
        .merge(mailbox("svix-play", get(inspect_svix_play)).with_state(svix_play))
        .merge(mailbox("hookdeck", get(inspect_hookdeck)).with_state(hookdeck))
}

fn mailbox<Api>(name: &str, inspect: MethodRouter<Feed<Api>>) -> Router<Feed<Api>>
where
    Api: MailboxApi + Clone + Send + Sync + 'static,
{
    common(name, inspect).route(&format!("/sandbox/{name}/requests"), post(receive))
}

fn common<Api>(name: &str, inspect: MethodRouter<Feed<Api>>) -> Router<Feed<Api>>
where
    Api: Clone + Send + Sync + 'static,
{
    Router::new()
        .route(&format!("/sandbox/{name}"), inspect.patch(adjust))
        .route(&format!("/sandbox/{name}/events"), post(publish).delete(purge))
        .route(&format!("/sandbox/{name}/faults"), post(inject))
        .route(&format!("/sandbox/{name}/rotate-token"), post(rotate_token))
}

fn described<Api>(feed: &Feed<Api>, mut fields: Value) -> Reply {
    if fields["token"].is_null() {
        fields["token"] = feed.token().into();
    }
    fields["signing_secret"] = feed.signing_secret().into();
    fields["requests"] = json!(feed.requests());
    Ok(Json(fields))
}

async fn inspect_svix(State(svix): State<Svix>) -> Reply {
    let mut consumers = BTreeMap::new();
    for id in svix.try_consumers()? {
        consumers.insert(id.clone(), svix.try_committed(&id)?);
    }
    let fields = json!({
        "iterator_url": svix.iterator_url(),
        "lease_url": svix.lease_url(),
        "auto_config_token": svix.auto_config_token(),
        "auto_config_v2_token": svix.auto_config_v2_token(),
        "consumers": consumers,
    });
    described(&svix, fields)
}

async fn inspect_stripe(State(stripe): State<Stripe>) -> Reply {
    described(
        &stripe,
        json!({ "url": stripe.url(), "accounts": ACCOUNTS.each_ref().map(|it| it.id) }),
    )
}

async fn inspect_github_app(State(app): State<GitHubApp>) -> Reply {
    off_runtime(move || {
        let key = app.try_private_key()?;
        described(&app, json!({ "url": app.url(), "app_id": app.app_id(), "token": key }))
    })
    .await
}

async fn inspect_svix_play(State(play): State<SvixPlay>) -> Reply {
    described(&play, json!({ "url": play.url(), "public_url": play.public_url() }))
}

async fn inspect_hookdeck(State(hookdeck): State<Hookdeck>) -> Reply {
    let (url, source, public_url) = (hookdeck.url(), hookdeck.source_id(), hookdeck.public_url());
    described(&hookdeck, json!({ "url": url, "source": source, "public_url": public_url }))
}

async fn inspect_github(State(github): State<GitHub>) -> Reply {
    let fields = json!({
        "hook_url": github.hook_url(),
        "org_hook_url": github.org_hook_url(),
        "hooks_url": github.hooks_url(),
    });
    described(&github, fields)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Adjustments {
    #[serde(default, deserialize_with = "super::present_even_if_null")]
    rate_limit: Option<Option<u32>>,
}

async fn adjust<Api>(State(feed): State<Feed<Api>>, Parsed(wanted): Parsed<Adjustments>) -> Reply {
    if let Some(requests_a_minute) = wanted.rate_limit {
        feed.set_rate_limit(requests_a_minute);
    }
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lateness {
    /// In seconds.
    late_by: Option<u32>,
}

async fn publish<Api: Send + 'static>(
    State(feed): State<Feed<Api>>,
    lateness: Result<Query<Lateness>, QueryRejection>,
    Parsed(mut events): Parsed<Vec<Published>>,
) -> Reply {
    let lateness = lateness.map_err(|rejection| Refusal::bad_request(rejection.body_text()))?;
    if let Some(seconds) = lateness.late_by {
        feed.backdate(&mut events, TimeDelta::seconds(seconds.into()));
    }
    off_runtime(move || {
        for event in &events {
            serde_json::from_str::<IgnoredAny>(&event.payload)
                .map_err(|error| Refusal::bad_request(format!("A payload is not JSON: {error}")))?;
        }
        Ok(Json(json!({ "ids": feed.try_publish(&events)? })))
    })
    .await
}

async fn receive<Api: MailboxApi + Send + 'static>(
    State(mailbox): State<Feed<Api>>,
    Parsed(letters): Parsed<Vec<Letter>>,
) -> Reply {
    off_runtime(move || Ok(Json(json!({ "ids": mailbox.try_receive(&letters)? })))).await
}

async fn purge<Api>(State(feed): State<Feed<Api>>) -> Reply {
    feed.try_purge()?;
    Ok(Json(json!({})))
}

async fn inject<Api>(State(feed): State<Feed<Api>>, Parsed(injection): Parsed<Injection>) -> Reply {
    feed.try_inject(injection.fault, injection.times.unwrap_or(1)).map_err(invalid_header)?;
    Ok(Json(json!({})))
}

async fn rotate_token<Api>(State(feed): State<Feed<Api>>) -> Reply {
    Ok(Json(json!({ "token": feed.try_rotate_token()? })))
}

async fn forget_iterators(State(svix): State<Svix>) -> Reply {
    svix.try_forget_iterators()?;
    Ok(Json(json!({})))
}

async fn unsubscribe(State(svix): State<Svix>) -> Reply {
    svix.try_unsubscribe()?;
    Ok(Json(json!({})))
}

async fn redeliver(State(github): State<GitHub>, Path(guid): Path<String>) -> Reply {
    if !github.try_redeliver(&guid)? {
        return Err(Refusal::new(StatusCode::NOT_FOUND, "No kept delivery has that guid"));
    }
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AccountChanges {
    api_version: String,
}

async fn change_stripe_account(
    State(stripe): State<Stripe>,
    Parsed(changes): Parsed<AccountChanges>,
) -> Reply {
    stripe.try_set_api_version(&changes.api_version)?;
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RepositoryChanges {
    name: Option<String>,
    sends_forms: Option<bool>,
}

async fn change_repository(
    State(github): State<GitHub>,
    Parsed(RepositoryChanges { name, sends_forms }): Parsed<RepositoryChanges>,
) -> Reply {
    if let Some(name) = name {
        if !is_repository_name(&name) {
            return Err(Refusal::bad_request("A name has only letters, digits, ., _ and -"));
        }
        github.try_rename_repository(&name)?;
    }
    if let Some(sends_forms) = sends_forms {
        github.try_set_sends_forms(sends_forms)?;
    }
    Ok(Json(json!({})))
}
