use creel_engine::{self as engine, PersonalKind};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct SavedScenario<'a> {
    folder: &'a str,
    events: u64,
    left_out: u64,
    redacted: bool,
    personal: Vec<PersonalField<'a>>,
    notes: &'a [String],
    warnings: &'a [String],
}

#[derive(Serialize)]
struct PersonalField<'a> {
    kind: PersonalKind,
    field: &'a str,
    values: u64,
    stand_in: Option<&'a str>,
}

impl<'a> From<&'a engine::SavedScenario> for SavedScenario<'a> {
    fn from(saved: &'a engine::SavedScenario) -> Self {
        let engine::SavedScenario { events, left_out, redacted, .. } = *saved;
        let engine::SavedScenario { folder, notes, warnings, .. } = saved;
        let personal = saved.personal.iter().map(|it| PersonalField {
            kind: it.kind,
            field: &it.field,
            values: it.values,
            stand_in: redacted.then_some(&it.stand_in),
        });
        Self { folder, events, left_out, redacted, personal: personal.collect(), notes, warnings }
    }
}
