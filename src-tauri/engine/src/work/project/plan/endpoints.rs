//! Finds the saved endpoint for each of the file's, and what has to change in it.

use toml::Spanned;

use super::{Comparison, Planner, ProjectAction, ProjectPart};
use crate::{
    domain::{
        Address, EndpointId, EndpointRow, Error, ErrorCode, ProviderOptions, Reception, Result,
        Scheme, Secret, read_public_url,
        signature::{self, Keys},
    },
    provider::{ACKNOWLEDGEMENT_WARNING, Credentials, check_secret},
    work::project::{endpoint::EndpointEntry, saved::SavedEndpoint},
};

/// An endpoint to add or to update. Its secrets are only those that are new.
pub(crate) struct EndpointChange {
    pub(crate) name: Spanned<String>,
    pub(crate) before: Option<EndpointRow>,
    pub(crate) address: Address,
    pub(crate) token: Option<Secret>,
    pub(crate) secret: Option<Secret>,
    pub(crate) max_message_mb: u32,
    /// Set for a local endpoint.
    pub(crate) reception: Option<Reception>,
    pub(crate) scheme_secrets: Vec<(Scheme, Secret)>,
}

impl<'a> Planner<'a> {
    /// Returns the id of each of the file's endpoints, or `None` for one that is new.
    pub(super) fn plan_endpoints(&mut self) -> Result<Vec<Option<EndpointId>>> {
        let mut ids = Vec::new();
        for entry in &self.project.endpoints {
            let id = self.plan_endpoint(entry, &ids);
            ids.push(id.map_err(|error| self.at(&entry.name, error))?);
        }
        Ok(ids)
    }

    fn plan_endpoint(
        &mut self,
        entry: &EndpointEntry,
        taken: &[Option<EndpointId>],
    ) -> Result<Option<EndpointId>> {
        let old = self.saved_endpoint(entry, taken)?;
        let change = self.wanted(entry, old)?;
        let compared = old.map(|old| compare(entry, &old.row, &change));
        let (name, url) = (entry.name.get_ref(), entry.sample_url());
        if self.step(ProjectPart::Endpoint, name, url, compared).action != ProjectAction::Keep {
            self.warn_of(entry, &change);
            self.changes.endpoints.push(change);
        }
        Ok(old.map(|old| old.row.id))
    }

