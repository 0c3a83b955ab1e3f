use std::borrow::Cow;

use creel_engine::{self as engine, ProjectAction, ProjectPart};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct WrittenProject<'a> {
    path: Cow<'a, str>,
    endpoints: usize,
    routes: usize,
    schemes: usize,
    views: usize,
    tests: usize,
    variables: &'a [String],
}

impl<'a> From<&'a engine::WrittenProject> for WrittenProject<'a> {
    fn from(written: &'a engine::WrittenProject) -> Self {
        Self {
            path: written.path.to_string_lossy(),
            endpoints: written.endpoints,
            routes: written.routes,
            schemes: written.schemes,
            views: written.views,
            tests: written.tests,
            variables: &written.variables,
        }
    }
}

#[derive(Serialize)]
pub(crate) struct ProjectStep<'a> {
    kind: ProjectPart,
    name: &'a str,
    action: ProjectAction,
    differences: &'a [String],
}

impl<'a> From<&'a engine::ProjectStep> for ProjectStep<'a> {
    fn from(step: &'a engine::ProjectStep) -> Self {
        let engine::ProjectStep { part, name, action, differences, .. } = step;
        Self { kind: *part, name, action: *action, differences }
    }
}
