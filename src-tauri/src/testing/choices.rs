//! Turns the scenarios and the handler that the user has chosen into a plan.

use creel_engine::{Engine, ImportOptions, Result, RouteId, RouteSettings, TestMode, TestPlan};
use serde::Deserialize;
use ts_rs::TS;

use super::secret::TestSecret;
use crate::paths::TypedPath;

/// The fields without a comment are those of `TestPlan`.
#[derive(Deserialize, TS)]
pub(crate) struct TestChoices {
    scenarios: Vec<TypedPath>,
    folder: TypedPath,
    target: TestTarget,
    /// `None` leaves a route its own secret.
    secret: Option<TestSecret>,
    import: ImportOptions,
    set: Vec<String>,
    ignore: Vec<String>,
    fresh_time: bool,
    reset: Option<String>,
    state: Option<String>,
    settle_ms: u64,
    mode: TestMode,
    seed: Option<u64>,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case")]
enum TestTarget {
    Route(RouteId),
    Other(RouteSettings),
}

impl TestChoices {
    pub(super) async fn into_plan(self, engine: &Engine) -> Result<TestPlan> {
        let target = match self.target {
            TestTarget::Route(id) => engine.route_as_target(id).await?,
            TestTarget::Other(settings) => settings.into(),
        };
        let scenarios = self.scenarios.iter().map(|it| it.expand().display().to_string());
        let mut plan = TestPlan::new(scenarios.collect(), target);
        if let Some(secret) = &self.secret {
            secret.give_to(&mut plan, engine).await?;
        }
        plan.folder = self.folder.resolve()?;
        plan.schemes = engine.own_schemes().await?;
        plan.import = self.import;
        plan.set = self.set;
        plan.ignore = self.ignore;
        plan.fresh_time = self.fresh_time;
        plan.reset = self.reset;
        plan.state = self.state;
        plan.settle_ms = self.settle_ms;
        plan.mode = self.mode;
        plan.seed = self.seed;
        Ok(plan)
    }
}
