//! Tells every process that a task cannot write to the database.
//!
//! The database cannot hold that status, so it is a file lock, which needs no room on the disk.
//! The cause goes in the lock's note, over padding that was written while there was room.

use std::{io::Write, path::Path, sync::Arc, time::Duration};

use super::Core;
use crate::{
    domain::{Error, Problem, Result},
    support::{
        lock,
        locks::{Duty, Lock, Worker},
    },
};

/// The time between tries at a write that the database has refused.
pub(crate) const WRITE_RETRY_INTERVAL: Duration = Duration::from_secs(1);
const NOTE_BYTES: usize = 2048;

/// Only the task that holds the worker's duty may have one. Dropping it ends the failure.
pub(crate) struct WriteFailure {
    core: Arc<Core>,
    worker: Worker,
    lock: Option<Lock>,
}

impl WriteFailure {
    /// Reports nothing until [`Self::report`].
    pub(crate) fn prepare(core: Arc<Core>, worker: Worker) -> Self {
        let failure = Self { core, worker, lock: None };
        failure.write_note("");
        failure
    }

    pub(crate) fn report(&mut self, error: Error) -> Problem {
        let before = in_this_process(&self.core, self.worker);
        let problem = error.continuing(&before, self.core.now());
        if before.as_ref() != Some(&problem) {
            lock(&self.core.write_failures).insert(self.worker, problem.clone());
            self.write_note(&serde_json::to_string(&problem).unwrap_or_default());
        }
        if self.lock.is_none() {
            self.lock = self.core.locks.take_blocking(Duty::Failing(self.worker)).ok();
        }
        problem
    }

    pub(crate) fn end(&mut self) {
        self.lock = None;
        lock(&self.core.write_failures).remove(&self.worker);
    }

    /// If this fails too, other processes still learn of the failure, without its cause.
    fn write_note(&self, note: &str) {
        let padded = format!("{note:NOTE_BYTES$}");
        self.core.locks.write_note(Duty::Failing(self.worker), &padded).ok();
    }
}

impl Drop for WriteFailure {
    fn drop(&mut self) {
        self.end();
    }
}

pub(crate) fn in_this_process(core: &Core, worker: Worker) -> Option<Problem> {
    lock(&core.write_failures).get(&worker).cloned()
}

pub(crate) fn in_any_process(core: &Core, worker: Worker) -> Result<Option<Problem>> {
    let (ours, duty) = (in_this_process(core, worker), Duty::Failing(worker));
    // Only the process that has the worker's duty can be failing at it.
    if ours.is_some() || core.locks.is_ours(worker.duty()) || !core.locks.is_taken(duty)? {
        return Ok(ours);
    }
    let noted = core.locks.read_note(duty).and_then(|note| serde_json::from_str(&note).ok());
    Ok(noted.or_else(|| Some(Error::storage("the disk does not accept writes").since(core.now()))))
}

/// The database's own files can be open and writable while the disk is full.
pub(crate) fn check_for_room(folder: &Path) -> Result<()> {
    let write = || tempfile::tempfile_in(folder)?.write_all(&vec![0; 1 << 20]);
    write().map_err(Error::storage)
}
