//! Tells how an order differs from the orderly one.

use std::collections::HashSet;

use super::Order;

const TOLD_CHANGES: usize = 3;

impl Order {
    /// Such as "`invoice.paid` sent twice". `name` gives the words for an event.
    pub(crate) fn describe(&self, name: impl Fn(usize) -> String) -> String {
        let mut changes = Vec::new();
        let (mut seen, mut newest) = (HashSet::new(), None);
        let mut previous = None;
        for same in self.0.chunk_by(|a, b| a == b && a.len() == 1) {
            let step = &same[0];
            changes.extend(match step[..] {
                [event] if same.len() > 1 && !seen.contains(&event) => {
                    Some(format!("{} sent {}", name(event), times(same.len())))
                }
                [_] => None,
                _ => Some(at_once(step, &name)),
            });
            let again = match same.len() {
                1 => "again".into(),
                count => format!("again {}", times(count)),
            };
            for &event in step.chunk_by(PartialEq::eq).map(|copies| &copies[0]) {
                let is_repeat = !seen.insert(event);
                changes.extend(match (previous, newest) {
                    (Some(other), _) if is_repeat && other != event => {
                        Some(format!("{} sent {again} after {}", name(event), name(other)))
                    }
                    _ if is_repeat => Some(format!("{} sent {again}", name(event))),
                    (_, Some(later)) if later > event => {
                        Some(format!("{} sent before {}", name(later), name(event)))
                    }
                    _ => None,
                });
            }
            previous = step.last().copied();
            newest = newest.max(previous);
        }
        if changes.len() > TOLD_CHANGES {
            changes.splice(TOLD_CHANGES.., ["and more".into()]);
        }
        changes.join(", ")
    }
}

fn at_once(step: &[usize], name: impl Fn(usize) -> String) -> String {
    match &Vec::from_iter(step.chunk_by(PartialEq::eq))[..] {
        [copies] => format!("{} sent {} at once", name(copies[0]), times(copies.len())),
        several => {
            let names = several.iter().map(|copies| match copies.len() {
                1 => name(copies[0]),
                count => format!("{} ({})", name(copies[0]), times(count)),
            });
            format!("{} sent at once", Vec::from_iter(names).join(" and "))
        }
    }
}

fn times(count: usize) -> String {
    if count == 2 { "twice".into() } else { format!("{count} times") }
}
