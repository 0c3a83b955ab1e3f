//! What a test of a handler is given, and what it reports.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{ImportOptions, RouteDraft, SchemeSecret};
use crate::domain::{
    basics::{Error, ErrorCode},
    schemes::SchemeDraft,
};

/// Which scenarios to send to which handler, and what to check.
#[derive(Debug, Clone, Deserialize, TS)]
#[non_exhaustive]
pub struct TestPlan {
    /// Set for a test of a project file.
    pub name: Option<String>,
    /// Each is a scenario's folder, a folder of those, `VENDOR:NAME`, or what an import takes.
    pub scenarios: Vec<String>,
    /// Relative paths start in this folder, and commands run in it.
    pub folder: PathBuf,
    pub target: RouteDraft,
    /// These sign if the target has no secret of its own.
    pub scheme_secrets: Vec<SchemeSecret>,
    /// The user's own schemes.
    pub schemes: Vec<SchemeDraft>,
    pub import: ImportOptions,
    /// `PATH=VALUE` edits for the samples and stories.
    pub set: Vec<String>,
    /// The fields of an answer or of the state that vary.
    pub ignore: Vec<String>,
    /// Renews the time in a body, for a scheme that has it there.
    pub fresh_time: bool,
    /// A shell command that empties the handler's state.
    pub reset: Option<String>,
    /// A shell command that prints the handler's state. Only chaos uses it.
    pub state: Option<String>,
    /// How long to wait before `state`, for a handler that works after it has answered.
    pub settle_ms: u64,
    /// How long to wait for the handler to start. `None` is 30 seconds.
    pub wait_ms: Option<u64>,
    pub mode: TestMode,
    /// It decides the ids of the samples and the orders of chaos. `None` draws one.
    pub seed: Option<u64>,
    /// The command line that this plan came from. Without one, a failure's command is put together
    /// from the fields above.
    pub command: Option<Vec<String>>,
}

impl TestPlan {
    /// Sends each scenario once, in order, and compares the answers.
    pub fn new(scenarios: Vec<String>, target: RouteDraft) -> Self {
        Self {
            name: None,
            scenarios,
            folder: ".".into(),
            target,
            scheme_secrets: Vec::new(),
            schemes: Vec::new(),
            import: ImportOptions::default(),
            set: Vec::new(),
            ignore: Vec::new(),
            fresh_time: false,
            reset: None,
            state: None,
            settle_ms: 0,
            wait_ms: None,
            mode: TestMode::Compare,
            seed: None,
            command: None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TestMode {
    Compare,
    /// Records the answers as the expected ones.
    Update,
    /// Compares, and then sends the scenario `runs` more times, with repeats and in other orders.
    /// `None` is 30.
    Chaos {
        runs: Option<u32>,
    },
}

/// What a test is doing at this moment.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct TestActivity {
    /// A sentence, such as "Run 3 of 30: the reverse order."
    pub message: String,
    /// How much of that is done, and of how much. `None` where the whole is not known.
    pub progress: Option<(usize, usize)>,
}

#[derive(Debug, Clone, Default, Serialize, TS)]
#[non_exhaustive]
pub struct ScenarioReport {
    pub name: String,
    pub passed: bool,
    /// A sentence, such as "9 requests passed in order, and in 30 runs of chaos."
    pub summary: String,
    /// The orderly run. It is empty if `problem` came before it.
    pub requests: Vec<CheckedRequest>,
    /// How many runs of chaos were made, without those that shrank a failure.
    pub runs: u32,
    pub failure: Option<ChaosFailure>,
    /// Why the test could not go on, such as a command that failed.
    pub problem: Option<Error>,
    /// What was not checked, and other things that the user should know.
    pub notes: Vec<String>,
    pub duration_ms: u64,
}

impl ScenarioReport {
    /// Stands for a scenario that has no result, so that a report without it cannot look complete.
    pub fn unfinished(name: String) -> Self {
        let summary = "The test was stopped before its end.";
        let problem = Some(Error::new(ErrorCode::Conflict, summary, "Run it again."));
        Self { name, summary: summary.into(), problem, ..Self::default() }
    }
}

/// One request of a scenario, and the handler's answer.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct SentRequest {
    /// Its place in the scenario. The first is 0.
    pub index: usize,
    pub id: String,
    pub event_type: Option<String>,
    /// It was sent again because it had got no 2xx.
    pub is_retry: bool,
    /// `None` if there was no answer.
    pub status: Option<u16>,
    /// Why there was no complete answer.
    pub fault: Option<String>,
    /// The start of the answer's body.
    pub reply: String,
    pub duration_ms: u64,
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct CheckedRequest {
    #[serde(flatten)]
    pub request: SentRequest,
    /// How the answer is not the expected one. `None` if it passed.
    pub mismatch: Option<String>,
    /// Between the expected body and the answer's.
    pub differences: Vec<Difference>,
    /// Its answer was recorded in place of the expected one.
    pub is_updated: bool,
}

/// A value that is not what it should be.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Difference {
    /// Such as `customers.0.credit` or `line 3`. It is empty for the whole text.
    pub path: String,
    /// `None` on the side that has nothing there.
    pub expected: Option<String>,
    pub actual: Option<String>,
}

/// The shortest run that was found to fail.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct ChaosFailure {
    /// Such as "`invoice.paid` sent twice: credit is 10, expected 5."
    pub message: String,
    pub seed: u64,
    /// A command for the user's shell that repeats the test.
    pub command: String,
    /// The requests of one step were sent at once.
    pub steps: Vec<Vec<SentRequest>>,
    /// The same events, once each and in order.
    pub orderly: Vec<SentRequest>,
    /// Between the state after `orderly` and the state after `steps`.
    pub differences: Vec<Difference>,
    /// How many requests the run had before it was shrunk.
    pub shrunk_from: usize,
}
