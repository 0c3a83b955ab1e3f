//! `creel test`. It opens no data folder.

mod flags;
mod plans;
mod stepping;

use std::{fs, pin::pin, sync::Arc};

use creel_engine::{Error, ScenarioReport, TestRun, junit_report};
pub(crate) use flags::Test;
use tokio_util::task::AbortOnDropHandle;

use crate::{
    context::GlobalFlags,
    exit::{Exit, Result, despite_closed_pipe},
    json,
    output::{self, Output},
    progress::with_notes,
    signals,
    text::{self, units::count},
};

impl Test {
    pub(super) async fn run(self, flags: GlobalFlags) -> Result {
        self.check_stepping()?;
        // However this ends early, the file must not show an earlier run, or an empty one that passed.
        self.write_junit(&[ScenarioReport::unfinished("creel test".into())])?;
        // A mistake in the last test is reported before the first one sends anything.
        let mut runs = Vec::new();
        for plan in self.plans(&flags)? {
            runs.push(Arc::new(TestRun::prepare(plan).await?));
        }

        let (mut reports, mut stop) = (Vec::new(), pin!(signals::stop_requested()?));
        let was_stopped = tokio::select! {
            ended = run_all(&runs, flags.output(), &mut reports) => ended.map(|()| false)?,
            () = &mut stop => true,
        };
        let without_result = runs.iter().flat_map(|run| run.scenario_names()).skip(reports.len());
        reports.extend(without_result.map(ScenarioReport::unfinished));
        self.write_junit(&reports)?;
        if was_stopped {
            return Err(Exit::failed("The test was stopped before its end. Run it again."));
        }
        if self.step {
            tokio::select! {
                ended = stepping::offer(&runs, &reports, flags.output()) => ended?,
                () = stop => {}
            }
        }

        let total = count(reports.len() as u64, "scenario");
        match reports.iter().filter(|report| !report.passed).count() {
            0 => output::note(&format!("{total} passed.")),
            failed => return Err(Exit::failed(format!("{failed} of {total} failed."))),
        }
        Ok(())
    }

    fn write_junit(&self, reports: &[ScenarioReport]) -> Result {
        let Some(file) = &self.junit else { return Ok(()) };
        let xml = junit_report(reports)?;
        let folder = file.parent().map_or(Ok(()), fs::create_dir_all);
        folder.and_then(|()| fs::write(file, xml)).map_err(|error| {
            Exit::failed(format!(
                "Creel could not write {}: {error}. Choose another file.",
                file.display()
            ))
        })
    }
}

async fn run_all(
    runs: &[Arc<TestRun>],
    output: Output,
    reports: &mut Vec<ScenarioReport>,
) -> Result {
    for run in runs {
        for (position, name) in run.scenario_names().into_iter().enumerate() {
            let activity = || Some(format!("{name}: {}", run.activity().message));
            // On the main thread, each request would have to wake another thread twice.
            let own = run.clone();
            let task = AbortOnDropHandle::new(tokio::spawn(async move { own.run(position).await }));
            let report = with_notes(task, activity).await.map_err(Error::from)??;
            let lines = || text::testing::scenario(&report);
            despite_closed_pipe(output.print(json::TestLine::all_of(&report), lines))?;
            reports.push(report);
        }
    }
    Ok(())
}
