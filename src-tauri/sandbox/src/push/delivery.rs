//! Carries one request to loopback. A bare connection has no proxy, name lookup or redirect that
//! could take it elsewhere.

use std::{net::Ipv4Addr, time::Duration};

use axum::{body::Body, extract::Request};
use hyper::client::conn::http1;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;

use crate::{Clock, PushError};

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ANSWER_BYTES: usize = 1 << 20;

pub(super) async fn deliver(
    request: Request,
    port: u16,
    clock: &dyn Clock,
) -> Result<u16, PushError> {
    let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await;
    let stream = stream.map_err(|source| PushError::Closed { port, source })?;
    tokio::select! {
        status = exchange(request, stream) => status.map_err(|_| PushError::Unanswered { port }),
        () = clock.sleep(TIMEOUT) => Err(PushError::Unanswered { port }),
    }
}

async fn exchange(request: Request, stream: TcpStream) -> hyper::Result<u16> {
    let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
    // The connection ends when this future drops the sender.
    let status = async move {
        let (answer, body) = sender.send_request(request).await?.into_parts();
        // The body is not needed, but a receiver may report a sender that leaves before its end.
        axum::body::to_bytes(Body::new(body), MAX_ANSWER_BYTES).await.ok();
        Ok(answer.status.as_u16())
    };
    tokio::join!(status, connection).0
}
