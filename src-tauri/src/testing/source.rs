//! The two ways to say what to test.

use creel_engine::{Engine, Result, TestMode, TestPlan};
use serde::Deserialize;
use ts_rs::TS;

use super::{ProjectChoice, choices::TestChoices};

#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TestSource {
    Chosen(Box<TestChoices>),
    Project(ProjectChoice),
}

impl TestSource {
    /// `record` and `seed` take the place of the source's own mode and seed.
    pub(crate) async fn into_plans(
        self,
        engine: &Engine,
        record: bool,
        seed: Option<u64>,
    ) -> Result<Vec<TestPlan>> {
        let mut plans = match self {
            Self::Chosen(choices) => vec![choices.into_plan(engine).await?],
            Self::Project(choice) => choice.plans(engine).await?,
        };
        for plan in &mut plans {
            plan.seed = seed.or(plan.seed);
            if record {
                plan.mode = TestMode::Update;
            }
        }
        Ok(plans)
    }
}
