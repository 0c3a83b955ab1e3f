//! Lists the fields of a shape.

use super::{Node, Position, path::Path};
use crate::domain::{
    basics::Timestamp,
    model::{ShapeField, ValueKind},
    redact::names_a_secret,
};

pub(crate) fn fields(root: &Node, time_of: impl Fn(Position) -> Timestamp) -> Vec<ShapeField> {
    let mut fields = Vec::new();
    root.walk(&Path::top(), &mut |path, parent, node| {
        let (Some(first), Some(last)) = (node.seen.first(), node.seen.last()) else { return };
        let nulls = node.seen.iter().filter(|(_, kinds)| kinds.has(ValueKind::Null));
        fields.push(ShapeField {
            path: path.shown.clone(),
            name: path.last_step.clone(),
            depth: path.steps - 1,
            query_path: path.in_query.clone(),
            kinds: node.kinds.list(),
            events: node.seen.len() as u64,
            nulls: nulls.count() as u64,
            is_optional: path.is_named && !node.is_required_in(parent),
            first_at: time_of(first.0),
            last_at: time_of(last.0),
            values: node.enum_values(&path.last_step).into_iter().map(Into::into).collect(),
            example: node.values.example().map(Into::into),
            has_big_integers: node.values.has_big_integers,
        });
    });
    fields
}

impl Node {
    /// A token that never changes looks like an enum too, and must not be copied into a type.
    pub(super) fn enum_values(&self, key: &str) -> Vec<&str> {
        let values = self.values.of_enum();
        if !values.is_empty() && names_a_secret(key) { Vec::new() } else { values }
    }
}
