//! The latest run of tests. It is kept here, so that it outlives its screen and the window.

mod choices;
mod project;
mod secret;
mod source;

use std::{fs::File, io::Write, sync::Arc};

use creel_engine::{
    Error, ErrorCode, Result, ScenarioReport, SentRequest, TestActivity, TestPlan, TestRun,
    junit_report,
};
pub(crate) use project::{ProjectChoice, ProjectTests};
use serde::Serialize;
pub(crate) use source::TestSource;
use tokio::{
    sync::{Mutex, MutexGuard},
    task::JoinHandle,
};
use ts_rs::TS;

/// It does one thing at a time, because two would change each other's state at the handler.
#[derive(Default, Clone)]
pub(crate) struct TestHost(Arc<Mutex<Latest>>);

#[derive(Default)]
struct Latest {
    number: u64,
    entries: Vec<Entry>,
    stepping: Option<Stepping>,
    task: Option<JoinHandle<()>>,
}

/// One scenario of one test.
struct Entry {
    run: Arc<TestRun>,
    /// Its place in `run`.
    position: usize,
    row: ScenarioRow,
    report: Option<ScenarioReport>,
}

#[derive(Serialize, TS)]
pub(crate) struct TestStatus {
    /// It is different for each run.
    number: u64,
    scenarios: Vec<ScenarioRow>,
    /// Set while the run goes on. It is about the first scenario that has no verdict.
    activity: Option<TestActivity>,
    stepping: Option<Stepping>,
    /// Whether the run, a reset or a step is going on.
    is_busy: bool,
}

#[derive(Clone, Serialize, TS)]
struct ScenarioRow {
    name: String,
    target: String,
    has_reset: bool,
    /// `None` until its report is ready.
    passed: Option<bool>,
}

/// A failure that is being sent again, one step at a time.
#[derive(Clone, Default, Serialize, TS)]
struct Stepping {
    scenario: usize,
    /// The reset, which has no requests, and then each step that has been answered.
    done: Vec<StepOutcome>,
    problem: Option<Error>,
}

#[derive(Clone, Serialize, TS)]
struct StepOutcome {
    requests: Vec<SentRequest>,
    /// What the state command printed afterwards.
    state: Option<String>,
}

impl TestHost {
    /// Replaces the latest run, unless one of the plans is refused.
    pub(crate) async fn start(&self, plans: Vec<TestPlan>) -> Result<()> {
        let mut entries = Vec::new();
        for plan in plans {
            entries.extend(Entry::all_of(plan).await?);
        }
        let queue: Vec<_> = entries.iter().map(|it| (it.run.clone(), it.position)).collect();
        let (mut latest, host) = (self.idle().await?, self.clone());
        let task = tokio::spawn(async move {
            for (scenario, (run, position)) in queue.into_iter().enumerate() {
                let outcome = run.run(position).await;
                host.0.lock().await.entries[scenario].finish(outcome);
            }
        });
        *latest = Latest { number: latest.number + 1, entries, stepping: None, task: Some(task) };
        Ok(())
    }

    /// Ends the run or the stepping. The reports that are ready stay.
    pub(crate) async fn stop(&self) {
        let mut latest = self.0.lock().await;
        if let Some(task) = latest.task.take() {
            task.abort();
            // The lock is held until the task has ended, so that it writes nothing more.
            let _ = task.await;
        }
        latest.stepping = None;
    }

    pub(crate) async fn status(&self) -> TestStatus {
        let latest = self.0.lock().await;
        let (is_busy, stepping) = (latest.is_busy(), latest.stepping.clone());
        let unfinished = latest.entries.iter().find(|entry| entry.report.is_none());
        let running = unfinished.filter(|_| is_busy && stepping.is_none());
        TestStatus {
            number: latest.number,
            scenarios: latest.entries.iter().map(|entry| entry.row.clone()).collect(),
            activity: running.map(|entry| entry.run.activity()),
            stepping,
            is_busy,
        }
    }

    pub(crate) async fn report(&self, scenario: usize) -> Option<ScenarioReport> {
        self.0.lock().await.entries.get(scenario)?.report.clone()
    }

