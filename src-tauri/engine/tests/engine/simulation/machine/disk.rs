//! The data folder, on a disk that knows which writes have been synced, and that can fill up or
//! stop Creel at a commit.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use tempfile::TempDir;

use super::vfs;
use crate::simulation::{
    kinds::Fault,
    plan::{Outage, Side, Trap},
    stage::Stage,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Database,
    Log,
}
const PARTS: [(Part, &str); 2] = [(Part::Database, "creel.db"), (Part::Log, "creel.db-wal")];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syncing {
    Honest,
    /// As if Creel synced no commit.
    Pretended,
}

pub enum Change {
    Write { offset: usize, bytes: Vec<u8> },
    Truncate(usize),
}

impl Change {
    fn apply(&self, file: &mut Vec<u8>) {
        match *self {
            Self::Write { offset, ref bytes } => {
                let end = offset + bytes.len();
                file.extend(vec![0; end.saturating_sub(file.len())]);
                file[offset..end].copy_from_slice(bytes);
            }
            Self::Truncate(length) => file.truncate(length),
        }
    }

    /// In SQLite's log, the 24-byte header of a commit's last frame has a size in its second word.
    fn is_commit(&self) -> bool {
        matches!(self, Self::Write { bytes, .. } if bytes.len() == 24 && bytes[4..8] != [0; 4])
    }
}

#[derive(Default)]
struct File {
    synced: Vec<u8>,
    unsynced: Vec<Change>,
}

#[derive(Default)]
struct State {
    files: [File; 2],
    is_full: bool,
    trap: Option<Trap>,
    /// Whether a commit has been written since Creel's tasks last ran.
    has_committed: bool,
}

pub struct Disk {
    folder: TempDir,
    stage: Arc<Stage>,
    syncing: Syncing,
    state: Mutex<State>,
}

impl Disk {
    pub fn new(stage: Arc<Stage>, syncing: Syncing) -> Arc<Self> {
        // SQLite names its files by their real paths.
        let within = |parent: PathBuf| TempDir::new_in(dunce::canonicalize(parent)?);
        let folder = within("/dev/shm".into()).or_else(|_| within(std::env::temp_dir())).unwrap();
        let disk = Arc::new(Self { folder, stage, syncing, state: Mutex::default() });
        vfs::watch(&disk);
        disk
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn set_trap(&self, trap: Option<Trap>) {
        let mut state = self.state.lock().unwrap();
        (state.trap, state.has_committed) = (trap, false);
    }

    pub fn set_full(&self, is_full: bool) {
        self.state.lock().unwrap().is_full = is_full;
    }

    pub fn is_full(&self) -> bool {
        self.state.lock().unwrap().is_full
    }

    /// To be called before Creel's tasks can hear of a commit.
    pub fn after_work(&self) {
        self.end_commit(&mut self.state.lock().unwrap());
    }

    /// Replaces whatever the dead process left with what the disk had at the instant of its death.
    pub fn recover(&self, outage: Outage) {
        let mut state = self.state.lock().unwrap();
        fs::remove_file(self.folder().join("creel.db-shm")).ok();
        let mut has_lost = false;
        for (file, (_, name)) in state.files.iter_mut().zip(PARTS) {
            if let Outage::PowerCut { kept_percent } = outage {
                has_lost |= !file.unsynced.is_empty();
                file.unsynced.truncate(file.unsynced.len() * kept_percent / 100);
                file.sync();
            }
            let mut bytes = file.synced.clone();
            file.unsynced.iter().for_each(|change| change.apply(&mut bytes));
            fs::write(self.folder().join(name), bytes).unwrap();
        }
        if has_lost {
            self.stage.fire(Fault::PowerCut);
        }
    }

    /// The system writes its cache to the disk, as it does by itself after a while.
    pub fn write_back(&self) {
        self.state.lock().unwrap().files.iter_mut().for_each(File::sync);
    }

    fn end_commit(&self, state: &mut State) {
        if std::mem::take(&mut state.has_committed) {
            self.spring(state, Side::After, Fault::CrashAfterCommit);
        }
    }

    /// Counts one passing of `side`, and crashes Creel if that is the one that the trap waits for.
    fn spring(&self, state: &mut State, side: Side, fault: Fault) {
        match &mut state.trap {
            Some(trap) if trap.side != side || self.stage.outage().is_some() => {}
            Some(Trap { skip: 0, outage, .. }) => {
                self.stage.crash(fault, *outage);
                state.trap = None;
            }
            Some(trap) => trap.skip -= 1,
            None => {}
        }
    }
}

/// What SQLite calls.
impl Disk {
    pub fn part(&self, path: &Path) -> Option<Part> {
        PARTS.iter().find(|(_, name)| self.folder().join(name) == path).map(|&(part, _)| part)
    }

    /// False if there is no room. A dead process's changes go nowhere.
    pub fn takes(&self, part: Part, change: Change) -> bool {
        let mut state = self.state.lock().unwrap();
        let is_commit = part == Part::Log && change.is_commit();
        if is_commit {
            self.end_commit(&mut state);
            self.spring(&mut state, Side::Before, Fault::CrashBeforeCommit);
        }
        if self.stage.outage().is_some() {
            return false;
        }
        if state.is_full {
            self.stage.refuse_write();
            return false;
        }
        if is_commit {
            self.stage.note("commit");
            state.has_committed = true;
        }
        state.files[part as usize].unsynced.push(change);
        true
    }

    pub fn sync(&self, part: Part) {
        let mut state = self.state.lock().unwrap();
        let is_of_commit = part == Part::Log && state.has_committed;
        if is_of_commit {
            self.spring(&mut state, Side::BeforeSync, Fault::CrashBeforeSync);
        }
        if self.stage.outage().is_none() && (self.syncing == Syncing::Honest || !is_of_commit) {
            self.stage.note("sync");
            state.files[part as usize].sync();
        }
    }
}

impl File {
    fn sync(&mut self) {
        self.unsynced.drain(..).for_each(|change| change.apply(&mut self.synced));
    }
}
