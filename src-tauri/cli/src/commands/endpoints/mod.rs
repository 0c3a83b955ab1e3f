mod add;
mod hooks;
mod position;
mod remote;
mod settings;

use clap::Subcommand;
use creel_engine::{Endpoint, EndpointEdit, ProviderKind, Removal, Secret, Signature};

pub(super) use self::remote::application_of;
use crate::{
    context::Context,
    exit::{Exit, Result},
    json,
    output::{self, Output},
    text::{self, units::count},
};

pub(super) const HOW_TO_ADD: &str = "Save one with `creel endpoints add NAME --provider P`, whose \
    --help lists the providers. For Hookbase, HOOKBASE_POLL_URL and HOOKBASE_POLL_TOKEN will do \
    too. `creel sandbox` gives you one to try.";

#[derive(Subcommand)]
pub(crate) enum Endpoints {
    /// Save an endpoint, with secrets from CREEL_TOKEN and CREEL_SIGNING_SECRET or a prompt
    Add(add::Add),
    /// Show each endpoint's state and how far behind it is
    List,
    /// Change an endpoint; new secrets come from CREEL_TOKEN and CREEL_SIGNING_SECRET or a prompt
    Edit(settings::Edit),
    /// Check an endpoint's token and secret, acknowledging nothing
    Test { name: String },
    /// Ask the provider how much is waiting, acknowledging nothing
    Check { name: String },
    /// Stop polling an endpoint, or close the port of a local one
    Pause { name: String },
    /// Take events from a paused endpoint again
    Resume { name: String },
    /// Stop showing an endpoint's notice, such as of a gap or a refused request
    Dismiss { name: String },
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
            Self::Dismiss { name } => {
                engine.dismiss_notice(engine.endpoint_named(&name).await?.id).await?;
                report(context, &name, "Dismissed any notice of").await
            }
            Self::Rewind(rewind) => rewind.run(context).await,
            Self::Remove { name, remote } => remove(context, &name, remote).await,
            Self::Remote(command) => command.run(context).await,
        }
    }
}

async fn list(context: &Context) -> Result {
    let endpoints = context.engine.endpoints().await?;
    if endpoints.is_empty() {
        output::note(&format!("There are no endpoints. {HOW_TO_ADD}"));
    }
    let rows = endpoints.iter().map(json::Endpoint::from);
    context.output.print(rows, || text::endpoints::table(&endpoints))?;
    for endpoint in &endpoints {
        for problem in endpoint.problem.iter().chain(endpoint.warnings()) {
            context.output.problem(&endpoint.name, problem);
        }
        if context.output == Output::Text {
            warn_of_repeats(endpoint);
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
    let sentence = match endpoint.log {
        Some(_) if report.signature.is_none() => "The API key works. It finds no rows yet.".into(),
        Some(_) => "The API key works.".into(),
        None if endpoint.acknowledges => {
            format!("The token works. {verdict} Nothing was acknowledged.")
        }
        None => format!("The {} works.", token_name(endpoint.provider).unwrap_or("token")),
    };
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
    let removal = context.engine.count_removal(vec![endpoint.id]).await?;
    let (events, undelivered) = (count(removal.events, "stored event"), undelivered(removal));
    let what = format!("{name}, its {events} and the routes that serve only it");
    if at_provider {
        let application = application_of(&context.engine.remote_of(endpoint.id).await?);
        context.confirm(&format!(
            "Delete {what}? It also goes from {application}, with the messages that wait there.\
             {undelivered}"
        ))?;
        context.engine.delete_at_provider(endpoint.id).await?;
        output::note(&format!("Removed {name}, here and at the provider."));
    } else {
        context.confirm(&format!("Delete {what}?{undelivered}"))?;
        context.engine.remove_endpoint(endpoint.id).await?;
        output::note(&match endpoint.provider {
            ProviderKind::Local => format!("Removed {name}."),
            _ => format!("Removed {name}. Nothing was changed at the provider."),
        });
    }
    Ok(())
}

/// A sentence, with a space before it, about the events that a handler has yet to accept.
fn undelivered(Removal { queued, dead_letters, held, .. }: Removal) -> String {
    let kinds = [(queued, "queued event"), (dead_letters, "dead letter"), (held, "held event")];
    let found = kinds.into_iter().filter(|&(amount, _)| amount > 0);
    match found.map(|(amount, noun)| count(amount, noun)).collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => none,
        these => format!(" These will never be delivered: {these}."),
    }
}

async fn report(context: &Context, name: &str, verb: &str) -> Result {
    let endpoint = context.engine.endpoint_named(name).await?;
    context.output.done(json::Endpoint::from(&endpoint), &format!("{verb} {}.", endpoint.name))
}

/// What the provider calls it. `None` where there is no token.
fn token_name(provider: ProviderKind) -> Option<&'static str> {
    match provider {
        ProviderKind::Hookbase => Some("poll token"),
        ProviderKind::DeliveryLog | ProviderKind::Stripe => Some("API key"),
        ProviderKind::Svix => Some("polling token"),
        ProviderKind::GitHub => Some("access token"),
        ProviderKind::Local => None,
    }
}

fn warn_of_token(provider: ProviderKind, token: &Secret) {
    if let Some(warning) = provider.token_warning(token) {
        output::warn(warning);
    }
}

pub(super) fn warn_of_repeats(endpoint: &Endpoint) {
    if let Some(warning) = endpoint.log.as_ref().and_then(|log| log.repeats_warning.as_ref()) {
        output::warn(&format!(
            "{}: {warning} To read one webhook only, run `creel endpoints edit {} --webhook ID`. \
             `creel deliveries list` shows the ids.",
            endpoint.name,
            text::argument(&endpoint.name)
        ));
    }
}

pub(super) fn warn_if_unchecked(endpoint: &Endpoint) {
    if !endpoint.has_signing_secret && endpoint.log.is_none() {
        let remedy =
            if endpoint.saved { "`creel endpoints edit`" } else { "HOOKBASE_SIGNING_SECRET" };
        output::warn(&format!(
            "{} has no signing secret, so its events are not verified. Give it one with {remedy}.",
            endpoint.name
        ));
    }
}
