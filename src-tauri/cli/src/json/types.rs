use creel_engine::{self as engine, ChangeKind, EventKey, Timestamp, ValueKind};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct TypeSummary<'a> {
    r#type: Option<&'a str>,
    events: u64,
    first_at: Timestamp,
    last_at: Timestamp,
    latest: EventKey,
    ok: u64,
    dead: u64,
    queued: u64,
    held: u64,
}

impl<'a> From<&'a engine::TypeSummary> for TypeSummary<'a> {
    fn from(summary: &'a engine::TypeSummary) -> Self {
        let &engine::TypeSummary {
            events, first_at, last_at, latest, ok, dead, queued, held, ..
        } = summary;
        let r#type = summary.event_type.as_deref();
        Self { r#type, events, first_at, last_at, latest, ok, dead, queued, held }
    }
}

#[derive(Serialize)]
pub(crate) struct Field<'a> {
    path: &'a str,
    kinds: &'a [ValueKind],
    events: u64,
    first_at: Timestamp,
    last_at: Timestamp,
    nulls: u64,
    optional: bool,
    values: &'a [String],
    example: Option<&'a str>,
    big_integers: bool,
    query_path: &'a str,
}

impl<'a> From<&'a engine::ShapeField> for Field<'a> {
    fn from(field: &'a engine::ShapeField) -> Self {
        Self {
            path: &field.path,
            kinds: &field.kinds,
            events: field.events,
            first_at: field.first_at,
            last_at: field.last_at,
            nulls: field.nulls,
            optional: field.is_optional,
            values: &field.values,
            example: field.example.as_deref(),
            big_integers: field.has_big_integers,
            query_path: &field.query_path,
        }
    }
}

#[derive(Serialize)]
pub(crate) struct ShapeChange<'a> {
    #[serde(flatten)]
    field: FieldDifference<'a>,
    at: Timestamp,
    before: EventKey,
    after: EventKey,
    exact: bool,
}

impl<'a> From<&'a engine::ShapeChange> for ShapeChange<'a> {
    fn from(change: &'a engine::ShapeChange) -> Self {
        let &engine::ShapeChange { ref field, at, before, after, is_exact, .. } = change;
        Self { field: field.into(), at, before, after, exact: is_exact }
    }
}

#[derive(Serialize)]
pub(crate) struct ShapeComparison<'a> {
    accepted: u64,
    newest_accepted: EventKey,
    differences: Vec<FieldDifference<'a>>,
    left_out: u64,
}

impl<'a> From<&'a engine::ShapeComparison> for ShapeComparison<'a> {
    fn from(comparison: &'a engine::ShapeComparison) -> Self {
        let &engine::ShapeComparison { accepted, newest_accepted, left_out, .. } = comparison;
        let differences = comparison.differences.iter().map(Into::into).collect();
        Self { accepted, newest_accepted, differences, left_out }
    }
}

#[derive(Serialize)]
struct FieldDifference<'a> {
    path: &'a str,
    change: ChangeKind,
    kinds_before: &'a [ValueKind],
    kinds_after: &'a [ValueKind],
}

impl<'a> From<&'a engine::FieldDifference> for FieldDifference<'a> {
    fn from(field: &'a engine::FieldDifference) -> Self {
        let engine::FieldDifference { path, change, kinds_before, kinds_after, .. } = field;
        Self { path, change: *change, kinds_before, kinds_after }
    }
}
