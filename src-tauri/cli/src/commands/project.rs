//! `creel init` and `creel apply`: the project file.

use std::path::{Path, PathBuf};

use clap::Args;
use creel_engine::{ErrorCode, Project, ProjectAction, ProjectPlan, ProjectStep, WrittenProject};

use crate::{
    context::{Context, GlobalFlags},
    exit::{Exit, Result},
    input::prompt,
    json, output, progress,
    shared::project,
    text::{Line, Span, units::count},
};

#[derive(Args)]
pub(crate) struct Init {}

impl Init {
    pub(super) async fn run(self, context: &Context) -> Result {
        let write = |replace| context.engine.write_project(Path::new("."), replace);
        let written = match write(false).await {
            Err(error) if error.code == ErrorCode::Conflict => {
                context.confirm(&format!(
                    "{} Replace all but its tests with the present set-up?",
                    error.message
                ))?;
                write(true).await?
            }
            written => written?,
        };
        context.output.done(json::WrittenProject::from(&written), &summary(&written))?;
        if !written.variables.is_empty() {
            let names = written.variables.join(", ");
            output::note(&format!("It holds no secret. Elsewhere, set these variables: {names}."));
        }
        Ok(())
    }
}

fn summary(written: &WrittenProject) -> String {
    let WrittenProject { path, endpoints, routes, schemes, views, tests, .. } = written;
    let amounts = [endpoints, routes, schemes, views, tests].into_iter();
    let amounts = amounts.zip(["endpoint", "route", "scheme", "view", "test"]);
    let parts = Vec::from_iter(amounts.filter(|it| *it.0 > 0).map(|it| count(*it.0 as u64, it.1)));
    match parts.is_empty() {
        true => format!("Wrote {}, with examples. Nothing is set up yet.", path.display()),
        false => format!("Wrote {}: {}.", path.display(), parts.join(", ")),
    }
}

#[derive(Args)]
pub(crate) struct Apply {
    /// The project file, or its folder [default: creel.toml in this folder or one above it]
    file: Option<PathBuf>,
}

impl Apply {
    /// It opens the engine itself, because the file says which variables to read.
    pub(super) async fn run(self, flags: GlobalFlags) -> Result {
        let project = match &self.file {
            Some(path) => Project::read(path)?,
            None => project::nearest()?.ok_or_else(|| {
                Exit::usage(
                    "There is no creel.toml in this folder or above it. Name the file, or write \
                     one with `creel init`.",
                )
            })?,
        };
        let names = project.variables();
        let environment = flags.environment(&names)?;
        let engine = flags.open_engine(&environment).await??;
        let plan = engine.plan_project(&project, &environment.values_of(&names)).await?;
        plan.check_variables().map_err(|error| {
            Exit::usage(format!(
                "{} Creel reads variables from the environment and from --env-file.",
                error.message
            ))
        })?;
        plan.warnings.iter().for_each(|warning| output::warn(warning));
        if let Some(consent) = &plan.consent {
            project::obtain_consent(&project, consent, flags.yes)?;
        }
        if !flags.yes {
            ask_before_overwriting(&plan)?;
        }

        let (steps, changes_anything) = (plan.steps.clone(), plan.changes_anything());
        let work = Box::pin(engine.apply_project(&project, plan));
        progress::with_notes(work, || progress::of_engine(&engine)).await?;
        let path = project.path().display();
        flags.output().print(steps.iter().map(json::ProjectStep::from), || {
            let mut lines = Vec::from_iter(steps.iter().filter_map(step_line));
            lines.push(Line::from(Span::plain(match changes_anything {
                true => format!("Applied {path}. `creel listen` or the window runs it."),
                false => format!("Nothing was changed: the set-up already has all of {path}."),
            })));
            lines
        })
    }
}

fn ask_before_overwriting(plan: &ProjectPlan) -> Result {
    let steps = Vec::from_iter(plan.steps.iter().filter(|step| step.overwrites));
    if steps.is_empty() {
        return Ok(());
    }
    output::note("The file would change what it did not create:");
    for ProjectStep { part, name, differences, .. } in steps {
        output::note(&format!("  The {part} {name}: {}", differences.join(", ")));
    }
    prompt::confirm("Change that to match the file?")
}

fn step_line(step: &ProjectStep) -> Option<Line> {
    let ProjectStep { part, name, url, differences, .. } = step;
    let url = url.as_ref().map_or(String::new(), |url| format!(" ({url})"));
    let sentence = match step.action {
        ProjectAction::Add => format!("Added the {part} {name}{url}."),
        ProjectAction::Update => {
            format!("Changed the {part} {name}{url}: {}.", differences.join(", "))
        }
        ProjectAction::Keep => return None,
    };
    Some(Span::plain(sentence).into())
}
