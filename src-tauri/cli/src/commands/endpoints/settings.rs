//! `creel endpoints add` and `edit`.

use clap::{Args, ValueEnum, value_parser};
use creel_engine::{
    ACKNOWLEDGEMENT_WARNING, Credentials, Endpoint, EndpointEdit, KeyStore, ProviderKind,
    ProviderOptions,
};

use super::warn_if_unchecked;
use crate::{
    context::Context,
    exit::{Exit, Result},
    input::{Variable, prompt},
    json, output,
    text::{self, units::count},
};

#[derive(Args)]
pub(crate) struct Add {
    /// What to call it in other commands and in the window
    name: String,
    /// The protocol that it speaks
    #[arg(long)]
    provider: Provider,
    /// The poll URL, or a delivery log's API base
    #[arg(long)]
    url: String,
    /// Forward the rows from before now too
    #[arg(long, help_heading = LOG_HEADING)]
    backfill: bool,
    #[command(flatten)]
    log: LogFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Provider {
    Hookbase,
    DeliveryLog,
}

const LOG_HEADING: &str = "Options of a delivery log";

#[derive(Args)]
#[command(next_help_heading = LOG_HEADING)]
struct LogFlags {
    /// Read only the rows of this event type
    #[arg(long = "type", value_name = "TYPE")]
    event_type: Option<String>,
    /// Read only the rows of this webhook
    #[arg(long, value_name = "ID")]
    webhook: Option<String>,
    /// Send the bare key in this header, in place of Authorization: Bearer
    #[arg(long, value_name = "NAME")]
    auth_header: Option<String>,
}

impl Add {
    pub(super) async fn run(self, context: &Context) -> Result {
        let provider = match self.provider {
            Provider::Hookbase => ProviderKind::Hookbase,
            Provider::DeliveryLog => ProviderKind::DeliveryLog,
        };
        let mut token = context.environment.secret(Variable::Token);
        let mut signing_secret = context.environment.secret(Variable::SigningSecret);
        if token.is_none() && prompt::is_possible() {
            let (token_label, secret_label) = match self.provider {
                Provider::Hookbase => ("Poll token", "Signing secret (Enter for none)"),
                Provider::DeliveryLog => ("API key", "Signing secret (Enter to have one made)"),
            };
            token = prompt::secret(token_label)?;
            if token.is_some() && signing_secret.is_none() {
                signing_secret = prompt::secret(secret_label)?;
            }
        }
        let token = token.ok_or_else(|| {
            let token = token_name(provider);
            Exit::usage(format!("No {token} was given. Set CREEL_TOKEN, or type it at a terminal."))
        })?;

        let LogFlags { event_type, webhook, auth_header } = self.log;
        let options = ProviderOptions { auth_header, event_type, webhook, backfill: self.backfill };
        let credentials = Credentials { provider, url: self.url, token, signing_secret, options };
        let endpoint = context.engine.add_endpoint(&self.name, credentials).await?;
        if endpoint.acknowledges {
            output::warn(ACKNOWLEDGEMENT_WARNING);
        }
        warn_if_unchecked(&endpoint);
        if endpoint.log.is_some() {
            explain_log(&endpoint);
        }
        if context.engine.overview().await?.key_store == Some(KeyStore::File) {
            let folder = context.engine.data_dir().display();
            output::note(&format!(
                "Its secrets are sealed by a key file in {folder}, not a keychain."
            ));
        }
        let sentence = format!("Added {}. `creel listen` or the window polls it.", endpoint.name);
        context.output.done(json::Endpoint::from(&endpoint), &sentence)
    }
}

fn explain_log(endpoint: &Endpoint) {
    output::note(match endpoint.history_before {
        Some(_) => {
            "Rows from before now are history: Creel keeps them, but does not forward them. `creel \
             deliveries reconcile` finds those that failed."
        }
        None => "Every row in the log will be forwarded, however old.",
    });
    output::note(&format!(
        "The log is unsigned, so Creel signs what it forwards. `creel listen --endpoint {} \
         --print-secret` prints the secret for your handler.",
        text::argument(&endpoint.name)
    ));
}

#[derive(Args)]
#[command(after_help = "An empty value clears an option of a delivery log, as in --webhook ''.")]
pub(crate) struct Edit {
    name: String,
    /// A new name
    #[arg(long = "name", value_name = "NEW_NAME")]
    new_name: Option<String>,
    /// The largest single message to accept
    #[arg(long, value_name = "MB", value_parser = value_parser!(u32).range(1..))]
    max_message_mb: Option<u32>,
    #[command(flatten)]
    log: LogFlags,
}

impl Edit {
    pub(super) async fn run(self, context: &Context) -> Result {
        let endpoint = context.engine.endpoint_named(&self.name).await?;
        let LogFlags { event_type, webhook, auth_header } = self.log;
        let mut edit = EndpointEdit {
            name: self.new_name,
            token: context.environment.secret(Variable::Token),
            signing_secret: context.environment.secret(Variable::SigningSecret),
            max_message_mb: self.max_message_mb,
            event_type,
            webhook,
            auth_header,
        };
        if changes(&edit).is_empty() && prompt::is_possible() {
            let token = token_name(endpoint.provider);
            edit.token = prompt::secret(&format!("New {token} (Enter to keep it)"))?;
            edit.signing_secret = prompt::secret("New signing secret (Enter to keep it)")?;
        }
        let changes = changes(&edit).join(", ");
        if changes.is_empty() {
            return Err(Exit::usage(
                "Nothing to change was given. Set CREEL_TOKEN or CREEL_SIGNING_SECRET, or pass one \
                 of the flags that --help lists.",
            ));
        }

        let name = edit.name.clone().unwrap_or(endpoint.name);
        let rejudged = context.engine.edit_endpoint(endpoint.id, edit).await?;
        let edited = context.engine.endpoint_named(&name).await?;
        let mut sentence = format!("Changed {}: {changes}.", edited.name);
        if rejudged.released + rejudged.still_held > 0 {
            let released = count(rejudged.released, "held event");
            sentence += &format!(" Released {released}; {} still held.", rejudged.still_held);
        }
        let (before, after) = (&endpoint.options, &edited.options);
        if before.event_type != after.event_type || before.webhook != after.webhook {
            sentence += " Its log will be read again from the start. Stored rows stay.";
        }
        let row = json::EditedEndpoint { endpoint: (&edited).into(), released: rejudged.released };
        context.output.done(row, &sentence)
    }
}

/// Said back to the user, who may have forgotten a variable that is still exported.
fn changes(edit: &EndpointEdit) -> Vec<&'static str> {
    let changes = [
        edit.name.as_ref().and(Some("name")),
        edit.token.as_ref().and(Some("token")),
        edit.signing_secret.as_ref().and(Some("signing secret")),
        edit.max_message_mb.and(Some("message size limit")),
        edit.event_type.as_ref().and(Some("type filter")),
        edit.webhook.as_ref().and(Some("webhook filter")),
        edit.auth_header.as_ref().and(Some("auth header")),
    ];
    changes.into_iter().flatten().collect()
}

fn token_name(provider: ProviderKind) -> &'static str {
    match provider {
        ProviderKind::Hookbase => "poll token",
        ProviderKind::DeliveryLog => "API key",
    }
}
