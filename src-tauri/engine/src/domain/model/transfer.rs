use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Origin;
use crate::domain::basics::table_enum;

/// Lets a caller watch long work, and stop it. Its clones share one state.
#[derive(Debug, Clone, Default)]
pub struct Progress(Arc<(AtomicU64, AtomicBool)>);

impl Progress {
    /// The events or the lines dealt with so far.
    pub fn done(&self) -> u64 {
        self.0.0.load(Relaxed)
    }

    /// The work ends early, and reports what it did.
    pub fn cancel(&self) {
        self.0.1.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.1.load(Relaxed)
    }

    pub(crate) fn advance(&self, by: u64) {
        self.0.0.fetch_add(by, Relaxed);
    }
}

/// Work on many events that is under way in this process.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct BulkWork {
    /// Such as "Clearing the queue".
    pub doing: String,
    /// How much of it is done. `None` where the whole is not known.
    pub percent: Option<u8>,
}

table_enum! {
    /// A kind of file that an import reads.
    #[non_exhaustive]
    pub enum ImportForm {
        Export = "export" => "Creel's own export",
        Har = "har" => "A HAR file from a browser or a proxy",
        Curl = "curl" => "curl commands",
        Ngrok = "ngrok" => "The requests that ngrok's agent API lists",
        WebhookSite = "webhook-site" => "The requests that webhook.site's API lists",
        Payload = "payload" => "One body, exactly as it is",
        Array = "array" => "A JSON array, with one body in each element",
        Lines = "lines" => "JSON Lines, with one body on each line",
    }
    fn row(self) -> &'static str;
}

impl ImportForm {
    /// A few words for a list of choices.
    pub fn description(self) -> &'static str {
        self.row()
    }
}

/// What the user says about the files of an import. Creel works out the rest.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, TS)]
pub struct ImportOptions {
    pub form: Option<ImportForm>,
    /// The name of the scheme for events that do not show theirs.
    pub scheme: Option<String>,
    /// The type for events that do not show theirs.
    pub event_type: Option<String>,
}

/// What an import would find. Fields that [`Imported`] also has mean the same.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct ImportPreview {
    /// These include the events that are here already.
    pub events: u64,
    /// Only the start was read, so the figures are too low.
    pub has_more: bool,
    /// A note says what Creel has assumed, and an option would change that.
    pub has_guess: bool,
    pub files: u64,
    pub skipped: u64,
    pub bad: u64,
    pub bad_lines: Vec<BadLine>,
    pub notes: Vec<String>,
    pub warning: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Imported {
    pub added: u64,
    /// How many of the added events are held.
    pub held: u64,
    pub already_here: u64,
    pub bad: u64,
    /// The first 100 of them.
    pub bad_lines: Vec<BadLine>,
    /// The origins of those added. An edited or composed event keeps its own.
    pub origins: Vec<Origin>,
    /// The first 20 names of fields that an export does not have.
    pub ignored_fields: Vec<String>,
    /// A warning, if fields were ignored.
    pub warning: Option<String>,
    /// How many files and scenarios were read.
    pub files: u64,
    /// How many entries are not webhooks, such as a page's GETs.
    pub skipped: u64,
    /// Sentences that say how the files were read, and what was assumed.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct ExportReport {
    pub events: u64,
    /// Says what was left out because it may hold a secret, if anything was.
    pub left_out: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct BadLine {
    pub file: String,
    /// The first line is 1.
    pub line: u64,
    /// A sentence or two, such as "It has no body."
    pub message: String,
}
