//! The tool that runs a project's tests.

use creel_engine::{RouteSecret, ScenarioReport, TestMode, TestRun};
use rmcp::{
    handler::server::wrapper::Parameters, model::CallToolResult, schemars, tool, tool_router,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Server, results};
use crate::{input::Variable, json::TestLine, shared::scheme_secrets};

/// An agent should not wait half a minute to learn that its handler does not start.
const WAIT_FOR_HANDLER_MS: u64 = 10_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RunTests {
    /// Runs only this test of creel.toml.
    name: Option<String>,
    /// Also sends each scenario with repeats, in other orders and at once, as vendors do.
    #[serde(default)]
    chaos: bool,
    /// Repeats the orders and the ids of an earlier failure.
    seed: Option<u64>,
}

#[tool_router(router = testing_tools, vis = "pub(super)")]
impl Server {
    /// Runs the tests in the project's creel.toml against the handler, and reports what failed. The
    /// user must have agreed to that file's commands, by running `creel test` once.
    #[tool(annotations(read_only_hint = false, open_world_hint = false))]
    async fn run_tests(&self, Parameters(args): Parameters<RunTests>) -> CallToolResult {
        self.answer(|call| async move {
            let mut runs = Vec::new();
            for mut plan in call.agent.test_plans(args.name.as_deref()).await? {
                plan.scheme_secrets = scheme_secrets::named_among(&call.environment, &plan.schemes);
                if let (RouteSecret::Endpoint, Some(secret)) =
                    (&plan.target.secret, call.environment.secret(Variable::ForwardSecret))
                {
                    plan.target.secret = RouteSecret::Own(secret);
                }
                (plan.seed, plan.wait_ms) = (args.seed, Some(WAIT_FOR_HANDLER_MS));
                if args.chaos && plan.mode == TestMode::Compare {
                    plan.mode = TestMode::Chaos { runs: None };
                }
                runs.push(TestRun::prepare(plan).await?);
            }
            let mut reports = Vec::new();
            for run in &runs {
                for position in 0..run.scenario_names().len() {
                    reports.push(run.run(position).await?);
                }
            }
            Ok(summary(reports))
        })
        .await
    }
}

/// The failures come first, and a request that passed is left out.
fn summary(mut reports: Vec<ScenarioReport>) -> Value {
    reports.sort_by_key(|report| report.passed);
    let is_news = |line: &TestLine| !matches!(line, TestLine::Request { passed: true, .. });
    let lines = Vec::from_iter(reports.iter().flat_map(TestLine::all_of).filter(is_news));
    let failed = reports.iter().filter(|report| !report.passed).count();
    json!({
        "passed": failed == 0,
        "scenarios": reports.len(),
        "failed_scenarios": failed,
        "report": results::first_rows(lines.iter()),
    })
}
