use creel_engine::{self as engine, ScenarioReport, SentRequest};
use serde::Serialize;

use super::Warning;

/// A line of `creel test`.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum TestLine<'a> {
    Request {
        scenario: &'a str,
        #[serde(flatten)]
        request: Request<'a>,
        passed: bool,
        message: Option<&'a str>,
        differences: Vec<Difference<'a>>,
        updated: bool,
    },
    Failure {
        scenario: &'a str,
        message: &'a str,
        seed: u64,
        order: Vec<&'a str>,
        steps: Vec<Vec<Request<'a>>>,
        differences: Vec<Difference<'a>>,
        command: &'a str,
    },
    Scenario {
        scenario: &'a str,
        passed: bool,
        message: &'a str,
        requests: usize,
        runs: u32,
        problem: Option<Warning<'a>>,
        notes: &'a [String],
        duration_ms: u64,
    },
}

#[derive(Serialize)]
pub(crate) struct Request<'a> {
    number: usize,
    id: &'a str,
    #[serde(rename = "type")]
    event_type: Option<&'a str>,
    retry: bool,
    status: Option<u16>,
    error: Option<&'a str>,
    reply: &'a str,
    duration_ms: u64,
}

#[derive(Serialize)]
pub(crate) struct Difference<'a> {
    path: &'a str,
    expected: Option<&'a str>,
    actual: Option<&'a str>,
}

impl<'a> TestLine<'a> {
    pub(crate) fn all_of(report: &'a ScenarioReport) -> impl Iterator<Item = Self> {
        let scenario = &report.name;
        let requests = report.requests.iter().map(|checked| Self::Request {
            scenario,
            request: (&checked.request).into(),
            passed: checked.mismatch.is_none(),
            message: checked.mismatch.as_deref(),
            differences: checked.differences.iter().map(Into::into).collect(),
            updated: checked.is_updated,
        });
        let failure = report.failure.as_ref().map(|failure| Self::Failure {
            scenario,
            message: &failure.message,
            seed: failure.seed,
            order: failure.steps.iter().flatten().map(|request| request.id.as_str()).collect(),
            steps: failure.steps.iter().map(|step| step.iter().map(Into::into).collect()).collect(),
            differences: failure.differences.iter().map(Into::into).collect(),
            command: &failure.command,
        });
        requests.chain(failure).chain([Self::Scenario {
            scenario,
            passed: report.passed,
            message: &report.summary,
            requests: report.requests.len(),
            runs: report.runs,
            problem: report.problem.as_ref().map(Into::into),
            notes: &report.notes,
            duration_ms: report.duration_ms,
        }])
    }
}

impl<'a> From<&'a SentRequest> for Request<'a> {
    fn from(request: &'a SentRequest) -> Self {
        Self {
            number: request.index + 1,
            id: &request.id,
            event_type: request.event_type.as_deref(),
            retry: request.is_retry,
            status: request.status,
            error: request.fault.as_deref(),
            reply: &request.reply,
            duration_ms: request.duration_ms,
        }
    }
}

impl<'a> From<&'a engine::Difference> for Difference<'a> {
    fn from(engine::Difference { path, expected, actual, .. }: &'a engine::Difference) -> Self {
        Self { path, expected: expected.as_deref(), actual: actual.as_deref() }
    }
}
