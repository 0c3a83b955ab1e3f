//! What the stored events say about their types, and how two events or two answers differ.

use serde::Serialize;
use ts_rs::TS;

use super::Difference;
use crate::domain::basics::{AttemptId, EventKey, Timestamp, string_enum};

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct TypeList {
    /// In the order of their names.
    pub types: Vec<TypeSummary>,
    /// How many types are over the limit of the list. Those have the fewest events.
    pub left_out: u64,
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct TypeSummary {
    /// `None` stands for the events that have no type.
    pub event_type: Option<String>,
    /// The search term for its events.
    pub term: String,
    pub events: u64,
    pub first_at: Timestamp,
    pub last_at: Timestamp,
    /// The event that arrived last.
    pub latest: EventKey,
    /// These four count its events by their forwarding state.
    pub ok: u64,
    pub dead: u64,
    pub queued: u64,
    pub held: u64,
}

string_enum! {
    /// The kinds of value that JSON has.
    pub enum ValueKind {
        Object = "object",
        Array = "array",
        String = "string",
        Number = "number",
        Boolean = "boolean",
        Null = "null",
    }
}

/// The fields that the events of one type have.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct TypeShape {
    /// Finds the events that this describes.
    pub query: String,
    /// How many bodies it rests on. Every count in `fields` is out of these.
    pub events: u64,
    /// Sentences that say which events those are, and what was left out.
    pub basis: String,
    /// Each is followed by the fields inside it.
    pub fields: Vec<ShapeField>,
    /// Newest first.
    pub changes: Vec<ShapeChange>,
    pub typescript: String,
    pub json_schema: String,
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct ShapeField {
    /// Such as `items[].price`. A `*` stands for any key of a map.
    pub path: String,
    /// The last step of the path.
    pub name: String,
    /// 0 at the top of the body.
    pub depth: u32,
    /// The path as a query spells it, such as `body.items.*.price`.
    pub query_path: String,
    pub kinds: Vec<ValueKind>,
    /// How many events have it, and in how many of those it is null.
    pub events: u64,
    pub nulls: u64,
    /// Some object that could have this field lacks it.
    pub is_optional: bool,
    pub first_at: Timestamp,
    pub last_at: Timestamp,
    /// All its values, the commonest first, if they are a few words. Otherwise it is empty.
    pub values: Vec<String>,
    /// The start of its newest value, as JSON. Objects, arrays and null have none.
    pub example: Option<String>,
    /// It has had an integer beyond 2^53, which JavaScript's `JSON.parse` rounds.
    pub has_big_integers: bool,
}

string_enum! {
    pub enum ChangeKind {
        Appeared = "appeared",
        Vanished = "vanished",
        ChangedKind = "changed_kind",
    }
}

/// How a field differs between two groups of events.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct FieldDifference {
    pub path: String,
    pub change: ChangeKind,
    /// Empty on the side that lacks the field.
    pub kinds_before: Vec<ValueKind>,
    pub kinds_after: Vec<ValueKind>,
    /// Goes on from the path, as in "changed from number to string".
    pub description: String,
}

/// A point in time at which a type's shape changed.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct ShapeChange {
    #[serde(flatten)]
    pub field: FieldDifference,
    /// The last event with the old shape.
    pub before: EventKey,
    /// The first event with the new shape, and when it happened.
    pub after: EventKey,
    pub at: Timestamp,
    /// False if some events between the two were not read, so the change may be earlier.
    pub is_exact: bool,
}

/// How a failing event differs from the events of its type that the handler accepted.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct ShapeComparison {
    /// How many accepted events it was compared with, and the newest of them.
    pub accepted: u64,
    pub newest_accepted: EventKey,
    /// The accepted events are the side before.
    pub differences: Vec<FieldDifference>,
    /// How many more differences there are.
    pub left_out: u64,
}

/// How two events differ.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct EventDiff {
    /// `expected` is the first event's value, and `actual` is the second's.
    pub differences: Vec<Difference>,
    /// Says that the two are alike, or that the list is not complete.
    pub note: Option<String>,
}

/// How a handler's answer differs from its previous answer to the same event.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct AnswerChange {
    pub before: AttemptId,
    pub after: AttemptId,
    /// `None` if there was no answer.
    pub status_before: Option<u16>,
    pub status_after: Option<u16>,
    /// Between the two bodies. `expected` is the earlier one.
    pub differences: Vec<Difference>,
}

/// How many of a replay's answers had an earlier answer to compare with, and how many of those
/// changed.
#[derive(Debug, Clone, Copy, Serialize, TS)]
#[non_exhaustive]
pub struct AnswerTally {
    pub compared: u64,
    pub changed: u64,
}
