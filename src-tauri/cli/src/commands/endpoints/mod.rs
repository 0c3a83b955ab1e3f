mod position;
mod remote;

use clap::{Args, Subcommand, ValueEnum, value_parser};
use creel_engine::{
    ACKNOWLEDGEMENT_WARNING, Credentials, Endpoint, EndpointEdit, EventFilter, KeyStore,
    ProviderKind, Signature,
};

pub(super) use self::remote::application_of;
use crate::{
    context::Context,
    exit::{Exit, Result},
    input::{Variable, prompt},
    json, output,
    text::{self, units::count},
};

pub(super) const HOW_TO_ADD: &str = "Save one with `creel endpoints add NAME --provider hookbase \
    --url URL`, or set HOOKBASE_POLL_URL and HOOKBASE_POLL_TOKEN. `creel sandbox` gives you one to \
    try.";

#[derive(Subcommand)]
pub(crate) enum Endpoints {
    /// Save an endpoint, with secrets from CREEL_TOKEN and CREEL_SIGNING_SECRET or a prompt
    Add(Add),
    /// Show each endpoint's state and how far behind it is
    List,
    /// Change an endpoint; new secrets come from CREEL_TOKEN and CREEL_SIGNING_SECRET or a prompt
    Edit(Edit),
    /// Check an endpoint's token and secret, acknowledging nothing
    Test { name: String },
    /// Ask the provider how much is waiting, acknowledging nothing
    Check { name: String },
    /// Stop polling an endpoint; its messages wait at the provider
    Pause { name: String },
    /// Poll a paused endpoint again
    Resume { name: String },
    /// Go back to an earlier point, to restore deleted events without forwarding them again
    Rewind(position::Rewind),
    /// Delete an endpoint and its events from this computer
    Remove {
        name: String,
        /// Delete it at the provider too, with the messages that wait there
        #[arg(long)]
        remote: bool,
    },
    #[command(flatten)]
    Remote(remote::Remote),
}

impl Endpoints {
    pub(super) async fn run(self, context: &Context) -> Result {
        let engine = &context.engine;
        match self {
            Self::Add(add) => add.run(context).await,
            Self::List => list(context).await,
            Self::Edit(edit) => edit.run(context).await,
            Self::Test { name } => test(context, &name).await,
            Self::Check { name } => position::check(context, &name).await,
            Self::Pause { name } => {
                engine.pause_endpoint(engine.endpoint_named(&name).await?.id).await?;
                report(context, &name, "Paused").await
            }
            Self::Resume { name } => {
                engine.resume_endpoint(engine.endpoint_named(&name).await?.id).await?;
                report(context, &name, "Resumed").await
            }
            Self::Rewind(rewind) => rewind.run(context).await,
            Self::Remove { name, remote } => remove(context, &name, remote).await,
            Self::Remote(command) => command.run(context).await,
        }
    }
}

#[derive(Args)]
pub(crate) struct Add {
    /// What to call it in other commands and in the window
    name: String,
    /// The protocol that it speaks
    #[arg(long)]
    provider: Provider,
    /// The poll URL
    #[arg(long)]
    url: String,
}

#[derive(Clone, Copy, ValueEnum)]
enum Provider {
    Hookbase,
}

