//! Checking and saving what identifies an endpoint: its name, its address and its secrets.

use crate::{
    Credentials, EndpointId, Error, ProviderKind, ProviderOptions, Result, Secret,
    bulk::job::{self, Begun},
    core::Core,
    provider::RateLimit,
    rename,
    secret::unquote,
    signature::Keys,
    store::{
        Tx,
        endpoints::{self, Credential, Update},
        verdicts::{self, Judge},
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
    pub(crate) options: ProviderOptions,
    pub(crate) sandbox: bool,
}

impl Address {
    /// Where the URL says it all.
    pub(crate) fn new(provider: ProviderKind, url: &str, sandbox: bool) -> Result<Self> {
        let url = provider.protocol().read_url(url)?;
        // The sandbox stays the same provider when it has to take another port.
        let identity =
            if sandbox { format!("sandbox {}", url.path()) } else { format!("{provider} {url}") };
        Ok(Self { provider, url: url.into(), identity, options: Default::default(), sandbox })
    }

    /// Checks the token, the secret and the options on the way.
    pub(crate) fn of(credentials: &Credentials, sandbox: bool) -> Result<Self> {
        let Credentials { provider, url, token, signing_secret, options } = credentials;
        let mut address = Self::new(*provider, url, sandbox)?;
        provider.protocol().check_token(token)?;
        check_secret(*provider, signing_secret.as_ref())?;

        let tidy = |text: &Option<String>| {
            text.as_deref().map(unquote).filter(|text| !text.is_empty()).map(Into::into)
        };
        address.options = ProviderOptions {
            auth_header: tidy(&options.auth_header),
            event_type: tidy(&options.event_type),
            webhook: tidy(&options.webhook),
            ..options.clone()
        };
        provider.protocol().check_options(&address.options)?;
        if !sandbox {
            address.identity += &provider.protocol().account(token, &address.options);
        }
        Ok(address)
    }

    pub(crate) fn rate_limit(&self) -> RateLimit {
        let usual = self.provider.profile().rate_limit;
        RateLimit { requests: self.options.monthly_budget.unwrap_or(usual.requests), ..usual }
    }

    /// For an endpoint that nobody named: its provider and the start of its id.
    pub(crate) fn made_up_name(&self) -> String {
        let path = self.url.split('?').next().unwrap_or("");
        let start: String = path.rsplit('/').next().unwrap_or("").chars().take(8).collect();
        format!("{}-{start}", self.provider).trim_end_matches('-').to_owned()
    }
}

impl Credentials {
    /// With what the user need not give, or has given in one packed token.
    pub(crate) fn completed(mut self) -> Result<Self> {
        self.options.consumer = None;
        self.provider.protocol().complete(&mut self).map(|()| self)
    }
}

pub(crate) fn check_secret(provider: ProviderKind, secret: Option<&Secret>) -> Result<()> {
    if let Some((secret, scheme)) = secret.zip(provider.profile().scheme) {
        Keys::check(secret, scheme)?;
    }
    let keys = Keys::parse(secret)?;
    if provider.profile().signs || keys.is_empty() || keys.can_sign() {
        return Ok(());
    }
    Err(Error::invalid(
        "This provider signs nothing, so Creel does, and a public key cannot sign.",
        "Give a secret that starts with whsec_, or none to have Creel make one.",
    ))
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
    ) -> Result<Vec<Begun>> {
        let replaces_secrets = self.signing.is_some();
        let jobs = self.add(core, tx, id, update)?;
        if replaces_secrets {
            endpoints::retire_old_secrets(tx, id)?;
        }
        Ok(jobs)
    }

    /// Saves them, and keeps the endpoint's earlier signing secrets in use. No sender sends the
    /// endpoint's events until the returned jobs have judged them under a new secret.
    pub(crate) fn add(
        self,
        core: &Core,
        tx: &Tx,
        id: EndpointId,
        update: Update,
    ) -> Result<Vec<Begun>> {
        if self.token.is_some() {
            endpoints::set_rotated_at(tx, id, Credential::Token, None)?;
        }
        let renaming =
            update.name.as_ref().map(|name| rename::prepare(tx, id, name)).transpose()?;
        endpoints::update(tx, id, &Update { token: self.token, ..update })?;
        let mut jobs = Vec::new();
        if let Some(renaming) = renaming.flatten() {
            jobs.push(job::begin(core, tx, renaming)?);
        }
        if let Some((secret, keys)) = self.signing {
            endpoints::set_rotated_at(tx, id, Credential::Secret, None)?;
            endpoints::add_signing_secret(tx, id, &secret, core.now())?;
            let judge = Judge::new(keys, verdicts::newest_secret(tx, id)?);
            jobs.push(job::begin_judging(core, tx, id, judge)?);
        }
        Ok(jobs)
    }
}
