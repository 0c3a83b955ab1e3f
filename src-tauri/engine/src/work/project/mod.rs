//! A project's `creel.toml`: reading it, asking for consent, applying it and writing it.

mod agreements;
mod consent;
mod endpoint;
mod file;
mod format;
mod route;
mod secrets;
mod test;
mod test_plans;
mod variables;

pub use consent::Consent;
pub use file::Project;
pub use route::RouteTemplate;
pub use test::ProjectTest;
