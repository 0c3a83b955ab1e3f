//! What happened in a run, and how often each fault really fired.

use std::{collections::BTreeMap, fmt, time::Duration};

macro_rules! faults {
    ($($name:ident = $words:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Fault { $($name,)* }

        const FAULTS: &[(Fault, &str)] = &[$((Fault::$name, $words),)*];
    };
}

faults! {
    CrashBeforeCommit = "crash before a commit",
    CrashBeforeSync = "crash between a commit's write and its sync",
    CrashAfterCommit = "crash after a commit",
    CrashBeforeRequest = "crash before a request to the provider",
    CrashAfterRequest = "crash after a request to the provider",
    CrashBeforeForward = "crash before a request to the handler",
    CrashAfterForward = "crash after a request to the handler",
    PowerCut = "power cut that lost writes",
    Quit = "quit and start again",
    DiskFull = "write refused by a full disk",
    LostRequest = "lost request",
    LostReply = "lost reply",
    CutReply = "reply cut in half",
    StalledReply = "reply that stalls half way",
    LateReply = "late reply",
    RepeatedReply = "earlier reply repeated",
    Status400 = "400",
    Status401 = "401",
    Status429 = "429",
    Status5xx = "5xx",
    BudgetSpent = "poll that used up the rate limit",
    TokenRotated = "token rotated by Creel",
    SecretRotated = "secret rotated by Creel",
    TokenRotatedElsewhere = "token rotated elsewhere",
    SecretRotatedElsewhere = "secret rotated elsewhere",
    ClockForward = "clock set forward",
    ClockBack = "clock set back",
    Sleep = "sleep",
    HandlerDown = "handler down while events wait",
    HandlerFails = "handler answers with an error",
    HandlerResets = "handler drops the connection",
    HandlerSlow = "handler answers late",
    HandlerHangs = "handler hangs",
    RoutePaused = "route paused by dead letters",
}

#[derive(Default)]
pub struct Trace {
    lines: Vec<(Duration, String)>,
    fired: Vec<Fault>,
}

impl Trace {
    pub fn note(&mut self, at: Duration, line: String) {
        self.lines.push((at, line));
    }

    pub fn fire(&mut self, at: Duration, fault: Fault) {
        self.note(at, format!("! {}", FAULTS[fault as usize].1));
        self.fired.push(fault);
    }

    pub fn length(&self) -> usize {
        self.lines.len()
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|(at, line)| writeln!(f, "{:9.3}  {line}", at.as_secs_f64()))
    }
}

#[derive(Default)]
pub struct Tally(BTreeMap<Fault, u64>);

impl Tally {
    pub fn add(&mut self, trace: &Trace) {
        for &fault in &trace.fired {
            *self.0.entry(fault).or_default() += 1;
        }
    }

    pub fn never_fired(&self) -> Vec<Fault> {
        FAULTS.iter().map(|&(fault, _)| fault).filter(|fault| !self.0.contains_key(fault)).collect()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        FAULTS.iter().try_for_each(|(fault, words)| {
            writeln!(f, "{:8}  {words}", self.0.get(fault).unwrap_or(&0))
        })
    }
}
