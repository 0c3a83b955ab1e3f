//! `GET …/hooks` and `GET …/hooks/{id}`

use axum::{extract::State, response::Response};
use serde_json::{Value, json};

use super::{GitHub, not_found};
use crate::{
    desk::Call,
    feed::{Failure, Table, ok},
    refusal::Refusal,
};

pub(super) const REPO_HOOKS: &str = "/repos/tackle-shop/storefront/hooks";
pub(super) const ORG_HOOKS: &str = "/orgs/tackle-shop/hooks";
const CREATED_AT: &str = "2026-01-05T09:00:00Z";

pub(super) struct Hook {
    pub(super) id: u64,
    pub(super) target: &'static str,
    /// An inactive hook has no deliveries.
    pub(super) active: bool,
    events: &'static [&'static str],
}

pub(super) const HOOKS: [Hook; 2] = [
    Hook { id: 512_000_001, target: "https://shop.example/github", active: true, events: &["*"] },
    Hook { id: 512_000_002, target: "https://ci.example/push", active: false, events: &["push"] },
];

/// Whose hooks a path names.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Repository,
    Organization,
}

impl Owner {
    /// With the segments that follow `hooks`.
    fn named_by(call: &Call) -> Result<(Self, impl Iterator<Item = &str>), Failure> {
        [Self::Repository, Self::Organization]
            .into_iter()
            .find_map(|owner| Some((owner, call.uri.path().strip_prefix(owner.hooks_path())?)))
            .map(|(owner, rest)| (owner, rest.split('/').skip(1)))
            .ok_or_else(not_found)
    }

    fn hooks_path(self) -> &'static str {
        match self {
            Self::Repository => REPO_HOOKS,
            Self::Organization => ORG_HOOKS,
        }
    }

    pub(super) fn kind(self) -> &'static str {
        match self {
            Self::Repository => "Repository",
            Self::Organization => "Organization",
        }
    }
}

impl Hook {
    pub(super) fn named_by(call: &Call) -> Result<(Owner, &'static Self), Failure> {
        let (owner, mut segments) = Owner::named_by(call)?;
        let id = segments.next().and_then(|id| id.parse().ok());
        Ok((owner, HOOKS.iter().find(|hook| Some(hook.id) == id).ok_or_else(not_found)?))
    }

    fn render(&self, table: &Table, owner: Owner) -> Value {
        let url = format!("{}{}/{}", table.context.base_url, owner.hooks_path(), self.id);
        let mut hook = json!({
            "type": owner.kind(),
            "id": self.id,
            "name": "web",
            "active": self.active,
            "events": self.events,
            "config": { "content_type": "json", "insecure_ssl": "0", "url": self.target },
            "created_at": CREATED_AT,
            "updated_at": CREATED_AT,
            "url": url,
            "ping_url": format!("{url}/pings"),
            "deliveries_url": format!("{url}/deliveries"),
        });
        if let Owner::Repository = owner {
            hook["test_url"] = format!("{url}/test").into();
            hook["last_response"] = json!({ "code": null, "status": null, "message": null });
        }
        hook
    }
}

pub(super) async fn list(State(github): State<GitHub>, call: Call) -> Result<Response, Refusal> {
    github
        .answer(call, |table, call| {
            let (owner, _) = Owner::named_by(call)?;
            ok(&HOOKS.map(|hook| hook.render(table, owner)))
        })
        .await
}

pub(super) async fn retrieve(
    State(github): State<GitHub>,
    call: Call,
) -> Result<Response, Refusal> {
    github
        .answer(call, |table, call| {
            let (owner, hook) = Hook::named_by(call)?;
            ok(&hook.render(table, owner))
        })
        .await
}
