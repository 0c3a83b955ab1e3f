//! Sends deliveries that were never handled, and waits for the handler's answers.

use std::{pin::pin, time::Duration};

use creel_engine::{Activity, Delivery, DeliveryFilter, Engine, Recovered, Run, RunPlan};

use super::listing;
use crate::{
    exit::{Exit, Result},
    output, signals,
    text::{self, Line, Table, units::count},
};

/// `show` takes a line for each attempt.
pub(super) async fn recover(
    engine: &Engine,
    plan: RunPlan,
    deliveries: &[Delivery],
    patience: Duration,
    show: impl Fn(Vec<Line>) -> Result,
) -> Result {
    if deliveries.is_empty() {
        output::note("There is nothing to forward.");
        return Ok(());
    }
    let picked = listing::only(deliveries);
    show(vec![Line::default()])?;

    let stop_requested = signals::stop_requested()?;
    let run = engine.start(plan).await?;
    let mut feed = run.feed();
    let mut answers = Answers { show, table: text::activity::table(), dead_letters: 0 };
    let ending = {
        let mut sent = pin!(send(&run, picked.clone(), patience));
        let mut stop_requested = pin!(stop_requested);
        loop {
            tokio::select! {
                activities = feed.next() => answers.take(&activities?)?,
                recovered = &mut sent => break recovered,
                () = &mut stop_requested => break Err(Exit::failed(
                    "Stopped before everything was sent. Run the command again to continue.",
                )),
            }
        }
    };
    run.stop().await;
    answers.take(&feed.rest().await?)?;

    let summary = engine.delivery_summary(picked).await?;
    output::note(&format!("The handler accepted {} of {}.", summary.handled_here, summary.total));
    let cause = shortfall(&ending?);
    if answers.dead_letters > 0 {
        let made = format!("This run made {}.", count(answers.dead_letters, "dead letter"));
        let sentences = [made, "`creel dead-letters list` says why.".to_owned()];
        let sentences: Vec<_> = sentences.into_iter().chain(cause).collect();
        return Err(Exit::Undelivered(sentences.join(" ")));
    }
    match summary.never_handled {
        0 => Ok(()),
        _ => Err(Exit::failed(cause.unwrap_or_else(|| {
            "The rest were skipped. `creel events show ID` says why.".to_owned()
        }))),
    }
}

async fn send(run: &Run, picked: DeliveryFilter, patience: Duration) -> Result<Recovered> {
    let recovered = run.forward_unhandled(picked).await?;
    if recovered.queued + recovered.already_queued > 0 {
        run.drain(patience).await?;
    }
    Ok(recovered)
}

/// Why some could not be queued, and what to do about it.
fn shortfall(recovered: &Recovered) -> Option<String> {
    let mut sentences = Vec::new();
    if recovered.without_route > 0 {
        sentences.push(format!(
            "No route takes {} of the deliveries. Save one with `creel routes add TARGET`, or use \
             `creel deliveries reconcile -f TARGET`.",
            recovered.without_route
        ));
    }
    if recovered.without_payload > 0 {
        sentences.push(format!(
            "Creel has no payload for {} of the deliveries, because it was unreadable or has been \
             deleted here. `creel dead-letters discard ID` discards one.",
            recovered.without_payload
        ));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

struct Answers<Show> {
    show: Show,
    table: Table<7>,
    dead_letters: u64,
}

impl<Show: Fn(Vec<Line>) -> Result> Answers<Show> {
    fn take(&mut self, activities: &[Activity]) -> Result {
        let mut rows = Vec::new();
        for activity in activities {
            match activity {
                Activity::Attempt { dead, .. } => {
                    self.dead_letters += u64::from(*dead);
                    rows.extend(text::activity::row(activity));
                }
                Activity::Problem { subject, problem } => {
                    output::warn(&format!("{subject}: {}", problem.error));
                }
                // Another process is polling the log.
                Activity::Event(_) => {}
            }
        }
        (self.show)(self.table.lines(rows))
    }
}
