//! Scenes in which something fails.

use std::{ops::Range, time::Duration};

use super::{Scene, Scenes, at_once};
use crate::simulation::{
    kinds::Protocol,
    plan::{Act, Conduct, Credential, Mishap, Outage, ProviderAct, Side, Trap},
};

/// What [`Scenes::trouble`] takes.
pub const TROUBLES: Range<usize> = 0..30;

impl Scenes<'_> {
    pub fn trouble(&mut self, kind: usize) -> Scene {
        let (provider, handler) = (self.any_provider(), self.any_handler());
        let (first, then) = match kind {
            0..3 => (Act::TrapNow(self.trap(8)), None),
            3..18 => {
                let act = self.provider_trouble(kind, self.providers[provider]);
                (Act::Provider(provider, act), (kind >= 12).then_some(Act::Tend))
            }
            18..23 => (self.misbehaviour(handler), Some(Act::Tend)),
            23..25 => (Act::HandlerDown(handler), Some(Act::HandlerUp(handler))),
            25..27 => {
                let seconds = self.dice.pick([-86_400, -3600, -5, 5, 400, 86_400]);
                (Act::SetClock { seconds }, None)
            }
            27 => (Act::Sleep(Duration::from_secs(self.dice.pick([20, 400, 3600]))), None),
            28 => (Act::DiskFull(true), Some(Act::DiskFull(false))),
            _ => (Act::Quit, None),
        };
        // Trouble tells little while Creel has nothing to do.
        let mut scene = if self.dice.one_in(4) { self.traffic() } else { Scene::new() };
        scene.extend(at_once([first]));
        scene.extend(then.map(|act| (self.dice.millis(100..12_000), act)));
        scene
    }

    pub(super) fn trap(&mut self, within: usize) -> Trap {
        let side = self.dice.pick([
            Side::Before,
            Side::Before,
            Side::BeforeSync,
            Side::After,
            Side::After,
        ]);
        let skip = if side == Side::BeforeSync { 0 } else { self.dice.number(0..within) as u32 };
        Trap { side, skip, outage: self.outage() }
    }

    /// A kind that the provider cannot have becomes a spoilt request.
    fn provider_trouble(&mut self, kind: usize, protocol: Protocol) -> ProviderAct {
        use Protocol::*;
        match (kind, protocol) {
            (3..6, _) => ProviderAct::TrapAtNextPage(self.trap(3)),
            (12..14, _) if protocol != Local => self.refusal(),
            (14, Hookbase | SvixIterator | SvixConsumer) => ProviderAct::ForgetCursors,
            (15..17, Hookbase) => self.rotation(),
            (17, Hookbase) => ProviderAct::RotateElsewhere(self.credential()),
            (17, Local) => ProviderAct::RotateElsewhere(Credential::Secret),
            (17, _) => ProviderAct::RotateElsewhere(Credential::Token),
            _ => ProviderAct::SpoilPolls(self.mishap(protocol), self.dice.pick([1, 1, 2])),
        }
    }

    fn outage(&mut self) -> Outage {
        let kept_percent = self.dice.pick([0, 1]) * self.dice.number(0..100);
        self.dice.pick([Outage::Kill, Outage::Kill, Outage::PowerCut { kept_percent }])
    }

    fn mishap(&mut self, protocol: Protocol) -> Mishap {
        // Only a page that names its own place can be told from the page that was asked for.
        let names_its_place = protocol == Protocol::Hookbase || protocol.is_svix();
        match self.dice.number(0..if names_its_place { 10 } else { 8 }) {
            0 => Mishap::CrashBefore(self.outage()),
            1..3 => Mishap::CrashAfter(self.outage()),
            3 => Mishap::LoseRequest,
            4 => Mishap::LoseReply,
            5 => Mishap::Cut,
            6 => Mishap::Stall,
            7 => Mishap::Delay(self.dice.millis(100..40_000)),
            _ => Mishap::Repeat { pages_back: self.dice.number(0..4) },
        }
    }

    fn refusal(&mut self) -> ProviderAct {
        let status = self.dice.pick([400, 401, 429, 429, 500, 503, 504]);
        let retry_after = self.dice.pick([None, Some(2), Some(20)]).filter(|_| status >= 429);
        ProviderAct::RefusePolls { status, retry_after, times: self.dice.number(1..4) }
    }

    fn rotation(&mut self) -> ProviderAct {
        let outage = self.outage();
        let mishaps = [Mishap::LoseReply, Mishap::CrashBefore(outage), Mishap::CrashAfter(outage)];
        ProviderAct::Rotate(self.credential(), self.dice.one_in(2).then(|| self.dice.pick(mishaps)))
    }

    fn credential(&mut self) -> Credential {
        self.dice.pick([Credential::Token, Credential::Secret])
    }

    fn misbehaviour(&mut self, handler: usize) -> Act {
        let (conduct, times) = match self.dice.number(0..8) {
            0 => (Conduct::CrashBefore(self.outage()), 1),
            1 => (Conduct::CrashAfter(self.outage()), 1),
            2 => (Conduct::Reset, self.dice.number(1..4)),
            3 => (Conduct::Hang, self.dice.number(1..3)),
            4 => (Conduct::AcceptAfter(self.dice.millis(100..6000)), self.dice.number(1..3)),
            _ => (Conduct::Fail(self.dice.pick([400, 500, 503])), self.dice.pick([1, 2, 3, 16])),
        };
        Act::Misbehave { handler, conduct, times }
    }
}