    /// Returns how many scenarios it wrote, and a note if some have no report.
    pub(crate) async fn write_junit(&self, mut file: File) -> Result<(u64, Option<String>)> {
        let entries = &self.0.lock().await.entries;
        let unfinished = |entry: &Entry| ScenarioReport::unfinished(entry.row.name.clone());
        let reports: Vec<_> =
            entries.iter().map(|it| it.report.clone().unwrap_or_else(|| unfinished(it))).collect();
        file.write_all(junit_report(&reports)?.as_bytes()).map_err(|cause| {
            let message = format!("Creel could not write the results: {cause}.");
            Error::new(ErrorCode::Storage, message, "Check that the disk has room.")
        })?;
        let note = "The scenarios that have no result are written as errors.";
        let has_unfinished = entries.iter().any(|entry| entry.report.is_none());
        Ok((reports.len() as u64, has_unfinished.then(|| note.into())))
    }

    /// Resets the handler, so that the scenario's failure can be sent from its first step.
    pub(crate) async fn start_stepping(&self, scenario: usize) -> Result<()> {
        let mut latest = self.idle().await?;
        let run = latest.entries.get(scenario).ok_or_else(no_step)?.run.clone();
        latest.stepping = Some(Stepping { scenario, ..Stepping::default() });
        latest.task = Some(self.spawn_step(run, async |run| run.reset().await.map(|()| vec![])));
        Ok(())
    }

    pub(crate) async fn send_next_step(&self) -> Result<()> {
        let mut latest = self.idle().await?;
        let (entry, indexes) = latest.next_step().ok_or_else(no_step)?;
        let (run, position) = (entry.run.clone(), entry.position);
        let send = async move |run: Arc<TestRun>| run.send_step(position, &indexes).await;
        latest.task = Some(self.spawn_step(run, send));
        Ok(())
    }

    fn spawn_step<Step: Future<Output = Result<Vec<SentRequest>>> + Send + 'static>(
        &self,
        run: Arc<TestRun>,
        step: impl FnOnce(Arc<TestRun>) -> Step,
    ) -> JoinHandle<()> {
        let (host, step) = (self.clone(), step(run.clone()));
        tokio::spawn(async move {
            // The answers count even if the state cannot be read, or the step would be sent twice.
            let (outcome, problem) = match step.await {
                Ok(requests) => match run.state().await {
                    Ok(state) => (Some(StepOutcome { requests, state }), None),
                    Err(error) => (Some(StepOutcome { requests, state: None }), Some(error)),
                },
                Err(error) => (None, Some(error)),
            };
            if let Some(stepping) = &mut host.0.lock().await.stepping {
                stepping.done.extend(outcome);
                stepping.problem = problem;
            }
        })
    }

    async fn idle(&self) -> Result<MutexGuard<'_, Latest>> {
        let latest = self.0.lock().await;
        if latest.is_busy() {
            let next_step = "Wait for it to end, or stop it on the Tests screen.";
            return Err(Error::new(ErrorCode::Conflict, "A test is already running.", next_step));
        }
        Ok(latest)
    }
}

impl Latest {
    fn is_busy(&self) -> bool {
        self.task.as_ref().is_some_and(|task| !task.is_finished())
    }

    /// The places in their scenario of the requests that come next. `None` before the reset.
    fn next_step(&self) -> Option<(&Entry, Vec<usize>)> {
        let stepping = self.stepping.as_ref()?;
        let entry = self.entries.get(stepping.scenario)?;
        let failure = entry.report.as_ref()?.failure.as_ref()?;
        let step = failure.steps.get(stepping.done.len().checked_sub(1)?)?;
        Some((entry, step.iter().map(|request| request.index).collect()))
    }
}

impl Entry {
    async fn all_of(plan: TestPlan) -> Result<Vec<Self>> {
        let has_reset = plan.reset.is_some();
        let target = plan.target.settings.target.clone();
        let run = Arc::new(TestRun::prepare(plan).await?);
        let entry = |(position, name)| {
            let row = ScenarioRow { name, target: target.clone(), has_reset, passed: None };
            Self { run: run.clone(), position, row, report: None }
        };
        Ok(run.scenario_names().into_iter().enumerate().map(entry).collect())
    }

    fn finish(&mut self, outcome: Result<ScenarioReport>) {
        let report = outcome.unwrap_or_else(|error| {
            let mut report = ScenarioReport::default();
            (report.name, report.problem) = (self.row.name.clone(), Some(error));
            report
        });
        self.row.passed = Some(report.passed);
        self.report = Some(report);
    }
}

fn no_step() -> Error {
    Error::new(ErrorCode::Conflict, "There is no step to send.", "Start the steps again.")
}