    /// The one with the same name, or else one that the file does not name and that is at the same
    /// address. Creel cannot have two at one address.
    fn saved_endpoint(
        &self,
        entry: &EndpointEntry,
        taken: &[Option<EndpointId>],
    ) -> Result<Option<&'a SavedEndpoint>> {
        let has_name = |row: &EndpointRow, entry: &EndpointEntry| {
            row.name.eq_ignore_ascii_case(entry.name.get_ref())
        };
        let identity = self.identity_of(entry);
        let is_there = |row: &EndpointRow| Some(&row.identity) == identity.as_ref();
        let named = self.saved.endpoints.iter().find(|old| has_name(&old.row, entry));
        let of_another_provider = named.filter(|old| old.row.provider != entry.provider.as_str());
        let temporary = self.saved.temporary.iter().find(|row| has_name(row, entry));
        let temporary = temporary.filter(|row| !is_there(row));
        if let Some(other) = of_another_provider.map(|old| &old.row).or(temporary) {
            return Err(Error::new(
                ErrorCode::Conflict,
                format!("An endpoint of another kind is already named \"{}\".", other.name),
                "Rename one of the two.",
            ));
        }
        let is_free = |row: &EndpointRow| {
            !taken.contains(&Some(row.id))
                && self.project.endpoints.iter().all(|other| !has_name(row, other))
        };
        let all = &self.saved.endpoints;
        Ok(named.or_else(|| all.iter().find(|old| is_there(&old.row) && is_free(&old.row))))
    }

    /// Some providers' identities depend on the token. Without it, no saved endpoint has this one.
    fn identity_of(&self, entry: &EndpointEntry) -> Option<String> {
        let url = self.variables.filled(entry.url.as_deref().unwrap_or(""));
        let address = match self.given_token(entry) {
            Some(token) => credentials(entry, url, token).completed().ok()?.address(false),
            None => entry.provider.address(&url, false),
        };
        Some(address.ok()?.identity)
    }

    fn given_token(&self, entry: &EndpointEntry) -> Option<Secret> {
        self.variables.get(entry.token_env.as_ref()?)
    }

    fn wanted(
        &mut self,
        entry: &EndpointEntry,
        old: Option<&SavedEndpoint>,
    ) -> Result<EndpointChange> {
        let owner = format!("the endpoint {:?}", entry.name.get_ref());
        let (address, token, secret_in_token) = self.address(entry, &owner, old)?;
        // A local endpoint sends its secrets nowhere, so they stay when its port changes.
        let kept = old.filter(|old| entry.is_local() || old.row.url == address.url);
        let secret = self.signing_secret(entry, &owner, secret_in_token, old, kept)?;

        let mut scheme_secrets = Vec::new();
        for &(scheme, ref name) in &entry.scheme_secrets_env {
            let mut saved = kept.iter().flat_map(|old| &old.scheme_secrets);
            let saved = saved.find(|it| it.0.as_str() == scheme.as_str()).map(|it| &it.1);
            let purpose =
                format!("the {} {} of {owner}", scheme.rules().name, scheme.secret_noun());
            let check = |secret: &Secret| Keys::check_for_scheme(secret, scheme);
            let secret = self.variables.secret(name, &purpose, saved, check)?;
            scheme_secrets.extend(secret.filter(|it| Some(it) != saved).map(|it| (scheme, it)));
        }
        let mut reception = entry.reception.clone();
        if let Some(url) = &mut reception.public_url {
            let saved = old.and_then(|old| old.row.reception.public_url.as_deref());
            let purpose = format!("part of the public URL of {owner}");
            *url = self.variables.text(url, &purpose, saved, read_public_url)?;
        }
        Ok(EndpointChange {
            name: entry.name.clone(),
            before: old.map(|old| old.row.clone()),
            address,
            token: token.filter(|token| kept.is_none_or(|old| old.token != *token)),
            secret: secret.filter(|it| old.is_none_or(|old| old.secret.as_ref() != Some(it))),
            max_message_mb: entry.max_message_mb,
            reception: entry.provider.descriptor().source.has_whole_requests().then_some(reception),
            scheme_secrets,
        })
    }

    /// Also returns the token, unless it is missing, and the signing secret if the token holds one.
    fn address(
        &mut self,
        entry: &EndpointEntry,
        owner: &str,
        old: Option<&SavedEndpoint>,
    ) -> Result<(Address, Option<Secret>, Option<Secret>)> {
        let (provider, protocol) = (entry.provider, entry.provider.protocol());
        let old_url = old.map(|old| old.row.url.as_str());
        let url = match &entry.url {
            Some(url) => {
                let tidy = |text: &str| protocol.read_url(text).map(Into::into);
                self.variables.text(url, &format!("part of the URL of {owner}"), old_url, tidy)?
            }
            // A token that is given must hold the URL. It is not sent to the one that is saved.
            None if self.given_token(entry).is_some() => String::new(),
            None => old_url.unwrap_or("").into(),
        };
        let token = match entry.token_env.as_ref().zip(provider.descriptor().token.as_ref()) {
            Some((name, field)) => {
                let kept = old.filter(|old| old.row.url == url).map(|old| &old.token);
                let mut purpose = format!("the {} of {owner}", field.noun);
                if old.is_some() && kept.is_none() {
                    purpose += ", whose saved secrets do not follow its new URL";
                }
                let check = |token: &Secret| match protocol.unpack(token.expose()) {
                    Some(unpacked) => unpacked.map(drop),
                    None => protocol.check_token(token),
                };
                self.variables.secret(name, &purpose, kept, check)?
            }
            None => Some(Secret::new("")),
        };
        let Some(token) = token else {
            // This plan cannot be applied, so the address only has to show what would change.
            let (options, identity) = (entry.options.clone(), String::new());
            let (provider, source) = (provider.to_string(), provider.descriptor().source);
            let address = Address { provider, source, url, identity, options, is_demo: false };
            return Ok((address, None, None));
        };
        let mut credentials = credentials(entry, url.clone(), token).completed()?;
        if let Some(EndpointRow { options, .. }) = old.map(|old| &old.row) {
            // These two are fixed when an endpoint is added.
            let (backfill, consumer) = (options.backfill, options.consumer.clone());
            credentials.options = ProviderOptions { backfill, consumer, ..credentials.options };
        }
        let address = credentials.address(false)?;
        if entry.url.as_ref().is_some_and(|it| !it.is_empty()) && address.url != url {
            let message = "The token holds a URL of its own, and the file has another.";
            return Err(Error::invalid(message, "Leave url out, or use the token for that URL."));
        }
        Ok((address, Some(credentials.token), credentials.signing_secret))
    }

    fn signing_secret(
        &mut self,
        entry: &EndpointEntry,
        owner: &str,
        in_token: Option<Secret>,
        old: Option<&SavedEndpoint>,
        kept: Option<&SavedEndpoint>,
    ) -> Result<Option<Secret>> {
        let (provider, purpose) = (entry.provider, format!("the signing secret of {owner}"));
        let fallback = in_token.or_else(|| kept?.secret.clone());
        let creates = !provider.descriptor().signs && fallback.is_none();
        match &entry.secret_env {
            Some(name) if !creates || self.variables.get(name).is_some() => {
                let check = |secret: &Secret| check_secret(provider, Some(secret));
                self.variables.secret(name, &purpose, fallback.as_ref(), check)
            }
            name if creates => {
                name.iter().for_each(|name| self.variables.note_missing(name, &purpose, true));
                let unset = name.as_ref().map(|name| format!("{name} is not set. "));
                self.warnings.push(format!(
                    "{}Creel creates {purpose}, which your handler needs. The window and \
                     `creel listen --print-secret` can give it to you.",
                    unset.unwrap_or_default()
                ));
                Ok(Some(signature::make_secret()))
            }
            _ if fallback.is_none() && old.is_some_and(|old| old.secret.is_some()) => {
                Err(Error::invalid(
                    "The URL has changed, and the saved signing secret does not follow it.",
                    "Add secret_env, with the variable that holds the secret for the new URL.",
                ))
            }
            _ => Ok(fallback),
        }
    }

    fn warn_of(&mut self, entry: &EndpointEntry, change: &EndpointChange) {
        let (provider, before) = (entry.provider, change.before.as_ref());
        let is_elsewhere = before.is_none_or(|row| row.url != change.address.url);
        let bind = entry.reception.bind.filter(|address| !address.is_loopback());
        let is_unchecked = before.is_none()
            && provider.descriptor().signs
            && entry.secret_env.is_none()
            && entry.scheme_secrets_env.is_empty();
        let warnings = [
            (is_elsewhere && provider.acknowledges()).then_some(ACKNOWLEDGEMENT_WARNING),
            change.token.as_ref().and_then(|token| provider.token_warning(token)),
            (bind.is_some() && before.is_none_or(|row| row.reception.bind != bind))
                .then_some(Reception::BIND_WARNING),
            is_unchecked.then_some("It has no signing secret, so its events are not verified."),
        ];
        let name = entry.name.get_ref();
        self.warnings.extend(warnings.into_iter().flatten().map(|it| format!("{name}: {it}")));
    }
}

