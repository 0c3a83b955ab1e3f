//! `creel events`: finding stored events, reading them and acting on one.

mod curl;
mod delete;
mod diff;
mod list;
mod send;

use clap::Subcommand;
use creel_engine::{EventKey, ForwardState};

use crate::{
    context::Context,
    exit::Result,
    json, output,
    shared::sending::condition_to_send,
    text::{self, units::count},
};

/// An ID is an event's key, such as cr_12, or the provider's id for it.
#[derive(Subcommand)]
pub(crate) enum Events {
    /// Show the stored events that match a query, newest first
    List(list::List),
    /// Show an event's headers, its signature check and the handler's replies
    Show {
        /// The event's key, such as cr_12, or the provider's id for it
        id: String,
        /// Show credentials, such as an Authorization header. --json always has them
        #[arg(long)]
        reveal: bool,
    },
    /// Write an event's exact body to stdout. On a terminal, control characters are escaped
    Body {
        /// The event's key, such as cr_12, or the provider's id for it
        id: String,
        /// Decompress it, convert it to UTF-8, and show the parts of a multipart body as JSON
        #[arg(long)]
        readable: bool,
    },
    /// Compare two events, value by value
    Diff(diff::Diff),
    /// Star events. is:starred finds them, and retention does not delete them
    Star {
        /// Each is an event's key, such as cr_12, or the provider's id for it
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
    },
    /// Remove the star from events
    Unstar {
        /// Each is an event's key, such as cr_12, or the provider's id for it
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
    },
    /// Print a curl command that sends an event with a fresh signature
    Curl(curl::Curl),
    /// Send an edited copy of an event, or a new one, and wait for the answer
    Send(send::Send),
    /// Sign and forward a held or unverified event, although Creel could not verify it
    Release {
        /// The event's key, such as cr_12, or the provider's id for it
        id: String,
    },
    /// Queue an event again on its routes. To also send it and wait, use `creel replay`
    Replay {
        /// The event's key, such as cr_12, or the provider's id for it
        id: String,
    },
    /// Delete the events that match a query, except starred, queued, held, dead and pending ones
    Delete(delete::Delete),
}

impl Events {
    pub(super) async fn run(self, context: &Context) -> Result {
        let engine = &context.engine;
        match self {
            Self::List(list) => list.run(context).await,
            Self::Show { id, reveal } => show(context, engine.find_event(&id).await?, reveal).await,
            Self::Body { id, readable } => {
                body(context, engine.find_event(&id).await?, readable).await
            }
            Self::Diff(diff) => diff.run(context).await,
            Self::Star { ids } => star(context, &ids, true).await,
            Self::Unstar { ids } => star(context, &ids, false).await,
            Self::Curl(curl) => curl.run(context).await,
            Self::Delete(delete) => delete.run(context).await,
            Self::Send(send) => send.run(context).await,
            Self::Release { id } => release(context, engine.find_event(&id).await?).await,
            Self::Replay { id } => {
                let key = engine.find_event(&id).await?;
                report_queued(context, key, engine.replay(key).await?).await
            }
        }
    }
}

async fn show(context: &Context, key: EventKey, reveal: bool) -> Result {
    let detail = context.engine.event(key).await?;
    // This needs the saved secrets. If the key store is locked, the rest is still shown.
    let report = context.engine.signature_report(key).await;
    let report = report.inspect_err(|error| output::warn(&error.to_string())).ok();
    let comparison = context.engine.compare_with_accepted(key).await?;
    let row = json::EventDetail::new(&detail, report.as_ref(), comparison.as_ref());
    context.output.print([row], || {
        let shown = if reveal { detail.clone() } else { detail.clone().masked() };
        let mut lines = text::event_detail::page(&shown, report.as_ref());
        lines.extend(comparison.iter().flat_map(text::types::comparison));
        lines
    })
}

async fn body(context: &Context, key: EventKey, wants_readable: bool) -> Result {
    if wants_readable && let Some(readable) = context.engine.readable_body(key).await? {
        output::note(&readable.note);
        return output::body(readable.text.as_bytes());
    }
    output::body(&context.engine.event_body(key).await?)
}

/// Changes nothing unless every ID is found.
async fn star(context: &Context, ids: &[String], starred: bool) -> Result {
    let mut keys = Vec::new();
    for id in ids {
        keys.push(context.engine.find_event(id).await?);
    }
    context.engine.star_events(keys.clone(), starred).await?;
    let verb = if starred { "Starred" } else { "Unstarred" };
    for key in keys {
        let event = context.engine.event(key).await?.event;
        context.output.done(json::Event::from(&event), &format!("{verb} {key}."))?;
    }
    Ok(())
}

async fn release(context: &Context, key: EventKey) -> Result {
    let detail = context.engine.event(key).await?;
    // Without this the engine refuses and says why, so there is nothing to ask.
    if detail.releasable {
        if let Some(why) = &detail.explanation {
            output::warn(&why.error.message);
        }
        context.confirm(&format!("Sign {key} as authentic and send it to your handler?"))?;
    }
    report_queued(context, key, context.engine.release(key).await?).await
}

/// A queued event is not sent yet, so this also says which of its routes are not sending.
async fn report_queued(context: &Context, key: EventKey, queued: u32) -> Result {
    let sentence = format!("Queued {key} on {}.", count(queued, "route"));
    context.output.done(json::Queued { key, queued }, &sentence)?;

    let mut forwards = context.engine.event(key).await?.forwards;
    forwards.retain(|forward| forward.state == ForwardState::Queued);
    for route in context.engine.routes().await? {
        let is_queued = forwards.iter().any(|forward| forward.route_id == route.id);
        if let Some(condition) = condition_to_send(&route).filter(|_| is_queued) {
            output::note(&format!("It goes to {} once {condition}.", route.settings.target));
        }
    }
    Ok(())
}
