//! Writes a shape as a JSON Schema.
//!
//! It names no draft, because it uses only keywords that mean the same in draft 7 and all later
//! ones. It allows fields and values that have not been seen, because providers add them.

use indexmap::IndexMap;
use serde::Serialize;

use super::{BIG_INTEGERS, Node, typescript::type_name};
use crate::domain::{
    basics::{Error, Result},
    model::ValueKind,
};

pub(crate) fn json_schema(root: &Node, event_type: Option<&str>, basis: &str) -> Result<String> {
    let title = Some(type_name(event_type));
    let schema = Schema { title, description: Some(basis), ..Schema::of(root, "") };
    serde_json::to_string_pretty(&schema).map(|text| text + "\n").map_err(Error::internal)
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Schema<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    r#type: Option<Type>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    any_of: Vec<Schema<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    examples: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    required: Vec<&'a str>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    properties: IndexMap<&'a str, Schema<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_properties: Option<Box<Schema<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    items: Option<Box<Schema<'a>>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Type {
    One(ValueKind),
    OrNull([ValueKind; 2]),
}

impl<'a> Schema<'a> {
    fn of(node: &'a Node, key: &str) -> Self {
        let of_kind = |kind| Self::of_kind(node, key, kind);
        match node.kinds.list()[..] {
            [kind] => of_kind(kind),
            [kind, null @ ValueKind::Null] => {
                Self { r#type: Some(Type::OrNull([kind, null])), ..of_kind(kind) }
            }
            ref kinds => {
                Self { any_of: kinds.iter().copied().map(of_kind).collect(), ..Self::default() }
            }
        }
    }

    fn of_kind(node: &'a Node, key: &str, kind: ValueKind) -> Self {
        let mut schema = Self { r#type: Some(Type::One(kind)), ..Self::default() };
        let inner = |node: &'a Option<Box<Node>>| node.as_ref().map(|it| Self::of(it, key).into());
        match kind {
            ValueKind::Object => {
                for (key, field) in &node.fields {
                    schema.required.extend(field.is_required_in(node).then_some(key.as_str()));
                    schema.properties.insert(key, Self::of(field, key));
                }
                schema.additional_properties = inner(&node.entries).filter(|_| !node.is_cut);
            }
            ValueKind::Array => schema.items = inner(&node.items),
            ValueKind::String => schema.examples = node.enum_values(key),
            ValueKind::Number => {
                schema.description = node.values.has_big_integers.then_some(BIG_INTEGERS);
            }
            ValueKind::Boolean | ValueKind::Null => {}
        }
        schema
    }
}
