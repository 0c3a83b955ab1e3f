//! A job's result in words, which the command line and the window both show.

use serde::Serialize;
use ts_rs::TS;

use crate::{
    domain::{DeadLetterAction, MessageState, ProviderDeadLetter, Route, RouteId, Tally},
    work::status::Endpoint,
};

/// What a [`DeadLetterJob`] did.
#[derive(Debug, Clone, Default, Serialize, TS)]
#[non_exhaustive]
pub struct DeadLetterReport {
    /// Counts each id of the job once.
    pub tally: Tally,
    /// Of the untouched ones, the failed deliveries that no route takes.
    pub without_route: u64,
    /// Of the untouched ones, the failed deliveries whose payload is unreadable or deleted.
    pub without_payload: u64,
    /// One line without a full stop, such as "Requeued 100 of 230 dead letters".
    pub summary: String,
    /// Sentences that say what happened to the ones that are not done.
    pub details: Vec<String>,
    /// The messages of a retry in their new state, oldest first.
    pub messages: Vec<ProviderDeadLetter>,
    /// The routes on which it queued something.
    pub routes: Vec<RouteId>,
    /// Those of `routes` that send nothing at the moment, for example because they are paused.
    pub waiting_routes: Vec<Route>,
    /// The paused endpoints to which it requeued something.
    pub paused_endpoints: Vec<Endpoint>,
}

impl DeadLetterReport {
    /// The old and the new id of each message that is known to have been requeued.
    pub fn new_ids(&self) -> impl Iterator<Item = (&str, &str)> {
        self.messages
            .iter()
            .filter_map(|it| Some((&*it.id, it.requeue.as_ref()?.new_id.as_deref()?)))
    }
}

pub(super) fn summary(action: DeadLetterAction, has_only_messages: bool, tally: &Tally) -> String {
    let (done, total) = (tally.done, tally.total());
    let all = format!("{} dead letter{}", number(total), if total == 1 { "" } else { "s" });
    let these = if done == total { all } else { format!("{} of {all}", number(done)) };
    match (action, has_only_messages) {
        // A retry only queues. Whether the handler accepts the event is not known yet.
        (DeadLetterAction::Retry, false) => format!("Queued {these} again"),
        (DeadLetterAction::Retry, true) => format!("Requeued {these}"),
        (DeadLetterAction::Discard, false) => format!("Discarded {these}"),
        (DeadLetterAction::Discard, true) => format!("Deleted {these}"),
    }
}

pub(super) fn details(report: &DeadLetterReport, was_cancelled: bool) -> Vec<String> {
    const WAS: [&str; 2] = ["was", "were"];
    const HAS: [&str; 2] = ["has", "have"];
    let DeadLetterReport { tally, without_route, without_payload, messages, .. } = report;
    let left = messages.iter().filter(|it| it.state == MessageState::ProbablyRequeued).count();
    let untouched = tally.untouched - without_route - without_payload;
    let why_untouched = match was_cancelled && tally.error.is_none() {
        true => "not touched, because you cancelled.",
        false => "not touched.",
    };
    [
        (tally.unknown, WAS, "sent with no answer."),
        (tally.already_sent, WAS, "left alone, because Creel has asked for a requeue before."),
        (left as u64, HAS, "left the provider's DLQ since, so the requeue most likely worked."),
        (tally.already_received, WAS, "left out, because Creel already received the message."),
        (tally.gone, WAS, "no longer among the dead letters."),
        (*without_route, HAS, "no route."),
        (*without_payload, HAS, "a payload that is unreadable or was deleted."),
        (untouched, WAS, why_untouched),
    ]
    .into_iter()
    .filter(|&(count, ..)| count > 0)
    .map(|(count, [one, many], rest)| {
        format!("{} {} {rest}", number(count), if count == 1 { one } else { many })
    })
    .collect()
}

/// With a comma between the thousands.
fn number(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", number(count / 1000), count % 1000),
    }
}
