//! Sets up one run, and plays its plan by giving Creel and its surroundings turns.

use std::{sync::Arc, time::Duration};

use chrono::TimeDelta;
use creel_engine::{EndpointId, Engine, ErrorCode, KeyStore, Options, RouteId, Run, RunPlan};
use creel_sandbox::{Flaw, Message, Sandbox};
use futures_util::FutureExt;
use tokio::runtime::{Builder, Runtime};

use super::{
    disk::{Disk, Syncing},
    handler::Handler,
    invariants::{self, Published},
    plan::{Act, Outage, Plan},
    port::Port,
    process::{Process, let_others_run},
    stage::Stage,
    trace::Fault,
    wire::Wire,
};

/// Time moves in steps, so timers ring late by up to this much.
const TICK: Duration = Duration::from_secs(1);
/// How long Creel may take over anything, such as catching up once the faults have ended.
const PATIENCE: Duration = Duration::from_mins(10);
/// So many turns with no time passing mean a loop that never waits.
const MOST_TURNS: usize = 20_000;

pub struct World<'a> {
    pub plan: &'a Plan,
    pub stage: Arc<Stage>,
    pub published: Vec<Published>,
    /// Whether the provider signs with a secret that the user has yet to give to Creel.
    pub is_secret_unknown: bool,
    pub endpoint: EndpointId,
    pub routes: Vec<RouteId>,
    pub provider: creel_sandbox::Endpoint,
    pub sandbox: Sandbox,
    pub wire: Arc<Wire>,
    pub handlers: Vec<(Arc<Handler>, Port)>,
    pub run: Option<Run>,
    engine: Option<Engine>,
    process: Option<Process>,
    disk: Arc<Disk>,
    _wire_port: Port,
    /// Where the sandbox, the wire and the handlers run.
    pub outside: Runtime,
}

impl<'a> World<'a> {
    /// Panics when an invariant is broken.
    pub fn play(plan: &'a Plan, stage: Arc<Stage>, syncing: Syncing) {
        let mut world = Self::new(plan, stage, syncing);
        world.open();
        world.set_up();
        world.start();
        world.settle();

        let mut now = Duration::ZERO;
        for (at, act) in &plan.acts {
            while *at - now > TICK {
                world.tick();
                now += TICK;
            }
            // What falls due at this moment races with the act.
            world.stage.time.pass(*at - std::mem::replace(&mut now, *at));
            world.perform(act);
            world.settle();
        }
        world.end_faults();
        world.catch_up();

        world.quit();
        world.reopen();
        invariants::check_outcome(&mut world);
    }

    fn new(plan: &'a Plan, stage: Arc<Stage>, syncing: Syncing) -> Self {
        let outside = Builder::new_current_thread().enable_all().build().unwrap();
        let options = creel_sandbox::Options::new([7; 32]);
        let options = creel_sandbox::Options { clock: stage.time.clone(), ..options };
        let sandbox = outside.block_on(Sandbox::start(options)).unwrap();
        sandbox.set_api_rate_limit(None);

        let (disk, mut wire_port) = (Disk::new(stage.clone(), syncing), Port::claim());
        let origins = (wire_port.origin(), sandbox.base_url());
        let wire = Wire::new(stage.clone(), disk.clone(), origins, plan.page_size);
        let handlers = outside.block_on(async {
            wire_port.open(wire.clone());
            let handlers = (0..plan.routes.len()).map(|route| {
                let (handler, mut port) = (Handler::new(route, stage.clone()), Port::claim());
                port.open(handler.clone());
                (handler, port)
            });
            handlers.collect()
        });
        stage.note(format!("pages of {}, {:?}", plan.page_size, plan.routes));
        Self {
            plan,
            stage,
            published: Vec::new(),
            is_secret_unknown: false,
            endpoint: EndpointId::default(),
            routes: Vec::new(),
            provider: sandbox.hookbase(),
            sandbox,
            wire,
            handlers,
            run: None,
            engine: None,
            process: None,
            disk,
            _wire_port: wire_port,
            outside,
        }
    }

