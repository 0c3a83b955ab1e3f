//! Svix's configuration tokens, and the request that creates a polling endpoint for a new one.
//!
//! An `auto_v1_` token names an endpoint. An `auto_v2_` token names a subscription, which names its
//! endpoint once it has one.

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::{CONSUMER, LEASE_PATH, refused};
use crate::{
    domain::{Error, ErrorCode, Result, signature::Arrival},
    provider::protocol::{Failure, Link, Remedy, Reply, Request, Unpacked},
};

pub(super) const PATH: &str = "/autoconfig/";

/// The URL, the token and the secret in a configuration token. `None` for any other text.
pub(super) fn unpack(token: &str) -> Option<Result<Unpacked>> {
    #[derive(Deserialize)]
    struct Packed {
        aid: String,
        #[serde(alias = "sid")]
        eid: String,
        surl: String,
        esec: String,
        tok: String,
    }
    let versions = [("auto_v1_", LEASE_PATH), ("auto_v2_", PATH)];
    let (prefix, path) = versions.into_iter().find(|(prefix, _)| token.starts_with(prefix))?;
    // The SDK takes either alphabet.
    let encoded = token[prefix.len()..].replace('-', "+").replace('_', "/");
    let json = BASE64_STANDARD_NO_PAD.decode(encoded.trim_end_matches('=')).unwrap_or_default();
    Some(match serde_json::from_slice(&json) {
        Ok(Packed { aid, eid, surl, esec, tok }) => {
            let url = format!("{}/api/v1/app/{aid}{path}{eid}", surl.trim_end_matches('/'));
            Ok(Unpacked { url, token: tok, signing_secret: Some(esec) })
        }
        Err(_) => Err(Error::invalid(
            format!("That {prefix} token cannot be read."),
            "Copy the whole token again, with no other text.",
        )),
    })
}

pub(super) fn is_subscription(url: &Url) -> bool {
    url.path().contains(PATH)
}

/// The id of the subscription's polling endpoint. It creates one if there is none, but not in a trial.
pub(super) async fn find_sink(
    link: &mut Link,
    request: Request<'_>,
) -> Result<(Option<String>, Arrival), Failure> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Subscription {
        dest_id: Option<String>,
        endp_id: Option<String>,
    }
    #[derive(Deserialize)]
    struct Destination {
        id: String,
    }

    let reply = link.get(request.url.clone(), request.token, None).await?;
    match parse(&reply, "it is not a subscription")? {
        Subscription { dest_id: Some(sink), .. } => Ok((Some(sink), reply.arrival)),
        Subscription { endp_id: Some(_), .. } => Err(is_pushed_elsewhere()),
        _ if request.is_trial() => Ok((None, reply.arrival)),
        _ => {
            let (url, body) =
                (request.url(&["destination"], &[])?, json!({ "type": "pollingEndpoint" }));
            let reply = link.send_json(Method::PUT, url, request.token, &body).await?;
            let Destination { id } = parse(&reply, "it is not a destination")?;
            Ok((Some(id), reply.arrival))
        }
    }
}

/// The URL to poll, up to the consumer id.
pub(super) fn lease_url(subscription: &Url, sink: &str) -> Result<Url> {
    in_application(subscription, PATH, &[LEASE_PATH, sink, CONSUMER])
}

/// Asks Svix to make the request's endpoint a polling one, and says whether it did. Only the key
/// from an `auto_v1_` token may do that.
pub(super) async fn subscribe_endpoint(
    link: &mut Link,
    request: Request<'_>,
) -> Result<bool, Failure> {
    let id = request.url.path().trim_end_matches(CONSUMER).rsplit('/').next().unwrap_or("");
    let url = in_application(request.url, LEASE_PATH, &["endpoint", id, "auto-config"])?;
    let body = json!({ "sink": { "type": "poller", "config": {} } });
    let reply = link.send_json(Method::PUT, url, request.token, &body).await?;
    match reply.status {
        429 | 500.. => Err(refused(&reply)),
        status => Ok((200..300).contains(&status)),
    }
}

/// For a connection test, which must not subscribe.
pub(super) fn refused_before_subscribing(reply: &Reply) -> Failure {
    let mut failure = refused(reply);
    failure.error.next_step = "If it is from a new auto_v1_ token, add the endpoint: Creel makes \
                               it a polling endpoint at the first poll. Otherwise check the URL."
        .into();
    failure
}

/// `url` with `segments` in place of its path from `part` on.
fn in_application(url: &Url, part: &str, segments: &[&str]) -> Result<Url> {
    let mut new = url.clone();
    new.set_path(url.path().rsplit_once(part).map_or("", |(application, _)| application));
    let mut path = new.path_segments_mut().map_err(|()| Error::internal("a URL has no path"))?;
    path.extend(segments.iter().map(|segment| segment.trim_matches('/')));
    drop(path);
    Ok(new)
}

fn parse<'a, T: Deserialize<'a>>(reply: &'a Reply, why_not: &str) -> Result<T, Failure> {
    if !(200..300).contains(&reply.status) {
        return Err(refused(reply));
    }
    serde_json::from_slice(&reply.body).map_err(|_| reply.invalid_page(why_not))
}

fn is_pushed_elsewhere() -> Failure {
    let error = Error::new(
        ErrorCode::Refused,
        "This Svix token belongs to an endpoint that Svix pushes messages to, so Creel has not \
         changed it.",
        "Create another token for Creel in the webhook portal.",
    );
    Failure { error, remedy: Remedy::Halt }
}
