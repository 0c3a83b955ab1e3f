//! Finds the points at which a field appeared, vanished or changed its kind.
//!
//! A field's history is cut into runs of events that agree. An optional field has many short runs.
//! A change is the border between two long ones that chance is unlikely to have made.

use std::cmp::Reverse;

use super::{Node, Position, kinds::Kinds, path::Path};
use crate::domain::model::{ChangeKind, FieldDifference, ValueKind};

/// How many events make a run steady at either end of the history, and in its middle. A few events
/// in a row often have the same optional field, because they are about the same order.
const MIN_OUTER_RUN: usize = 5;
const MIN_INNER_RUN: usize = 20;
/// While a change is rolled out, both shapes arrive for a while. Each steady run must be this many
/// times as long as all the other runs together.
const MIN_STEADY_RATIO: usize = 10;
/// A field that comes and goes more often than this is optional.
const MAX_CHANGES_OF_FIELD: usize = 3;
/// The chance that any change is reported for a type whose fields only vary at random.
const MAX_FALSE_ALARM: f64 = 0.02;
const MAX_CHANGES: usize = 200;

pub(crate) struct Change {
    pub(crate) field: FieldDifference,
    /// The events on either side, of those that were read.
    pub(crate) before: Position,
    pub(crate) after: Position,
}

/// A field's state in one event. `kinds` is for the description.
#[derive(Clone, Copy)]
struct Sighting {
    position: Position,
    state: Kinds,
    kinds: Kinds,
}

/// Newest first.
pub(crate) fn changes(root: &Node) -> Vec<Change> {
    let (mut candidates, mut varying) = (Vec::new(), 0);
    root.walk(&Path::top(), &mut |path, parent, node| {
        // The keys of a map come and go, and an array may be empty.
        let has_presence = path.is_named && parent.entries.is_none();
        for history in has_presence
            .then(|| presence(parent, node))
            .into_iter()
            .chain([kinds(node), nullness(node)])
        {
            varying += u32::from(history.iter().any(|it| it.state != history[0].state));
            for (chance, before, after) in borders(&history) {
                let field = difference(path, before.kinds, after.kinds);
                let change = Change { field, before: before.position, after: after.position };
                candidates.push((chance, change));
            }
        }
    });
    let is_unlikely = |chance: f64| chance * f64::from(varying) < MAX_FALSE_ALARM;
    let found = candidates.into_iter().filter(|&(chance, _)| is_unlikely(chance));
    let mut found = Vec::from_iter(found.map(|(_, change)| change));
    // A field that was renamed is then listed under its old name first.
    found.sort_by_key(|it| (Reverse(it.after), it.field.change != ChangeKind::Vanished));
    found.truncate(MAX_CHANGES);
    found
}

/// Whether the field is there, in each event that has its object.
fn presence(parent: &Node, field: &Node) -> Vec<Sighting> {
    let mut seen = field.seen.iter().peekable();
    let events = parent.seen.iter().filter(|(_, kinds)| kinds.has(ValueKind::Object));
    let sighting = |&(position, _): &(Position, Kinds)| match seen.next_if(|it| it.0 == position) {
        Some(&(_, kinds)) => Sighting { position, state: field.kinds, kinds },
        None => Sighting { position, state: Kinds::NONE, kinds: Kinds::NONE },
    };
    events.map(sighting).collect()
}

/// Whether the field is only null, in each event that has it.
fn nullness(field: &Node) -> Vec<Sighting> {
    let sighting = |&(position, kinds): &(Position, Kinds)| {
        let is_null = kinds == ValueKind::Null.into();
        Sighting { position, state: if is_null { kinds } else { Kinds::NONE }, kinds }
    };
    field.seen.iter().map(sighting).collect()
}

/// The field's kinds, in each event where it is not null. So a field that is null now and then can
/// still be seen to change.
fn kinds(field: &Node) -> Vec<Sighting> {
    let all = field.seen.iter().map(|&(position, kinds)| {
        let kinds = kinds.without(ValueKind::Null);
        Sighting { position, state: kinds, kinds }
    });
    all.filter(|it| it.kinds != Kinds::NONE).collect()
}

/// Returns the two sides of each border, after the chance that a random order would give it.
fn borders(history: &[Sighting]) -> Vec<(f64, Sighting, Sighting)> {
    /// Steady runs of one state, which only a few other events interrupt.
    struct Stretch {
        state: Kinds,
        events: usize,
        end: usize,
    }
    let (mut stretches, mut unsteady, mut end) = (Vec::<Stretch>::new(), 0, 0);
    for run in history.chunk_by(|a, b| a.state == b.state) {
        let is_outer = end == 0 || end + run.len() == history.len();
        let (state, events) = (run[0].state, run.len());
        end += events;
        match stretches.last_mut() {
            _ if events < if is_outer { MIN_OUTER_RUN } else { MIN_INNER_RUN } => {
                unsteady += events
            }
            Some(last) if last.state == state => {
                (last.events, last.end) = (last.events + events, end)
            }
            _ => stretches.push(Stretch { state, events, end }),
        }
    }
    let is_steady = stretches.iter().all(|it| it.events >= unsteady * MIN_STEADY_RATIO);
    if !is_steady || stretches.len() > MAX_CHANGES_OF_FIELD + 1 {
        return Vec::new();
    }
    let border = |[old, new]: &[Stretch; 2]| {
        let after = history[old.end..].iter().find(|it| it.state == new.state)?;
        Some((chance_of_two_runs(old.events, new.events), history[old.end - 1], *after))
    };
    stretches.array_windows().filter_map(border).collect()
}

/// Two of all the orders of these events have each state in one run.
fn chance_of_two_runs(first: usize, second: usize) -> f64 {
    (1..=first).map(|nth| nth as f64 / (second + nth) as f64).product::<f64>() * 2.0
}

fn difference(path: &Path, before: Kinds, after: Kinds) -> FieldDifference {
    let description = match (before, after) {
        (Kinds::NONE, _) => format!("appeared ({})", after.words()),
        (_, Kinds::NONE) => "vanished".into(),
        _ => format!("changed from {} to {}", before.words(), after.words()),
    };
    FieldDifference::new(path, before, after, description)
}

impl FieldDifference {
    pub(super) fn new(path: &Path, before: Kinds, after: Kinds, description: String) -> Self {
        let change = match (before, after) {
            (Kinds::NONE, _) => ChangeKind::Appeared,
            (_, Kinds::NONE) => ChangeKind::Vanished,
            _ => ChangeKind::ChangedKind,
        };
        let (kinds_before, kinds_after) = (before.list(), after.list());
        Self { path: path.shown.clone(), change, kinds_before, kinds_after, description }
    }
}
