//! Applying a project file to this data folder, and writing one from it.

use std::{collections::BTreeMap, path::Path};

use super::Engine;
use crate::{
    domain::{Result, Secret},
    work::project::{self, Project, ProjectPlan, WrittenProject},
};

impl Engine {
    /// Says what applying the file would do, and changes nothing. `variables` has the values of
    /// those of [its variables](Project::variables) that are set.
    pub async fn plan_project(
        &self,
        project: &Project,
        variables: &BTreeMap<String, Secret>,
    ) -> Result<ProjectPlan> {
        project::plan(&self.core, project, variables).await
    }

    /// Makes all of the plan's changes, or none. First ask the user for its
    /// [consent](ProjectPlan::consent), which this records, and about each step that
    /// [overwrites](crate::ProjectStep::overwrites) something.
    pub async fn apply_project(&self, project: &Project, plan: ProjectPlan) -> Result<()> {
        project::apply(&self.core, project, plan).await
    }

    /// Writes the saved set-up, without its secrets, to a file or to `creel.toml` in a folder. If
    /// the file exists, that is a [conflict](crate::ErrorCode::Conflict) unless `replace` is set.
    /// Its tests are then kept.
    pub async fn write_project(&self, path: &Path, replace: bool) -> Result<WrittenProject> {
        project::write(&self.core, path, replace).await
    }
}
