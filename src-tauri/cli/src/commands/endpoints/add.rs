//! `creel endpoints add`.

use clap::{
    Args,
    builder::{PossibleValue, PossibleValuesParser, TypedValueParser},
};
use creel_engine::{
    ACKNOWLEDGEMENT_WARNING, Credentials, Endpoint, KeyStore, LocalEdit, MailboxFacts, OptionName,
    ProviderKind, ProviderOptions, Secret, Source, WhenEmpty,
};

use super::{
    choices, explain_streams,
    given::{FromFiles, Given},
    hooks,
    options::OptionFlags,
    warn_of_token,
};
use crate::{
    context::Context,
    exit::{Exit, Result},
    input::{ReceptionFlags, prompt},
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
    #[arg(long)]
    url: Option<String>,
    /// Also forward the events that the provider already has, not only new ones
    #[arg(long)]
    backfill: bool,
    #[command(flatten)]
    files: FromFiles,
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

impl Add {
    pub(super) async fn run(self, context: &Context) -> Result {
        let (provider, descriptor) = (self.provider, self.provider.descriptor());
        let takes_vendors = descriptor.source.has_whole_requests();
        let local = LocalEdit {
            reception: self
                .reception
                .any_given()
                .then(|| self.reception.applied_to(Default::default())),
            secrets: if takes_vendors {
                scheme_secrets::to_save(context).await?
            } else {
                Vec::new()
            },
        };
        let mut given = self.files.read(context, provider)?;
        let url = self.url.or(given.url.take());
        if url.is_none() && descriptor.url.when_empty == WhenEmpty::Refused {
            return Err(Exit::usage(format!("No {} was given. Pass --url.", descriptor.url.noun)));
        }
        let warning = descriptor.mailbox.as_ref().and_then(|it| it.warning_before_making);
        let makes_mailbox = warning.is_some() && given.token.is_none();
        if let Some(warning) = warning {
            output::warn(warning);
        }
        if makes_mailbox {
            context.confirm("Make a public URL there?")?;
        } else if warning.is_some() {
            output::note(
                "It uses the mailbox whose token was given. For a new one, unset CREEL_TOKEN.",
            );
        }
        let picks_accounts = self.options.pick_accounts;
        let mut options = ProviderOptions { backfill: self.backfill, ..self.options.into() };
        options.app_id = options.app_id.or(given.app_id.take());
        let (token, signing_secret) =
            secrets(provider, given, (!makes_mailbox, local.secrets.is_empty()))?;
        warn_of_token(provider, &token);
        let url = whole_url(context, provider, url, &token).await?;

        let mut credentials = Credentials { provider, url, token, signing_secret, options };
        let (engine, name) = (&context.engine, &self.name);
        if picks_accounts {
            credentials.options.accounts =
                choices::accounts(engine.list_choices(credentials.clone()).await?)?;
        } else if descriptor.options.contains(&OptionName::Source)
            && credentials.options.source.is_none()
        {
            credentials.options.source =
                Some(choices::source(engine.list_choices(credentials.clone()).await?)?);
        }
        let endpoint = if makes_mailbox {
            engine.add_new_mailbox(name, credentials, local, None).await?
        } else if takes_vendors || local.reception.is_some() {
            engine.add_local_endpoint(name, credentials, local, None).await?
        } else {
            engine.add_endpoint(name, credentials).await?
        };
        endpoint.notice.iter().for_each(|notice| output::warn(&notice.error.to_string()));
        warn_if_unchecked(&endpoint);
        explain(&endpoint, makes_mailbox);
        explain_streams(context, &endpoint).await?;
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

/// Lets the user pick a hook, if the URL is that of a place which has several.
async fn whole_url(
    context: &Context,
    provider: ProviderKind,
    url: Option<String>,
    token: &Secret,
) -> Result<String> {
    let field = &provider.descriptor().url;
    match url {
        Some(url) if provider.needs_hook_choice(&url) => {
            hooks::choose(context, provider, &url, token).await
        }
        None if field.when_empty == WhenEmpty::InToken && !provider.token_holds_url(token) => {
            Err(Exit::usage(format!(
                "No {} was given. Pass --url, or use a token that includes it.",
                field.noun
            )))
        }
        url => Ok(url.unwrap_or_default()),
    }
}

/// Returns the token and the signing secret, and asks for those that are needed and not given. The
/// token is empty if none is needed.
fn secrets(
    provider: ProviderKind,
    Given { token, signing_secret: given, .. }: Given,
    (needs_token, needs_secret): (bool, bool),
) -> Result<(Secret, Option<Secret>)> {
    let given_or_typed = || match provider {
        _ if given.is_some() || !needs_secret || !prompt::is_possible() => Ok(given.clone()),
        _ if provider.descriptor().signs => prompt::secret("Signing secret (Enter for none)"),
        _ => prompt::secret("Signing secret (Enter to let Creel create one)"),
    };
    let Some(field) = provider.descriptor().token.as_ref().filter(|_| needs_token) else {
        return Ok((Secret::new(""), given_or_typed()?));
    };
    let name = field.noun;
    match token {
        Some(token) => return Ok((token, given)),
        None if field.is_a_file => {
            let next_step = "Name its file with --from, or put the file's text in CREEL_TOKEN.";
            return Err(Exit::usage(format!("No {name} was given. {next_step}")));
        }
        None => {}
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
fn explain(endpoint: &Endpoint, is_new_mailbox: bool) {
    let (name, provider) = (text::argument(&endpoint.name), endpoint.provider.descriptor());
    output::note(match (provider.source, endpoint.options.backfill) {
        (Source::Queue, _) => "It gets the messages that wait at the provider, oldest first.",
        (Source::Push, _) => "While Creel is not running, a sender's connection is refused.",
        (Source::Log, false) => {
            "Rows from before now are history: Creel keeps them, but does not forward them. `creel \
             deliveries reconcile` finds those that failed."
        }
        (Source::Log, true) => "Every row in the log will be forwarded, however old.",
        _ if is_new_mailbox => "Requests wait in the mailbox while Creel is not running.",
        (Source::Mailbox, false) => "It starts from now. Earlier requests are not forwarded.",
        (_, false) => "It starts from now. Earlier events are neither stored nor forwarded.",
        (_, true) => "Every event that the provider still keeps will be forwarded, oldest first.",
    });
    if provider.source == Source::Queue {
        output::warn(ACKNOWLEDGEMENT_WARNING);
    }
    if provider.source == Source::Mailbox {
        output::note(MailboxFacts::LIMITS);
        output::note(&format!("`creel endpoints url {name}` prints the URL to give to a vendor."));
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
