//! All that a seed decides. It is drawn before the run, so it does not depend on what Creel does.

mod dice;
mod draw;
mod scenes;

use std::time::Duration;

use creel_sandbox::Flaw;
pub use dice::Dice;

use super::kinds::{Action, Protocol};

pub const TYPES: [&str; 2] = ["order.created", "invoice.paid"];
/// How late a provider may list a row, which Creel must still find.
pub const LATEST_ROW: Duration = Duration::from_mins(1);

pub struct Plan {
    pub seed: u64,
    pub page_size: u32,
    pub interval: Option<Duration>,
    /// Creel has one endpoint for each.
    pub providers: Vec<Protocol>,
    /// One for each handler.
    pub policies: Vec<Policy>,
    /// In order of time, which counts neither sleep nor the time that the user takes.
    pub acts: Vec<(Duration, Act)>,
}

impl Plan {
    /// Whether the user does something that takes an API key of Hookbase's.
    pub fn needs_account(&self) -> bool {
        self.acts.iter().any(|(_, act)| {
            matches!(act, Act::Provider(_, ProviderAct::Rotate(..)) | Act::User(Action::Requeue, _))
        })
    }
}

/// How a route sends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Policy {
    pub concurrency: u32,
    pub max_attempts: u32,
    pub timeout: Duration,
}

#[derive(Debug, Clone)]
pub enum Act {
    /// With the index of the provider.
    Provider(usize, ProviderAct),
    TrapNow(Trap),
    DiskFull(bool),
    Misbehave {
        handler: usize,
        conduct: Conduct,
        times: usize,
    },
    HandlerDown(usize),
    HandlerUp(usize),
    SetClock {
        seconds: i64,
    },
    Sleep(Duration),
    Quit,
    /// The user does what Creel asks for.
    Tend,
    /// The number seeds the user's choice among the things that are on the screen by then.
    User(Action, u64),
}

#[derive(Debug, Clone)]
pub enum ProviderAct {
    Publish(Vec<Draft>),
    SpoilPolls(Mishap, usize),
    RefusePolls { status: u16, retry_after: Option<u64>, times: usize },
    ForgetCursors,
    Expire,
    Rotate(Credential, Option<Mishap>),
    RotateElsewhere(Credential),
    TrapAtNextPage(Trap),
    PollNow { times: usize },
}

/// A message that is yet to be published.
#[derive(Debug, Clone)]
pub struct Draft {
    pub event_type: &'static str,
    pub flaw: Option<Flaw>,
    /// How long before its publishing it is dated. The provider lists it behind newer ones.
    pub late_by: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Credential {
    Token,
    Secret,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outage {
    /// Creel has recorded everything first.
    Quit,
    /// The system keeps all that was written.
    Kill,
    /// Of the writes that were not synced, only the first so many are kept.
    PowerCut { kept_percent: usize },
}

impl Outage {
    pub fn is_power_cut(self) -> bool {
        matches!(self, Self::PowerCut { .. })
    }
}

/// A crash that waits for a commit.
#[derive(Debug, Clone, Copy)]
pub struct Trap {
    pub side: Side,
    /// How many chances it lets go by.
    pub skip: u32,
    pub outage: Outage,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Before,
    BeforeSync,
    After,
}

/// What becomes of a request to the provider.
#[derive(Debug, Clone, Copy)]
pub enum Mishap {
    CrashBefore(Outage),
    CrashAfter(Outage),
    LoseRequest,
    LoseReply,
    Cut,
    Stall,
    Delay(Duration),
    Repeat { pages_back: usize },
}

/// What becomes of a request to a handler.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Conduct {
    Accept,
    AcceptAfter(Duration),
    Fail(u16),
    Reset,
    Hang,
    CrashBefore(Outage),
    /// The handler accepts it, and Creel never hears.
    CrashAfter(Outage),
}
