//! Waits for the engine's dead-letter job, and turns its report into an exit status.

use std::{pin::pin, time::Duration};

use creel_engine::{DeadLetterJob, DeadLetterReport, ErrorCode, MessageState, Progress};
use tokio::time::sleep;

use crate::{
    context::Context,
    exit::{Exit, Result},
    output, signals,
};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);
const SEE_THE_LIST: &str = "`creel dead-letters list` shows what is left.";

/// Ctrl-C cancels the job, which still waits for the answer to a request that it has sent.
pub(super) async fn run(context: &Context, job: DeadLetterJob) -> Result<DeadLetterReport> {
    let (total, progress) = (job.ids.len(), Progress::default());
    let mut stop_requested = pin!(signals::stop_requested()?);
    let mut running = pin!(context.engine.run_dead_letter_job(job, progress.clone()));
    loop {
        tokio::select! {
            report = &mut running => return Ok(report),
            () = &mut stop_requested => {
                progress.cancel();
                output::note("Stopping. Press Ctrl-C again to stop without a report.");
                break;
            }
            () = sleep(PROGRESS_INTERVAL) => {
                output::note(&format!("{} of {total} so far.", progress.done()));
            }
        }
    }
    tokio::select! {
        report = running => Ok(report),
        () = signals::stop_requested()? => Err(Exit::failed(format!("Stopped. {SEE_THE_LIST}"))),
    }
}

/// Fails, with the next steps, if something is left that the user wanted done.
pub(super) fn verdict(report: &DeadLetterReport) -> Result {
    let tally = &report.tally;
    let is_in_doubt = report.messages.iter().any(|it| it.state == MessageState::RequeueUnknown);
    if tally.gone + tally.unknown + tally.untouched == 0 && tally.error.is_none() && !is_in_doubt {
        return Ok(());
    }
    let cause = tally.error.as_ref().map(|error| match error.code {
        // The next step for that follows below.
        ErrorCode::OutcomeUnknown => error.message.clone(),
        _ => error.to_string(),
    });
    let next_steps = [
        (
            report.without_route > 0,
            "Save a route for the deliveries with `creel routes add TARGET`.",
        ),
        (
            report.without_payload > 0,
            "`creel dead-letters discard ID` discards a delivery that has no payload.",
        ),
        (
            is_in_doubt,
            "A requeue that got no answer may have happened, so Creel does not repeat it by \
             itself. If the message does not arrive, retry it with --again.",
        ),
        (true, SEE_THE_LIST),
    ];
    let cause = cause.unwrap_or_else(|| "Some dead letters were not processed.".to_owned());
    let next_steps = next_steps.into_iter().filter_map(|(applies, step)| applies.then_some(step));
    Err(Exit::failed(format!("{cause} {}", Vec::from_iter(next_steps).join(" "))))
}