fn credentials(entry: &EndpointEntry, url: String, token: Secret) -> Credentials {
    let (provider, options) = (entry.provider, entry.options.clone());
    Credentials { provider, url, token, signing_secret: None, options }
}

fn compare(entry: &EndpointEntry, old: &EndpointRow, new: &EndpointChange) -> Comparison {
    let (options, reception) = (&entry.options, new.reception.as_ref().unwrap_or(&old.reception));
    let keys = [
        ("name", old.name != *new.name.get_ref()),
        ("url", old.url != new.address.url),
        ("token", new.token.is_some()),
        ("signing secret", new.secret.is_some() || !new.scheme_secrets.is_empty()),
        ("event_type", old.options.event_type != options.event_type),
        ("webhook", old.options.webhook != options.webhook),
        ("auth_header", old.options.auth_header != options.auth_header),
        ("monthly_budget", old.options.monthly_budget != options.monthly_budget),
        ("source", old.options.source != options.source),
        ("app_id", old.options.app_id != options.app_id),
        ("accounts", old.options.accounts != options.accounts),
        ("thin_events", old.options.thin_events != options.thin_events),
        ("max_message_mb", old.max_message_mb != new.max_message_mb),
        ("reply", old.reception.reply != reception.reply),
        ("bind", old.reception.bind != reception.bind),
        ("public_url", old.reception.public_url != reception.public_url),
        ("allow_unverified", old.reception.unverified != reception.unverified),
    ];
    Comparison::new(old.id, keys)
}