    fn perform(&mut self, act: &Act) {
        self.stage.note(format!("> {act:?}"));
        let traffic = || self.wire.traffic.lock().unwrap();
        match *act {
            Act::Publish(ref messages) => self.publish(messages),
            Act::SpoilPolls(mishap, times) => traffic().for_polls.extend(vec![mishap; times]),
            Act::RefusePolls { status, retry_after, times } => {
                let retry_after = retry_after.map(|seconds| seconds.to_string());
                self.provider.inject(creel_sandbox::Fault::Status { status, retry_after }, times);
            }
            Act::ForgetCursors => self.provider.forget_cursors(),
            Act::Rotate(credential, mishap) => {
                traffic().for_change = mishap;
                self.rotate(credential);
            }
            Act::RotateElsewhere(credential) => self.rotate_elsewhere(credential),
            Act::TrapNow(trap) => self.disk.set_trap(Some(trap)),
            Act::TrapAtNextPage(trap) => traffic().for_page = Some(trap),
            Act::DiskFull(is_full) => self.disk.set_full(is_full),
            Act::Misbehave { route, conduct, times } => self.handlers[route].0.plan(conduct, times),
            Act::HandlerDown(route) => self.handlers[route].1.close(),
            Act::HandlerUp(route) => self.bring_handler_up(route),
            Act::SetClock { seconds } => {
                self.stage.fire(if seconds > 0 { Fault::ClockForward } else { Fault::ClockBack });
                self.stage.time.set_wall_clock(TimeDelta::seconds(seconds));
                self.notice_jump(seconds.unsigned_abs());
            }
            Act::Sleep(span) => {
                self.stage.fire(Fault::Sleep);
                self.stage.time.pass_asleep(span);
                self.notice_jump(span.as_secs());
            }
            Act::PollNow { times } => (0..times).for_each(|_| self.poll_now()),
            Act::Quit => {
                self.stage.fire(Fault::Quit);
                self.quit();
            }
            Act::Tend => drop(self.tend()),
        }
    }

