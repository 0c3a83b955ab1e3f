//! Local endpoints, which take the requests of any vendor.

use super::Engine;
use crate::{
    domain::{
        EndpointId, Error, ErrorCode, LocalEdit, Reception, Rejudged, Result, RouteDraft, Secret,
    },
    provider::{Credentials, ProviderKind},
    store::{endpoints, events, state::schemes},
    support::{lock, locks::Duty},
    work::{
        core::Borrowed,
        endpoints::LocalChange,
        jobs,
        status::{self, Endpoint},
    },
};

impl Engine {
    /// Adds a local endpoint or a mailbox with its settings, its secrets and its route in one
    /// transaction, so that its first request already meets them.
    pub async fn add_local_endpoint(
        &self,
        name: &str,
        credentials: Credentials,
        settings: LocalEdit,
        route: Option<RouteDraft>,
    ) -> Result<Endpoint> {
        let change = LocalChange::prepare(&self.core, settings).await?;
        self.add(name, credentials, route, Some(change)).await
    }

    /// The events that have not passed are verified again, as of the time when they arrived.
    pub async fn edit_local_endpoint(&self, id: EndpointId, edit: LocalEdit) -> Result<Rejudged> {
        let change = LocalChange::prepare(&self.core, edit).await?;
        let job = self.core.write(move |core, tx| change.save(core, tx, id)).await?;
        let released = jobs::finish(&self.core, [job]).await?.released as u32;
        let still_held = self.core.read(move |_, db| events::count_held(db, id)).await?;
        Ok(Rejudged { released, still_held })
    }

    /// Makes a local endpoint for as long as this engine lives, without saving its settings. Its
    /// events are kept under its port. If a saved endpoint has that port, it is used with its
    /// secrets.
    pub async fn borrow_port(
        &self,
        port: u16,
        reception: Reception,
        signing_secret: Option<Secret>,
    ) -> Result<Endpoint> {
        let credentials = Credentials {
            provider: ProviderKind::Local,
            url: port.to_string(),
            token: Secret::new(""),
            signing_secret,
            options: Default::default(),
        };
        let address = credentials.address(false)?;
        let Credentials { token, signing_secret, .. } = credentials;
        let write = self.core.write(move |core, tx| {
            let reception = Some(reception.checked(&schemes::own(tx)?)?);
            let id = match endpoints::at(tx, &address)? {
                Some(known) if core.locks.is_taken(Duty::Poll(known.id))? => {
                    return Err(Error::new(
                        ErrorCode::Conflict,
                        format!("Creel already listens on port {port}, as \"{}\".", known.name),
                        "Stop that run or close the window, or choose another port.",
                    ));
                }
                Some(known) => known.id,
                None => {
                    let name = endpoints::free_name(tx, &format!("port-{port}"))?;
                    endpoints::insert(tx, &name, &address, core.now())?
                }
            };
            lock(&core.borrowed).insert(id, Borrowed { token, signing_secret, reception });
            status::endpoint(core, tx, endpoints::get(tx, id)?)
        });
        write.await
    }
}
