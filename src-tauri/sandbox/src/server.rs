//! The listener and its connections. `axum::serve` can neither leave a request unanswered nor end
//! a stalled reply when it stops, and the faults need both.

use std::{io, net::Ipv4Addr, sync::Arc, time::Duration};

use axum::{
    Router,
    http::{
        HeaderMap, HeaderValue,
        header::{AUTHORIZATION, DATE},
    },
};
use chrono::{DateTime, Utc};
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
};
use tokio_util::sync::CancellationToken;

use crate::{Clock, Error};

/// Accepting fails while the process is out of file descriptors, and would otherwise spin.
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(100);

/// Marks a response that is never sent: its connection is closed instead.
#[derive(Clone, Copy)]
pub(crate) struct HangUp;

/// Marks a response that gets no `Date` header.
#[derive(Clone, Copy)]
pub(crate) struct Undated;

/// Port 0 is any port, so the one that was taken is returned too.
pub(crate) async fn listen(port: u16) -> Result<(TcpListener, u16), Error> {
    let failed = |source| Error::Listen { port, source };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(failed)?;
    let address = listener.local_addr().map_err(failed)?;
    Ok((listener, address.port()))
}

pub(crate) async fn listen_preferring(port: Option<u16>) -> Result<(TcpListener, u16), Error> {
    if let Some(port) = port
        && let Ok(listening) = listen(port).await
    {
        return Ok(listening);
    }
    listen(0).await
}

pub(crate) async fn serve(
    listener: TcpListener,
    router: Router,
    clock: Arc<dyn Clock>,
    stopping: CancellationToken,
) {
    let mut connections = JoinSet::new();
    let accept_forever = async {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => {
                    connections.spawn(serve_connection(stream, router.clone(), clock.clone()));
                }
                Err(error) => {
                    tracing::warn!(%error, "the sandbox could not accept a connection");
                    clock.sleep(PAUSE_AFTER_FAILED_ACCEPT).await;
                }
            }
            while connections.try_join_next().is_some() {}
        }
    };
    stopping.run_until_cancelled(accept_forever).await;
    connections.shutdown().await;
}

async fn serve_connection(stream: TcpStream, router: Router, clock: Arc<dyn Clock>) {
    // Without this a reply's tail can wait 40 ms for a delayed ACK. Failing costs only that.
    stream.set_nodelay(true).ok();
    let router = TowerToHyperService::new(router);
    let service = service_fn(|request| async {
        let Ok(mut response) = router.call(request).await;
        if response.extensions().get::<HangUp>().is_some() {
            return Err(io::Error::from(io::ErrorKind::ConnectionAborted));
        }
        if response.extensions().get::<Undated>().is_none() {
            response.headers_mut().entry(DATE).or_insert_with(|| http_date(clock.now()));
        }
        Ok(response)
    });
    let mut http = http1::Builder::new();
    http.auto_date_header(false);
    if let Err(error) = http.serve_connection(TokioIo::new(stream), service).await {
        tracing::debug!(%error, "a connection to the sandbox ended early");
    }
}

pub(crate) fn bearer_token(headers: &HeaderMap) -> Option<String> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.to_owned())
}

pub(crate) fn http_date(time: DateTime<Utc>) -> HeaderValue {
    HeaderValue::try_from(time.format("%a, %d %b %Y %H:%M:%S GMT").to_string())
        .expect("a formatted date is printable ASCII")
}
