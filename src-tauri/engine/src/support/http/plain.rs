//! A client for one origin on this computer without TLS, which is what nearly every handler is.
//!
//! For each request, a general client parses the URL again, looks up its pool, and prepares for
//! redirects and retries. That takes longer than a quick handler needs to answer.

use std::{
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use bytes::Bytes;
use http_body_util::Full;
use hyper::{
    Request, Response,
    body::Incoming,
    client::conn::http1::{Builder, SendRequest},
};
use hyper_util::rt::TokioIo;
use tokio::time::{Instant, sleep, timeout};
use url::Url;

use super::{Failure, MAX_HEADERS, Stage};
use crate::support::tasks::lock;

pub(crate) struct Connection(SendRequest<Full<Bytes>>);

pub(crate) struct PlainClient {
    url: Url,
    connect_timeout: Duration,
    max_idle_time: Duration,
    idle: Arc<Mutex<Idle>>,
}

#[derive(Default)]
struct Idle {
    /// Each with the time at which it is closed.
    connections: Vec<(Connection, Instant)>,
    has_closer: bool,
}

impl PlainClient {
    pub(crate) fn new(url: Url, connect_timeout: Duration, max_idle_time: Duration) -> Self {
        Self { url, connect_timeout, max_idle_time, idle: Arc::default() }
    }

    /// Give the connection to [`Self::keep`] once the whole reply has been read.
    pub(crate) async fn send(
        &self,
        mut request: Request<Full<Bytes>>,
    ) -> Result<(Response<Incoming>, Connection), Failure> {
        while let Some(mut connection) = self.take_idle() {
            match connection.0.try_send_request(request).await {
                Ok(response) => return Ok((response, connection)),
                // If the request comes back, the connection had closed before any of it was sent.
                Err(mut error) => {
                    request = error.take_message().ok_or_else(|| error.into_error())?
                }
            }
        }
        // This future is large and rare, so it is kept out of every request's own.
        let mut connection = Box::pin(self.connect()).await?;
        Ok((connection.0.send_request(request).await?, connection))
    }

    pub(crate) fn keep(&self, connection: Connection) {
        let mut idle = lock(&self.idle);
        idle.connections.push((connection, Instant::now() + self.max_idle_time));
        if !std::mem::replace(&mut idle.has_closer, true) {
            tokio::spawn(close_when_due(Arc::downgrade(&self.idle), self.max_idle_time));
        }
    }

    fn take_idle(&self) -> Option<Connection> {
        let (connections, now) = (&mut lock(&self.idle).connections, Instant::now());
        connections.retain(|(it, _)| !it.0.is_closed());
        let ready = connections.iter().rposition(|(it, due)| it.0.is_ready() && now < *due)?;
        Some(connections.remove(ready).0)
    }

    async fn connect(&self) -> Result<Connection, Failure> {
        let stream = match timeout(self.connect_timeout, super::connect(&self.url)).await {
            Ok(stream) => stream.map_err(|error| Failure::new(Stage::Connecting, error))?,
            Err(elapsed) => return Err(Failure::new(Stage::ConnectTimeout, elapsed)),
        };
        // Without it, requests are only slower.
        stream.set_nodelay(true).ok();
        let (sender, driver) =
            Builder::new().max_headers(MAX_HEADERS).handshake(TokioIo::new(stream)).await?;
        // It ends when its sender is dropped, and gives any error to the request in flight.
        tokio::spawn(driver);
        Ok(Connection(sender))
    }
}

/// Runs until no connection is idle.
async fn close_when_due(idle: Weak<Mutex<Idle>>, interval: Duration) {
    loop {
        sleep(interval).await;
        let Some(idle) = idle.upgrade() else { return };
        let (mut idle, now) = (lock(&idle), Instant::now());
        idle.connections.retain(|(_, due)| now < *due);
        if idle.connections.is_empty() {
            idle.has_closer = false;
            return;
        }
    }
}
