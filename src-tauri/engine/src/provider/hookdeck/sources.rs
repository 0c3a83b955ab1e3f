//! A project's sources, and their public URLs.

use serde::Deserialize;

use super::{ACCESS, NAME};
use crate::{
    domain::{Choice, Error, ErrorCode, ProviderOptions, Result, Secret},
    provider::protocol::{Failure, Link, refusal, url_under},
};

#[derive(Deserialize)]
struct Listed {
    id: String,
    name: String,
    url: String,
    disabled_at: Option<String>,
}

/// Lists the first 255, which is the most that one request gives.
pub(super) async fn list(link: &mut Link, token: &Secret) -> Result<Vec<Choice>> {
    #[derive(Deserialize)]
    struct List {
        models: Vec<Listed>,
    }

    let url = url_under(&link.url, &["sources"], &[("limit", Some("255"))])?;
    let reply = link.get(url, token, None).await?;
    let List { models } = reply.list_of("sources", ACCESS)?;
    let choices = models.into_iter().map(|Listed { id, name, disabled_at, .. }| Choice {
        id,
        name: Some(if disabled_at.is_some() { format!("{name} (disabled)") } else { name }),
    });
    Ok(choices.collect())
}

/// The URL that vendors send to. `None` if Hookdeck does not know the source.
pub(super) async fn url(
    link: &mut Link,
    token: &Secret,
    options: &ProviderOptions,
) -> Result<Option<String>, Failure> {
    let url = url_under(&link.url, &["sources", options.source.as_deref().unwrap_or("")], &[])?;
    let reply = link.get(url, token, None).await?;
    match (reply.status, serde_json::from_slice(&reply.body)) {
        (200, Ok(Listed { url, .. })) => Ok(Some(url)),
        (200, Err(_)) => Err(reply.invalid_page("it is not a source")),
        (404 | 410, _) => Ok(None),
        _ => Err(refusal::for_status(NAME, &reply, ACCESS)),
    }
}

pub(super) fn unknown(options: &ProviderOptions) -> Error {
    let id = options.source.as_deref().unwrap_or("");
    Error::new(
        ErrorCode::EndpointGone,
        format!("Hookdeck does not know the source {id}, so no new request will come from it."),
        "Check the source's id, and that the API key is of the same project.",
    )
}
