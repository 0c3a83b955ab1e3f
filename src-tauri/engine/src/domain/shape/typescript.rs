//! Writes a shape as a TypeScript type. Text from an event is only ever written inside quotes.

use serde_json::Value;

use super::{BIG_INTEGERS, Node};
use crate::domain::{basics::capital, model::ValueKind};

const INDENT: &str = "  ";

/// `basis` is Creel's own sentence about the events, on one line.
pub(crate) fn typescript(root: &Node, event_type: Option<&str>, basis: &str) -> String {
    format!("// {basis}\nexport type {} = {};\n", type_name(event_type), union(root, "", ""))
}

/// Such as `InvoicePaidEvent`.
pub(super) fn type_name(event_type: Option<&str>) -> String {
    let words = event_type.unwrap_or("").split(|c: char| !c.is_ascii_alphanumeric());
    let name: String = words.map(capital).collect();
    let start = if name.starts_with(char::is_alphabetic) { "" } else { "Webhook" };
    format!("{start}{name}Event")
}

fn union(node: &Node, key: &str, indent: &str) -> String {
    let members = node.kinds.list().into_iter().map(|kind| match kind {
        ValueKind::Object => object(node, indent),
        ValueKind::Array => array(node, key, indent),
        ValueKind::String => string(&node.enum_values(key)),
        ValueKind::Number | ValueKind::Boolean | ValueKind::Null => kind.to_string(),
    });
    match Vec::from_iter(members).join(" | ") {
        none if none.is_empty() => "unknown".into(),
        members => members,
    }
}

/// An editor offers the known values, and the type still takes one that has not been seen yet.
fn string(values: &[&str]) -> String {
    let known: String = values.iter().map(|&value| format!("{} | ", Value::from(value))).collect();
    if known.is_empty() { "string".into() } else { format!("{known}(string & {{}})") }
}

fn array(node: &Node, key: &str, indent: &str) -> String {
    match node.items.as_ref().map_or("unknown".into(), |items| union(items, key, indent)) {
        word if word.chars().all(char::is_alphabetic) => format!("{word}[]"),
        items => format!("Array<{items}>"),
    }
}

fn object(node: &Node, indent: &str) -> String {
    if node.fields.is_empty() {
        let entries = node.entries.as_ref().filter(|_| !node.is_cut);
        let values = entries.map_or("unknown".into(), |entries| union(entries, "", indent));
        return format!("Record<string, {values}>");
    }
    let (inner, mut text) = (format!("{indent}{INDENT}"), "{\n".to_owned());
    for (key, field) in &node.fields {
        if holds_big_integers(field) {
            text += &format!("{inner}/** {BIG_INTEGERS} */\n");
        }
        let optional = if field.is_required_in(node) { "" } else { "?" };
        text += &format!("{inner}{}{optional}: {};\n", property(key), union(field, key, &inner));
    }
    if node.is_open() {
        text += &format!("{inner}[key: string]: unknown;\n");
    }
    format!("{text}{indent}}}")
}

/// Items and entries have no line of their own for a comment.
fn holds_big_integers(node: &Node) -> bool {
    let mut inside = [&node.items, &node.entries].into_iter().flatten();
    node.values.has_big_integers || inside.any(|inner| holds_big_integers(inner))
}

fn property(key: &str) -> String {
    let is_identifier = key.starts_with(|c: char| !c.is_ascii_digit())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c));
    if is_identifier { key.into() } else { Value::from(key).to_string() }
}
