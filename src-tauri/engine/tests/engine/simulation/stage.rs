//! What all parts of one run share: the time, the trace, and whether Creel is alive.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU32, Ordering::SeqCst},
};

use super::{
    clock::Time,
    plan::Outage,
    trace::{Fault, Trace},
};

#[derive(Default)]
pub struct Stage {
    pub time: Arc<Time>,
    trace: Mutex<Trace>,
    outage: Mutex<Option<Outage>>,
    stretch: AtomicU32,
}

impl Stage {
    pub fn note(&self, line: impl Into<String>) {
        self.trace.lock().unwrap().note(self.time.elapsed(), line.into());
    }

    pub fn fire(&self, fault: Fault) {
        self.trace.lock().unwrap().fire(self.time.elapsed(), fault);
    }

    /// Grows whenever anything happens.
    pub fn progress(&self) -> usize {
        self.trace.lock().unwrap().length()
    }

    pub fn take_trace(&self) -> Trace {
        std::mem::take(&mut self.trace.lock().unwrap())
    }

    /// From this instant the disk takes nothing from Creel, and none of its tasks runs again.
    pub fn crash(&self, fault: Fault, outage: Outage) {
        if self.outage().is_none() {
            self.fire(fault);
            self.end_process(outage);
        }
    }

    pub fn end_process(&self, outage: Outage) {
        self.outage.lock().unwrap().get_or_insert(outage);
    }

    /// Set while Creel is dead.
    pub fn outage(&self) -> Option<Outage> {
        *self.outage.lock().unwrap()
    }

    pub fn end_outage(&self) {
        *self.outage.lock().unwrap() = None;
        self.begin_stretch();
    }

    /// A stretch ends at a restart and when a route is resumed: the two moments at which a queue
    /// may go back to events that it has sent.
    pub fn stretch(&self) -> u32 {
        self.stretch.load(SeqCst)
    }

    pub fn begin_stretch(&self) {
        self.stretch.fetch_add(1, SeqCst);
    }
}
