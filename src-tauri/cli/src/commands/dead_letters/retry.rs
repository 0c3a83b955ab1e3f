//! `creel dead-letters retry`.

use std::collections::BTreeSet;

use clap::Args;
use creel_engine::{
    DeadLetterAction, DeadLetterJob, DeadLetterReport, DeadLetterSource, ListedDeadLetter,
    MessageState, Route, RouteState,
};

use super::{job, selection};
use crate::{
    context::Context,
    exit::{Result, despite_closed_pipe},
    json, output,
    shared::sending::{Sending, condition_to_send, note_waiting},
    text::{self, units::count},
};

#[derive(Args)]
pub(crate) struct Retry {
    /// Each is a KEY or an ID that `creel dead-letters list` shows
    #[arg(value_name = "ID", required_unless_present = "all")]
    ids: Vec<String>,
    /// Retry all that your handlers failed, but none of the provider's
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    /// Repeat a requeue that got no answer. The message may then arrive twice
    #[arg(long, conflicts_with = "all")]
    again: bool,
    /// Also requeue messages that Creel has already received, which then arrive a second time
    #[arg(long, conflicts_with = "all")]
    include_received: bool,
    /// Resume the paused routes on which they are queued
    #[arg(long)]
    resume: bool,
}

impl Retry {
    pub(super) async fn run(self, context: &Context) -> Result {
        let letters = self.letters(context).await?;
        let ids = letters.iter().map(|letter| letter.id.clone());
        let mut job = DeadLetterJob::new(DeadLetterAction::Retry, ids);
        job.repeat_unknown = self.again;
        job.include_received = self.include_received;
        confirm_requeue(context, &job, &letters)?;

        let mut sending = Sending::watch(context).await?;
        let mut report = job::run(context, job).await?;
        despite_closed_pipe(context.output.text(|| text::dead_letters::report(&report)))?;
        if self.resume {
            resume(context, &mut report).await?;
        }
        sending.follow(&report.routes).await?;

        // For the route of a replay, `sending` has the more recent state.
        let others = report.waiting_routes.iter().filter(|route| !route.for_replays);
        let waiting: Vec<&Route> = others.chain(&sending.waiting_routes).collect();
        let row = json::Retried::new(&report, &sending.attempts, &waiting);
        despite_closed_pipe(context.output.print([row], Vec::new))?;
        waiting.into_iter().for_each(note_waiting);
        note_messages(&report);
        match (sending.verdict(), job::verdict(&report)) {
            (Err(undelivered), Err(incomplete)) => {
                output::exit(&incomplete);
                Err(undelivered)
            }
            (sent, complete) => sent.and(complete),
        }
    }

    async fn letters(&self, context: &Context) -> Result<Vec<ListedDeadLetter>> {
        if !self.all {
            return selection::named(&context.engine, &self.ids).await;
        }
        let mut letters = context.engine.all_dead_letters().await?.letters;
        letters.retain(|letter| matches!(letter.source, DeadLetterSource::Forward(_)));
        Ok(letters)
    }
}

fn confirm_requeue(context: &Context, job: &DeadLetterJob, letters: &[ListedDeadLetter]) -> Result {
    let messages = letters.iter().filter_map(selection::message);
    let messages: Vec<_> = messages.filter(|message| job.requeues(message.state)).collect();
    if messages.is_empty() {
        return Ok(());
    }
    let foreign = messages.iter().filter(|message| message.pulled_as.is_none());
    for endpoint in foreign.map(|message| &message.endpoint).collect::<BTreeSet<_>>() {
        output::warn(&format!(
            "Creel does not pull {endpoint}. What is requeued there goes to someone's real service."
        ));
    }
    for (state, risk) in [
        (MessageState::RequeueUnknown, "may have been requeued already, and may arrive twice"),
        (MessageState::AlreadyReceived, "that Creel has already received will arrive again"),
    ] {
        let number = messages.iter().filter(|message| message.state == state).count();
        if number > 0 {
            output::warn(&format!("{} {risk}.", count(number as u64, "message")));
        }
    }
    let these = count(messages.len() as u64, "dead letter");
    context.confirm(&format!("Ask the provider to requeue {these}?"))
}

/// Resumes the report's paused routes, and brings them up to date in it.
async fn resume(context: &Context, report: &mut DeadLetterReport) -> Result {
    for route in report.waiting_routes.iter().filter(|route| route.state == RouteState::Paused) {
        context.engine.resume_route(route.id).await?;
        output::note(&format!("Resumed the route to {}.", route.settings.target));
    }
    let mut routes = context.engine.routes().await?;
    routes.retain(|route| report.waiting_routes.iter().any(|earlier| earlier.id == route.id));
    routes.retain(|route| condition_to_send(route).is_some());
    report.waiting_routes = routes;
    Ok(())
}

fn note_messages(report: &DeadLetterReport) {
    if report.tally.already_received > 0 {
        output::note(
            "`creel replay id:ID` sends a stored event to your handler again. To requeue it anyway, \
             pass --include-received.",
        );
    }
    for name in report.paused_endpoints.iter().map(|endpoint| &endpoint.name) {
        output::note(&format!(
            "The endpoint {name} is paused, so nothing is pulled yet. Resume it with `creel \
             endpoints resume {}`.",
            text::argument(name)
        ));
    }
}
