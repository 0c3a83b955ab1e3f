//! The lines that `--json` prints.
//!
//! Scripts rely on every field, so none is ever renamed or removed. That is why these are not the
//! engine's own types, which are free to change.

mod account;
mod dead_letter;
mod delivery;
mod diagnosis;
mod differences;
mod doctor;
mod endpoint;
mod event;
mod listen;
mod project;
mod route;
mod sample;
mod scenario;
mod scheme;
mod settings;
mod testing;
mod transfer;
mod types;

pub(crate) use account::{Account, AccountEndpoint, Setup, TestEvent};
pub(crate) use dead_letter::{DeadLetter, Retried, Tally};
pub(crate) use delivery::{Delivery, DeliveryDetail};
pub(crate) use diagnosis::Probe;
pub(crate) use differences::{AnswerChange, ChangedValue};
pub(crate) use doctor::Check;
pub(crate) use endpoint::{
    CheckedBacklog, ConnectionTest, CreatedEndpoint, EditedEndpoint, Endpoint, PublicUrl,
    RewindPoint, SandboxProvider,
};
pub(crate) use event::{Curl, Deleted, Event, EventDetail, Queued};
pub(crate) use listen::{HandlerSecret, ListenLine, Replayed};
pub(crate) use project::{ProjectStep, WrittenProject};
pub(crate) use route::{ClearedRoute, Route, SkippedEvent, Step};
pub(crate) use sample::{Sample, SampleEvent};
pub(crate) use scenario::SavedScenario;
pub(crate) use scheme::{Scheme, Trial};
pub(crate) use settings::{ChangedSettings, Settings, SettingsAndStorage};
pub(crate) use testing::TestLine;
pub(crate) use transfer::Imported;
pub(crate) use types::{Field, ShapeChange, ShapeComparison, TypeSummary};

use creel_engine::{self as engine, ErrorCode, Timestamp};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Problem<'a> {
    code: ErrorCode,
    message: &'a str,
    next_step: &'a str,
    since: Timestamp,
}

impl<'a> From<&'a engine::Problem> for Problem<'a> {
    fn from(engine::Problem { error, since, .. }: &'a engine::Problem) -> Self {
        Self {
            code: error.code,
            message: &error.message,
            next_step: &error.next_step,
            since: *since,
        }
    }
}

/// A problem that has no time.
#[derive(Serialize)]
pub(crate) struct Warning<'a> {
    code: ErrorCode,
    message: &'a str,
    next_step: &'a str,
}

impl<'a> From<&'a engine::Error> for Warning<'a> {
    fn from(error: &'a engine::Error) -> Self {
        Self { code: error.code, message: &error.message, next_step: &error.next_step }
    }
}
