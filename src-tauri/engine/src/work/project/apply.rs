//! Carries out a plan in one transaction, so that it happens wholly or not at all, and so that a new
//! endpoint's first events already find their routes.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use toml::Spanned;

use super::{
    file::Project,
    plan::{Changes, EndpointChange, ProjectPlan, RouteChange, ViewChange, outdated},
};
use crate::{
    domain::{Error, ProjectRecord, Result, RouteId, Scheme, SealedParts, toml_text::TomlText},
    store::{
        Tx,
        endpoints::{self, Update},
        state::{facts, saved_views, schemes},
    },
    work::{
        core::Core,
        endpoints::{LocalChange, NewSecrets, claim_address, readdress, tell_local_endpoints},
        forward::control,
        jobs::{self, StartedJob},
    },
};

/// Call this once the user has agreed to the plan. It records that consent.
pub(crate) async fn apply(core: &Arc<Core>, project: &Project, plan: ProjectPlan) -> Result<()> {
    plan.check_variables()?;
    let writes = Writes::seal(core, project, plan.changes).await?;
    let jobs = core.write(move |core, tx| writes.save(core, tx)).await?;
    plan.consent.inspect(|consent| consent.record());
    jobs::finish(core, jobs).await.map(drop)
}

/// A plan's changes, with their secrets encrypted.
struct Writes {
    path: PathBuf,
    file: TomlText,
    schemes: Vec<(Scheme, bool)>,
    endpoints: Vec<EndpointWrite>,
    routes: Vec<(RouteChange, SealedParts)>,
    views: Vec<ViewChange>,
    known_routes: BTreeMap<String, RouteId>,
}

struct EndpointWrite {
    change: EndpointChange,
    secrets: NewSecrets,
    local: Option<LocalChange>,
}

impl Writes {
    async fn seal(core: &Core, project: &Project, changes: Changes) -> Result<Self> {
        let Changes { schemes, views, known_routes, .. } = changes;
        let (mut endpoints, mut routes) = (Vec::new(), Vec::new());
        for mut change in changes.endpoints {
            let (token, secret) = (change.token.take(), change.secret.take());
            let secrets = NewSecrets::seal(&core.vault, token, secret).await?;
            let mut local = None;
            if let Some(reception) = change.reception.take() {
                let of_schemes = change.scheme_secrets.drain(..).map(|(it, key)| (it, Some(key)));
                local = Some(LocalChange::seal(core, Some(reception), of_schemes.collect()).await?);
            }
            endpoints.push(EndpointWrite { change, secrets, local });
        }
        for change in changes.routes {
            let sealed = core.vault.seal_route(&change.private).await?;
            routes.push((change, sealed));
        }
        let (path, file) = (project.path.clone(), project.text.clone());
        Ok(Self { path, file, schemes, endpoints, routes, views, known_routes })
    }

    fn save(self, core: &Core, tx: &Tx) -> Result<Vec<StartedJob>> {
        let at = |name: &Spanned<String>, error| self.file.at(name.span(), error);
        let (mut record, mut jobs) = (facts::project(tx, &self.path)?, Vec::new());
        for &(scheme, is_created) in &self.schemes {
            schemes::put(tx, scheme)?;
            record.created.extend(is_created.then(|| ProjectRecord::key_of(scheme)));
        }
        if !self.schemes.is_empty() {
            tell_local_endpoints(tx)?;
        }
        for write in self.endpoints {
            let name = write.change.name.clone();
            jobs.extend(write.save(core, tx, &mut record).map_err(|error| at(&name, error))?);
        }

        // A name that has left the file keeps its route, in case it comes back on another branch.
        record.routes.retain(|_, id| !self.known_routes.values().any(|known| known == id));
        record.routes.extend(self.known_routes.clone());
        let mut written = Vec::new();
        for (change, sealed) in self.routes {
            let RouteChange { name, mut settings, new_endpoints, .. } = change;
            for endpoint in new_endpoints {
                let row =
                    endpoints::named(tx, &endpoint)?.ok_or_else(|| Error::gone("endpoint"))?;
                settings.endpoints.get_or_insert_default().push(row.id);
            }
            settings.endpoints.iter_mut().for_each(|ids| ids.sort_unstable());
            let known = self.known_routes.get(name.get_ref()).copied();
            let id = control::save(tx, known, &settings, &sealed).map_err(|it| at(&name, it))?;
            record.created.extend(known.is_none().then(|| id.to_string()));
            record.routes.insert(name.get_ref().clone(), id);
            written.push((name, id, settings));
        }
        // Only now, because one route may take over the target that another has had.
        for (name, id, settings) in written {
            control::refuse_twin(tx, Some(id), &settings).map_err(|error| at(&name, error))?;
        }

        for ViewChange { name, query, is_new } in self.views {
            let view = saved_views::put(tx, name, query)?;
            record.created.extend(is_new.then(|| view.id.to_string()));
        }
        facts::set_project(tx, &self.path, &record).map(|()| jobs)
    }
}

impl EndpointWrite {
    fn save(self, core: &Core, tx: &Tx, record: &mut ProjectRecord) -> Result<Vec<StartedJob>> {
        let EndpointChange { name, before, address, max_message_mb, .. } = self.change;
        let name = name.into_inner();
        let id = match before {
            // The plan may rely on the saved token, which belongs to the URL that is saved now.
            Some(before) if endpoints::get(tx, before.id)?.url != before.url => {
                return Err(outdated());
            }
            Some(before) => readdress(tx, before.id, &address, core.now()).map(|()| before.id)?,
            None => {
                let id = claim_address(tx, &name, &address, core.now())?;
                record.created.insert(id.to_string());
                id
            }
        };
        let update =
            Update { name: Some(name), max_message_mb: Some(max_message_mb), ..Update::default() };
        let mut jobs = self.secrets.replace(core, tx, id, update)?;
        jobs.extend(self.local.map(|local| local.save(core, tx, id)).transpose()?);
        Ok(jobs)
    }
}
