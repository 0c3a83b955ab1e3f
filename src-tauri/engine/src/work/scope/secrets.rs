//! Which secrets a run would sign with.

use std::sync::Arc;

use super::{Scope, check};
use crate::{
    domain::{EndpointId, Error, ErrorCode, Result, RouteId, RouteRow, RunPlan, Secret},
    work::core::Core,
};

/// Where the key for a request would come from.
pub(crate) enum KeySource {
    Given(Secret),
    Route(RouteId),
    Endpoint(EndpointId),
}

/// The keys that a run of `plan` would sign with. Writes nothing.
pub(crate) async fn intended_secrets(core: &Arc<Core>, plan: &RunPlan) -> Result<Vec<KeySource>> {
    let drafts = plan.forward_to.iter().cloned().map(check).collect::<Result<Vec<_>>>()?;
    let scope = Scope::without_routes(core.clone(), plan.endpoints.clone());
    let (endpoints, saved) =
        core.store.read(move |db| Ok((scope.endpoints(db)?, scope.routes(db)?))).await?;
    if endpoints.is_empty() {
        return Err(Error::new(ErrorCode::NotFound, "There is no endpoint.", "Add one first."));
    }

    let mut sources = Vec::new();
    for endpoint in &endpoints {
        let mut add = |target: Option<&str>, given: Option<&Secret>| {
            let is_named = |route: &&RouteRow| target.is_none_or(|t| t == route.settings.target);
            let routes: Vec<_> =
                saved.iter().filter(is_named).filter(|r| r.covers(endpoint)).collect();
            if routes.is_empty() {
                sources.push(
                    given.cloned().map_or(KeySource::Endpoint(endpoint.id), KeySource::Given),
                );
            }
            sources.extend(routes.iter().map(|route| match route.sealed.secret {
                Some(_) => KeySource::Route(route.id),
                None => KeySource::Endpoint(endpoint.id),
            }));
        };
        if drafts.is_empty() {
            add(None, None);
        }
        for (settings, private) in &drafts {
            add(Some(&settings.target), private.secret.as_ref());
        }
    }
    Ok(sources)
}
