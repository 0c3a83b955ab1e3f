//! `creel endpoints add`.

use clap::{Args, ValueEnum};
use creel_engine::{
    ACKNOWLEDGEMENT_WARNING, Credentials, Endpoint, KeyStore, ProviderKind, ProviderOptions, Secret,
};

use super::{hooks, settings::OptionFlags, token_name, warn_if_unchecked, warn_of_token};
use crate::{
    context::Context,
    exit::{Exit, Result},
    input::{Variable, prompt},
    json, output, text,
};

#[derive(Args)]
pub(crate) struct Add {
    /// What to call it in other commands and in the window
    name: String,
    /// Where its events come from
    #[arg(long)]
    provider: Provider,
    /// Its address, as described for each provider
    #[arg(long, required_if_eq_any = NEED_A_URL)]
    url: Option<String>,
    /// Forward the provider's history too, not only what happens from now on
    #[arg(long)]
    backfill: bool,
    #[command(flatten)]
    options: OptionFlags,
}

const NEED_A_URL: [(&str, &str); 3] =
    [("provider", "hookbase"), ("provider", "delivery-log"), ("provider", "github")];

#[derive(Clone, Copy, ValueEnum)]
enum Provider {
    /// --url is the poll URL
    Hookbase,
    /// --url is the API's base
    DeliveryLog,
    /// --url is the poll URL, unless the token starts with auto_v1_ or auto_v2_
    Svix,
    /// Needs no --url
    Stripe,
    /// --url is a hook's URL, or OWNER/REPO or an organisation to list its hooks
    Github,
    /// Takes POSTs on this computer, with no token. --url is a port [default: 8787]
    Local,
}

impl From<Provider> for ProviderKind {
    fn from(provider: Provider) -> Self {
        match provider {
            Provider::Hookbase => Self::Hookbase,
            Provider::DeliveryLog => Self::DeliveryLog,
            Provider::Svix => Self::Svix,
            Provider::Stripe => Self::Stripe,
            Provider::Github => Self::GitHub,
            Provider::Local => Self::Local,
        }
    }
}

impl Add {
    pub(super) async fn run(self, context: &Context) -> Result {
        let provider = ProviderKind::from(self.provider);
        let (token, signing_secret) = secrets(context, provider)?;
        warn_of_token(provider, &token);
        let url = match (provider, self.url) {
            (ProviderKind::GitHub, Some(url)) => hooks::choose(context, url, &token).await?,
            (ProviderKind::Svix, None) if !is_whole_configuration(&token) => {
                return Err(Exit::usage(
                    "No poll URL was given. Pass --url, or use a token that starts with auto_v1_ \
                     or auto_v2_.",
                ));
            }
            (_, url) => url.unwrap_or_default(),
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
        let endpoint = context.engine.add_endpoint(&self.name, credentials).await?;
        endpoint.notice.iter().for_each(|notice| output::warn(&notice.error.to_string()));
        warn_if_unchecked(&endpoint);
        explain(&endpoint);
        let has_secrets = endpoint.has_signing_secret || token_name(provider).is_some();
        if has_secrets && context.engine.overview().await?.key_store == Some(KeyStore::File) {
            let folder = context.engine.data_dir().display();
            output::note(&format!(
                "Its secrets are sealed by a key file in {folder}, not a keychain."
            ));
        }
        let duty = match provider {
            ProviderKind::Local => format!("takes its POSTs at {}", endpoint.url),
            _ => "polls it.".to_owned(),
        };
        let sentence = format!("Added {}. `creel listen` or the window {duty}", endpoint.name);
        context.output.done(json::Endpoint::from(&endpoint), &sentence)
    }
}

/// The token, which is empty where there is none, and the signing secret.
fn secrets(context: &Context, provider: ProviderKind) -> Result<(Secret, Option<Secret>)> {
    let given = context.environment.secret(Variable::SigningSecret);
    let given_or_typed = || match provider {
        _ if given.is_some() || !prompt::is_possible() => Ok(given.clone()),
        ProviderKind::Hookbase | ProviderKind::Local => {
            prompt::secret("Signing secret (Enter for none)")
        }
        _ => prompt::secret("Signing secret (Enter to have one made)"),
    };
    let Some(name) = token_name(provider) else { return Ok((Secret::new(""), given_or_typed()?)) };
    if let Some(token) = context.environment.secret(Variable::Token) {
        return Ok((token, given));
    }
    let label = name[..1].to_uppercase() + &name[1..];
    match prompt::is_possible().then(|| prompt::secret(&label)).transpose()?.flatten() {
        Some(token) if is_whole_configuration(&token) => Ok((token, given)),
        Some(token) => Ok((token, given_or_typed()?)),
        None => Err(Exit::usage(format!(
            "No {name} was given. Set CREEL_TOKEN, or type it at a terminal."
        ))),
    }
}

/// Such a token of Svix's holds the URL and the signing secret too.
fn is_whole_configuration(token: &Secret) -> bool {
    token.expose().starts_with("auto_v")
}

/// Says what will be forwarded, and how a handler can verify it.
fn explain(endpoint: &Endpoint) {
    let name = text::argument(&endpoint.name);
    output::note(match (endpoint.provider, endpoint.options.backfill) {
        (ProviderKind::Hookbase, _) => return output::warn(ACKNOWLEDGEMENT_WARNING),
        (ProviderKind::Local, _) => {
            return output::note("While Creel is not running, a sender's connection is refused.");
        }
        (ProviderKind::DeliveryLog, false) => {
            "Rows from before now are history: Creel keeps them, but does not forward them. `creel \
             deliveries reconcile` finds those that failed."
        }
        (ProviderKind::DeliveryLog, true) => "Every row in the log will be forwarded, however old.",
        (_, false) => "It starts from now. Earlier events are neither stored nor forwarded.",
        (_, true) => "Every event that the provider still keeps will be forwarded, oldest first.",
    });
    endpoint.provider.events_not_pulled().into_iter().for_each(output::note);
    if endpoint.provider == ProviderKind::Stripe {
        output::note(&format!(
            "Stripe rations reads, so Creel makes at most {} in any 30 days, and polls slowly \
             while nothing happens. `creel endpoints edit {name} --monthly-budget N` changes that.",
            endpoint.poll_budget
        ));
    }
    let unsigned = if endpoint.log.is_some() { "The log is" } else { "Pulled events are" };
    output::note(&format!(
        "{unsigned} unsigned, so Creel signs what it forwards. `creel listen --endpoint {name} \
         --print-secret` prints the secret for your handler."
    ));
}
