//! Sets up one run, and plays its plan by giving Creel and its surroundings turns.

mod acts;
mod lives;
mod looking;

use std::{sync::Arc, time::Duration};

use creel_engine::{AccountId, Engine, Run};
use creel_sandbox::Sandbox;
pub use looking::LOST;
use tokio::runtime::{Builder, Runtime};

use super::{
    machine::{Disk, Process, Syncing},
    model::Model,
    outside::{Handler, Ledger, Port, Provider},
    plan::{LATEST_ROW, Outage, Plan},
    stage::Stage,
};

/// Time moves in steps, so timers ring late by up to this much.
const TICK: Duration = Duration::from_secs(1);
/// How long Creel may take over anything, such as catching up once the faults have ended.
const PATIENCE: Duration = Duration::from_mins(10);

pub struct World<'a> {
    pub plan: &'a Plan,
    pub stage: Arc<Stage>,
    pub model: Model,
    /// The model with an action that Creel died in, and may or may not have carried out.
    pub model_if_done: Option<Model>,
    pub ledger: Ledger,
    pub providers: Vec<Provider>,
    pub account: Option<AccountId>,
    pub sandbox: Sandbox,
    handlers: Vec<(Arc<Handler>, Port)>,
    run: Option<Run>,
    engine: Option<Engine>,
    process: Option<Process>,
    pub disk: Arc<Disk>,
    /// Where the sandbox, the wires and the handlers run.
    outside: Runtime,
}

impl<'a> World<'a> {
    /// Panics when a promise is broken.
    pub fn play(plan: &'a Plan, stage: Arc<Stage>, syncing: Syncing) {
        let mut world = Self::new(plan, stage, syncing);
        world.open();
        world.set_up();
        world.start();
        world.settle();
        // A late row that is dated before its endpoint would rightly count as history.
        world.pass(LATEST_ROW + TICK * 2);

        let mut now = Duration::ZERO;
        for (at, act) in &plan.acts {
            while *at - now > TICK {
                world.pass(TICK);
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
        world.check_polls();
    }

    fn new(plan: &'a Plan, stage: Arc<Stage>, syncing: Syncing) -> Self {
        let outside = Builder::new_current_thread().enable_all().build().unwrap();
        let options = creel_sandbox::Options::new([7; 32]);
        let options = creel_sandbox::Options { clock: stage.time.clone(), ..options };
        let sandbox = outside.block_on(Sandbox::start(options)).unwrap();
        sandbox.set_api_rate_limit(None);
        stage.note(format!("pages of {}, {:?}", plan.page_size, plan.policies));

        let (disk, ledger) = (Disk::new(stage.clone(), syncing), Ledger::default());
        let start_provider = |&protocol| {
            let shared = (stage.clone(), disk.clone(), ledger.clone());
            Provider::start(protocol, &sandbox, shared, plan.page_size)
        };
        let start_handler = |_| {
            let (handler, mut port) = (Handler::new(stage.clone()), Port::claim());
            port.open(handler.clone());
            (handler, port)
        };
        let entered = outside.enter();
        let providers = plan.providers.iter().map(start_provider).collect();
        let handlers: Vec<_> = plan.policies.iter().map(start_handler).collect();
        drop(entered);

        let mut model = Model::default();
        model.origins = handlers.iter().map(|(_, port)| port.origin()).collect();
        let (model_if_done, account, run, engine, process) = Default::default();
        Self {
            plan,
            stage,
            model,
            model_if_done,
            ledger,
            providers,
            account,
            sandbox,
            handlers,
            run,
            engine,
            process,
            disk,
            outside,
        }
    }

    /// The providers whose endpoints the user has not removed.
    pub fn live_providers(&self) -> impl Iterator<Item = usize> {
        let is_live =
            |&index: &usize| !self.model.endpoints[&self.providers[index].endpoint].is_removed;
        (0..self.providers.len()).filter(is_live)
    }

    fn catch_up(&mut self) {
        let deadline = self.stage.time.elapsed() + PATIENCE;
        loop {
            let unfinished = match self.tend() {
                Some(true) => self.find_missing_message(),
                _ => Some("an endpoint or a route is not up to date".into()),
            };
            let Some(unfinished) = unfinished else { return };
            if self.stage.time.elapsed() > deadline {
                let overview = self.look().overview;
                self.stage.note(format!("Creel shows {overview:?}"));
                panic!("{PATIENCE:?} after the last fault, {unfinished}");
            }
            self.hurry_rationed_endpoints();
            (0..5).for_each(|_| self.pass(TICK));
        }
    }

    fn pass(&mut self, span: Duration) {
        self.stage.time.pass(span);
        self.settle();
    }

    fn check_polls(&self) {
        for provider in &self.providers {
            std::mem::take(&mut provider.wire.traffic.lock().unwrap().polls)
                .check(provider.protocol);
        }
    }
}

impl Drop for World<'_> {
    /// After a panic, Creel may still be alive.
    fn drop(&mut self) {
        self.stage.end_process(Outage::Kill);
    }
}
