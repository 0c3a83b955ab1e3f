//! `creel endpoints add`.

use clap::{
    Args,
    builder::{PossibleValue, PossibleValuesParser, TypedValueParser},
};
use creel_engine::{
    ACKNOWLEDGEMENT_WARNING, Credentials, Endpoint, KeyStore, LocalEdit, OptionName, ProviderKind,
    ProviderOptions, Secret, Source, WhenEmpty,
};

use super::{hooks, settings::OptionFlags, token_name, warn_of_token};
use crate::{
    context::Context,
    exit::{Exit, Result},
    input::{ReceptionFlags, Variable, prompt},
    json, output,
    shared::{endpoints::warn_if_unchecked, scheme_secrets},
    text,
};

#[derive(Args)]
pub(crate) struct Add {
    /// The endpoint's name in other commands and in the window
    name: String,
    /// Where its events come from
    #[arg(long, value_parser = provider_parser())]
    provider: ProviderKind,
    /// The endpoint's address, as described for each provider
    #[arg(long, required_if_eq_any = providers_that_need_a_url())]
    url: Option<String>,
    /// Also forward the events that the provider already has, not only new ones
    #[arg(long)]
    backfill: bool,
    #[command(flatten)]
    options: OptionFlags,
    #[command(flatten)]
    reception: ReceptionFlags,
}

fn provider_parser() -> impl TypedValueParser<Value = ProviderKind> {
    let describe =
        |it: &ProviderKind| PossibleValue::new(it.as_str()).help(it.descriptor().url.help);
    PossibleValuesParser::new(ProviderKind::ALL.iter().map(describe)).try_map(|name| name.parse())
}

fn providers_that_need_a_url() -> impl Iterator<Item = (&'static str, &'static str)> {
    let all = ProviderKind::ALL.iter();
    all.filter(|it| it.descriptor().url.when_empty == WhenEmpty::Refused)
        .map(|it| ("provider", it.as_str()))
}

impl Add {
    pub(super) async fn run(self, context: &Context) -> Result {
        let (provider, descriptor) = (self.provider, self.provider.descriptor());
        let is_local = descriptor.source == Source::Push;
        let local = LocalEdit {
            reception: self
                .reception
                .any_given()
                .then(|| self.reception.applied_to(Default::default())),
            secrets: if is_local { scheme_secrets::to_save(context).await? } else { Vec::new() },
        };
        let (token, signing_secret) = secrets(context, provider, local.secrets.is_empty())?;
        warn_of_token(provider, &token);
        let url = match self.url {
            Some(url) if provider.needs_hook_choice(&url) => {
                hooks::choose(context, provider, &url, &token).await?
            }
            None if descriptor.url.when_empty == WhenEmpty::InToken
                && !provider.token_holds_url(&token) =>
            {
                return Err(Exit::usage(format!(
                    "No {} was given. Pass --url, or use a token that includes it.",
                    descriptor.url.noun
                )));
            }
            url => url.unwrap_or_default(),
        };
        let OptionFlags { monthly_budget, event_type, webhook, auth_header } = self.options;
        let options = ProviderOptions {
            auth_header,
            event_type,
            webhook,
            backfill: self.backfill,
            monthly_budget,
            ..ProviderOptions::default()
        };
        let credentials = Credentials { provider, url, token, signing_secret, options };
        let endpoint = match is_local || local.reception.is_some() {
            true => context.engine.add_local_endpoint(&self.name, credentials, local, None).await?,
            false => context.engine.add_endpoint(&self.name, credentials).await?,
        };
        endpoint.notice.iter().for_each(|notice| output::warn(&notice.error.to_string()));
        warn_if_unchecked(&endpoint);
        explain(&endpoint);
        let has_secrets = endpoint.has_signing_secret
            || !endpoint.secret_schemes.is_empty()
            || descriptor.token.is_some();
        if has_secrets && context.engine.overview().await?.key_store == Some(KeyStore::File) {
            let folder = context.engine.data_dir().display();
            output::note(&format!(
                "Its secrets are encrypted with a key file in {folder}, not with a keychain."
            ));
        }
        let duty = match descriptor.source {
            Source::Push => format!("receives requests at {}", endpoint.url),
            _ => "polls it.".to_owned(),
        };
        let sentence = format!("Added {}. `creel listen` or the window {duty}", endpoint.name);
        context.output.done(json::Endpoint::from(&endpoint), &sentence)
    }
}

/// Returns the token and the signing secret. The token is empty if the provider needs none.
fn secrets(
    context: &Context,
    provider: ProviderKind,
    needs_secret: bool,
) -> Result<(Secret, Option<Secret>)> {
    let given = context.environment.secret(Variable::SigningSecret);
    let given_or_typed = || match provider {
        _ if given.is_some() || !needs_secret || !prompt::is_possible() => Ok(given.clone()),
        _ if provider.descriptor().signs => prompt::secret("Signing secret (Enter for none)"),
        _ => prompt::secret("Signing secret (Enter to let Creel create one)"),
    };
    let Some(name) = token_name(provider) else { return Ok((Secret::new(""), given_or_typed()?)) };
    if let Some(token) = context.environment.secret(Variable::Token) {
        return Ok((token, given));
    }
    let label = name[..1].to_uppercase() + &name[1..];
    match prompt::is_possible().then(|| prompt::secret(&label)).transpose()?.flatten() {
        Some(token) if provider.token_holds_url(&token) => Ok((token, given)),
        Some(token) => Ok((token, given_or_typed()?)),
        None => Err(Exit::usage(format!(
            "No {name} was given. Set CREEL_TOKEN, or type it at a terminal."
        ))),
    }
}

/// Says what will be forwarded, and how a handler can verify it.
fn explain(endpoint: &Endpoint) {
    let (name, provider) = (text::argument(&endpoint.name), endpoint.provider.descriptor());
    output::note(match (provider.source, endpoint.options.backfill) {
        (Source::Queue, _) => "It gets the messages that wait at the provider, oldest first.",
        (Source::Push, _) => "While Creel is not running, a sender's connection is refused.",
        (Source::Log, false) => {
            "Rows from before now are history: Creel keeps them, but does not forward them. `creel \
             deliveries reconcile` finds those that failed."
        }
        (Source::Log, true) => "Every row in the log will be forwarded, however old.",
        (_, false) => "It starts from now. Earlier events are neither stored nor forwarded.",
        (_, true) => "Every event that the provider still keeps will be forwarded, oldest first.",
    });
    if provider.source == Source::Queue {
        output::warn(ACKNOWLEDGEMENT_WARNING);
    }
    if !endpoint.secret_schemes.is_empty() {
        let names = Vec::from_iter(endpoint.secret_schemes.iter().map(|it| it.descriptor().name));
        output::note(&format!(
            "It verifies {}, and holds what it cannot verify.",
            names.join(", ")
        ));
    }
    provider.not_pulled.into_iter().for_each(output::note);
    if provider.options.contains(&OptionName::MonthlyBudget) {
        output::note(&format!(
            "{} limits reads, so Creel makes at most {} in any 30 days, and polls slowly while \
             nothing happens. `creel endpoints edit {name} --monthly-budget N` changes the limit.",
            provider.name, endpoint.poll_budget
        ));
    }
    if !provider.signs {
        let unsigned = if endpoint.log.is_some() { "The log is" } else { "Pulled events are" };
        output::note(&format!(
            "{unsigned} unsigned, so Creel signs what it forwards. `creel listen --endpoint {name} \
             --print-secret` prints the secret for your handler."
        ));
    }
}
