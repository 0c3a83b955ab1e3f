//! An `[[endpoint]]` of the project file. Its provider's descriptor says which keys it may have.

use std::ops::Range;

use toml::Spanned;
use url::Url;

use super::{
    format::{EndpointTable, Key},
    variables::{self, names_in, with_stand_ins},
};
use crate::{
    domain::{
        Error, ProviderOptions, Reception, Result, Scheme, Source, read_public_url,
        toml_text::TomlText,
    },
    provider::{ProviderKind, WhenEmpty},
    work::endpoints::{DEFAULT_MESSAGE_MB, check_size_limit},
};

pub(super) struct EndpointEntry {
    pub(super) name: Spanned<String>,
    pub(super) provider: ProviderKind,
    /// As written, so it may hold `${NAME}`. `None` if the token holds it.
    pub(super) url: Option<String>,
    pub(super) token_env: Option<String>,
    pub(super) secret_env: Option<String>,
    pub(super) options: ProviderOptions,
    pub(super) max_message_mb: u32,
    /// This and the next are for a local endpoint or a mailbox. The public URL may hold `${NAME}`.
    pub(super) reception: Reception,
    pub(super) scheme_secrets_env: Vec<(Scheme, String)>,
}

impl EndpointEntry {
    pub(super) fn read(file: &TomlText, table: EndpointTable, own: &[Scheme]) -> Result<Self> {
        refuse_local_keys(file, &table)?;
        let variable = |key: &Key<String>| {
            key.as_ref().map(|name| file.check(name, |it| variables::check_name(it))).transpose()
        };
        let scheme_secrets = table.scheme_secrets_env.iter().map(|(scheme, name)| {
            file.check(name, |name| Ok((Scheme::named(scheme, own)?, variables::check_name(name)?)))
        });
        let size_limit = table.max_message_mb.as_ref();
        let size_limit = size_limit.map(|it| file.check(it, |&mb| check_size_limit(mb)));
        Ok(Self {
            provider: *table.provider.get_ref(),
            url: read_url(file, &table)?,
            token_env: check_token_key(file, &table).and(variable(&table.token_env))?,
            secret_env: variable(&table.secret_env)?,
            options: read_options(file, &table)?,
            max_message_mb: size_limit.transpose()?.unwrap_or(DEFAULT_MESSAGE_MB),
            reception: read_reception(file, &table, own)?,
            scheme_secrets_env: scheme_secrets.collect::<Result<_>>()?,
            name: table.name,
        })
    }

    pub(super) fn is_local(&self) -> bool {
        self.provider.descriptor().source == Source::Push
    }

