//! Keeps the rate budget in the database, so that it holds across restarts and processes.

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;

use crate::{
    domain::{Address, RateLimit, Result, Timestamp},
    provider::{Budget, Link, LinkLimits, ProviderKind, budget_spent},
    store::{
        Durability, Store, Tx,
        endpoints::polls::{self, PollId, Reservation},
    },
    support::{Clock, Network},
};

/// A longer wait is left to the poll loop, which notices if the user raises the budget meanwhile.
const MAX_QUEUING: Duration = Duration::from_mins(2);

/// Opens a link whose requests count against the endpoint's stored budget.
pub(crate) fn open_link(
    store: &Store,
    network: &Arc<Network>,
    address: Address,
    allowance: LinkLimits,
) -> Result<Link> {
    let provider: ProviderKind = address.provider.parse()?;
    let budget = StoredBudget {
        store: store.clone(),
        clock: network.clock.clone(),
        current: None,
        ended: None,
    };
    Link::new(network.clone(), budget, provider.descriptor(), address, allowance)
}

struct StoredBudget {
    store: Store,
    clock: Arc<dyn Clock>,
    current: Option<PollId>,
    /// The latest request that has ended, and when it did.
    ended: Option<(PollId, Timestamp)>,
}

impl Budget for StoredBudget {
    fn reserve<'a>(&'a mut self, identity: &'a str, limit: RateLimit) -> BoxFuture<'a, Result<()>> {
        // A process that was killed during a commit can leave a checkpoint that is readable but not
        // yet on the disk. A synced write before the first request puts it there.
        let durability =
            if self.ended.is_none() { Durability::Synced } else { Durability::Unsynced };
        Box::pin(async move {
            loop {
                let (identity, ended, clock) =
                    (identity.to_owned(), self.ended, self.clock.clone());
                let reservation = self.store.write_as(durability, move |tx| {
                    if let Some((poll, ended_at)) = ended {
                        polls::answered(tx, poll, ended_at)?;
                    }
                    polls::reserve(tx, &identity, limit, clock.now())
                });
                match reservation.await? {
                    Reservation::Granted(poll) => {
                        self.current = Some(poll);
                        return Ok(());
                    }
                    Reservation::NotBefore(free_at) if free_at > self.clock.now() + MAX_QUEUING => {
                        return Err(budget_spent(limit));
                    }
                    Reservation::NotBefore(free_at) => self.clock.sleep_until(free_at).await,
                }
            }
        })
    }

    fn end_request(&mut self) {
        self.ended = self.current.map(|poll| (poll, self.clock.now()));
    }

    fn refund(&mut self) -> BoxFuture<'_, Result<()>> {
        let poll = self.current;
        let refund = move |tx: &Tx| poll.map_or(Ok(()), |poll| polls::refund(tx, poll));
        Box::pin(self.store.write_as(Durability::Unsynced, refund))
    }
}
