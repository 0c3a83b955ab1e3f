//! Serves a local endpoint. A request is answered only once its event is on the disk.

mod answer;
mod connections;
mod delivery;
mod intake;
mod judge;
mod refusals;
mod request;
mod room;

use std::{
    collections::HashMap,
    io::ErrorKind,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::future::join_all;
use intake::Intake;
use refusals::Refusals;
use room::Room;
use tokio::net::TcpListener;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    domain::{
        EndpointId, EndpointRow, Error, ErrorCode, PollStatus, Private, Result, RouteId,
        signature::Verifier,
    },
    store::{Durability, endpoints},
    support::{lock, locks::Duty, ports},
    work::{
        core::Core,
        forward::live::{self, LiveSender},
        jobs,
    },
};

const RETRY_INTERVAL: Duration = Duration::from_secs(1);
/// How long a stop waits for a handler's answer. It leaves time to give the sender a receipt.
const LIVE_GRACE: Duration = Duration::from_millis(1500);

/// Where a local endpoint listens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Socket {
    pub(crate) port: u16,
    /// An address besides loopback.
    pub(crate) bind: Option<IpAddr>,
}

/// What the requests to one local endpoint share.
struct Inbox {
    core: Arc<Core>,
    id: EndpointId,
    room: Room,
    refusals: Refusals,
    /// The endpoint as it was last read. Each request's write checks that it is still current, and
    /// so does each refusal that an edit could lift.
    endpoint: Mutex<Arc<EndpointRow>>,
    /// With the revision of the endpoint that it was loaded for.
    verifier: Mutex<Option<(i64, Arc<Verifier>)>>,
    intake: Intake,
    live: LiveSender,
    /// The requests whose bodies have arrived. They go on even if their senders leave.
    deliveries: TaskTracker,
    /// Cancels the requests to handlers.
    interrupt: CancellationToken,
}

/// Listens whenever no other process does, until `stop`.
pub(crate) async fn keep_receiving(
    core: Arc<Core>,
    (id, socket): (EndpointId, Socket),
    named_routes: HashMap<RouteId, Option<Private>>,
    stop: CancellationToken,
) -> Result<()> {
    let ready = async {
        let duty = core.locks.take(Duty::Poll(id), &*core.clock).await?;
        let now = core.now();
        let requeue = core.store.write_as(Durability::Unsynced, move |tx| {
            live::requeue_abandoned(tx, now, |endpoint| Ok(endpoint == id))
        });
        requeue.await?;
        let listeners = listen(&core, id, socket).await?;
        jobs::judge_if_needed(&core, id).await.ok();
        Ok::<_, Error>((duty, listeners, core.endpoint(id).await?))
    };
    let Some((_duty, listeners, endpoint)) = stop.run_until_cancelled(ready).await.transpose()?
    else {
        return Ok(());
    };

    let inbox = Arc::new(Inbox {
        id,
        room: Room::default(),
        refusals: Refusals::new(core.clone(), id),
        endpoint: Mutex::new(endpoint.into()),
        verifier: Mutex::default(),
        intake: Intake::new(core.clone(), id, named_routes.keys().copied().collect()),
        live: LiveSender::new(core.clone(), named_routes),
        deliveries: TaskTracker::new(),
        interrupt: CancellationToken::new(),
        core,
    });
    let servers = listeners.into_iter().map(|it| connections::serve(it, inbox.clone(), &stop));
    let interrupt_after_stop = async {
        stop.cancelled().await;
        inbox.core.clock.sleep(LIVE_GRACE).await;
        inbox.interrupt.cancel();
        std::future::pending().await
    };
    tokio::select! {
        biased;
        _ = join_all(servers) => {}
        () = inbox.refusals.watch_for_recovery() => {}
        () = interrupt_after_stop => {}
    }
    inbox.interrupt.cancel();
    inbox.deliveries.close();
    inbox.deliveries.wait().await;
    Ok(())
}

impl Inbox {
    fn remember(&self, endpoint: EndpointRow) -> Arc<EndpointRow> {
        let endpoint = Arc::new(endpoint);
        *lock(&self.endpoint) = endpoint.clone();
        endpoint
    }

    /// Every change of a secret or a setting gives the endpoint a new revision.
    async fn verifier(&self, endpoint: &EndpointRow) -> Result<Arc<Verifier>> {
        if let Some((revision, verifier)) = &*lock(&self.verifier)
            && *revision == endpoint.revision
        {
            return Ok(verifier.clone());
        }
        let verifier = Arc::new(self.core.verifier(self.id).await?);
        *lock(&self.verifier) = Some((endpoint.revision, verifier.clone()));
        Ok(verifier)
    }
}

/// Waits until the port is free, and reports the reason while it is not.
async fn listen(core: &Core, id: EndpointId, socket: Socket) -> Result<Vec<TcpListener>> {
    loop {
        let (bound, now) = (bind(socket).await, core.now());
        let error = bound.as_ref().err().map(|cause| {
            let address = socket.bind.map_or(String::new(), |address| format!(" of {address}"));
            let message = format!("Creel cannot listen on port {}{address}: {cause}.", socket.port);
            let next_step = match cause.kind() {
                ErrorKind::AddrNotAvailable => "Choose an address that this computer has.",
                _ => "Stop the program that uses it, or give this endpoint another port.",
            };
            Error::new(ErrorCode::PortTaken, message, next_step)
        });
        let report = core.store.write_as(Durability::Unsynced, move |tx| {
            let mut status: PollStatus = endpoints::get(tx, id)?.status;
            status.listening(error, now);
            endpoints::set_status(tx, id, &status)
        });
        report.await?;
        match bound {
            Ok(listeners) => return Ok(listeners),
            Err(_) => core.clock.sleep(RETRY_INTERVAL).await,
        }
    }
}

/// `localhost` may mean either address, so another program must have neither.
async fn bind(Socket { port, bind }: Socket) -> std::io::Result<Vec<TcpListener>> {
    ports::refuse_if_taken(port)?;
    let mut listeners = Vec::new();
    if let Some(address) = bind {
        listeners.push(TcpListener::bind((address, port)).await?);
    }
    for loopback in [IpAddr::from(Ipv4Addr::LOCALHOST), Ipv6Addr::LOCALHOST.into()] {
        let same_family = bind.filter(|address| address.is_ipv4() == loopback.is_ipv4());
        if same_family.is_some_and(|address| address == loopback || address.is_unspecified()) {
            continue;
        }
        match TcpListener::bind((loopback, port)).await {
            Ok(listener) => listeners.push(listener),
            // On most systems, listening on all of IPv6 covers IPv4 too.
            Err(_) if bind == Some(Ipv6Addr::UNSPECIFIED.into()) => {}
            Err(error) if loopback.is_ipv4() || error.kind() == ErrorKind::AddrInUse => {
                return Err(error);
            }
            // This computer has no IPv6.
            Err(_) => {}
        }
    }
    Ok(listeners)
}
