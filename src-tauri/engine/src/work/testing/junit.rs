//! Reports as JUnit XML, which CI systems show.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::domain::{ChaosFailure, CheckedRequest, Difference, Error, Result, ScenarioReport};

/// A suite for each scenario, with a case for each request and one for its chaos.
pub fn junit_report(reports: &[ScenarioReport]) -> Result<String> {
    let mut junit = Report::new("creel");
    junit.set_time(Duration::from_millis(reports.iter().map(|it| it.duration_ms).sum()));
    junit.add_test_suites(reports.iter().map(suite));
    junit.to_string().map_err(Error::internal)
}

fn suite(report: &ScenarioReport) -> TestSuite {
    let chaos = match (&report.failure, &report.problem) {
        (Some(failure), _) => Some(TestCase::new("chaos", chaos_status(failure))),
        (_, Some(problem)) => {
            Some(TestCase::new("run", failed(NonSuccessKind::Error, &problem.to_string(), "")))
        }
        _ => (report.runs > 0).then(|| TestCase::new("chaos", TestCaseStatus::success())),
    };
    let mut suite = TestSuite::new(text(&report.name));
    suite.set_time(Duration::from_millis(report.duration_ms));
    for mut case in report.requests.iter().map(case).chain(chaos) {
        case.set_classname(text(&report.name));
        suite.add_test_case(case);
    }
    if !report.notes.is_empty() {
        suite.set_system_out(text(&report.notes.join("\n")));
    }
    suite
}

/// The name has no id, because a sample's changes, and CI systems follow a case by its name.
fn case(CheckedRequest { request, mismatch, differences, .. }: &CheckedRequest) -> TestCase {
    let status = mismatch.as_ref().map_or(TestCaseStatus::success(), |mismatch| {
        let details = format!("Id: {}\n{}Reply: {}", request.id, lines(differences), request.reply);
        failed(NonSuccessKind::Failure, mismatch, &details)
    });
    let name = format!("{} {}", request.index + 1, request.label());
    let mut case = TestCase::new(text(&name), status);
    case.set_time(Duration::from_millis(request.duration_ms));
    case
}

fn chaos_status(failure: &ChaosFailure) -> TestCaseStatus {
    let mut details = String::new();
    for (number, step) in (1..).zip(&failure.steps) {
        let sent = step.iter().map(|request| format!("{} ({})", request.label(), request.id));
        details += &format!("Step {number}: {}\n", Vec::from_iter(sent).join(" and "));
    }
    details += &lines(&failure.differences);
    details += &format!("Seed {}. To repeat it: {}", failure.seed, failure.command);
    failed(NonSuccessKind::Failure, &failure.message, &details)
}

fn lines(differences: &[Difference]) -> String {
    differences.iter().map(|difference| format!("{}\n", difference.describe("the text"))).collect()
}

fn failed(kind: NonSuccessKind, message: &str, details: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(text(message)).set_description(text(details));
    status
}

/// The library drops control characters, but leaves these two, which XML forbids as well.
fn text(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
