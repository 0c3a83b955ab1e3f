//! Serves a local endpoint. A request is answered only once its event is on the disk.

mod connections;
pub(crate) mod loops;
mod refusals;
mod request;
mod room;

use std::{
    io::ErrorKind,
    net::{Ipv4Addr, Ipv6Addr},
    sync::Arc,
    time::Duration,
};

use futures_util::future::join_all;
use refusals::Refusals;
use room::Room;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::{
    domain::{EndpointId, Error, ErrorCode, PollStatus, Result},
    store::{Durability, endpoints},
    support::locks::Duty,
    work::{core::Core, jobs},
};

const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// What the requests to one local endpoint share.
struct Inbox {
    core: Arc<Core>,
    id: EndpointId,
    room: Room,
    refusals: Refusals,
}

/// Listens whenever no other process does, until `stop`.
pub(crate) async fn keep_receiving(
    core: Arc<Core>,
    id: EndpointId,
    port: u16,
    stop: CancellationToken,
) -> Result<()> {
    let ready = async {
        let duty = core.locks.take(Duty::Poll(id), &*core.clock).await?;
        let listeners = listen(&core, id, port).await?;
        jobs::judge_if_needed(&core, id).await.ok();
        Ok::<_, Error>((duty, listeners))
    };
    let Some((_duty, listeners)) = stop.run_until_cancelled(ready).await.transpose()? else {
        return Ok(());
    };

    let refusals = Refusals::new(core.clone(), id);
    let inbox = Arc::new(Inbox { core, id, room: Room::default(), refusals });
    let servers = listeners.into_iter().map(|it| connections::serve(it, inbox.clone(), &stop));
    tokio::select! {
        biased;
        _ = join_all(servers) => Ok(()),
        () = inbox.refusals.watch_for_recovery() => Ok(()),
    }
}

/// Waits until the port is free, and reports the reason while it is not.
async fn listen(core: &Core, id: EndpointId, port: u16) -> Result<Vec<TcpListener>> {
    loop {
        let (bound, now) = (bind(port).await, core.now());
        let error = bound.as_ref().err().map(|cause| {
            let message = format!("Creel cannot listen on port {port}: {cause}.");
            Error::new(
                ErrorCode::PortTaken,
                message,
                "Stop the program that uses it, or give this endpoint another port.",
            )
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
async fn bind(port: u16) -> std::io::Result<Vec<TcpListener>> {
    let mut listeners = vec![TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?];
    match TcpListener::bind((Ipv6Addr::LOCALHOST, port)).await {
        Ok(listener) => listeners.push(listener),
        Err(error) if error.kind() == ErrorKind::AddrInUse => return Err(error),
        // This computer has no IPv6.
        Err(_) => {}
    }
    Ok(listeners)
}
