//! Mailboxes: public URLs at services that keep any vendor's requests, which Creel then pulls.

use super::Engine;
use crate::{
    domain::{EndpointId, Error, LocalEdit, Result, RouteDraft, Secret, Source},
    provider::{Credentials, ProviderKind},
    work::{
        endpoints::{LocalChange, check_name},
        status::Endpoint,
    },
};

impl Engine {
    /// Makes a mailbox at the provider, and adds it as [`Self::add_local_endpoint`] does. The token
    /// of `credentials` is not used. Show the user the provider's
    /// [warning](crate::MailboxFacts::warning_before_making) first.
    pub async fn add_new_mailbox(
        &self,
        name: &str,
        credentials: Credentials,
        settings: LocalEdit,
        route: Option<RouteDraft>,
    ) -> Result<Endpoint> {
        check_name(name)?;
        let change = LocalChange::prepare(&self.core, settings).await?;
        let provider = credentials.provider;
        let mut link = self.link_to(provider.address(&credentials.url, false)?)?;
        let Some(making) = provider.protocol().mailbox().and_then(|it| it.make(&mut link)) else {
            let message =
                format!("Creel cannot make a mailbox at {}.", provider.descriptor().name_in_text);
            return Err(Error::invalid(message, "Give the token of one that exists."));
        };
        self.add(name, Credentials { token: making.await?, ..credentials }, route, Some(change))
            .await
    }

    /// Returns the URL to give to a vendor. At some mailboxes, whoever has it can read the requests.
    pub async fn public_url(&self, id: EndpointId) -> Result<Secret> {
        let row = self.core.endpoint(id).await?;
        if let Some(mailbox) = ProviderKind::of(&row)?.protocol().mailbox() {
            let (token, mut link) = (self.core.token(&row).await?, self.link_to(row.address())?);
            return Ok(Secret::exactly(
                &mailbox.public_url(&mut link, &token, &row.options).await?,
            ));
        }
        let next_step = match (row.source, self.core.reception(&row).public_url) {
            (Source::Push, Some(url)) => return Ok(Secret::exactly(&url)),
            (Source::Push, None) => "Give the vendor your tunnel's URL, or add a mailbox.",
            _ => "Creel pulls its events from the provider. For any other vendor, add a mailbox.",
        };
        Err(Error::invalid(format!("{} has no public URL.", row.name), next_step))
    }
}
