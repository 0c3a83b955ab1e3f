use creel_engine::{SchemeDescriptor, SchemeTrial};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Scheme<'a> {
    name: &'static str,
    built_in: bool,
    /// Whether Creel can sign in it.
    signs: bool,
    header: &'static str,
    variable: &'a str,
}

impl<'a> From<&'a SchemeDescriptor> for Scheme<'a> {
    fn from(scheme: &'a SchemeDescriptor) -> Self {
        Self {
            name: scheme.scheme.as_str(),
            built_in: scheme.definition.is_none(),
            signs: scheme.signs,
            header: scheme.header,
            variable: &scheme.variable,
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Trial<'a> {
    matches: bool,
    message: &'a str,
}

impl<'a> From<&'a SchemeTrial> for Trial<'a> {
    fn from(trial: &'a SchemeTrial) -> Self {
        Self { matches: trial.matches, message: &trial.message }
    }
}