    fn publish(&mut self, drafts: &[(&'static str, Option<Flaw>)]) {
        let mut messages = Vec::new();
        for (event_type, flaw) in drafts {
            let id = format!("m{}", self.published.len());
            // Its spacing and digits would not survive being parsed and written again.
            let body = format!(r#"{{ "id":"{id}",  "total": 1.10, "name": "Zoë" }}"#);
            let message = Message::new(event_type, &body);
            let message = Message { id: Some(id), flaw: flaw.clone(), ..message };
            messages.push(message.clone());
            self.published.push(Published { message, met_unknown_secret: self.is_secret_unknown });
        }
        self.provider.publish_all(messages);
    }

    /// A run does this by itself, but it watches the real clock.
    fn notice_jump(&self, seconds: u64) {
        if seconds > 8 {
            self.engine.iter().for_each(Engine::wake);
        }
    }

    fn end_faults(&mut self) {
        self.stage.note("> The faults end");
        self.disk.set_trap(None);
        self.disk.set_full(false);
        self.wire.traffic.lock().unwrap().forget_plans();
        for route in 0..self.handlers.len() {
            self.handlers[route].0.behave();
            self.bring_handler_up(route);
        }
    }

    fn catch_up(&mut self) {
        let deadline = self.stage.time.elapsed() + PATIENCE;
        while self.tend() != Some(true) || self.provider.unacknowledged() > 0 {
            if self.stage.time.elapsed() > deadline {
                let overview = self.ask(|engine| async move { engine.overview().await });
                self.stage.note(format!("Creel shows {overview:?}"));
                panic!("Creel has not caught up {PATIENCE:?} after the last fault");
            }
            (0..5).for_each(|_| self.tick());
        }
    }

    fn tick(&mut self) {
        self.stage.time.pass(TICK);
        self.settle();
    }
}

/// Creel's lives.
impl World<'_> {
    /// Calls the engine, and lets time pass if the call needs that. `None` if Creel dies first.
    pub fn ask<T: Send + 'static, F: Future<Output = T> + Send + 'static>(
        &mut self,
        call: impl FnOnce(Engine) -> F,
    ) -> Option<T> {
        self.finish(call(self.engine.clone().unwrap()))
    }

    /// Runs all that can run at this instant, and starts Creel again if it dies.
    pub fn settle(&mut self) {
        self.take_turns();
        while self.stage.outage().is_some() {
            self.reopen();
            self.start();
        }
    }

    fn finish<T: Send + 'static>(
        &mut self,
        task: impl Future<Output = T> + Send + 'static,
    ) -> Option<T> {
        let task = self.process.as_ref().unwrap().spawn(task);
        let deadline = self.stage.time.elapsed() + PATIENCE;
        loop {
            self.take_turns();
            if self.stage.outage().is_some() {
                return None;
            }
            if task.is_finished() {
                return task.now_or_never().map(Result::unwrap);
            }
            assert!(self.stage.time.elapsed() < deadline, "a call to the engine never ended");
            self.stage.time.pass(TICK);
        }
    }

    /// Until nothing moves, or Creel dies.
    fn take_turns(&mut self) {
        for _ in 0..MOST_TURNS {
            if self.stage.outage().is_some() {
                return;
            }
            let before = self.stage.progress();
            self.process.as_ref().unwrap().run_tasks();
            self.run_outside();
            let has_woken = self.process.as_mut().unwrap().run_blocking_work();
            self.disk.after_work();
            if !has_woken && self.stage.progress() == before {
                return;
            }
        }
        panic!("Creel keeps working without ever waiting");
    }

    fn run_outside(&self) {
        self.outside.block_on(async {
            let mut seen = None;
            while seen.replace(self.stage.progress()) != Some(self.stage.progress()) {
                let_others_run().await;
                self.wire.until_answered().await;
            }
        });
    }

    fn open(&mut self) {
        self.process = Some(Process::new());
        let mut options = Options::new(Some(self.disk.folder().into())).unwrap();
        options.key_store = Some(KeyStore::File);
        (options.clock, options.seed) = (self.stage.time.clone(), Some(self.plan.seed));
        let opened = self.finish(Engine::open(options)).expect("opening should commit nothing");
        self.engine = Some(opened.expect("the data folder should open"));
    }

    fn start(&mut self) {
        let plan = RunPlan { interval: self.plan.interval, ..RunPlan::default() };
        match self.ask(|engine| async move { engine.start(plan).await }) {
            Some(Err(error)) if error.code == ErrorCode::Storage && self.disk.is_full() => {
                self.stage.note("the user makes room, since Creel does not start");
                self.disk.set_full(false);
                self.start();
            }
            started => self.run = started.map(|run| run.expect("a run should start")),
        }
    }

    fn quit(&mut self) {
        let run = self.run.take().unwrap();
        self.finish(run.stop());
        self.stage.end_process(Outage::Kill);
    }

    /// Buries the dead process, and opens a new one on what it left.
    fn reopen(&mut self) {
        let outage = self.stage.outage().unwrap();
        (self.run, self.engine, self.process) = (None, None, None);
        self.run_outside();
        self.disk.recover(outage);
        if outage != Outage::Kill {
            // The record of the latest polls is among what a power cut may take.
            invariants::check_polls(&std::mem::take(&mut self.wire.traffic.lock().unwrap().polls));
        }
        self.stage.end_outage();
        self.stage.note("Creel opens again");
        self.open();
        invariants::check_acknowledged(self);
    }
}

impl Drop for World<'_> {
    /// After a panic, Creel may still be alive.
    fn drop(&mut self) {
        self.stage.end_process(Outage::Kill);
    }
}
