//! Gives a test what the data folder has saved. The test itself never reads that folder.

use super::Engine;
use crate::{
    domain::{
        EndpointId, Result, RouteDraft, RouteId, RouteSecret, Scheme, SchemeDraft, SchemeSecret,
    },
    store::{queue::routes, state::schemes},
};

impl Engine {
    /// The definitions of the user's own schemes.
    pub async fn own_schemes(&self) -> Result<Vec<SchemeDraft>> {
        let own = self.core.store.read(schemes::own).await?;
        Ok(own.into_iter().filter_map(|scheme| scheme.definition().cloned()).collect())
    }

    /// A route's target with its headers and its own secret. They are returned together, so that
    /// they go to no other URL.
    pub async fn route_as_target(&self, id: RouteId) -> Result<RouteDraft> {
        let route = self.core.read(move |_, db| routes::get(db, id)).await?;
        let private = self.core.vault.unseal_route(&route.sealed).await?;
        let secret = private.secret.map_or(RouteSecret::Endpoint, RouteSecret::Own);
        Ok(RouteDraft { settings: route.settings, headers: private.headers, secret })
    }

    /// The secret that the endpoint signs with, for each scheme that it can sign in.
    pub async fn scheme_secrets_of(&self, id: EndpointId) -> Result<Vec<SchemeSecret>> {
        let keys = self.core.signing_keys(Some(id)).await?;
        let own = self.core.store.read(schemes::own).await?;
        let usable = Scheme::all().chain(own).filter(|scheme| keys.can_sign_in(*scheme));
        let secret_of = |scheme: Scheme| SchemeSecret {
            scheme: scheme.as_str().into(),
            secret: keys.secret_for(scheme).cloned(),
        };
        Ok(usable.map(secret_of).collect())
    }
}
