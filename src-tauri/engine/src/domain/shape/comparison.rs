//! Finds what one event has that the usual events never had, or lacks that they always had.

use super::{Node, kinds::Kinds, maps::is_id, path::Path};
use crate::domain::model::{ChangeKind, FieldDifference};

/// New fields come last, because they seldom break a handler.
pub(crate) fn differences(usual: &Node, event: &Node) -> Vec<FieldDifference> {
    let mut found = Vec::new();
    compare(&Path::top(), usual, event, &mut found);
    found.sort_by_key(|difference| difference.change == ChangeKind::Appeared);
    found
}

fn compare(path: &Path, usual: &Node, own: &Node, found: &mut Vec<FieldDifference>) {
    let unusual = own.kinds.without(usual.kinds);
    if unusual != Kinds::NONE && path.steps > 0 {
        let words = format!("is {}, not {}", unusual.words(), usual.kinds.words());
        found.push(FieldDifference::new(path, usual.kinds, unusual, words));
    }
    if usual.objects > 0 && own.objects > 0 {
        compare_fields(path, usual, own, found);
    }
    if let (Some(usual), Some(own)) = (&usual.entries, &own.entries) {
        compare(&path.any_key(), usual, own, found);
    }
    if let (Some(usual), Some(own)) = (&usual.items, &own.items) {
        compare(&path.item(), usual, own, found);
    }
}

fn compare_fields(path: &Path, usual: &Node, own: &Node, found: &mut Vec<FieldDifference>) {
    let always_there = usual.fields.iter().filter(|(_, field)| field.is_required_in(usual));
    for (key, field) in always_there.filter(|_| !usual.is_open() && !own.is_open()) {
        let words = match own.fields.get(key) {
            Some(found) if found.is_required_in(own) => continue,
            Some(_) => "is missing from some items",
            None => "is missing",
        };
        found.push(FieldDifference::new(&path.key(key), field.kinds, Kinds::NONE, words.into()));
    }
    for (key, field) in &own.fields {
        match usual.fields.get(key).or(usual.entries.as_deref()) {
            Some(usual) => compare(&path.key(key), usual, field, found),
            None if usual.is_cut || is_id(key) => {}
            None => {
                let words = "is new".into();
                found.push(FieldDifference::new(&path.key(key), Kinds::NONE, field.kinds, words));
            }
        }
    }
}
