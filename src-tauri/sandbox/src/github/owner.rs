//! The repository and the organisation that own the hooks, and the paths that lead to them.

use axum::http::StatusCode;
use rusqlite::Result;
use serde_json::json;

use super::{DOCUMENTATION_URL, not_found};
use crate::{
    desk::Call,
    feed::{Failure, Table},
};

pub(super) const ORGANIZATION: &str = "tackle-shop";
pub(super) const REPOSITORY_ID: &str = "870000001";
pub(super) const ORGANIZATION_ID: &str = "190000001";

/// Whose hooks a path names.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Repository,
    Organization,
}

impl Owner {
    /// Also returns the segments that follow `hooks`. A former name of the repository is redirected.
    pub(super) fn named_by<'a>(
        table: &Table,
        call: &'a Call,
    ) -> Result<(Self, Vec<&'a str>), Failure> {
        let segments: Vec<_> = call.uri.path().split('/').skip(1).collect();
        match segments.as_slice() {
            ["orgs", ORGANIZATION, "hooks", rest @ ..] => Ok((Self::Organization, rest.into())),
            ["repositories", REPOSITORY_ID, "hooks", rest @ ..] => {
                Ok((Self::Repository, rest.into()))
            }
            ["repos", ORGANIZATION, name, "hooks", rest @ ..] if *name == repository(table)? => {
                Ok((Self::Repository, rest.into()))
            }
            ["repos", ORGANIZATION, name, rest @ ..] if is_former_name(table, name)? => {
                let query = call.uri.query().map(|query| format!("?{query}")).unwrap_or_default();
                let (base, rest) = (&table.context.base_url, rest.join("/"));
                Err(moved(&format!("{base}/repositories/{REPOSITORY_ID}/{rest}{query}")))
            }
            _ => Err(not_found()),
        }
    }

    pub(super) fn hooks_url(self, table: &Table) -> Result<String> {
        let base = &table.context.base_url;
        Ok(match self {
            Self::Repository => format!("{base}/repos/{ORGANIZATION}/{}/hooks", repository(table)?),
            Self::Organization => format!("{base}/orgs/{ORGANIZATION}/hooks"),
        })
    }

    pub(super) fn id(self) -> &'static str {
        match self {
            Self::Repository => REPOSITORY_ID,
            Self::Organization => ORGANIZATION_ID,
        }
    }

    pub(super) fn kind(self) -> &'static str {
        match self {
            Self::Repository => "Repository",
            Self::Organization => "Organization",
        }
    }
}

pub(crate) fn is_repository_name(name: &str) -> bool {
    name.chars().any(|c| c != '.')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

pub(super) fn rename_repository(table: &Table, name: &str) -> Result<()> {
    let keep_old = "INSERT OR IGNORE INTO github_former_names SELECT repository FROM github";
    table.db.execute(keep_old, [])?;
    table.db.execute("UPDATE github SET repository = ?1", [name]).map(drop)
}

pub(super) fn repository(table: &Table) -> Result<String> {
    table.db.query_row("SELECT repository FROM github", [], |row| row.get(0))
}

fn is_former_name(table: &Table, name: &str) -> Result<bool> {
    table.db.prepare("SELECT 1 FROM github_former_names WHERE repository = ?1")?.exists([name])
}

fn moved(url: &str) -> Failure {
    let body = json!({
        "message": "Moved Permanently",
        "url": url,
        "documentation_url": DOCUMENTATION_URL,
    });
    Failure::new(StatusCode::MOVED_PERMANENTLY, &body).with_header("location", url)
}
