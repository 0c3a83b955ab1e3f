//! What happened in a run, and how often each kind of provider, fault and action was really met.

use std::{collections::BTreeMap, fmt, time::Duration};

use super::kinds::ALL_KINDS;

#[derive(Default)]
pub struct Trace {
    lines: Vec<(Duration, String)>,
    fired: Vec<&'static str>,
}

impl Trace {
    pub fn note(&mut self, at: Duration, line: String) {
        self.lines.push((at, line));
    }

    pub fn fire(&mut self, at: Duration, kind: &'static str) {
        self.note(at, format!("! {kind}"));
        self.fired.push(kind);
    }

    pub fn length(&self) -> usize {
        self.lines.len()
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|(at, line)| writeln!(f, "{:9.3}  {line}", at.as_secs_f64()))
    }
}

#[derive(Default)]
pub struct Tally(BTreeMap<&'static str, u64>);

impl Tally {
    pub fn add(&mut self, trace: &Trace) {
        for &kind in &trace.fired {
            *self.0.entry(kind).or_default() += 1;
        }
    }

    pub fn never_fired(&self) -> Vec<&'static str> {
        ALL_KINDS.iter().copied().filter(|kind| !self.0.contains_key(kind)).collect()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ALL_KINDS
            .iter()
            .try_for_each(|kind| writeln!(f, "{:8}  {kind}", self.0.get(kind).unwrap_or(&0)))
    }
}
