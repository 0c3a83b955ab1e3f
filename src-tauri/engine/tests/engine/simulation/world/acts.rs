//! Carries out the acts of a plan.

use chrono::TimeDelta;
use creel_engine::{Engine, RouteState};

use super::World;
use crate::simulation::{
    kinds::Fault,
    plan::{Act, Credential, Dice, ProviderAct},
};

impl World<'_> {
    pub(super) fn perform(&mut self, act: &Act) {
        match act {
            Act::Provider(_, ProviderAct::Publish(_)) => {}
            _ => self.stage.note(format!("> {act:?}")),
        }
        match *act {
            Act::Provider(index, ref act) => {
                if self.live_providers().any(|live| live == index) {
                    self.perform_at(index, act);
                }
            }
            Act::TrapNow(trap) => self.disk.set_trap(Some(trap)),
            Act::DiskFull(is_full) => self.disk.set_full(is_full),
            Act::Misbehave { handler, conduct, times } => {
                self.handlers[handler].0.plan(conduct, times)
            }
            Act::HandlerDown(handler) => {
                // A request that met a closing connection would fail where no handler sees it.
                self.settle();
                self.handlers[handler].0.set_down(true);
                self.handlers[handler].1.close();
            }
            Act::HandlerUp(handler) => self.bring_handler_up(handler),
            Act::SetClock { seconds } => {
                // The retention could otherwise take an event that the model has never seen.
                self.look();
                self.stage.fire(if seconds > 0 { Fault::ClockForward } else { Fault::ClockBack });
                self.stage.time.set_wall_clock(TimeDelta::seconds(seconds));
                self.notice_jump(seconds.unsigned_abs());
            }
            Act::Sleep(span) => {
                self.stage.fire(Fault::Sleep);
                self.stage.time.pass_asleep(span);
                self.notice_jump(span.as_secs());
            }
            Act::Quit => {
                self.stage.fire(Fault::Quit);
                self.quit();
            }
            Act::Tend => drop(self.tend()),
            Act::User(action, seed) => drop(self.act(action, &mut Dice::new(seed))),
        }
    }

    fn perform_at(&mut self, index: usize, act: &ProviderAct) {
        let provider = &mut self.providers[index];
        let wire = provider.wire.clone();
        let traffic = || wire.traffic.lock().unwrap();
        match *act {
            ProviderAct::Publish(ref drafts) => drafts.iter().for_each(|it| provider.publish(it)),
            ProviderAct::SpoilPolls(mishap, times) => {
                traffic().for_polls.extend(vec![mishap; times])
            }
            ProviderAct::RefusePolls { status, retry_after, times } => {
                provider.refuse_polls(status, retry_after, times);
            }
            ProviderAct::ForgetCursors => provider.forget_cursors(),
            ProviderAct::Expire => provider.expire(),
            ProviderAct::Rotate(credential, mishap) => {
                traffic().for_change = mishap;
                self.rotate(index, credential);
            }
            ProviderAct::RotateElsewhere(Credential::Token) => provider.rotate_token(),
            ProviderAct::RotateElsewhere(Credential::Secret) => {
                self.outside.block_on(provider.rotate_secret(&self.sandbox));
            }
            ProviderAct::TrapAtNextPage(trap) => traffic().for_page = Some(trap),
            ProviderAct::PollNow { times } => (0..times).for_each(|_| self.poll_now(index)),
        }
    }

    pub(super) fn end_faults(&mut self) {
        self.stage.note("> The faults end");
        self.disk.set_trap(None);
        self.disk.set_full(false);
        self.providers.iter().for_each(|it| it.wire.traffic.lock().unwrap().forget_plans());
        for handler in 0..self.handlers.len() {
            self.handlers[handler].0.behave();
            self.bring_handler_up(handler);
        }
    }

    fn bring_handler_up(&mut self, index: usize) {
        if self.handlers[index].1.is_open() {
            return;
        }
        if self
            .overview()
            .is_some_and(|it| it.routes.iter().any(|it| it.state == RouteState::Waiting))
        {
            self.stage.fire(Fault::HandlerDown);
        }
        let ((handler, port), _entered) = (&mut self.handlers[index], self.outside.enter());
        handler.set_down(false);
        port.open(handler.clone());
    }

    /// A run does this by itself, but it watches the real clock.
    fn notice_jump(&self, seconds: u64) {
        if seconds > 8 {
            self.engine.iter().for_each(Engine::wake);
        }
    }
}
