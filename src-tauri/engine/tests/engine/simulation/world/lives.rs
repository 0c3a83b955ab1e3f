//! Starts Creel, gives it turns, and starts it again when it dies.

use creel_engine::{Engine, ErrorCode, KeyStore, Options, RunPlan};
use futures_util::FutureExt;

use super::{PATIENCE, TICK, World};
use crate::simulation::{
    machine::{Process, let_others_run},
    plan::Outage,
};

/// So many turns with no time passing mean a loop that never waits.
const MOST_TURNS: usize = 20_000;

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
        self.stage.begin_turn();
        self.outside.block_on(async {
            let mut seen = None;
            while seen.replace(self.stage.progress()) != Some(self.stage.progress()) {
                let_others_run().await;
                for provider in &self.providers {
                    provider.wire.until_answered().await;
                }
            }
        });
    }

    pub(super) fn open(&mut self) {
        self.process = Some(Process::new());
        let mut options = Options::new(Some(self.disk.folder().into())).unwrap();
        options.key_store = Some(KeyStore::File);
        (options.clock, options.seed) = (self.stage.time.clone(), Some(self.plan.seed));
        let opened = self.finish(Engine::open(options)).expect("opening should commit nothing");
        self.engine = Some(opened.expect("the data folder should open"));
    }

    pub(super) fn start(&mut self) {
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

    pub(super) fn quit(&mut self) {
        let run = self.run.take().unwrap();
        self.stage.begin_quitting();
        let stopped = self.ask(|engine| async move {
            tokio::join!(run.stop(), engine.stop_replays());
        });
        let is_clean = stopped.is_some() && !self.stage.has_disk_trouble();
        self.stage.end_process(if is_clean { Outage::Quit } else { Outage::Kill });
    }

    /// Buries the dead process, and opens a new one on what it left.
    pub(super) fn reopen(&mut self) {
        let outage = self.stage.outage().unwrap();
        (self.run, self.engine, self.process) = (None, None, None);
        self.run_outside();
        self.disk.recover(outage);
        if outage.is_power_cut() {
            // The record of the latest polls is among what a power cut may take.
            self.check_polls();
        }
        self.stage.end_outage();
        self.stage.note("Creel opens again");
        self.open();
        self.look_after_restart(outage);
    }
}
