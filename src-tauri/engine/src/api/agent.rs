//! What a coding agent may see and do. See `docs/agents.md`.
//!
//! An agent reads text that strangers wrote, so it may be told to do anything. It can also edit
//! `creel.toml`. So nothing here trusts its arguments or that file.

use std::collections::BTreeMap;

use super::Engine;
use crate::{
    domain::{
        Result, Secret, credential_in, is_loopback, names_a_credential, redact::Masks, target,
    },
    store::{accounts, endpoints, queue::routes},
    support::lock,
    work::project::Project,
};

/// The engine as an agent is allowed to use it. Make one for each request, so that it knows the
/// secrets and the project file of that moment.
pub struct Agent {
    pub(super) engine: Engine,
    pub(super) project: Option<Project>,
    pub(super) variables: BTreeMap<String, Secret>,
    pub(super) masks: Masks,
}

impl Engine {
    /// `variables` has the values of those of [the project's](Project::variables) that are set. This
    /// fails if the key store is locked, because it could not hide the saved secrets then.
    pub async fn agent(
        &self,
        project: Option<Project>,
        variables: BTreeMap<String, Secret>,
    ) -> Result<Agent> {
        let mut masks = Masks::default();
        self.known_secrets().await?.iter().for_each(|secret| masks.add(secret.expose()));
        // The file may name any variable. Only the address of a handler is sure to be no secret.
        let is_address = |text: &str| {
            target::parse(text).is_ok_and(|it| is_loopback(&it) && it.query().is_none())
        };
        variables
            .values()
            .map(Secret::expose)
            .filter(|it| !is_address(it))
            .for_each(|it| masks.add(it));
        Ok(Agent { engine: self.clone(), project, variables, masks })
    }

    async fn known_secrets(&self) -> Result<Vec<Secret>> {
        let core = &self.core;
        let rows = core.read(|_, db| {
            let (endpoints, mut sealed) = (endpoints::all(db)?, Vec::new());
            for row in &endpoints {
                let of_schemes = endpoints::secrets::of_schemes(db, row.id)?;
                sealed.extend(of_schemes.into_iter().map(|(_, secret)| secret));
            }
            sealed.extend(accounts::all(db)?.into_iter().map(|account| account.key));
            Ok((endpoints, routes::all(db)?, sealed))
        });
        let (endpoints, routes, sealed) = rows.await?;

        let mut secrets = Vec::from_iter(lock(&core.scheme_secrets).iter().map(|it| it.1.clone()));
        for secret in &sealed {
            secrets.push(core.vault.unseal_secret(secret).await?);
        }
        for row in &endpoints {
            secrets.extend(core.signing_secrets(row.id).await?);
            // The token of another run's endpoint is not stored.
            secrets.extend(core.token(row).await.ok());
        }
        for route in &routes {
            let private = core.vault.unseal_route(&route.sealed).await?;
            let credentials = private.headers.iter().filter(|(name, _)| names_a_credential(name));
            secrets.extend(credentials.map(|(_, value)| Secret::exactly(value)));
            secrets.extend(private.secret);
            let pairs = route.settings.target.split(['?', '&']).skip(1);
            let in_query = pairs.filter(|pair| credential_in(pair).is_some());
            secrets
                .extend(in_query.filter_map(|pair| Some(Secret::exactly(pair.split_once('=')?.1))));
        }
        Ok(secrets)
    }
}

impl Agent {
    /// Hides the secrets, the credentials and the signatures in a text. Pass all that the agent gets
    /// through this, also what the other methods return.
    pub fn mask(&self, text: &str) -> String {
        self.masks.text(text, None)
    }
}
