//! Turns the tests of a project file into plans. The file is read again for each run.

use std::collections::{BTreeMap, BTreeSet};

use creel_engine::{
    Consent, Engine, Error, ErrorCode, Project, ProjectTest, Result, Secret, TestPlan,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::secret::TestSecret;
use crate::paths::TypedPath;

#[derive(Deserialize, TS)]
pub(crate) struct ProjectChoice {
    file: TypedPath,
    /// The name of one test. `None` is all of them.
    test: Option<String>,
    /// Adds chaos to the tests that do not ask for it.
    chaos: bool,
    /// A typed one signs for the tests that name no variable for their secret. An endpoint's signs
    /// for all.
    secret: Option<TestSecret>,
    variables: BTreeMap<String, String>,
    /// The fingerprint of the consent that the user has given.
    agreed: Option<String>,
}

/// What the window shows before it runs a project's tests.
#[derive(Serialize, TS)]
pub(crate) struct ProjectTests {
    /// The file's whole path.
    path: String,
    /// Of all its tests. The fields below are about the chosen ones.
    names: Vec<String>,
    chosen: Vec<TestOutline>,
    variables: BTreeSet<String>,
    consent: Consent,
}

#[derive(Serialize, TS)]
struct TestOutline {
    name: String,
    scenarios: Vec<String>,
    target: String,
    chaos: bool,
    secret_env: Option<String>,
}

impl ProjectChoice {
    pub(crate) fn describe(&self) -> Result<ProjectTests> {
        let (project, tests) = self.read()?;
        let outline = |test: &ProjectTest| TestOutline {
            name: test.name.clone(),
            scenarios: test.scenarios.clone(),
            target: test.route.settings.target.clone(),
            chaos: test.chaos,
            secret_env: test.route.secret_env.clone(),
        };
        Ok(ProjectTests {
            path: project.path().display().to_string(),
            names: project.tests().iter().map(|test| test.name.clone()).collect(),
            chosen: tests.iter().map(outline).collect(),
            variables: tests.iter().flat_map(|it| it.route.variables()).map(Into::into).collect(),
            consent: project.consent_to_tests(&tests),
        })
    }

    pub(super) async fn plans(&self, engine: &Engine) -> Result<Vec<TestPlan>> {
        let (project, tests) = self.read()?;
        let consent = project.consent_to_tests(&tests);
        if consent.is_needed() && self.agreed.as_ref() != Some(&consent.fingerprint) {
            return Err(Error::new(
                ErrorCode::Conflict,
                "The project file asks for something that you have not agreed to.",
                "Read what it asks for now, and agree to it if you trust it.",
            ));
        }
        consent.record();

        let value_of = |name: &str| self.variables.get(name).map(|value| Secret::exactly(value));
        let mut plans = Vec::new();
        for test in &tests {
            let mut plan = project.test_plan(test, value_of)?;
            if let (Some(secret), None) = (&self.secret, &test.route.secret_env) {
                secret.give_to(&mut plan, engine).await?;
            }
            plans.push(plan);
        }
        Ok(plans)
    }

    fn read(&self) -> Result<(Project, Vec<ProjectTest>)> {
        let project = Project::read(&self.file.resolve()?)?;
        let mut tests = project.choose_tests(self.test.as_deref(), &[])?;
        for test in &mut tests {
            test.chaos |= self.chaos;
            // A saved secret never becomes a variable's value, which the file could put in a URL.
            // This also changes what the user is asked to agree to.
            if matches!(self.secret, Some(TestSecret::Endpoint(_))) {
                test.route.secret_env = None;
            }
        }
        Ok((project, tests))
    }
}
