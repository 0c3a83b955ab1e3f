//! Lets a process that has written wake the others, so that they need not keep asking while nothing
//! happens. The bell is a file, and the system reports each write to it.

use std::{
    fs::File,
    io::Write,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

use super::{permissions, tasks::lock};

/// A process rings at most this often. So after a ring, more may follow in silence for this long.
pub(crate) const MIN_RING_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Bell {
    path: PathBuf,
    rung_at: Mutex<Option<Instant>>,
}

impl Bell {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self { path, rung_at: Mutex::default() }
    }

    /// A failure is ignored: the file is missing if nobody has ever listened.
    pub(crate) fn ring(&self) {
        let mut rung_at = lock(&self.rung_at);
        if rung_at.is_none_or(|at| at.elapsed() >= MIN_RING_INTERVAL) {
            *rung_at = Some(Instant::now());
            File::options().write(true).open(&self.path).and_then(|mut it| it.write(b"!")).ok();
        }
    }

    pub(crate) fn listen(&self) -> notify::Result<Listener> {
        create(&self.path)?;
        let rung = Arc::new(Notify::new());
        let heard = rung.clone();
        let config = Config::default().with_event_kinds(EventKindMask::ALL_MODIFY);
        let mut watcher = RecommendedWatcher::new(move |_| heard.notify_one(), config)?;
        watcher.watch(&self.path, RecursiveMode::NonRecursive)?;
        Ok(Listener { rung, _watcher: watcher })
    }
}

/// It has its one byte from the start, so that ringing needs no room on the disk.
fn create(path: &Path) -> std::io::Result<()> {
    permissions::private().create(true).truncate(false).open(path)?.write_all(b"!")
}

/// It also hears its own process.
pub(crate) struct Listener {
    rung: Arc<Notify>,
    _watcher: RecommendedWatcher,
}

impl Listener {
    /// Returns at once if the bell has rung since the last call.
    pub(crate) async fn rung(&self) {
        self.rung.notified().await;
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::timeout;

    use super::*;

    #[tokio::test]
    async fn a_listener_hears_each_process_that_rings() {
        let folder = tempfile::tempdir().unwrap();
        let bell = || Bell::new(folder.path().join("bell"));
        let listener = bell().listen().unwrap();
        for _ in 0..3 {
            bell().ring();
            timeout(Duration::from_secs(30), listener.rung()).await.unwrap();
        }
    }
}
