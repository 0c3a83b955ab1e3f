use creel_engine::{self as engine, EventKey};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct SignatureReport<'a> {
    signed_prefix: Option<&'a str>,
    received: &'a [String],
    age_seconds: Option<i64>,
    clock_ahead_seconds: Option<i64>,
    finding: Option<Finding<'a>>,
}

#[derive(Serialize)]
struct Finding<'a> {
    cause: &'static str,
    message: &'a str,
    next_step: &'a str,
}

impl<'a> From<&'a engine::SignatureReport> for SignatureReport<'a> {
    fn from(report: &'a engine::SignatureReport) -> Self {
        Self {
            signed_prefix: report.signed_prefix.as_deref(),
            received: &report.received,
            age_seconds: report.age_seconds,
            clock_ahead_seconds: report.clock_ahead_seconds,
            finding: report.finding.as_ref().map(|finding| Finding {
                cause: finding.cause.as_str(),
                message: &finding.message,
                next_step: &finding.next_step,
            }),
        }
    }
}

#[derive(Serialize)]
pub(super) struct Advice<'a> {
    signer: &'static str,
    message: &'a str,
    next_step: &'a str,
}

impl<'a> From<&'a engine::Advice> for Advice<'a> {
    fn from(engine::Advice { signer, message, next_step, .. }: &'a engine::Advice) -> Self {
        Self { signer: signer.as_str(), message, next_step }
    }
}

/// One request of `creel check`.
#[derive(Serialize)]
pub(crate) struct Probe<'a> {
    target: &'a str,
    /// `None` for the sample.
    key: Option<EventKey>,
    probe: &'static str,
    grade: &'static str,
    status: Option<u16>,
    message: &'a str,
    answer: Option<&'a str>,
}

impl<'a> Probe<'a> {
    pub(crate) fn new(report: &'a engine::CheckReport, result: &'a engine::ProbeResult) -> Self {
        Self {
            target: &report.target,
            key: report.event,
            probe: result.probe.as_str(),
            grade: result.grade.as_str(),
            status: result.status,
            message: &result.message,
            answer: result.answer.as_deref(),
        }
    }
}
