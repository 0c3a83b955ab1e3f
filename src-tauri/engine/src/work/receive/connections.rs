//! Accepts connections, and bounds how many are open and for how long.

use std::{
    convert::Infallible,
    sync::{Arc, LazyLock},
    time::Duration,
};

use axum::{body::Body, http::HeaderValue};
use hyper::{
    Request, body::Incoming, header::CONNECTION, server::conn::http1, service::service_fn,
};
use hyper_util::rt::TokioIo;
use tokio::{
    net::{TcpListener, TcpStream},
    sync::{Semaphore, SemaphorePermit, watch},
    task::JoinSet,
};
use tokio_util::sync::CancellationToken;

use super::Inbox;
use crate::support::Clock;

/// For all local endpoints together. A process may be held to 256 open files, and the database,
/// the locks and the polls need theirs.
const MAX_CONNECTIONS: usize = 128;
/// How long a connection may go without a request whose headers are complete.
const IDLE_LIMIT: Duration = Duration::from_secs(30);
/// The same, while another connection waits for a slot.
const IDLE_LIMIT_WHEN_FULL: Duration = Duration::from_millis(250);
/// How long a stop waits for requests that have begun.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);
const ACCEPT_RETRY_INTERVAL: Duration = Duration::from_millis(100);

/// The limit on open files belongs to the process, so these do too.
static SLOTS: Semaphore = Semaphore::const_new(MAX_CONNECTIONS);
static WAITING_FOR_A_SLOT: LazyLock<watch::Sender<usize>> = LazyLock::new(Default::default);

/// Runs until `stop`.
pub(super) async fn serve(listener: TcpListener, inbox: Arc<Inbox>, stop: &CancellationToken) {
    let (clock, mut connections) = (inbox.core.clock.clone(), JoinSet::new());
    while let Some((stream, slot)) = stop.run_until_cancelled(accept(&listener, &*clock)).await {
        while connections.try_join_next().is_some() {}
        connections.spawn(serve_one(stream, slot, inbox.clone(), stop.clone()));
    }
    drop(listener);
    clock.within(SHUTDOWN_GRACE, async { while connections.join_next().await.is_some() {} }).await;
}

/// Meanwhile further connections wait in the system's queue, where they cost this process nothing.
async fn accept(
    listener: &TcpListener,
    clock: &dyn Clock,
) -> (TcpStream, SemaphorePermit<'static>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            clock.sleep(ACCEPT_RETRY_INTERVAL).await;
            continue;
        };
        if let Ok(slot) = SLOTS.try_acquire() {
            return (stream, slot);
        }
        let _waiting = Counted::new(&WAITING_FOR_A_SLOT);
        if let Ok(slot) = SLOTS.acquire().await {
            return (stream, slot);
        }
    }
}

async fn serve_one(
    stream: TcpStream,
    _slot: SemaphorePermit<'static>,
    inbox: Arc<Inbox>,
    stop: CancellationToken,
) {
    let requests = watch::Sender::new(0);
    let service = service_fn(|request: Request<Incoming>| async {
        let _in_progress = Counted::new(&requests);
        let mut response = inbox.answer(request.map(Body::new)).await;
        if *WAITING_FOR_A_SLOT.borrow() > 0 {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        Ok::<_, Infallible>(response)
    });
    let connection = http1::Builder::new().serve_connection(TokioIo::new(stream), service);
    let mut connection = std::pin::pin!(connection);
    tokio::select! {
        biased;
        _ = &mut connection => {}
        () = stop.cancelled() => {
            connection.as_mut().graceful_shutdown();
            connection.await.ok();
        }
        () = until_idle_for_too_long(requests.subscribe(), &*inbox.core.clock) => {}
    }
}

async fn until_idle_for_too_long(mut requests: watch::Receiver<usize>, clock: &dyn Clock) {
    loop {
        requests.wait_for(|&in_progress| in_progress == 0).await.ok();
        let slot_is_needed = async {
            clock.sleep(IDLE_LIMIT_WHEN_FULL).await;
            WAITING_FOR_A_SLOT.subscribe().wait_for(|&waiting| waiting > 0).await.ok();
        };
        tokio::select! {
            biased;
            Ok(()) = requests.changed() => {}
            _ = clock.within(IDLE_LIMIT, slot_is_needed) => return,
        }
    }
}

/// Adds one to a count until it is dropped.
struct Counted<'a>(&'a watch::Sender<usize>);

impl<'a> Counted<'a> {
    fn new(count: &'a watch::Sender<usize>) -> Self {
        count.send_modify(|count| *count += 1);
        Self(count)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}