    /// The URL that is used, with stand-ins for its variables. `None` if the token holds it.
    pub(super) fn sample_url(&self) -> Option<Url> {
        self.provider.protocol().read_url(&with_stand_ins(self.url.as_ref()?)).ok()
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = &str> {
        let of_schemes = self.scheme_secrets_env.iter().map(|(_, name)| name);
        let named = self.token_env.iter().chain(&self.secret_env).chain(of_schemes);
        let urls = self.url.iter().chain(&self.reception.public_url);
        named.map(String::as_str).chain(urls.flat_map(|url| names_in(url)))
    }
}

fn read_url(file: &TomlText, table: &EndpointTable) -> Result<Option<String>> {
    let provider = table.provider.get_ref();
    let field = &provider.descriptor().url;
    match (&table.url, field.when_empty) {
        (Some(url), _) => file.check(url, |url| {
            provider.protocol().read_url(&variables::check_url(&url.text())?)?;
            Ok(Some(url.text()))
        }),
        (None, WhenEmpty::Default) => Ok(Some(String::new())),
        (None, WhenEmpty::InToken) => Ok(None),
        (None, WhenEmpty::Refused) => {
            let next_step = format!("Add it, with the {}.", field.noun);
            let error = Error::invalid("The key \"url\" is missing.", next_step);
            Err(file.at(table.provider.span(), error))
        }
    }
}

fn check_token_key(file: &TomlText, table: &EndpointTable) -> Result<()> {
    let provider = table.provider.get_ref().descriptor();
    match (&table.token_env, &provider.token) {
        (None, Some(token)) => {
            let next_step = format!("Add it, with the variable that holds the {}.", token.noun);
            let error = Error::invalid("The key \"token_env\" is missing.", next_step);
            Err(file.at(table.provider.span(), error))
        }
        (Some(key), None) => {
            let message = format!("{} endpoints have no token.", provider.name);
            Err(file.at(key.span(), Error::invalid(message, "Leave that key out.")))
        }
        _ => Ok(()),
    }
}

/// Each option is checked by itself, so that a mistake gets its line.
fn read_options(file: &TomlText, table: &EndpointTable) -> Result<ProviderOptions> {
    let provider = table.provider.get_ref();
    let all = ProviderOptions {
        backfill: value(&table.backfill).unwrap_or(false),
        event_type: value(&table.event_type),
        webhook: value(&table.webhook),
        auth_header: value(&table.auth_header),
        monthly_budget: value(&table.monthly_budget),
        source: value(&table.source),
        app_id: value(&table.app_id).map(|id| id.text()),
        accounts: value(&table.accounts).unwrap_or_default(),
        thin_events: value(&table.thin_events).unwrap_or(false),
        consumer: None,
    };
    let (given, none) = (all.clone(), ProviderOptions::default);
    for (span, alone) in [
        (span(&table.backfill), ProviderOptions { backfill: given.backfill, ..none() }),
        (span(&table.event_type), ProviderOptions { event_type: given.event_type, ..none() }),
        (span(&table.webhook), ProviderOptions { webhook: given.webhook, ..none() }),
        (span(&table.auth_header), ProviderOptions { auth_header: given.auth_header, ..none() }),
        (
            span(&table.monthly_budget),
            ProviderOptions { monthly_budget: given.monthly_budget, ..none() },
        ),
        (span(&table.source), ProviderOptions { source: given.source, ..none() }),
        (span(&table.app_id), ProviderOptions { app_id: given.app_id, ..none() }),
        (span(&table.accounts), ProviderOptions { accounts: given.accounts, ..none() }),
        (span(&table.thin_events), ProviderOptions { thin_events: given.thin_events, ..none() }),
    ] {
        provider.checked_options(&alone).map_err(|it| file.at(span.unwrap_or_default(), it))?;
    }
    let all = provider.checked_options(&all).map_err(|it| file.at(table.provider.span(), it))?;
    match provider.descriptor().missing_option(&all) {
        Some(key) => {
            let error =
                Error::invalid(format!("The key \"{key}\" is missing."), "Add it, with the id.");
            Err(file.at(table.provider.span(), error))
        }
        None => Ok(all),
    }
}

fn refuse_local_keys(file: &TomlText, table: &EndpointTable) -> Result<()> {
    let source = table.provider.get_ref().descriptor().source;
    let of_ports = [span(&table.reply), span(&table.bind), span(&table.public_url)];
    let first_secret = table.scheme_secrets_env.values().next().map(Spanned::span);
    let of_vendors = [span(&table.allow_unverified), first_secret];
    let mut refused = (of_ports.into_iter().flatten().filter(|_| source != Source::Push))
        .chain(of_vendors.into_iter().flatten().filter(|_| !source.has_whole_requests()));
    match refused.next() {
        Some(span) => {
            let message = "This key is for a local endpoint, and this one is pulled.";
            Err(file.at(span, Error::invalid(message, "Leave it out.")))
        }
        None => Ok(()),
    }
}

fn read_reception(file: &TomlText, table: &EndpointTable, own: &[Scheme]) -> Result<Reception> {
    let mut reception = Reception::default();
    if let Some(reply) = &table.reply {
        reception.reply = file.check(reply, |reply| reply.text().parse())?;
    }
    if let Some(address) = &table.bind {
        reception.bind = Some(file.check(address, |address| {
            address.trim_matches(['[', ']']).parse().map_err(|_| {
                Error::invalid("That is not an IP address.", "Write one such as \"172.17.0.1\".")
            })
        })?);
    }
    if let Some(entries) = &table.allow_unverified {
        let with =
            |it: &Vec<_>| Reception { unverified: it.clone(), ..reception.clone() }.checked(own);
        reception = file.check(entries, with)?;
    }
    if let Some(url) = &table.public_url {
        file.check(url, |url| read_public_url(&variables::check_url(url)?))?;
        reception.public_url = Some(url.get_ref().clone());
    }
    Ok(reception)
}

fn value<T: Clone>(key: &Key<T>) -> Option<T> {
    key.clone().map(Spanned::into_inner)
}

fn span<T>(key: &Key<T>) -> Option<Range<usize>> {
    key.as_ref().map(Spanned::span)
}
