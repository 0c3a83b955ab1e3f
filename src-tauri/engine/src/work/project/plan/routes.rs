//! Finds the saved route for each of the file's, and what has to change in it.

use std::collections::BTreeSet;

use toml::Spanned;

use super::{Comparison, Planner, ProjectAction, ProjectPart};
use crate::{
    domain::{EndpointId, Headers, Private, Result, RouteSettings, target},
    work::{
        forward,
        project::{
            route::{RouteEntry, tidy_query, tidy_target},
            saved::SavedRoute,
        },
    },
};

/// A route to add or to update.
pub(crate) struct RouteChange {
    pub(crate) name: Spanned<String>,
    /// Its list of endpoints lacks `new_endpoints`, which have no ids yet.
    pub(crate) settings: RouteSettings,
    pub(crate) new_endpoints: Vec<String>,
    pub(crate) private: Private,
}

impl<'a> Planner<'a> {
    /// `ids` has the id of each of the file's endpoints, or `None` for one that is new.
    pub(super) fn plan_routes(&mut self, ids: &[Option<EndpointId>]) -> Result<()> {
        for (entry, old) in self.project.routes.iter().zip(self.saved_routes(ids)) {
            let name = entry.name.get_ref();
            let change =
                self.wanted_route(entry, old, ids).map_err(|it| self.at(&entry.name, it))?;
            self.changes.known_routes.extend(old.map(|old| (name.clone(), old.row.id)));
            let compared = old.map(|old| compare(old, entry, &change));
            let url = entry.template.url().ok();
            if self.step(ProjectPart::Route, name, url, compared).action != ProjectAction::Keep {
                self.changes.routes.push(change);
            }
        }
        Ok(())
    }

    /// A route is found by the name that it had in this file before. Otherwise a saved one that
    /// sends the same events to the same target is the same route, because Creel cannot have two.
    fn saved_routes(&self, ids: &[Option<EndpointId>]) -> Vec<Option<&'a SavedRoute>> {
        let (entries, mut free) = (&self.project.routes, Vec::from_iter(&self.saved.routes));
        let mut take = |fits: &dyn Fn(&SavedRoute) -> bool| {
            free.iter().position(|old| fits(old)).map(|at| free.remove(at))
        };
        let known = entries.iter().map(|entry| self.saved.record.routes.get(entry.name.get_ref()));
        let by_name = Vec::from_iter(known.map(|id| take(&|old| id == Some(&old.row.id))));
        let all = entries.iter().zip(by_name);
        all.map(|(entry, old)| old.or_else(|| take(&|old| self.is_twin(entry, old, ids)))).collect()
    }

    fn is_twin(&self, entry: &RouteEntry, old: &SavedRoute, ids: &[Option<EndpointId>]) -> bool {
        let (new, old) = (&entry.template.settings, &old.row.settings);
        let ours =
            entry.endpoints.as_ref().map(|it| BTreeSet::from_iter(it.iter().map(|&at| ids[at])));
        let theirs = old.endpoints.as_ref().map(|all| {
            BTreeSet::from_iter(
                all.iter().filter(|&&id| !self.is_temporary(id)).map(|&id| Some(id)),
            )
        });
        ours == theirs
            && new.event_types == old.event_types
            && new.streams == old.streams
            && self.variables.could_give(&new.target, &old.target, tidy_target)
            && self.variables.could_give(&new.query, &old.query, tidy_query)
    }

    fn wanted_route(
        &mut self,
        entry: &RouteEntry,
        old: Option<&SavedRoute>,
        ids: &[Option<EndpointId>],
    ) -> Result<RouteChange> {
        let owner = format!("the route {:?}", entry.name.get_ref());
        let saved = old.map(|old| (&old.row.settings, &old.private));
        let (mut settings, private) =
            forward::check(entry.template.fill(&owner, &mut self.variables, saved)?)?;

        let positions = BTreeSet::from_iter(entry.endpoints.iter().flatten().copied());
        let new = positions.iter().filter(|&&at| ids[at].is_none());
        let new_endpoints = new.map(|&at| self.project.endpoints[at].name.get_ref().clone());
        // A file cannot name the sandbox's endpoints, so a route keeps those while its target stays.
        let unmoved = old.map(|old| &old.row.settings).filter(|old| old.target == settings.target);
        let unnamed = unmoved.iter().flat_map(|old| old.endpoints.iter().flatten().copied());
        let all = positions.iter().filter_map(|&at| ids[at]);
        let all = BTreeSet::from_iter(all.chain(unnamed.filter(|&id| self.is_temporary(id))));
        settings.endpoints = entry.endpoints.is_some().then(|| all.into_iter().collect());
        let (name, new_endpoints) = (entry.name.clone(), new_endpoints.collect());
        Ok(RouteChange { name, settings, new_endpoints, private })
    }

    fn is_temporary(&self, id: EndpointId) -> bool {
        self.saved.temporary.iter().any(|row| row.id == id)
    }
}

fn compare(saved: &SavedRoute, entry: &RouteEntry, change: &RouteChange) -> Comparison {
    let (old, new) = (&saved.row.settings, &change.settings);
    let ids = |it: &RouteSettings| it.endpoints.clone().map(BTreeSet::from_iter);
    let lacks_secret = entry.template.secret_env.is_some() && change.private.secret.is_none();
    // The file's name for a route does not tell the user which of theirs it is.
    let target = match target::short(&old.target) {
        place if place == target::short(&new.target) => format!("target (another URL at {place})"),
        place => format!("target (was at {place})"),
    };
    let keys = [
        (target.as_str(), old.target != new.target),
        ("endpoints", ids(old) != ids(new) || !change.new_endpoints.is_empty()),
        ("events", old.event_types != new.event_types),
        ("query", old.query != new.query),
        ("signing secret", saved.private.secret != change.private.secret || lacks_secret),
        ("headers", by_name(&saved.private.headers) != by_name(&change.private.headers)),
        ("timeout", old.timeout_ms != new.timeout_ms),
        ("max_attempts", old.max_attempts != new.max_attempts),
        ("concurrency", old.concurrency != new.concurrency),
        ("max_age", old.max_age_ms != new.max_age_ms),
        ("streams", old.streams != new.streams),
        ("keep_path", old.keep_path != new.keep_path),
        ("signed_url", old.signed_url != new.signed_url),
        ("skip_verify", old.skip_verify != new.skip_verify),
        ("allow_remote", old.allow_remote != new.allow_remote),
    ];
    Comparison::new(saved.row.id, keys)
}

/// Neither the case of a name nor the order of different names has a meaning.
fn by_name(headers: &Headers) -> Vec<(String, &str)> {
    let mut pairs = Vec::from_iter(headers.iter().map(|(name, it)| (name.to_lowercase(), it)));
    pairs.sort_by(|(one, _), (other, _)| one.cmp(other));
    pairs
}
