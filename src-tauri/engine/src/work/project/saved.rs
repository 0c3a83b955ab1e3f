//! The set-up that a data folder has, with its secrets decrypted so that they can be compared.

use std::path::Path;

use crate::{
    domain::{EndpointRow, Private, ProjectRecord, Result, RouteRow, Scheme, Sealed, Secret, View},
    store::{
        endpoints::{self, secrets},
        queue::routes,
        state::{facts, saved_views, schemes},
    },
    work::core::Core,
};

pub(super) struct Saved {
    pub(super) schemes: Vec<Scheme>,
    pub(super) endpoints: Vec<SavedEndpoint>,
    /// The sandbox's endpoints, and those whose credentials came from the environment.
    pub(super) temporary: Vec<EndpointRow>,
    pub(super) routes: Vec<SavedRoute>,
    pub(super) views: Vec<View>,
    pub(super) record: ProjectRecord,
}

pub(super) struct SavedEndpoint {
    pub(super) row: EndpointRow,
    pub(super) token: Secret,
    /// The newest general one.
    pub(super) secret: Option<Secret>,
    pub(super) scheme_secrets: Vec<(Scheme, Secret)>,
}

pub(super) struct SavedRoute {
    pub(super) row: RouteRow,
    pub(super) private: Private,
}

impl Saved {
    /// `project` is the path of the file whose record is wanted.
    pub(super) async fn load(core: &Core, project: &Path) -> Result<Self> {
        let project = project.to_owned();
        let read = core.store.read(move |db| {
            let saved = Self {
                schemes: schemes::own(db)?,
                endpoints: Vec::new(),
                temporary: Vec::new(),
                routes: Vec::new(),
                views: saved_views::all(db)?,
                record: facts::project(db, &project)?,
            };
            Ok((saved, endpoints::all(db)?, routes::all(db)?))
        });
        let (mut saved, endpoints, routes) = read.await?;
        for row in endpoints {
            match row.token.clone().filter(|_| !row.is_demo) {
                Some(token) => saved.endpoints.push(SavedEndpoint::load(core, row, &token).await?),
                None => saved.temporary.push(row),
            }
        }
        for row in routes.into_iter().filter(|row| row.saved) {
            let private = core.vault.unseal_route(&row.sealed).await?;
            saved.routes.push(SavedRoute { row, private });
        }
        Ok(saved)
    }
}

impl SavedEndpoint {
    async fn load(core: &Core, row: EndpointRow, token: &Sealed) -> Result<Self> {
        let id = row.id;
        let read = move |db: &_| Ok((secrets::general(db, id)?, secrets::of_schemes(db, id)?));
        let (general, of_schemes) = core.store.read(read).await?;
        core.vault.unlock().await?;
        let unseal = |sealed| core.vault.unseal_unlocked(sealed);
        let of_schemes = of_schemes.iter().map(|(scheme, sealed)| Ok((*scheme, unseal(sealed)?)));
        Ok(Self {
            row,
            token: unseal(token)?,
            secret: general.last().map(unseal).transpose()?,
            scheme_secrets: of_schemes.collect::<Result<_>>()?,
        })
    }
}