impl Add {
    async fn run(self, context: &Context) -> Result {
        let mut token = context.environment.secret(Variable::Token);
        let mut signing_secret = context.environment.secret(Variable::SigningSecret);
        if token.is_none() && prompt::is_possible() {
            token = prompt::secret("Poll token")?;
            if token.is_some() && signing_secret.is_none() {
                signing_secret = prompt::secret("Signing secret (Enter for none)")?;
            }
        }
        let token = token.ok_or_else(|| {
            Exit::usage("No poll token was given. Set CREEL_TOKEN, or type it at a terminal.")
        })?;
        let provider = match self.provider {
            Provider::Hookbase => ProviderKind::Hookbase,
        };

        let credentials = Credentials { provider, url: self.url, token, signing_secret };
        let endpoint = context.engine.add_endpoint(&self.name, credentials).await?;
        output::warn(ACKNOWLEDGEMENT_WARNING);
        warn_if_unchecked(&endpoint);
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

#[derive(Args)]
pub(crate) struct Edit {
    name: String,
    /// A new name
    #[arg(long = "name", value_name = "NEW_NAME")]
    new_name: Option<String>,
    /// The largest single message to accept
    #[arg(long, value_name = "MB", value_parser = value_parser!(u32).range(1..))]
    max_message_mb: Option<u32>,
}

impl Edit {
    async fn run(self, context: &Context) -> Result {
        let endpoint = context.engine.endpoint_named(&self.name).await?;
        let mut edit = EndpointEdit {
            name: self.new_name,
            token: context.environment.secret(Variable::Token),
            signing_secret: context.environment.secret(Variable::SigningSecret),
            max_message_mb: self.max_message_mb,
        };
        if changes(&edit).is_empty() && prompt::is_possible() {
            edit.token = prompt::secret("New poll token (Enter to keep it)")?;
            edit.signing_secret = prompt::secret("New signing secret (Enter to keep it)")?;
        }
        let changes = changes(&edit).join(", ");
        if changes.is_empty() {
            return Err(Exit::usage(
                "Nothing to change was given. Set CREEL_TOKEN or CREEL_SIGNING_SECRET, or pass \
                 --name or --max-message-mb.",
            ));
        }

        let name = edit.name.clone().unwrap_or(endpoint.name);
        let rejudged = context.engine.edit_endpoint(endpoint.id, edit).await?;
        let endpoint = context.engine.endpoint_named(&name).await?;
        let mut sentence = format!("Changed {}: {changes}.", endpoint.name);
        if rejudged.released + rejudged.still_held > 0 {
            let released = count(rejudged.released, "held event");
            sentence += &format!(" Released {released}; {} still held.", rejudged.still_held);
        }
        let row =
            json::EditedEndpoint { endpoint: (&endpoint).into(), released: rejudged.released };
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
    ];
    changes.into_iter().flatten().collect()
}

async fn list(context: &Context) -> Result {
    let endpoints = context.engine.endpoints().await?;
    if endpoints.is_empty() {
        output::note(&format!("There are no endpoints. {HOW_TO_ADD}"));
    }
    let rows = endpoints.iter().map(json::Endpoint::from);
    context.output.print(rows, || text::endpoints::table(&endpoints))?;
    for endpoint in &endpoints {
        let problems = [&endpoint.problem, &endpoint.notice, &endpoint.clock_warning];
        for problem in problems.into_iter().flatten() {
            context.output.problem(&endpoint.name, problem);
        }
    }
    Ok(())
}

async fn test(context: &Context, name: &str) -> Result {
    let endpoint = context.engine.endpoint_named(name).await?;
    let report = context.engine.test_endpoint(endpoint.id, EndpointEdit::default()).await?;
    if let Some(problem) = &report.clock_warning {
        context.output.problem(name, problem);
    }
    let verdict = match report.signature {
        Some(signature) => format!("The oldest waiting message is {signature}."),
        None => "No message is waiting, so the signing secret is untested.".to_owned(),
    };
    let sentence = format!("The token works. {verdict} Nothing was acknowledged.");
    context.output.done(json::ConnectionTest::new(&endpoint.name, &report), &sentence)?;
    if report.signature == Some(Signature::Invalid) {
        return Err(Exit::failed(format!(
            "The signing secret does not verify that message. Give {name} the provider's current \
             one with `creel endpoints edit`."
        )));
    }
    Ok(())
}

async fn remove(context: &Context, name: &str, at_provider: bool) -> Result {
    let endpoint = context.engine.endpoint_named(name).await?;
    let filter = EventFilter { endpoint: Some(endpoint.id), ..EventFilter::default() };
    let events = count(context.engine.count_events(filter).await?, "stored event");
    let what = format!("{name}, its {events} and the routes that serve only it");
    if at_provider {
        let application = application_of(&context.engine.remote_of(endpoint.id).await?);
        context.confirm(&format!(
            "Delete {what}? It also goes from {application}, with the messages that wait there."
        ))?;
        context.engine.delete_at_provider(endpoint.id).await?;
        output::note(&format!("Removed {name}, here and at the provider."));
    } else {
        context.confirm(&format!("Delete {what}?"))?;
        context.engine.remove_endpoint(endpoint.id).await?;
        output::note(&format!("Removed {name}. Nothing was changed at the provider."));
    }
    Ok(())
}

async fn report(context: &Context, name: &str, verb: &str) -> Result {
    let endpoint = context.engine.endpoint_named(name).await?;
    context.output.done(json::Endpoint::from(&endpoint), &format!("{verb} {}.", endpoint.name))
}

pub(super) fn warn_if_unchecked(endpoint: &Endpoint) {
    if !endpoint.has_signing_secret {
        let remedy =
            if endpoint.saved { "`creel endpoints edit`" } else { "HOOKBASE_SIGNING_SECRET" };
        output::warn(&format!(
            "{} has no signing secret, so its events are not verified. Give it one with {remedy}.",
            endpoint.name
        ));
    }
}
