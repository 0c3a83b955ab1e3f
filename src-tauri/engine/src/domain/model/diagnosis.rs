use std::fmt;

use serde::Serialize;
use ts_rs::TS;

use crate::domain::basics::{EventKey, string_enum};

/// What a verifier saw of an event, and Creel's explanation.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct SignatureReport {
    /// The signature covers this text, followed by the body.
    pub signed_prefix: Option<String>,
    /// The entries of its signature header.
    pub received: Vec<String>,
    /// How long before its arrival it was signed, by this computer's clock. Negative for after.
    pub age_seconds: Option<i64>,
    /// How far this computer's clock was ahead of the provider's `Date`. Negative for behind.
    pub clock_ahead_seconds: Option<i64>,
    pub finding: Option<Finding>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Finding {
    pub cause: Cause,
    pub message: String,
    pub next_step: String,
}

string_enum! {
    /// Why a signature failed, or could have.
    pub enum Cause {
        MissingHeader = "missing_header",
        OtherSecret = "other_secret",
        Rotated = "rotated",
        WrongKindOfKey = "wrong_kind_of_key",
        /// The secret verifies the events around it.
        ThisEventAlone = "this_event_alone",
        /// The signature covers the URL, and the sender may have signed another.
        Url = "url",
        Clock = "clock",
        OldSignature = "old_signature",
        Unknown = "unknown",
    }
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct CheckReport {
    pub target: String,
    /// `None` if there was no event, and a small sample was sent instead.
    pub event: Option<EventKey>,
    /// What was sent, for a sentence: "cr_12 (order.paid)" or "a small sample".
    pub sent: String,
    pub passed: bool,
    /// The result in a sentence.
    pub summary: String,
    /// In the order sent. If the handler refuses the correct request, that is the only one.
    pub probes: Vec<ProbeResult>,
}

string_enum! {
    pub enum Probe {
        Correct = "correct",
        Repeat = "repeat",
        WrongSignature = "wrong_signature",
        NoSignature = "no_signature",
        StaleTimestamp = "stale_timestamp",
        AlteredBody = "altered_body",
    }
}

string_enum! {
    pub enum Grade {
        Pass = "pass",
        /// Not wrong, but the user should check it.
        Warn = "warn",
        Fail = "fail",
    }
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct ProbeResult {
    pub probe: Probe,
    /// What was sent, such as "A wrong signature".
    pub title: String,
    pub grade: Grade,
    pub status: Option<u16>,
    /// What the handler did and, unless that was right, what it should do.
    pub message: String,
    /// The start of its answer.
    pub answer: Option<String>,
}

/// What `creel doctor` found. It holds no secret, no event and no user's name, and of a URL only
/// the host.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Checkup {
    pub version: String,
    pub platform: String,
    pub results: Vec<CheckupResult>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct CheckupResult {
    pub subject: String,
    pub grade: Grade,
    pub message: String,
    pub next_step: Option<String>,
}

/// As plain text, for a bug report.
impl fmt::Display for Checkup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Creel {} on {}", self.version, self.platform)?;
        for CheckupResult { subject, grade, message, next_step } in &self.results {
            let next_step = next_step.as_ref().map_or(String::new(), |step| format!(" {step}"));
            writeln!(f, "{grade}  {subject}: {message}{next_step}")?;
        }
        Ok(())
    }
}

/// The result of verifying a stored event with a scheme and a secret, without saving either.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct SchemeTrial {
    pub matches: bool,
    /// The result, and what to check if it does not match.
    pub message: String,
    /// The signature covers this text, followed by the body.
    pub signed_prefix: Option<String>,
}
