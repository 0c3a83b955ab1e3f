//! Waits until a replay ends, and turns its result into an exit status.

use std::time::Duration;

use creel_engine::{AnswerTally, Engine, ErrorCode, ReplayId, ReplayProgress};
use tokio::time::{Instant, sleep};

use super::replay_answers::Answers;
use crate::{
    context::Context,
    exit::{Exit, Result},
    output, signals,
    text::units::count,
};

const CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// The least time between two notes of progress.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

/// What happens to the unsent events when the handler is not running, the route is paused or the
/// user stops the command.
#[derive(Clone, Copy)]
pub(crate) enum WhenStuck {
    /// They are cancelled, so that a later run does not send them unexpectedly.
    GiveUpAfter(Duration),
    /// They wait in a saved route's queue.
    LeaveQueued,
}

/// `start` queues the replay. Ctrl-C is caught before it does, so that it can be cancelled.
pub(crate) async fn follow_replay(
    context: &Context,
    start: impl Future<Output = Result<ReplayId>>,
    when_stuck: WhenStuck,
) -> Result {
    let engine = &context.engine;
    let stop_requested = signals::stop_requested()?;
    let replay = start.await?;
    let mut answers = Answers::new(context, replay);
    let patience = match when_stuck {
        WhenStuck::GiveUpAfter(patience) => patience,
        WhenStuck::LeaveQueued => Duration::ZERO,
    };
    let cut_short = tokio::select! {
        cause = watch(engine, replay, patience, async || answers.print_new().await) => cause,
        () = stop_requested => Ok(Some("Stopped before everything was sent.".to_owned())),
    };
    if !matches!(cut_short, Ok(None)) && matches!(when_stuck, WhenStuck::GiveUpAfter(_)) {
        engine.cancel_replay(replay).await?;
    }
    engine.stop_replays().await;
    let cause = cut_short?;
    let progress = engine.replay_progress(replay).await?;
    answers.print_new().await?;
    verdict(&progress, engine.count_changed_answers(replay).await?, cause)
}

/// Calls `print_answers` again and again until the replay ends. Gives the cause if it stops before
/// the end.
pub(crate) async fn watch(
    engine: &Engine,
    replay: ReplayId,
    patience: Duration,
    mut print_answers: impl AsyncFnMut() -> Result,
) -> Result<Option<String>> {
    let mut stuck_since: Option<Instant> = None;
    let (mut queued, mut noted_at) = (None, Instant::now());
    loop {
        // The sender that has just started needs a moment to replace what an earlier one saw.
        sleep(CHECK_INTERVAL).await;
        let progress = engine.replay_progress(replay).await?;
        print_answers().await?;
        if progress.queued == 0 {
            return Ok(None);
        }
        let has_moved = queued.replace(progress.queued).is_some_and(|was| was != progress.queued);
        if has_moved && noted_at.elapsed() >= PROGRESS_INTERVAL {
            let total = total(&progress);
            output::note(&format!("{} of {total} so far.", total - progress.queued));
            noted_at = Instant::now();
        }

        let Some(error) = progress.problem.map(|problem| problem.error) else {
            stuck_since = None;
            continue;
        };
        if error.code == ErrorCode::RoutePaused || patience.is_zero() {
            return Ok(Some(error.message));
        }
        let span = humantime::format_duration(patience);
        match stuck_since {
            None => {
                output::warn(&format!("{} Waiting for up to {span}.", error.message));
                stuck_since = Some(Instant::now());
            }
            Some(_) if has_moved => stuck_since = Some(Instant::now()),
            Some(since) if since.elapsed() >= patience => {
                return Ok(Some(format!("Gave up after {span}: {}", error.message)));
            }
            Some(_) => {}
        }
    }
}

fn verdict(progress: &ReplayProgress, answers: AnswerTally, cause: Option<String>) -> Result {
    let ReplayProgress { ok, dead, skipped, queued, .. } = *progress;
    output::note(&format!("The handler accepted {ok} of {}.", total(progress)));
    match answers {
        AnswerTally { compared: 0, .. } => {}
        AnswerTally { changed: 0, .. } => output::note("No answer changed."),
        AnswerTally { compared, changed, .. } => {
            let these = count(compared, "answer");
            output::note(&format!("{changed} of {these} changed. Search for answer:changed."));
        }
    }

    let mut sentences = Vec::from_iter(cause);
    if skipped > 0 {
        let these = count(skipped, "forward");
        sentences
            .push(format!("Skipped {these}, and left none queued. `creel replay` sends again."));
    }
    if queued > 0 {
        let these = count(queued, "forward");
        sentences.push(format!("Left {these} queued, for `creel listen` or the window."));
    }
    if dead > 0 {
        let these = count(dead, "dead letter");
        sentences.push(format!("This run made {these}. `creel events show ID` says why."));
    }
    let message = sentences.join(" ");
    match (dead, skipped, queued) {
        (1.., _, _) => return Err(Exit::Undelivered(message)),
        (0, 1.., _) => return Err(Exit::Failed(message)),
        (0, 0, 1..) => output::note(&message),
        (0, 0, 0) => {}
    }
    Ok(())
}

fn total(progress: &ReplayProgress) -> u64 {
    progress.queued + progress.ok + progress.dead + progress.skipped
}
