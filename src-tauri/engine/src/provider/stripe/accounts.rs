//! The connected accounts that the user can pick from.

use serde::Deserialize;

use crate::{
    domain::{Choice, Result, Secret},
    provider::protocol::{Link, url_under},
};

/// Lists the newest 100, which is the most that one read gives.
pub(super) async fn list(link: &mut Link, token: &Secret) -> Result<Vec<Choice>> {
    #[derive(Deserialize)]
    struct List {
        data: Vec<Account>,
    }
    #[derive(Deserialize)]
    struct Account {
        id: String,
        business_profile: Option<Profile>,
    }
    #[derive(Deserialize)]
    struct Profile {
        name: Option<String>,
    }

    let url = url_under(&link.url, &["v1", "accounts"], &[("limit", Some("100"))])?;
    let next_step = "Use a key that can read connected accounts, or type their ids.";
    let List { data } =
        link.get(url, token, None).await?.list_of("connected accounts", next_step)?;
    let choices = data.into_iter().map(|Account { id, business_profile }| Choice {
        id,
        name: business_profile.and_then(|profile| profile.name),
    });
    Ok(choices.collect())
}
