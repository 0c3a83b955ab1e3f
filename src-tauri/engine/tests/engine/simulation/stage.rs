//! What all parts of one run share: the time, the trace, and whether Creel is alive.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU32, Ordering::SeqCst},
    },
    time::Duration,
};

use super::{
    clock::Time,
    kinds::{Fault, Kind},
    plan::Outage,
    trace::Trace,
};

/// A sender that cannot write stops, and tries again. That takes less than this once there is room.
const DISK_RECOVERY: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Stage {
    pub time: Arc<Time>,
    trace: Mutex<Trace>,
    outage: Mutex<Option<Outage>>,
    restarts: AtomicU32,
    turn: AtomicU32,
    is_quitting: AtomicBool,
    /// The time awake at which the disk last refused a write.
    write_refused_at: Mutex<Option<Duration>>,
}

impl Stage {
    pub fn note(&self, line: impl Into<String>) {
        self.trace.lock().unwrap().note(self.time.elapsed(), line.into());
    }

    pub fn fire(&self, kind: impl Kind) {
        self.trace.lock().unwrap().fire(self.time.elapsed(), kind.words());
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
        self.is_quitting.store(false, SeqCst);
        self.restarts.fetch_add(1, SeqCst);
    }

    /// Counts the turns of the providers and the handlers. Creel has one between any two.
    pub fn turn(&self) -> u32 {
        self.turn.load(SeqCst)
    }

    pub fn begin_turn(&self) {
        self.turn.fetch_add(1, SeqCst);
    }

    pub fn restarts(&self) -> u32 {
        self.restarts.load(SeqCst)
    }

    pub fn begin_quitting(&self) {
        self.is_quitting.store(true, SeqCst);
    }

    pub fn refuse_write(&self) {
        self.fire(Fault::DiskFull);
        *self.write_refused_at.lock().unwrap() = Some(self.time.read().awake);
    }

    /// Whether Creel may still hold answers that the disk did not take.
    pub fn has_disk_trouble(&self) -> bool {
        let now = self.time.read().awake;
        self.write_refused_at.lock().unwrap().is_some_and(|at| now < at + DISK_RECOVERY)
    }

    /// Whether Creel has a reason of its own to cut off a request to a handler.
    pub fn is_disturbed(&self) -> bool {
        self.outage().is_some() || self.is_quitting.load(SeqCst) || self.has_disk_trouble()
    }
}
