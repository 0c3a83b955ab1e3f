//! Chooses a project's tests, and turns each into a plan.

use std::path::Path;

use super::{Project, ProjectTest};
use crate::domain::{Error, Result, RouteDraft, Secret, TestMode, TestPlan, excerpt};

impl Project {
    /// All tests, or the one called `name`. With `paths`, which start in the working folder, only
    /// those are sent: each by the tests that list it, or else by the only test.
    pub fn choose_tests(&self, name: Option<&str>, paths: &[String]) -> Result<Vec<ProjectTest>> {
        let mut tests = self.tests().to_vec();
        let names = Vec::from_iter(tests.iter().map(|test| test.name.as_str())).join(", ");
        if tests.is_empty() {
            let message = format!("{} has no test.", self.path().display());
            return Err(Error::invalid(message, "Add a [[test]] with its scenarios and target."));
        }
        if let Some(name) = name {
            tests.retain(|test| test.name.eq_ignore_ascii_case(name));
            if tests.is_empty() {
                let message = format!("The project has no test named \"{}\".", excerpt(name));
                return Err(Error::invalid(message, format!("Use one of: {names}.")));
            }
        }
        if paths.is_empty() {
            return Ok(tests);
        }

        let (is_only_test, mut chosen) = (tests.len() == 1, vec![Vec::new(); tests.len()]);
        for path in paths {
            let scenario = resolve(Path::new("."), path);
            let mut takers = tests
                .iter()
                .zip(&mut chosen)
                .filter(|(test, _)| {
                    is_only_test
                        || test.scenarios.iter().any(|it| resolve(self.folder(), it) == scenario)
                })
                .peekable();
            if takers.peek().is_none() {
                return Err(Error::invalid(
                    format!("No test of the project lists {}.", excerpt(path)),
                    format!("Say whose handler to use (--name). The tests are: {names}."),
                ));
            }
            takers.for_each(|(_, scenarios)| scenarios.push(scenario.clone()));
        }
        let chosen = tests.into_iter().zip(chosen).filter(|(_, scenarios)| !scenarios.is_empty());
        Ok(chosen.map(|(test, scenarios)| ProjectTest { scenarios, ..test }).collect())
    }

    /// The handlers of its routes and tests that are on this computer. One is left out if `lookup`
    /// lacks a value that it needs.
    pub(crate) fn local_targets(&self, lookup: impl Fn(&str) -> Option<Secret>) -> Vec<RouteDraft> {
        let of_routes = self.routes.iter().map(|route| &route.template);
        let all = of_routes.chain(self.tests().iter().map(|test| &test.route));
        let local = all.filter(|template| self.stays_local(template));
        local.filter_map(|template| template.draft("a route", &lookup).ok()).collect()
    }

    /// The user must have agreed to [`Self::consent_to_tests`] before this plan is run. `lookup`
    /// gives the values of the variables.
    pub fn test_plan(
        &self,
        test: &ProjectTest,
        lookup: impl Fn(&str) -> Option<Secret>,
    ) -> Result<TestPlan> {
        let target = test.route.draft(&format!("the test {:?}", test.name), lookup)?;
        Ok(TestPlan {
            name: Some(test.name.clone()),
            folder: self.folder().into(),
            schemes: self.schemes(),
            set: test.set.clone(),
            ignore: test.ignore.clone(),
            fresh_time: test.fresh_time,
            reset: test.reset.clone(),
            state: test.state.clone(),
            settle_ms: test.settle_ms,
            mode: if test.chaos { TestMode::Chaos { runs: test.runs } } else { TestMode::Compare },
            ..TestPlan::new(test.scenarios.clone(), target)
        })
    }
}

/// The whole path of a file that exists. Anything else, such as a story's name, stays as it is.
fn resolve(folder: &Path, name: &str) -> String {
    dunce::canonicalize(folder.join(name)).map_or(name.into(), |path| path.display().to_string())
}
