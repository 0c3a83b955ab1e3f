//! All that has been seen at one path of the bodies.

use indexmap::IndexMap;

use super::{kinds::Kinds, path::Path, values::Values};
use crate::domain::model::ValueKind;

/// An event's place among the events of its type. The oldest is 0.
pub(crate) type Position = usize;

#[derive(Default)]
pub(crate) struct Node {
    /// The events that have a value here. After [`Self::tidy`], each is listed once, oldest first.
    pub(super) seen: Vec<(Position, Kinds)>,
    pub(super) kinds: Kinds,
    pub(super) values: Values,
    /// How many objects were here. An array can give one event many.
    pub(super) objects: u64,
    /// How many of the parent's objects had this key, and the number of the last of them.
    pub(super) owners: u64,
    pub(super) last_owner: u64,
    pub(super) fields: IndexMap<String, Node>,
    /// Set for a map. It stands for all the keys that are not in `fields`.
    pub(super) entries: Option<Box<Node>>,
    pub(super) items: Option<Box<Node>>,
    /// Something inside it was over a limit, and is left out.
    pub(super) is_cut: bool,
}

impl Node {
    pub(super) fn see(&mut self, position: Position, kind: ValueKind) {
        self.kinds = self.kinds | kind.into();
        match self.seen.last_mut() {
            Some((last, kinds)) if *last == position => *kinds = *kinds | kind.into(),
            _ => self.seen.push((position, kind.into())),
        }
    }

    /// Whether every object of `parent` has this field.
    pub(super) fn is_required_in(&self, parent: &Self) -> bool {
        self.owners == parent.objects
    }

    /// Whether it may have keys besides those in `fields`.
    pub(super) fn is_open(&self) -> bool {
        self.entries.is_some() || self.is_cut
    }

    /// Whether a limit has left out anything at any depth.
    pub(crate) fn is_partial(&self) -> bool {
        self.is_cut || self.children().any(Self::is_partial)
    }

    /// Counts this node and all that are inside it.
    pub(super) fn size(&self) -> usize {
        1 + self.children().map(Self::size).sum::<usize>()
    }

    /// Visits each node inside this one with its parent, before the nodes inside that.
    pub(super) fn walk(&self, path: &Path, visit: &mut impl FnMut(&Path, &Self, &Self)) {
        let fields = self.fields.iter().map(|(key, node)| (path.key(key), node));
        let entries = self.entries.as_deref().map(|node| (path.any_key(), node));
        let items = self.items.as_deref().map(|node| (path.item(), node));
        for (path, node) in fields.chain(entries).chain(items) {
            visit(&path, self, node);
            node.walk(&path, visit);
        }
    }

    /// Takes in all that was seen at another path.
    pub(super) fn absorb(&mut self, other: Self) {
        self.seen.extend(other.seen);
        self.kinds = self.kinds | other.kinds;
        self.values.absorb(other.values);
        self.objects += other.objects;
        self.owners += other.owners;
        self.is_cut |= other.is_cut;
        for (key, field) in other.fields {
            self.fields.entry(key).or_default().absorb(field);
        }
        for (own, theirs) in [(&mut self.entries, other.entries), (&mut self.items, other.items)] {
            if let Some(theirs) = theirs {
                own.get_or_insert_default().absorb(*theirs);
            }
        }
        // One side may have a key by name that the other side has among its entries.
        if let Some(entries) = &mut self.entries {
            self.fields.drain(..).for_each(|(_, field)| entries.absorb(field));
        }
    }

    /// Bodies are added in any order, and a map shows more clearly with each.
    pub(super) fn tidy(&mut self) {
        self.fold_if_map();
        self.seen.sort_unstable_by_key(|&(position, _)| position);
        self.seen.dedup_by(|next, kept| {
            let is_same_event = next.0 == kept.0;
            if is_same_event {
                kept.1 = kept.1 | next.1;
            }
            is_same_event
        });
        let others =
            [&mut self.entries, &mut self.items].into_iter().flat_map(Option::as_deref_mut);
        self.fields.values_mut().chain(others).for_each(Self::tidy);
    }

    fn children(&self) -> impl Iterator<Item = &Self> {
        self.fields.values().chain(self.entries.as_deref()).chain(self.items.as_deref())
    }
}
