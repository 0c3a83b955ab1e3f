//! Changing an endpoint's settings, its secrets and its URL.

use url::Url;

use super::Engine;
use crate::{
    domain::{
        EndpointEdit, EndpointId, EndpointRow, Error, ProviderOptions, Rejudged, Result, Secret,
        Source,
    },
    provider::{Credentials, ProviderKind, check_secret},
    store::{
        endpoints::{self, Update},
        events,
    },
    work::{
        endpoints::{NewSecrets, check_name, check_size_limit, readdress},
        jobs,
    },
};

impl Engine {
    /// A new signing secret verifies again the events that have not passed, as of the time when
    /// they arrived.
    pub async fn edit_endpoint(&self, id: EndpointId, edit: EndpointEdit) -> Result<Rejudged> {
        self.edit(id, None, edit).await
    }

    /// Like [`Self::edit_endpoint`], and also corrects the URL. The events and the routes stay, and
    /// no event is stored twice. For a URL on another origin, `edit` must have the token.
    pub async fn move_endpoint(
        &self,
        id: EndpointId,
        url: &str,
        edit: EndpointEdit,
    ) -> Result<Rejudged> {
        self.edit(id, Some(url), edit).await
    }

    async fn edit(
        &self,
        id: EndpointId,
        url: Option<&str>,
        mut edit: EndpointEdit,
    ) -> Result<Rejudged> {
        let row = self.core.endpoint(id).await?;
        let provider = ProviderKind::of(&row)?;
        unpack_token(&row, &mut edit)?;
        check_secret(provider, edit.signing_secret.as_ref())?;
        let changes_address =
            url.is_some() || edit.token.is_some() || edited_options(&row, &edit) != row.options;
        let address = match changes_address {
            true => Some(self.credentials_after(&row, url, &edit).await?.address(row.is_demo)?),
            false => None,
        };
        let notice = url.and_then(|url| provider.protocol().url_notice(url));
        let EndpointEdit { name, token, signing_secret, max_message_mb, .. } = edit;
        let name = name.as_deref().map(check_name).transpose()?;
        let max_message_mb = max_message_mb.map(check_size_limit).transpose()?;
        let has_new_secret = signing_secret.is_some();
        let sealed = NewSecrets::seal(&self.core.vault, token, signing_secret).await?;
        let update = Update { name, max_message_mb, ..Update::default() };
        let write = self.core.write(move |core, tx| {
            address.map_or(Ok(()), |address| readdress(tx, id, &address, core.now()))?;
            if let Some(notice) = notice {
                endpoints::set_notice(tx, id, Some(&notice.at(core.now())))?;
            }
            sealed.replace(core, tx, id, update)
        });
        let released = jobs::finish(&self.core, write.await?).await?.released;
        if !has_new_secret {
            return Ok(Rejudged::default());
        }
        let still_held = self.core.read(move |_, db| events::count_held(db, id)).await?;
        Ok(Rejudged { released: released as u32, still_held })
    }

    /// Returns the credentials after the edit. The signing secret is set only if the edit has one.
    pub(super) async fn credentials_after(
        &self,
        row: &EndpointRow,
        url: Option<&str>,
        edit: &EndpointEdit,
    ) -> Result<Credentials> {
        url.map_or(Ok(()), |url| check_move(row, url, edit))?;
        Ok(Credentials {
            provider: ProviderKind::of(row)?,
            url: url.unwrap_or(&row.url).to_owned(),
            token: match &edit.token {
                Some(token) => token.clone(),
                None => self.core.token(row).await?,
            },
            signing_secret: edit.signing_secret.clone(),
            options: edited_options(row, edit),
        })
    }
}

/// Takes a new mailbox by its URL, as adding one does, if it is at the endpoint's own service.
pub(super) fn unpack_token(row: &EndpointRow, edit: &mut EndpointEdit) -> Result<()> {
    let protocol = ProviderKind::of(row)?.protocol();
    let packed = edit.token.as_ref().filter(|_| row.source == Source::Mailbox);
    let unpacked = packed.and_then(|token| protocol.unpack(token.expose())).transpose()?;
    if let Some(unpacked) = unpacked.filter(|it| it.url == row.url) {
        edit.token = Some(Secret::new(&unpacked.token));
    }
    Ok(())
}

fn check_move(row: &EndpointRow, url: &str, edit: &EndpointEdit) -> Result<()> {
    if row.is_demo || !row.is_saved() {
        return Err(Error::invalid(
            "Only the URL of an endpoint that you have saved can be changed.",
            "Add an endpoint with the new URL.",
        ));
    }
    let new = ProviderKind::of(row)?.protocol().read_url(url)?;
    let is_same_origin = Url::parse(&row.url).is_ok_and(|old| old.origin() == new.origin());
    if is_same_origin || edit.token.is_some() || row.source == Source::Push {
        return Ok(());
    }
    Err(Error::invalid(
        format!(
            "Creel does not send the saved token to another address, such as {}.",
            new.origin().ascii_serialization()
        ),
        "Give the token again together with the new URL.",
    ))
}

fn edited_options(row: &EndpointRow, edit: &EndpointEdit) -> ProviderOptions {
    let old = row.options.clone();
    ProviderOptions {
        auth_header: edit.auth_header.clone().or(old.auth_header),
        event_type: edit.event_type.clone().or(old.event_type),
        webhook: edit.webhook.clone().or(old.webhook),
        monthly_budget: edit.monthly_budget.or(old.monthly_budget),
        source: edit.source.clone().or(old.source),
        app_id: edit.app_id.clone().or(old.app_id),
        accounts: edit.accounts.clone().unwrap_or(old.accounts),
        thin_events: edit.thin_events.unwrap_or(old.thin_events),
        ..old
    }
}
