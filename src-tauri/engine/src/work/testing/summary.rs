//! Decides whether a scenario has passed, and says so in one sentence.

use crate::domain::ScenarioReport;

pub(super) fn conclude(report: &mut ScenarioReport) {
    let ScenarioReport { requests, runs, failure, problem, .. } = &*report;
    let failed = requests.iter().filter(|it| it.mismatch.is_some()).count();
    let updated = requests.iter().filter(|it| it.is_updated).count();
    let sent = count(requests.len(), "request");
    let summary = match (problem, failure) {
        (Some(_), _) => "The test could not be finished.".into(),
        (_, Some(_)) => format!("{sent} passed in order, but run {runs} of chaos failed."),
        _ if failed > 0 => format!("{failed} of {sent} failed."),
        _ if updated > 0 => format!("Sent {sent}, and recorded {}.", count(updated, "answer")),
        _ if *runs > 0 => {
            format!("{sent} passed in order, and in {} of chaos.", count(*runs as usize, "run"))
        }
        _ => format!("{sent} passed."),
    };
    report.passed = problem.is_none() && failure.is_none() && failed == 0;
    report.summary = summary;
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
