mod add;
mod choices;
mod given;
mod hooks;
mod options;
mod position;
mod remote;
mod settings;

use clap::Subcommand;
use creel_engine::{
    Endpoint, EndpointEdit, ProviderKind, Removal, Secret, Signature, Source, Stream,
};

use crate::{
    context::Context,
    exit::{Exit, Result},
    json,
    output::{self, Output},
    shared::endpoints::{HOW_TO_ADD, application_of, warn_of_repeats},
    text::{self, units::count},
};

#[derive(Subcommand)]
pub(crate) enum Endpoints {
    /// Save an endpoint. Its secrets come from CREEL_TOKEN and CREEL_SIGNING_SECRET, or a prompt
    Add(add::Add),
    /// Show each endpoint's state and how far behind it is
    List,
    /// Change an endpoint. New secrets come from CREEL_TOKEN and CREEL_SIGNING_SECRET, or a prompt
    Edit(settings::Edit),
    /// Print the public URL to give to a vendor
    Url {
        /// The endpoint's name
        name: String,
    },
    /// Check an endpoint's token and secret. No message is acknowledged
    Test {
        /// The endpoint's name
        name: String,
    },
    /// Ask the provider how many messages are waiting. No message is acknowledged
    Check {
        /// The endpoint's name
        name: String,
    },
    /// Stop polling an endpoint, or close the port of a local one
    Pause {
        /// The endpoint's name
        name: String,
    },
    /// Resume a paused endpoint
    Resume {
        /// The endpoint's name
        name: String,
    },
    /// Hide an endpoint's notice, such as one about a gap or a refused request
    Dismiss {
        /// The endpoint's name
        name: String,
    },
    /// Read again from an earlier point to restore deleted events. They are not forwarded again
    Rewind(position::Rewind),
    /// Delete an endpoint and its events from this computer
    Remove {
        /// The endpoint's name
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
            Self::Url { name } => print_url(context, &name).await,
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

async fn print_url(context: &Context, name: &str) -> Result {
    let endpoint = context.engine.endpoint_named(name).await?;
    let url = context.engine.public_url(endpoint.id).await?;
    if endpoint.provider.descriptor().mailbox.as_ref().is_some_and(|it| it.is_url_secret) {
        output::note("Whoever has this URL can read its requests. Give it only to your vendors.");
    }
    context.output.done(json::PublicUrl { name: &endpoint.name, url: url.expose() }, url.expose())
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
            "Delete {what}? It is also deleted from {application}, with the messages that wait \
             there.{undelivered}"
        ))?;
        context.engine.delete_at_provider(endpoint.id).await?;
        output::note(&format!("Removed {name}, here and at the provider."));
    } else {
        context.confirm(&format!("Delete {what}?{undelivered}"))?;
        context.engine.remove_endpoint(endpoint.id).await?;
        output::note(&match endpoint.provider.descriptor().source {
            Source::Push => format!("Removed {name}."),
            _ => format!("Removed {name}. Nothing was changed at the provider."),
        });
    }
    Ok(())
}

/// Returns a sentence, with a space before it, about the events that no handler has accepted yet.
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

/// A route takes only an endpoint's own stream unless it is asked to take another.
async fn explain_streams(context: &Context, endpoint: &Endpoint) -> Result {
    let routes = context.engine.routes().await?;
    let is_taken = |stream: &Stream| {
        routes.iter().map(|route| &route.settings).any(|route| {
            route.streams.contains(stream)
                && route.endpoints.as_ref().is_none_or(|ids| ids.contains(&endpoint.id))
        })
    };
    for stream in endpoint.options.streams().filter(|it| *it != Stream::Own && !is_taken(it)) {
        output::note(&format!(
            "No route takes its {stream} events yet. Add one with `creel routes add TARGET --stream \
             {stream}`, with that handler's secret in CREEL_FORWARD_SECRET."
        ));
    }
    Ok(())
}

/// Returns what the provider calls its token, if it has one.
fn token_name(provider: ProviderKind) -> Option<&'static str> {
    provider.descriptor().token.as_ref().map(|token| token.noun)
}

fn warn_of_token(provider: ProviderKind, token: &Secret) {
    if let Some(warning) = provider.token_warning(token) {
        output::warn(warning);
    }
}
