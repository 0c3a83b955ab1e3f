//! Checking and saving what identifies an endpoint: its name, its address and its secrets.

use crate::{
    Credentials, EndpointId, Error, ProviderKind, Rejudged, Result, Secret,
    core::Core,
    provider,
    signature::Keys,
    store::{
        Tx,
        endpoints::{self, Credential, Update},
        verdicts,
    },
    vault::{Sealed, Vault},
};

const LONGEST_NAME: usize = 100;

/// Where an endpoint is, and what its checkpoint belongs to.
#[derive(Debug, Clone)]
pub(crate) struct Address {
    pub(crate) provider: ProviderKind,
    pub(crate) url: String,
    pub(crate) identity: String,
    pub(crate) sandbox: bool,
}

impl Address {
    pub(crate) fn new(provider: ProviderKind, url: &str, sandbox: bool) -> Result<Self> {
        let url = provider.protocol().tidy_url(provider::parse_url(url)?);
        // The sandbox stays the same provider when it has to take another port.
        let identity =
            if sandbox { format!("sandbox {}", url.path()) } else { format!("{provider} {url}") };
        Ok(Self { provider, url: url.into(), identity, sandbox })
    }

    /// Checks the token and the secret on the way.
    pub(crate) fn of(credentials: &Credentials, sandbox: bool) -> Result<Self> {
        let address = Self::new(credentials.provider, &credentials.url, sandbox)?;
        credentials.provider.protocol().check_token(&credentials.token)?;
        Keys::parse(&credentials.signing_secret)?;
        Ok(address)
    }

    /// For an endpoint that nobody named: its provider and the start of its id.
    pub(crate) fn made_up_name(&self) -> String {
        let path = self.url.split('?').next().unwrap_or("");
        let start: String = path.rsplit('/').next().unwrap_or("").chars().take(8).collect();
        format!("{}-{start}", self.provider).trim_end_matches('-').to_owned()
    }
}

pub(crate) fn check_name(name: &str) -> Result<String> {
    let name = name.trim();
    let problem = match name.chars().count() {
        0 => "is empty".to_owned(),
        length if length > LONGEST_NAME => format!("has more than {LONGEST_NAME} characters"),
        _ if name.contains(char::is_control) => "has a control character in it".to_owned(),
        _ => return Ok(name.to_owned()),
    };
    Err(Error::invalid(format!("The endpoint's name {problem}."), "Choose one such as orders-dev."))
}

/// A token, a signing secret or both, ready to be saved.
#[derive(Clone, Default)]
pub(crate) struct NewSecrets {
    token: Option<Sealed>,
    signing: Option<(Sealed, Keys)>,
}

impl NewSecrets {
    pub(crate) async fn seal(
        vault: &Vault,
        token: Option<Secret>,
        secret: Option<Secret>,
    ) -> Result<Self> {
        let mut sealed = Self::default();
        if let Some(secret) = secret {
            let keys = Keys::parse([&secret])?;
            sealed.signing = Some((vault.seal_secret(&secret).await?, keys));
        }
        if let Some(token) = token {
            sealed.token = Some(vault.seal_secret(&token).await?);
        }
        Ok(sealed)
    }

    /// Saves them in place of those that the endpoint has.
    pub(crate) fn replace(
        self,
        core: &Core,
        tx: &Tx,
        id: EndpointId,
        update: Update,
    ) -> Result<Rejudged> {
        let replaces_secrets = self.signing.is_some();
        let rejudged = self.add(core, tx, id, update)?;
        if replaces_secrets {
            endpoints::retire_old_secrets(tx, id)?;
        }
        Ok(rejudged)
    }

    /// Saves them, and keeps the endpoint's earlier signing secrets in use. The secret and the
    /// verdicts under it change together, so that no sender sees one without the other.
    pub(crate) fn add(
        self,
        core: &Core,
        tx: &Tx,
        id: EndpointId,
        update: Update,
    ) -> Result<Rejudged> {
        if self.token.is_some() {
            endpoints::set_rotated_at(tx, id, Credential::Token, None)?;
        }
        endpoints::update(tx, id, &Update { token: self.token, ..update })?;
        let Some((secret, keys)) = self.signing else { return Ok(Rejudged::default()) };
        endpoints::set_rotated_at(tx, id, Credential::Secret, None)?;
        endpoints::add_signing_secret(tx, id, &secret, core.now())?;
        verdicts::judge_again(tx, &core.locks, &endpoints::get(tx, id)?, &keys, core.now())
    }
}
