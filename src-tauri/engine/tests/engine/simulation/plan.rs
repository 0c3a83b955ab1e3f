//! All that a seed decides. It is drawn before the run, so it does not depend on what Creel does.

use std::{ops::Range, time::Duration};

use creel_sandbox::Flaw;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};

/// What [`Dice::trouble`] takes.
const TROUBLES: Range<usize> = 0..30;
pub const TYPES: [&str; 2] = ["order.created", "invoice.paid"];

pub struct Plan {
    pub seed: u64,
    pub page_size: u32,
    pub interval: Option<Duration>,
    pub routes: Vec<RoutePlan>,
    /// In order of time, which does not count sleep.
    pub acts: Vec<(Duration, Act)>,
}

#[derive(Debug, Clone)]
pub struct RoutePlan {
    /// `None` takes every type.
    pub event_type: Option<&'static str>,
    pub concurrency: u32,
    pub max_attempts: u32,
    pub timeout: Duration,
}

#[derive(Debug, Clone)]
pub enum Act {
    Publish(Vec<(&'static str, Option<Flaw>)>),
    SpoilPolls(Mishap, usize),
    RefusePolls {
        status: u16,
        retry_after: Option<u64>,
        times: usize,
    },
    ForgetCursors,
    Rotate(Credential, Option<Mishap>),
    RotateElsewhere(Credential),
    TrapNow(Trap),
    TrapAtNextPage(Trap),
    DiskFull(bool),
    Misbehave {
        route: usize,
        conduct: Conduct,
        times: usize,
    },
    HandlerDown(usize),
    HandlerUp(usize),
    SetClock {
        seconds: i64,
    },
    Sleep(Duration),
    PollNow {
        times: usize,
    },
    Quit,
    /// The user does what Creel asks for.
    Tend,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Credential {
    Token,
    Secret,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outage {
    /// The system keeps all that was written.
    Kill,
    /// Of the writes that were not synced, only the first so many are kept.
    PowerCut { kept_percent: usize },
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

impl Plan {
    pub fn draw(seed: u64) -> Self {
        let mut dice = Dice(StdRng::seed_from_u64(seed));
        let mut routes = vec![dice.route(None, 1)];
        if dice.one_in(3) {
            let concurrency = dice.pick([1, 4]);
            routes.push(dice.route(Some(TYPES[1]), concurrency));
        }

        let mut scenes = Vec::new();
        for _ in 0..dice.number(3..7) {
            scenes.push(vec![(Duration::ZERO, dice.messages())]);
        }
        // Half of a seed's troubles are of a few kinds, so that rare ones meet each other.
        let themes = [(); 3].map(|()| dice.number(TROUBLES));
        for _ in 0..dice.number(6..16) {
            let kind = if dice.one_in(2) { dice.pick(themes) } else { dice.number(TROUBLES) };
            scenes.push(dice.trouble(kind, routes.len()));
        }
        scenes.shuffle(&mut dice.0);
        // It costs as much as several whole seeds.
        if seed % 24 == 11 {
            scenes.insert(0, impatience());
        }
        let (mut acts, mut start) = (Vec::new(), Duration::ZERO);
        for scene in scenes {
            let longest_gap = dice.pick([20, 400, 5000, 15_000]);
            start += dice.millis(0..longest_gap);
            acts.extend(scene.into_iter().map(|(delay, act)| (start + delay, act)));
        }
        acts.sort_by_key(|&(at, _)| at);

        let interval = dice.pick([None, None, None, Some(Duration::from_secs(2))]);
        Self { seed, page_size: dice.pick([2, 5, 100, 100]), interval, routes, acts }
    }
}

/// Acts that belong together, each with its delay from the first.
type Scene = Vec<(Duration, Act)>;

/// More polls than the rate limit allows, across a restart.
fn impatience() -> Scene {
    let acts = [Act::PollNow { times: 65 }, Act::Quit, Act::PollNow { times: 65 }];
    acts.into_iter().map(|act| (Duration::ZERO, act)).collect()
}

struct Dice(StdRng);

impl Dice {
    fn route(&mut self, event_type: Option<&'static str>, concurrency: u32) -> RoutePlan {
        let timeout = Duration::from_secs(self.pick([3, 30]));
        RoutePlan { event_type, concurrency, max_attempts: self.pick([1, 1, 2, 3]), timeout }
    }

    fn messages(&mut self) -> Act {
        let count = self.pick([1, 1, 2, 3, 5, 12]);
        let flaws = || [Flaw::WrongSignature, Flaw::NoSignature, Flaw::Error("gone".into())];
        let message = |_| (self.pick(TYPES), self.one_in(12).then(|| self.pick(flaws())));
        Act::Publish((0..count).map(message).collect())
    }

    fn trouble(&mut self, kind: usize, routes: usize) -> Scene {
        let (route, later) = (self.number(0..routes), self.millis(100..12_000));
        let (first, then) = match kind {
            0..3 => (Act::TrapNow(self.trap(8)), None),
            3..6 => (Act::TrapAtNextPage(self.trap(3)), None),
            6..12 => (Act::SpoilPolls(self.mishap(), self.pick([1, 1, 2])), None),
            12..14 => (self.refusal(), Some(Act::Tend)),
            14 => (Act::ForgetCursors, None),
            15..17 => (self.rotation(), Some(Act::Tend)),
            17 => (Act::RotateElsewhere(self.credential()), Some(Act::Tend)),
            18..23 => (self.misbehaviour(route), Some(Act::Tend)),
            23..25 => (Act::HandlerDown(route), Some(Act::HandlerUp(route))),
            25..27 => {
                (Act::SetClock { seconds: self.pick([-86_400, -3600, -5, 5, 400, 86_400]) }, None)
            }
            27 => (Act::Sleep(Duration::from_secs(self.pick([20, 400, 3600]))), None),
            28 => (Act::DiskFull(true), Some(Act::DiskFull(false))),
            _ => (Act::Quit, None),
        };
        // Trouble tells little while Creel has nothing to do.
        let work = self.one_in(4).then(|| (Duration::ZERO, self.messages()));
        work.into_iter()
            .chain([(Duration::ZERO, first)])
            .chain(then.map(|act| (later, act)))
            .collect()
    }

    fn trap(&mut self, within: u32) -> Trap {
        let side =
            self.pick([Side::Before, Side::Before, Side::BeforeSync, Side::After, Side::After]);
        let skip = if side == Side::BeforeSync { 0 } else { self.0.random_range(0..within) };
        Trap { side, skip, outage: self.outage() }
    }

    fn outage(&mut self) -> Outage {
        let kept_percent = self.pick([0, 1]) * self.number(0..100);
        self.pick([Outage::Kill, Outage::Kill, Outage::PowerCut { kept_percent }])
    }

    fn mishap(&mut self) -> Mishap {
        match self.number(0..10) {
            0 => Mishap::CrashBefore(self.outage()),
            1..3 => Mishap::CrashAfter(self.outage()),
            3 => Mishap::LoseRequest,
            4 => Mishap::LoseReply,
            5 => Mishap::Cut,
            6 => Mishap::Stall,
            7 => Mishap::Delay(self.millis(100..40_000)),
            _ => Mishap::Repeat { pages_back: self.number(0..4) },
        }
    }

    fn refusal(&mut self) -> Act {
        let status = self.pick([400, 401, 429, 429, 500, 503, 504]);
        let retry_after = self.pick([None, Some(2), Some(20)]).filter(|_| status >= 429);
        Act::RefusePolls { status, retry_after, times: self.number(1..4) }
    }

    fn rotation(&mut self) -> Act {
        let outage = self.outage();
        let mishaps = [Mishap::LoseReply, Mishap::CrashBefore(outage), Mishap::CrashAfter(outage)];
        Act::Rotate(self.credential(), self.one_in(2).then(|| self.pick(mishaps)))
    }

    fn credential(&mut self) -> Credential {
        self.pick([Credential::Token, Credential::Secret])
    }

    fn misbehaviour(&mut self, route: usize) -> Act {
        let (conduct, times) = match self.number(0..8) {
            0 => (Conduct::CrashBefore(self.outage()), 1),
            1 => (Conduct::CrashAfter(self.outage()), 1),
            2 => (Conduct::Reset, self.number(1..4)),
            3 => (Conduct::Hang, self.number(1..3)),
            4 => (Conduct::AcceptAfter(self.millis(100..6000)), self.number(1..3)),
            _ => (Conduct::Fail(self.pick([400, 500, 503])), self.pick([1, 2, 3, 16])),
        };
        Act::Misbehave { route, conduct, times }
    }

    fn pick<T, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices.into_iter().nth(self.number(0..N)).unwrap()
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.number(0..count) == 0
    }

    fn number(&mut self, range: Range<usize>) -> usize {
        self.0.random_range(range)
    }

    fn millis(&mut self, range: Range<u64>) -> Duration {
        Duration::from_millis(self.0.random_range(range))
    }
}
