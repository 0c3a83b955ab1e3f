use std::collections::HashSet;

use serde::de::DeserializeOwned;
use url::Url;

use super::LocalCopy;
use crate::domain::{Error, ProviderOptions, Result, Secret, Start};

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) url: &'a Url,
    pub(crate) token: &'a Secret,
    pub(crate) options: &'a ProviderOptions,
    /// What is stored of the endpoint. `None` when the page will not be stored.
    pub(crate) local_copy: Option<&'a dyn LocalCopy>,
    /// Opaque to all but the provider that gave it.
    pub(crate) checkpoint: Option<&'a str>,
    pub(crate) start: Start,
    pub(crate) limit: u32,
}

impl Request<'_> {
    /// A trial only tests the connection, and must change nothing at the provider.
    pub(crate) fn is_trial(&self) -> bool {
        self.local_copy.is_none()
    }

    /// Those of `ids` that Creel has already pulled, even if their events were deleted since.
    pub(crate) async fn pulled_among(&self, ids: Vec<String>) -> Result<HashSet<String>> {
        match self.local_copy {
            Some(local_copy) if !ids.is_empty() => local_copy.pulled_among(ids).await,
            _ => Ok(HashSet::new()),
        }
    }

    pub(crate) fn position<T: DeserializeOwned + Default>(&self) -> T {
        read_checkpoint(self.checkpoint)
    }

    /// As [`url_under`], for the endpoint's URL.
    pub(crate) fn url(&self, segments: &[&str], query: &[(&str, Option<&str>)]) -> Result<Url> {
        url_under(self.url, segments, query)
    }
}

/// Reads a checkpoint that is JSON, or gives a fresh one.
pub(crate) fn read_checkpoint<T: DeserializeOwned + Default>(checkpoint: Option<&str>) -> T {
    checkpoint.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
}

/// Returns `base` with more segments, and with those parameters that have a value.
pub(crate) fn url_under(
    base: &Url,
    segments: &[&str],
    query: &[(&str, Option<&str>)],
) -> Result<Url> {
    let mut url = base.clone();
    url.path_segments_mut()
        .map_err(|()| Error::internal("a URL has no path"))?
        .pop_if_empty()
        .extend(segments);
    for (name, value) in query {
        if let Some(value) = value {
            url.query_pairs_mut().append_pair(name, value);
        }
    }
    Ok(url)
}
