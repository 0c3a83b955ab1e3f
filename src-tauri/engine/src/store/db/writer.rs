//! Writes. Those that wait at the same time share one transaction, and so one sync of the disk.

use std::{
    cell::Cell,
    collections::VecDeque,
    ops::Deref,
    panic::{AssertUnwindSafe, catch_unwind},
};

use rusqlite::Connection;
use tokio::{sync::oneshot, task::spawn_blocking};

use super::{
    Queries, Store, Topic,
    connections::{Connections, FORMAT},
    damage,
    topics::Revisions,
};
use crate::{
    domain::{Error, Result},
    support::lock,
};

const MAX_GROUP_WRITES: usize = 64;
/// A group that has changed this many rows takes no more writes, so that it stays short.
const MAX_GROUP_CHANGES: u64 = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Durability {
    Synced,
    /// Survives the end of the process, but perhaps not a power cut. Use it for work that is safe
    /// to repeat.
    Unsynced,
}

type Change = Box<dyn FnOnce(&Tx) -> Result<()> + Send>;
type Caller = oneshot::Sender<Result<()>>;

struct Write {
    durability: Durability,
    change: Change,
    caller: Caller,
}

/// The writes that wait for their turn.
#[derive(Default)]
pub(super) struct Queue {
    writes: VecDeque<Write>,
    /// Whether a thread is working through them.
    is_served: bool,
}

pub(super) struct Writer {
    pub(super) db: Connection,
    /// What the connection is set to.
    durability: Option<Durability>,
}

impl Writer {
    pub(super) fn new(db: Connection) -> Self {
        Self { db, durability: None }
    }

    fn begin(&mut self, durability: Durability) -> Result<()> {
        if self.durability != Some(durability) {
            self.db.execute_batch(match durability {
                Durability::Synced => "PRAGMA synchronous = FULL",
                Durability::Unsynced => "PRAGMA synchronous = NORMAL",
            })?;
            self.durability = Some(durability);
        }
        // A deferred transaction would fail at once if another process wrote first.
        self.db.run("BEGIN IMMEDIATE", [])?;
        // A newer Creel may have migrated the database in the meantime, and would need data that
        // this version does not write.
        damage::needs_migrating(&self.db, FORMAT).map(drop)
    }
}

impl Store {
    /// Applies all of `change` or none of it. It is on the disk when this returns.
    pub(crate) async fn write<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.write_as(Durability::Synced, change).await
    }

    /// If the future is dropped before the write's turn has come, nothing is written.
    pub(crate) async fn write_as<T: Send + 'static>(
        &self,
        durability: Durability,
        change: impl FnOnce(&Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let written = self.write_later(durability, change);
        self.start_writing();
        written.await
    }

    /// Queues a write, which then waits for the next other write or for [`Self::start_writing`].
    pub(crate) fn write_later<T: Send + 'static, F: FnOnce(&Tx) -> Result<T> + Send + 'static>(
        &self,
        durability: Durability,
        change: F,
    ) -> impl Future<Output = Result<T>> + use<T, F> {
        let ((caller, committed), (give_output, output)) = (oneshot::channel(), oneshot::channel());
        let change = Box::new(|tx: &Tx| change(tx).map(|output| drop(give_output.send(output))));
        lock(&self.0.queue).writes.push_back(Write { durability, change, caller });
        async {
            committed.await.map_err(Error::internal)??;
            output.await.map_err(Error::internal)
        }
    }

    pub(crate) fn start_writing(&self) {
        let mut queue = lock(&self.0.queue);
        if !queue.is_served && !queue.writes.is_empty() {
            queue.is_served = true;
            let shared = self.0.clone();
            drop(queue);
            spawn_blocking(move || shared.serve_queue());
        }
    }
}

impl Connections {
    fn serve_queue(&self) {
        while let Some(Write { durability, change, caller }) = self.first_of_group() {
            let (mut writer, mut callers) = (self.writer.blocking_lock(), vec![caller]);
            let result = without_unwinding(|| {
                self.damage.check()?;
                writer.begin(durability)?;
                self.commit_group(&writer.db, (durability, change), &mut callers)
            });
            if let Err(error) = &result {
                self.damage.note(error);
                // This fails if SQLite has rolled back by itself.
                writer.db.run("ROLLBACK", []).ok();
            }
            drop(writer);
            callers.into_iter().for_each(|caller| drop(caller.send(result.clone())));
        }
    }

    fn first_of_group(&self) -> Option<Write> {
        let mut queue = lock(&self.queue);
        queue.writes.retain(|write| !write.caller.is_closed());
        queue.is_served = !queue.writes.is_empty();
        queue.writes.pop_front()
    }

    /// A write that needs no sync stays out of a synced group, so that it does not wait for one.
    fn next_of_group(&self, durability: Durability) -> Option<Write> {
        let writes = &mut lock(&self.queue).writes;
        let fits = |write: &Write| write.durability == durability && !write.caller.is_closed();
        writes.remove(writes.iter().position(fits)?)
    }

    /// Applies `first` and the writes that join it, and adds their callers to `callers`.
    fn commit_group(
        &self,
        db: &Connection,
        (durability, first): (Durability, Change),
        callers: &mut Vec<Caller>,
    ) -> Result<()> {
        let (tx, changes_before) = (
            Tx { db, touched: Cell::default(), unpacked_growth: Cell::default() },
            db.total_changes(),
        );
        first(&tx)?;
        while callers.len() < MAX_GROUP_WRITES
            && db.total_changes() - changes_before < MAX_GROUP_CHANGES
            && let Some(Write { change, caller, .. }) = self.next_of_group(durability)
        {
            match tx.try_change(change) {
                Ok(Ok(())) => callers.push(caller),
                Ok(Err(error)) => drop(caller.send(Err(error))),
                Err(error) => {
                    callers.push(caller);
                    return Err(error);
                }
            }
        }
        self.indexing.before_commit(&tx)?;
        let revisions = Revisions::add(db, tx.touched.get())?;
        db.run("COMMIT", [])?;
        if self.news.announce(revisions) {
            self.bell.ring();
        }
        Ok(())
    }
}

/// A write in progress.
pub(crate) struct Tx<'a> {
    db: &'a Connection,
    touched: Cell<Revisions>,
    /// By how many bytes the new bodies grow when they are unpacked, as a search has to do.
    pub(in crate::store) unpacked_growth: Cell<u64>,
}

impl Tx<'_> {
    /// Wakes those who watch `topic`, in every process, once this commits.
    pub(in crate::store) fn touch(&self, topic: Topic) {
        self.touched.update(|touched| touched.with(topic));
    }

    /// After the inner error, only `change` is undone. After the outer one, the whole transaction
    /// is lost, as it can be on a full disk.
    fn try_change(&self, change: Change) -> Result<Result<()>> {
        self.run("SAVEPOINT change", [])?;
        let result = without_unwinding(|| change(self));
        match &result {
            Err(error) if self.is_autocommit() || damage::is_damage(error) => Err(error.clone())?,
            Err(_) => drop(self.run("ROLLBACK TO change", [])?),
            Ok(()) => {}
        }
        self.run("RELEASE change", []).map(|_| result)
    }
}

impl Deref for Tx<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.db
    }
}

/// A panic must not end the thread that all other writes wait for.
fn without_unwinding(work: impl FnOnce() -> Result<()>) -> Result<()> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Error::internal("a write panicked")))
}
