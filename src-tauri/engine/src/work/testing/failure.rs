//! Tells a failure of chaos in words.

use super::{
    shrink::{Failing, Shrinker},
    trial::Fault,
};
use crate::domain::{ChaosFailure, HIDDEN, ScenarioReport, SentRequest, difference, excerpt};

pub(super) fn add_to(
    report: &mut ScenarioReport,
    shrinker: &Shrinker,
    (seed, command): (u64, String),
    shrunk_from: usize,
) {
    let Failing { order, outcome, fault } = &shrinker.shortest;
    let orderly: Vec<_> = match shrinker.orderly() {
        Some(run) => run.steps.iter().flatten().filter(|it| !it.is_retry).cloned().collect(),
        None => order.orderly().requests().map(|at| report.requests[at].request.clone()).collect(),
    };
    let name = |index: usize| name_among(&orderly, &report.requests[index].request);
    let mut steps = outcome.steps.clone();
    let (result, differences) = match fault {
        Fault::State(differences) => {
            (format!("{}.", difference::describe(differences, "the state")), differences.clone())
        }
        Fault::Refused(request) => {
            // The retries only confirmed the failure, and are not needed to repeat it.
            steps.retain(|step| !step[0].is_retry);
            (refusal(request, &name(request.index)), Vec::new())
        }
    };
    let retried = steps
        .iter()
        .flatten()
        .find(|request| request.is_retry)
        .map(|request| format!(", and {} retried because it got no 2xx", name(request.index)));
    let message = format!("{}{}: {result}", order.describe(name), retried.unwrap_or_default());

    let states = shrinker.orderly().and_then(|run| run.state.as_ref()).zip(outcome.state.as_ref());
    if states.is_some_and(|(expected, actual)| difference::is_only_order(expected, actual)) {
        let note = "The two states have the same values in another order. If that order does not \
                    matter, sort the rows in the state command.";
        report.notes.push(note.into());
    }
    if let Fault::Refused(SentRequest { status: Some(409 | 423 | 429 | 503), .. }) = fault {
        let note = "If the handler gives that answer only while it is busy, give it more time before \
                    each retry (--settle).";
        report.notes.push(note.into());
    }
    if command.contains(HIDDEN) {
        report.notes.push(format!("In the command, put your own credential in place of {HIDDEN}."));
    }
    if order.has_race() {
        report.notes.push("This failure is a race, so it may not happen every time.".into());
    }
    report.failure =
        Some(ChaosFailure { message, seed, command, steps, orderly, differences, shrunk_from });
}

/// Events of one type are told apart by their numbers in the scenario.
fn name_among(all: &[SentRequest], request: &SentRequest) -> String {
    let label = request.label();
    match all.iter().any(|other| other.index != request.index && other.label() == label) {
        true => format!("`{label}` #{}", request.index + 1),
        false => format!("`{label}`"),
    }
}

fn refusal(request: &SentRequest, name: &str) -> String {
    let reply = Some(excerpt(&request.reply)).filter(|reply| !reply.is_empty());
    match request.status {
        Some(status) => format!(
            "{name} got {status}{}{}.",
            reply.map_or(String::new(), |reply| format!(" ({reply})")),
            if request.is_retry { ", even when it was retried" } else { "" },
        ),
        None => format!("{name} got no answer. {}", request.fault.as_deref().unwrap_or_default()),
    }
}
