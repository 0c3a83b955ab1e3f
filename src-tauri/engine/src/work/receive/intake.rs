//! Stores the requests that have been judged. Those that wait at the same time share one write, and
//! with it the sync of the disk and the reading of the endpoint and its routes.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use tokio::sync::oneshot;

use super::{answer::Answer, judge::Judged};
use crate::{
    domain::{EndpointId, EndpointRow, Error, ReplyWith, Result, RouteId, Sample},
    store::{
        Topic, Tx,
        endpoints::{self, samples},
        events::{requests, verdicts},
    },
    support::lock,
    work::{
        core::Core,
        ingest::{self, Passage, Push, Pushed},
    },
};

const MAX_BATCH: usize = 64;
/// The limit while events are being queued. A sender can record its answers only between two
/// batches, and sends at most 20 requests meanwhile. So this lets it keep up with a flood.
const MAX_BATCH_WHILE_QUEUING: usize = 15;
/// A batch that has this many bytes takes no more requests, so that its write stays short.
const MAX_BATCH_BYTES: usize = 1 << 20;

pub(super) enum Taken {
    Stored(Pushed, Passage),
    /// Nothing was stored, because the request must be judged again for this endpoint.
    Edited(Box<EndpointRow>),
}

type Waiting = (Arc<Judged>, oneshot::Sender<Result<Taken>>);

pub(super) struct Intake {
    core: Arc<Core>,
    id: EndpointId,
    /// The routes that this run has named. With none, it sends on the saved ones.
    own_routes: Arc<[RouteId]>,
    waiting: Mutex<VecDeque<Waiting>>,
    /// Held by the request that writes a batch for all. It has the limit for the next batch.
    turn: tokio::sync::Mutex<usize>,
}

impl Intake {
    pub(super) fn new(core: Arc<Core>, id: EndpointId, own_routes: Arc<[RouteId]>) -> Self {
        Self { core, id, own_routes, waiting: Mutex::default(), turn: MAX_BATCH.into() }
    }

    /// A request that was stored is on the disk when this returns.
    pub(super) async fn take(&self, judged: Arc<Judged>) -> Result<Taken> {
        let (caller, mut taken) = oneshot::channel();
        lock(&self.waiting).push_back((judged, caller));
        loop {
            tokio::select! {
                biased;
                taken = &mut taken => return taken.map_err(Error::internal)?,
                mut limit = self.turn.lock() => *limit = self.write_batch(*limit).await,
            }
        }
    }

    /// Returns the limit for the next batch.
    async fn write_batch(&self, limit: usize) -> usize {
        let (batch, callers): (Vec<_>, Vec<_>) = self.next_batch(limit).into_iter().unzip();
        let (id, own_routes, mut watch) =
            (self.id, self.own_routes.clone(), self.core.store.watch());
        match self.core.write(move |core, tx| store(core, tx, id, &own_routes, &batch)).await {
            Ok(taken) => callers.into_iter().zip(taken).for_each(|(to, it)| drop(to.send(Ok(it)))),
            Err(error) => callers.into_iter().for_each(|to| drop(to.send(Err(error.clone())))),
        }
        if watch.take(Topic::Queue) { MAX_BATCH_WHILE_QUEUING } else { MAX_BATCH }
    }

    fn next_batch(&self, limit: usize) -> Vec<Waiting> {
        let (mut waiting, mut batch, mut bytes) = (lock(&self.waiting), Vec::new(), 0);
        while batch.len() < limit
            && bytes < MAX_BATCH_BYTES
            && let Some(next) = waiting.pop_front()
        {
            bytes += next.0.message.body.len();
            batch.push(next);
        }
        batch
    }
}

fn store(
    core: &Core,
    tx: &Tx,
    id: EndpointId,
    own_routes: &[RouteId],
    batch: &[Arc<Judged>],
) -> Result<Vec<Taken>> {
    let mut endpoint = endpoints::get(tx, id)?;
    // A verdict under a secret that has since been replaced must not be stored.
    let (Some(last), true) =
        (batch.last(), batch.iter().all(|it| it.revision == endpoint.revision))
    else {
        return Ok(batch.iter().map(|_| Taken::Edited(endpoint.clone().into())).collect());
    };
    verdicts::note_keys_used(tx, id, last.verifier.fingerprint())?;

    let pushes: Vec<_> = batch.iter().map(|judged| judged.as_push(own_routes)).collect();
    let stored = ingest::store_pushed(tx, &core.locks, &endpoint, &pushes)?;
    let mut sample = Sample::default();
    for (judged, (pushed, passage)) in batch.iter().zip(&stored) {
        let &Pushed::New { key, is_held } = pushed else { continue };
        sample.events += 1;
        sample.held += u64::from(is_held);
        if let &Passage::Waits(why) = passage {
            let Answer { response, by } = judged.facts.answer(*pushed, why);
            requests::set_answer(tx, key, Some(response.status().as_u16()), by)?;
        }
    }
    if sample.events > 0 {
        samples::add(tx, id, last.arrival.received_at, sample)?;
    }
    endpoint.status.last_page_at = Some(last.arrival.received_at);
    endpoints::set_status(tx, id, &endpoint.status)?;
    Ok(stored.into_iter().map(|(pushed, passage)| Taken::Stored(pushed, passage)).collect())
}

impl Judged {
    fn as_push<'a>(&'a self, own_routes: &'a [RouteId]) -> Push<'a> {
        let &Self { ref message, verdict, arrival, .. } = self;
        let live_on = (self.facts.reply == ReplyWith::Handler).then_some(own_routes);
        Push { message, verdict, arrival, live_on }
    }
}
