//! A project's `creel.toml`: reading it, asking for consent, applying it and writing it.

mod agreements;
mod apply;
mod consent;
mod endpoint;
mod file;
mod format;
mod plan;
mod route;
mod saved;
mod secrets;
mod test;
mod test_plans;
mod variables;
mod write;

pub(crate) use apply::apply;
pub use consent::Consent;
pub use file::Project;
pub(crate) use plan::plan;
pub use plan::{ProjectAction, ProjectPart, ProjectPlan, ProjectStep};
pub use route::RouteTemplate;
pub use test::ProjectTest;
pub use variables::{MissingVariable, find_variables};
pub use write::WrittenProject;
pub(crate) use write::write;
