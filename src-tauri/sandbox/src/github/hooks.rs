//! `GET …/hooks` and `GET …/hooks/{id}`

use axum::{extract::State, response::Response};
use serde_json::{Value, json};

use super::{GitHub, not_found, owner::Owner};
use crate::{
    desk::Call,
    feed::{Failure, Table, ok},
    refusal::Refusal,
};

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

impl Hook {
    pub(super) fn named_by(table: &Table, call: &Call) -> Result<(Owner, &'static Self), Failure> {
        let (owner, segments) = Owner::named_by(table, call)?;
        let id = segments.first().and_then(|id| id.parse().ok());
        Ok((owner, HOOKS.iter().find(|hook| Some(hook.id) == id).ok_or_else(not_found)?))
    }

    fn render(&self, table: &Table, owner: Owner) -> rusqlite::Result<Value> {
        let url = format!("{}/{}", owner.hooks_url(table)?, self.id);
        let content_type = if sends_forms(table)? { "form" } else { "json" };
        let mut hook = json!({
            "type": owner.kind(),
            "id": self.id,
            "name": "web",
            "active": self.active,
            "events": self.events,
            "config": { "content_type": content_type, "insecure_ssl": "0", "url": self.target },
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
        Ok(hook)
    }
}

pub(super) fn sends_forms(table: &Table) -> rusqlite::Result<bool> {
    table.db.query_row("SELECT sends_forms FROM github", [], |row| row.get(0))
}

pub(super) async fn list(State(github): State<GitHub>, call: Call) -> Result<Response, Refusal> {
    github
        .answer(call, |table, call| {
            let (owner, _) = Owner::named_by(table, call)?;
            let hooks = HOOKS.iter().map(|hook| hook.render(table, owner));
            ok(&hooks.collect::<Result<Vec<_>, _>>()?)
        })
        .await
}

pub(super) async fn retrieve(
    State(github): State<GitHub>,
    call: Call,
) -> Result<Response, Refusal> {
    github
        .answer(call, |table, call| {
            let (owner, hook) = Hook::named_by(table, call)?;
            ok(&hook.render(table, owner)?)
        })
        .await
}
