//! Work on many rows, in transactions so short that other writers hardly notice it.
//!
//! Each transaction does one [`Slice`] of the work, and leaves the database consistent. Work on a
//! list, such as a deletion, just stops where its process is killed. Work that must not stay half
//! done belongs in `work::jobs`.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use crate::{
    domain::{Progress, Result},
    store::{Slice, Tx, word_index},
    support::locks::{Duty, Lock},
    work::core::{Core, Listing},
};

/// Long enough for a writer in another process to see that the database is free.
const PAUSE: Duration = Duration::from_millis(5);
/// The pause is repeated while others are writing, but not so often that the work would starve.
const MAX_PAUSES: u32 = 6;

/// Works on the items of one slice.
pub(crate) trait EachStep<Item, State>:
    Fn(&Core, &Tx, Items<Item>, &mut State) -> Result<()> + Send + Sync + 'static
{
}

impl<Item, State, Step> EachStep<Item, State> for Step where
    Step: Fn(&Core, &Tx, Items<Item>, &mut State) -> Result<()> + Send + Sync + 'static
{
}

pub(crate) type Items<'a, Item> = &'a mut dyn Iterator<Item = Item>;

pub(crate) struct Bulk {
    core: Arc<Core>,
    progress: Progress,
    _listing: Option<Listing>,
    /// It only postpones other work, so this work does not fail if it cannot be had.
    _duty: Option<Lock>,
}

impl Bulk {
    /// Shown by [`Engine::bulk_work`](crate::Engine::bulk_work) as `doing`, until this is dropped.
    pub(crate) fn listed(core: &Arc<Core>, doing: &'static str, total: Option<u64>) -> Self {
        let progress = Progress::default();
        let listing = core.work_in_progress.list(doing, progress.clone(), total, core.now());
        Self { _listing: Some(listing), ..Self::reporting_to(core, progress) }
    }

    /// For work that its caller watches, and may cancel.
    pub(crate) fn reporting_to(core: &Arc<Core>, progress: Progress) -> Self {
        Self {
            core: core.clone(),
            progress,
            _listing: None,
            _duty: core.locks.join(Duty::Bulk).ok(),
        }
    }

    /// Runs `step` in one transaction after another, until it finishes within its slice.
    pub(crate) async fn repeat<State: Send + 'static>(
        &self,
        state: State,
        step: impl Fn(&Core, &Tx, &Slice, &mut State) -> Result<()> + Send + Sync + 'static,
    ) -> Result<State> {
        self.repeat_and_report(state, step, |_| ()).await
    }

    /// Hands `items` to `step` in their order. Each call must use up its iterator, which ends with
    /// the slice.
    pub(crate) async fn each<Item: Send + 'static, State: Send + 'static>(
        &self,
        items: Vec<Item>,
        state: State,
        step: impl EachStep<Item, State>,
    ) -> Result<State> {
        self.each_and_report(items, state, step, |_| ()).await
    }

    /// As [`Self::each`]. It calls `committed` after each transaction, so that the caller knows
    /// what was done even if a later one fails.
    pub(crate) async fn each_and_report<Item: Send + 'static, State: Send + 'static>(
        &self,
        items: Vec<Item>,
        state: State,
        step: impl EachStep<Item, State>,
        mut committed: impl FnMut(&mut State),
    ) -> Result<State> {
        if items.is_empty() {
            return Ok(state);
        }
        let work = self.repeat_and_report(
            (VecDeque::from(items), state),
            move |core, tx, slice, (left, state)| {
                let mut admitted = std::iter::from_fn(|| left.pop_front_if(|_| slice.admit()));
                step(core, tx, &mut admitted, state)
            },
            |(_, state)| committed(state),
        );
        work.await.map(|(_, state)| state)
    }

    async fn repeat_and_report<State: Send + 'static>(
        &self,
        mut state: State,
        step: impl Fn(&Core, &Tx, &Slice, &mut State) -> Result<()> + Send + Sync + 'static,
        mut committed: impl FnMut(&mut State),
    ) -> Result<State> {
        let (step, mut has_more) = (Arc::new(step), true);
        while has_more && !self.progress.is_cancelled() {
            let (core, step, began) = (self.core.clone(), step.clone(), self.core.now());
            let write = self.core.store.write(move |tx| {
                let slice = Slice::begin(core.clock.clone());
                // This is here so that no kind of deletion can leave it out.
                if word_index::must_be_compacted(tx)? {
                    return word_index::compact(tx, &slice).map(|()| (state, 0, true));
                }
                step(&core, tx, &slice, &mut state)?;
                Ok((state, slice.items(), slice.is_cut_short()))
            });
            let items;
            (state, items, has_more) = write.await?;
            committed(&mut state);
            self.progress.advance(items);
            // The caller may start more bulk work at once.
            if has_more || self.core.now().since(began) > PAUSE {
                yield_to_other_writers(&self.core).await?;
            }
        }
        Ok(state)
    }

    /// Adds up what `step` returns for each item.
    pub(crate) async fn sum<Item: Send + 'static>(
        &self,
        items: Vec<Item>,
        step: impl Fn(&Core, &Tx, Item) -> Result<u64> + Send + Sync + 'static,
    ) -> Result<u64> {
        let work = self.each(items, 0, move |core, tx, items, sum| {
            *sum += items.map(|item| step(core, tx, item)).sum::<Result<u64>>()?;
            Ok(())
        });
        work.await
    }
}

/// [`Bulk::sum`], listed as `doing`.
pub(crate) async fn sum<Item: Send + 'static>(
    core: &Arc<Core>,
    doing: &'static str,
    items: Vec<Item>,
    step: impl Fn(&Core, &Tx, Item) -> Result<u64> + Send + Sync + 'static,
) -> Result<u64> {
    Bulk::listed(core, doing, Some(items.len() as u64)).sum(items, step).await
}

/// Writers in this process queue for their turn. Those in others can only try again and again, so
/// they need a moment in which the database is free.
pub(crate) async fn yield_to_other_writers(core: &Core) -> Result<()> {
    let mut revision = core.store.revision().await?;
    for _ in 0..MAX_PAUSES {
        core.clock.sleep(PAUSE).await;
        let before = std::mem::replace(&mut revision, core.store.revision().await?);
        if revision == before {
            break;
        }
    }
    Ok(())
}
