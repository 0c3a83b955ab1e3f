//! Sends a failing order again, one step for each press of Enter.

use std::sync::Arc;

use creel_engine::{ScenarioReport, TestRun};

use super::Test;
use crate::{
    exit::{Exit, Result},
    input::prompt,
    output::{self, Output},
    text::{self, Span},
};

impl Test {
    pub(super) fn check_stepping(&self) -> Result {
        if self.step && !prompt::is_possible() {
            return Err(Exit::usage(
                "--step needs a terminal to wait on. Leave it out in a script.",
            ));
        }
        Ok(())
    }
}

/// `reports` has one entry for each scenario of `runs`, in their order.
pub(super) async fn offer(
    runs: &[Arc<TestRun>],
    reports: &[ScenarioReport],
    output: Output,
) -> Result {
    let scenarios =
        runs.iter().flat_map(|run| (0..run.scenario_names().len()).map(move |at| (run, at)));
    for ((run, position), report) in scenarios.zip(reports) {
        let Some(failure) = &report.failure else { continue };
        let name = &report.name;
        prompt::pause(format!("Attach a debugger, then press Enter to reset for {name}.")).await?;
        run.reset().await?;
        for (number, step) in (1..).zip(&failure.steps) {
            let names = Vec::from_iter(step.iter().map(|request| request.label())).join(" and ");
            prompt::pause(format!("Press Enter to send step {number}: {names}.")).await?;
            let indexes = Vec::from_iter(step.iter().map(|request| request.index));
            let sent = run.send_step(position, &indexes).await?;
            output.text(|| text::testing::step(number, &sent))?;
            let Some(state) = run.state().await? else { continue };
            output::note("The state is now:");
            output.text(|| state.lines().map(|line| Span::plain(line).into()).collect())?;
        }
    }
    Ok(())
}
