use creel_engine::{Checkup, CheckupResult, Grade};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Check<'a> {
    subject: &'a str,
    grade: Grade,
    message: &'a str,
    next_step: Option<&'a str>,
    version: &'a str,
    platform: &'a str,
}

impl<'a> Check<'a> {
    pub(crate) fn new(checkup: &'a Checkup, result: &'a CheckupResult) -> Self {
        Self {
            subject: &result.subject,
            grade: result.grade,
            message: &result.message,
            next_step: result.next_step.as_deref(),
            version: &checkup.version,
            platform: &checkup.platform,
        }
    }
}
