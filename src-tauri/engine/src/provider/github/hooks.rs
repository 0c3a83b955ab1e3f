//! The hooks that the user can pick from.

use serde::Deserialize;
use url::Url;

use super::{refused, to_api};
use crate::{
    domain::{Error, Hook, Result, Secret, unquote},
    provider::protocol::{Link, parse_named_url},
};

/// Takes `owner/repo`, an organisation's name, or a URL of either.
pub(super) fn hooks_url(text: &str) -> Result<Url> {
    let text = unquote(text).trim_start_matches("github.com/");
    let full =
        if text.contains("://") { text.into() } else { format!("https://github.com/{text}") };
    let mut url = to_api(parse_named_url("repository's URL", &full)?);
    let path = url.path().trim_end_matches('/');
    let owner = path.rsplit_once("/hooks/").map(|(owner, _)| owner).or(path.strip_suffix("/hooks"));
    url.set_path(&format!("{}/hooks", owner.unwrap_or(path)));
    Ok(url)
}

/// Lists the first 100 hooks at the link's URL. That is more than GitHub allows for one event.
pub(super) async fn list_hooks(link: &mut Link, token: &Secret) -> Result<Vec<Hook>> {
    #[derive(Deserialize)]
    struct Listed {
        id: u64,
        active: bool,
        events: Vec<String>,
        config: Config,
    }
    #[derive(Deserialize)]
    struct Config {
        url: Option<String>,
    }

    let mut url = link.url.clone();
    url.set_query(Some("per_page=100"));
    let reply = link.get(url, token, None).await?;
    if reply.status != 200 {
        let message = format!("GitHub listed no hooks ({}).", reply.status_and_message());
        return Err(Error { message, ..refused(&reply).error });
    }
    let listed: Vec<Listed> = serde_json::from_slice(&reply.body)
        .map_err(|_| reply.invalid_page("it is not a list of hooks"))?;
    let hooks = listed.into_iter().map(|Listed { id, active, events, config }| Hook {
        url: format!("{}/{id}", link.url),
        // Only the host is kept, because the rest of the URL often contains a secret.
        target: config.url.and_then(|url| Some(Url::parse(&url).ok()?.host_str()?.to_owned())),
        events,
        active,
    });
    Ok(hooks.collect())
}
