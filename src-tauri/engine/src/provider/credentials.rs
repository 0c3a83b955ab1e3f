//! Checks what the user gives for an endpoint, and turns it into an address.

use std::collections::BTreeSet;

use serde::Deserialize;
use ts_rs::TS;
use url::Url;

use super::{
    ProviderKind,
    protocol::{Descriptor, OptionName},
};
use crate::domain::{Address, Error, ProviderOptions, Result, Secret, signature::Keys, unquote};

/// What Creel needs to poll an endpoint.
#[derive(Debug, Clone, Deserialize, TS)]
pub struct Credentials {
    pub provider: ProviderKind,
    /// If this is empty, the provider's default URL is used.
    pub url: String,
    /// Empty for a local endpoint.
    pub token: Secret,
    /// A `whsec_` secret or a `whpk_` public key. Without one, events are `unchecked`. Where the
    /// provider does not sign, it is what Creel signs with, and Creel makes one if there is none.
    pub signing_secret: Option<Secret>,
    #[serde(default)]
    #[ts(as = "Option<ProviderOptions>", optional)]
    pub options: ProviderOptions,
}

impl Credentials {
    /// Adds what the user need not give, and unpacks a token that holds the URL and the secret.
    pub(crate) fn completed(mut self) -> Result<Self> {
        let protocol = self.provider.protocol();
        if let Some(unpacked) = protocol.unpack(self.token.expose()).transpose()? {
            (self.url, self.token) = (unpacked.url, Secret::new(&unpacked.token));
            let in_token = unpacked.signing_secret.as_deref().map(Secret::new);
            self.signing_secret = self.signing_secret.or(in_token);
        }
        self.options.consumer = protocol.new_consumer();
        Ok(self)
    }

    /// Also checks the token, the secret and the options.
    pub(crate) fn address(&self, is_demo: bool) -> Result<Address> {
        let Self { provider, url, token, signing_secret, options } = self;
        let (protocol, mut address) = (provider.protocol(), provider.address(url, is_demo)?);
        protocol.check_token(token)?;
        check_secret(*provider, signing_secret.as_ref())?;
        address.options = provider.checked_options(options)?;
        if let Some(missing) = provider.descriptor().missing_option(&address.options) {
            let message = format!("No {} was given.", missing.as_str().replace('_', " "));
            return Err(Error::invalid(message, "Give it, because it says whose events to read."));
        }
        if !is_demo {
            address.identity += &protocol.account(token, &address.options);
        }
        Ok(address)
    }
}

impl ProviderKind {
    /// Returns the address of an endpoint that its URL alone identifies.
    pub(crate) fn address(self, url: &str, is_demo: bool) -> Result<Address> {
        Ok(self.address_at(self.protocol().read_url(url)?, is_demo))
    }

    /// Refuses the options that this provider does not have, and normalises the others.
    pub(crate) fn checked_options(self, options: &ProviderOptions) -> Result<ProviderOptions> {
        let tidy = |text: &Option<String>| {
            text.as_deref().map(unquote).filter(|text| !text.is_empty()).map(Into::into)
        };
        let accounts = options.accounts.iter().flat_map(|list| list.split([',', ' ']));
        let accounts: BTreeSet<_> = accounts.map(unquote).filter(|id| !id.is_empty()).collect();
        let options = ProviderOptions {
            auth_header: tidy(&options.auth_header),
            event_type: tidy(&options.event_type),
            webhook: tidy(&options.webhook),
            source: tidy(&options.source),
            app_id: tidy(&options.app_id),
            accounts: accounts.into_iter().map(Into::into).collect(),
            ..options.clone()
        };
        refuse_other_options(self.descriptor(), &options)?;
        self.protocol().check_options(&options).map(|()| options)
    }

    pub(crate) fn address_at(self, url: Url, is_demo: bool) -> Address {
        Address {
            provider: self.to_string(),
            source: self.descriptor().source,
            // A demo stays the same endpoint when it has to take another port. A local one has the
            // same path as the delivery log.
            identity: match is_demo {
                true if self == Self::Local => format!("sandbox {self}"),
                true => format!("sandbox {}", url.path()),
                false => format!("{self} {url}"),
            },
            url: url.into(),
            options: ProviderOptions::default(),
            is_demo,
        }
    }
}

/// Names an endpoint after its provider and the start of its id.
pub(crate) fn default_name(address: &Address) -> String {
    let path = address.url.split('?').next().unwrap_or("");
    let start: String = path.rsplit('/').next().unwrap_or("").chars().take(8).collect();
    format!("{}-{start}", address.provider).trim_end_matches('-').to_owned()
}

pub(crate) fn check_secret(provider: ProviderKind, secret: Option<&Secret>) -> Result<()> {
    if let Some((secret, scheme)) = secret.zip(provider.descriptor().scheme) {
        Keys::check(secret, scheme)?;
    }
    let keys = Keys::parse(secret)?;
    if provider.descriptor().signs || keys.is_empty() || keys.can_sign() {
        return Ok(());
    }
    Err(Error::invalid(
        "This provider's events are unsigned, so Creel has to sign them. A public key cannot \
         sign.",
        "Give a secret that starts with whsec_, or leave it empty and Creel creates one.",
    ))
}

fn refuse_other_options(provider: &Descriptor, options: &ProviderOptions) -> Result<()> {
    let has = |option| provider.options.contains(&option);
    let all = [
        ("history to backfill", options.backfill, provider.history.is_some()),
        ("type filter", options.event_type.is_some(), has(OptionName::EventType)),
        ("webhook filter", options.webhook.is_some(), has(OptionName::Webhook)),
        ("choice of header", options.auth_header.is_some(), has(OptionName::AuthHeader)),
        ("monthly budget", options.monthly_budget.is_some(), has(OptionName::MonthlyBudget)),
        ("choice of source", options.source.is_some(), has(OptionName::Source)),
        ("app id", options.app_id.is_some(), has(OptionName::AppId)),
        ("connected accounts", !options.accounts.is_empty(), has(OptionName::Accounts)),
        ("thin events", options.thin_events, has(OptionName::ThinEvents)),
    ];
    match all.into_iter().find(|&(_, is_given, is_allowed)| is_given && !is_allowed) {
        Some((option, ..)) => Err(Error::invalid(
            format!("{} endpoints have no {option}.", provider.name),
            "Leave that option out. To filter events, give a route a list of types.",
        )),
        None => Ok(()),
    }
}
