//! Puts the flags, the environment and the project file together.

use std::path::Path;

use creel_engine::{Project, ProjectTest, RouteSecret, RouteSettings, TestMode, TestPlan};

use super::Test;
use crate::{
    context::GlobalFlags,
    exit::{Exit, Result},
    input::{Environment, Variable, millis},
    output,
    shared::{project, scheme_secrets},
};

impl Test {
    pub(super) fn plans(&self, flags: &GlobalFlags) -> Result<Vec<TestPlan>> {
        let plans = match (&self.paths[..], &self.forward_to, &self.name) {
            ([path], ..) if names_a_project(path) => {
                self.of_project(&Project::read(Path::new(path))?, &[], flags)?
            }
            ([_, ..], Some(target), None) => vec![self.of_flags(target, flags)?],
            (paths, ..) => {
                let project = project::nearest()?.ok_or_else(|| self.no_project())?;
                self.of_project(&project, paths, flags)?
            }
        };
        let only_chaos_uses =
            self.state.is_some() || self.runs.is_some() || self.settle.is_some() || self.step;
        if only_chaos_uses && !plans.iter().any(|it| matches!(it.mode, TestMode::Chaos { .. })) {
            return Err(Exit::usage(
                "--state, --settle, --runs and --step are used only under chaos. Add --chaos.",
            ));
        }
        Ok(plans)
    }

    fn of_flags(&self, target: &str, flags: &GlobalFlags) -> Result<TestPlan> {
        let mut plan = TestPlan::new(self.paths.clone(), RouteSettings::new(target).into());
        // Only its schemes are used, so a mistake in the project file need not stop this test.
        match Project::find(Path::new(".")).map(|path| Project::read(&path)).transpose() {
            Ok(project) => plan.schemes = project.map_or(Vec::new(), |it| it.schemes()),
            Err(error) => output::warn(&format!("The project file is ignored. {error}")),
        }
        let environment = flags.environment(&[])?;
        plan.scheme_secrets = scheme_secrets::named_among(&environment, &plan.schemes);
        if environment.secret(Variable::ForwardSecret).is_none() {
            plan.scheme_secrets.extend(scheme_secrets::agreed_usual(&environment, flags.yes)?);
        }
        self.apply(plan, &environment)
    }

    fn of_project(
        &self,
        project: &Project,
        paths: &[String],
        flags: &GlobalFlags,
    ) -> Result<Vec<TestPlan>> {
        let mut tests = project.choose_tests(self.name.as_deref(), paths)?;
        // The user is asked only about the part of the file that will be used.
        for ProjectTest { reset, state, route, .. } in &mut tests {
            reset.take_if(|_| self.reset.is_some());
            state.take_if(|_| self.state.is_some());
            if let Some(target) = &self.forward_to {
                route.settings.target.clone_from(target);
            }
        }
        project::obtain_consent(project, &project.consent_to_tests(&tests), flags.yes)?;

        let environment = flags.environment(&project.variables())?;
        let secrets = scheme_secrets::named_among(&environment, &project.schemes());
        let plan = |test: &ProjectTest| {
            let mut plan = project.test_plan(test, |name| environment.named(name))?;
            plan.scheme_secrets.clone_from(&secrets);
            if self.chaos {
                plan.mode = TestMode::Chaos { runs: test.runs };
            }
            self.apply(plan, &environment)
        };
        tests.iter().map(plan).collect()
    }

    /// Changes only what was given.
    fn apply(&self, mut plan: TestPlan, environment: &Environment) -> Result<TestPlan> {
        let target = &mut plan.target;
        let named_secret =
            matches!(target.secret, RouteSecret::Own(_)).then(|| target.secret.clone());
        self.target.apply(target, environment);
        if let Some(secret) = named_secret {
            target.secret = secret;
        }
        let headers = self.headers.read()?;
        target.headers.0.retain(|(name, _)| headers.get(name).is_none());
        target.headers.0.extend(headers.0);
        if let Some(limit) = self.timeout {
            target.settings.timeout_ms = limit.0.map(millis);
        }

        plan.mode = match plan.mode {
            _ if self.update => TestMode::Update,
            TestMode::Chaos { runs } => TestMode::Chaos { runs: self.runs.or(runs) },
            _ if self.chaos => TestMode::Chaos { runs: self.runs },
            mode => mode,
        };
        plan.import = self.import.clone().into();
        plan.set.extend_from_slice(&self.set);
        plan.ignore.extend_from_slice(&self.ignore);
        plan.fresh_time |= self.fresh_time;
        plan.reset = self.reset.clone().or(plan.reset);
        plan.state = self.state.clone().or(plan.state);
        plan.settle_ms = self.settle.map_or(plan.settle_ms, millis);
        plan.wait_ms = self.wait.map(millis);
        plan.seed = self.seed;
        let arguments = std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned());
        plan.command = Some(["creel".into()].into_iter().chain(arguments).collect());
        Ok(plan)
    }

    fn no_project(&self) -> Exit {
        Exit::usage(match (self.paths.is_empty(), &self.name) {
            (false, None) => "Creel does not know where your handler is. Add -f TARGET.",
            _ => {
                "There is no creel.toml in this folder or above it. Name what to send and where, \
                 as in `creel test stripe:checkout -f localhost:3000/webhook`."
            }
        })
    }
}

fn names_a_project(path: &str) -> bool {
    let path = Path::new(path);
    path.ends_with(Project::FILE_NAME) || path.join(Project::FILE_NAME).is_file()
}
