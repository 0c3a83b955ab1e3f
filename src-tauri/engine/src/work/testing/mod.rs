//! Tests a handler with scenarios. Nothing here uses the data folder.

mod answer;
mod chaos;
mod failure;
mod junit;
mod load;
mod orderly;
mod process;
mod repeat;
mod rig;
mod shrink;
mod steadiness;
mod summary;
mod trial;
mod user_command;

use std::time::Instant;

pub use junit::junit_report;
use load::Loaded;
use rig::Rig;
use trial::Trials;

use crate::domain::{
    Error, Result, Scenario, ScenarioReport, Scheme, SentRequest, TestActivity, TestMode, TestPlan,
};

/// Seeds that are drawn stay short enough to type.
const DRAWN_SEEDS: u64 = 1_000_000;

/// A plan whose scenarios have been read. To stop any of its work, drop the future.
pub struct TestRun {
    plan: TestPlan,
    seed: u64,
    scenarios: Vec<Loaded>,
    rig: Rig,
}

impl TestRun {
    /// Reads and checks all that the plan names. It sends nothing and runs no command.
    pub async fn prepare(plan: TestPlan) -> Result<Self> {
        let prepare = move || {
            let seed = plan.seed.unwrap_or_else(|| rand::random_range(..DRAWN_SEEDS));
            let own_schemes = Scheme::defined_by(&plan.schemes)?;
            let rig = Rig::new(&plan, &own_schemes)?;
            if let TestMode::Chaos { runs } = plan.mode {
                chaos::check(&rig, runs)?;
            }
            let scenarios = load::scenarios(&plan, &own_schemes, seed, rig.now())?;
            Ok(Self { plan, seed, scenarios, rig })
        };
        tokio::task::spawn_blocking(prepare).await?
    }

    /// The other methods take a position in this list.
    pub fn scenario_names(&self) -> Vec<String> {
        self.scenarios.iter().map(|loaded| loaded.scenario.name.clone()).collect()
    }

    pub fn activity(&self) -> TestActivity {
        self.rig.activity()
    }

    /// Tests one scenario. A test that fails, or that cannot go on, says so in its report.
    pub async fn run(&self, position: usize) -> Result<ScenarioReport> {
        let (Loaded { scenario, notes, .. }, started) = (self.loaded(position)?, Instant::now());
        let mut report = ScenarioReport { name: scenario.name.clone(), ..Default::default() };
        for note in notes.iter().cloned().chain(self.rig.signing_notes(scenario)) {
            if !report.notes.contains(&note) {
                report.notes.push(note);
            }
        }
        report.problem = self.fill_in(scenario, &mut report).await.err();
        report.duration_ms = started.elapsed().as_millis() as u64;
        summary::conclude(&mut report);
        Ok(report)
    }

    /// Waits for the handler and runs the reset command, so that a failure can be sent again with
    /// [`Self::send_step`].
    pub async fn reset(&self) -> Result<()> {
        self.rig.reset().await
    }

    /// Sends these requests of a scenario at once. There is no time limit, so the handler can stop
    /// at a breakpoint.
    pub async fn send_step(&self, position: usize, indexes: &[usize]) -> Result<Vec<SentRequest>> {
        let scenario = &self.loaded(position)?.scenario;
        if indexes.iter().any(|&index| index >= scenario.fixtures.len()) {
            return Err(Error::gone("request"));
        }
        Ok(self.rig.send_to_debugger(scenario, indexes).await)
    }

    /// What the state command prints now. `None` if the plan has no such command.
    pub async fn state(&self) -> Result<Option<String>> {
        Ok(self.rig.state().await?.map(|state| String::from_utf8_lossy(&state).into_owned()))
    }

    async fn fill_in(&self, scenario: &Scenario, report: &mut ScenarioReport) -> Result<()> {
        let ignore = [&self.plan.ignore[..], &scenario.ignore].concat();
        let is_update = self.plan.mode == TestMode::Update;
        orderly::run(&self.rig, scenario, &ignore, is_update, report).await?;
        let TestMode::Chaos { runs } = self.plan.mode else { return Ok(()) };
        let command = repeat::command(&self.plan, self.seed);
        let trials = Trials { rig: &self.rig, scenario, ignore: &ignore };
        chaos::run(trials, (self.seed, runs), command, report).await
    }

    fn loaded(&self, position: usize) -> Result<&Loaded> {
        self.scenarios.get(position).ok_or_else(|| Error::gone("scenario"))
    }
}
