//! Sends a scenario once, in order, and compares or records the answers.

use super::{answer::Answer, rig::Rig};
use crate::{
    domain::{
        CheckedRequest, Expected, Result, Scenario, ScenarioReport, TestActivity, difference,
    },
    work::scenarios,
};

/// Every request is sent, whatever the earlier ones got.
pub(super) async fn run(
    rig: &Rig,
    scenario: &Scenario,
    ignore: &[String],
    is_update: bool,
    report: &mut ScenarioReport,
) -> Result<()> {
    let total = scenario.fixtures.len();
    let announce = |done| {
        let message = format!("Sent {done} of {total} in order.");
        rig.announce(TestActivity { message, progress: Some((done, total)) });
    };
    announce(0);
    rig.reset().await?;
    let folder = scenario.folder.as_ref().filter(|_| is_update);
    let mut updates = Vec::new();
    for (index, fixture) in scenario.fixtures.iter().enumerate() {
        let answer = rig.send(scenario, index).await;
        let mut checked = check(&answer, &fixture.expected, ignore);
        if folder.is_some() {
            updates.push(update(answer, &fixture.expected, &mut checked));
        }
        report.requests.push(checked);
        announce(index + 1);
    }

    if let Some(folder) = folder.cloned() {
        tokio::task::spawn_blocking(move || scenarios::record(&folder, &updates)).await??;
    }
    report.notes.extend(advice(&report.requests, is_update && folder.is_none()));
    Ok(())
}

fn check(answer: &Answer, expected: &Expected, ignore: &[String]) -> CheckedRequest {
    let Answer { request, body } = answer;
    let bodies = expected.body.as_ref().zip(body.as_ref());
    let differences = bodies.map_or(Vec::new(), |(old, new)| difference::between(old, new, ignore));
    let mismatch = match (request.status, expected.status) {
        _ if request.fault.is_some() => request.fault.clone(),
        (Some(status), Some(wanted)) if status != wanted => {
            Some(format!("The handler answered {status}, expected {wanted}."))
        }
        (Some(status), None) if !request.is_2xx() => {
            Some(format!("The handler answered {status}, expected 2xx."))
        }
        _ if expected.body.is_some() && body.is_none() => {
            Some("The answer is too large to compare.".into())
        }
        _ => (!differences.is_empty()).then(|| {
            format!("The answer differs: {}.", difference::describe(&differences, "the body"))
        }),
    };
    CheckedRequest { request: request.clone(), mismatch, differences, is_updated: false }
}

/// Returns what to record. An answer that differs only in ignored fields changes no file.
fn update(answer: Answer, expected: &Expected, checked: &mut CheckedRequest) -> Option<Expected> {
    let is_recorded = expected.status.is_some() && expected.body.is_some();
    if answer.request.fault.is_some() || (is_recorded && checked.mismatch.is_none()) {
        return None;
    }
    (checked.mismatch, checked.is_updated) = (None, true);
    Some(Expected { status: answer.request.status, body: answer.body })
}

fn advice(requests: &[CheckedRequest], cannot_record: bool) -> impl Iterator<Item = String> {
    let all_failed_with = |statuses: &[u16]| {
        let has_one = |status| statuses.contains(&status);
        requests.iter().all(|it| it.mismatch.is_some() && it.request.status.is_some_and(has_one))
    };
    let notes = [
        (
            all_failed_with(&[400, 401, 403]),
            "The handler refused every request. Check that it has the secret that Creel signs \
             with, and that it verifies the raw body.",
        ),
        (
            all_failed_with(&[404, 405]),
            "The handler takes no webhook at that path. Put its path in the target, or send each \
             request to the path that it was saved with (--keep-path).",
        ),
        (
            requests.iter().any(|it| it.is_updated && !it.request.is_2xx()),
            "Some of the recorded answers are not 2xx. Check that the handler should give them.",
        ),
        (cannot_record, "Only a scenario's folder can hold answers, so none were recorded."),
    ];
    notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into())
}
