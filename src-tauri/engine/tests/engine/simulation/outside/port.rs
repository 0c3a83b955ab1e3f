//! An HTTP server on loopback that can go away and come back on the same port.

use std::io;

use axum::{
    body::{Body, Bytes, to_bytes},
    http::Request,
    response::Response,
};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{net::TcpSocket, task::JoinSet};
use tokio_util::task::AbortOnDropHandle;

pub trait Answers: Clone + Send + Sync + 'static {
    /// `None` drops the connection.
    fn answer(self, request: Request<Bytes>) -> impl Future<Output = Option<Response>> + Send;
}

pub struct Port {
    /// Bound but not listening, so that no other test can take the port.
    claim: TcpSocket,
    server: Option<AbortOnDropHandle<()>>,
}

impl Port {
    pub fn claim() -> Self {
        let claim = TcpSocket::new_v4().unwrap();
        claim.bind(([127, 0, 0, 1], 0).into()).unwrap();
        claim.set_reuseaddr(true).unwrap();
        Self { claim, server: None }
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.claim.local_addr().unwrap())
    }

    pub fn is_open(&self) -> bool {
        self.server.is_some()
    }

    /// Serves from the current runtime, unless it does already.
    pub fn open(&mut self, answers: impl Answers) {
        if self.is_open() {
            return;
        }
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_reuseaddr(true).unwrap();
        socket.bind(self.claim.local_addr().unwrap()).unwrap();
        let listener = socket.listen(128).unwrap();
        let service = service_fn(move |request| respond(answers.clone(), request));
        self.server = Some(AbortOnDropHandle::new(tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                // A long run would otherwise use up the ports with connections in TIME_WAIT.
                stream.set_zero_linger().ok();
                stream.set_nodelay(true).ok();
                let http = http1::Builder::new();
                connections.spawn(http.serve_connection(TokioIo::new(stream), service.clone()));
            }
        })));
    }

    /// Also drops the connections that are open.
    pub fn close(&mut self) {
        self.server = None;
    }
}

async fn respond(answers: impl Answers, request: Request<Incoming>) -> io::Result<Response> {
    let (head, body) = request.into_parts();
    let body = to_bytes(Body::new(body), usize::MAX).await.map_err(io::Error::other)?;
    let response = answers.answer(Request::from_parts(head, body)).await;
    response.ok_or(io::ErrorKind::ConnectionAborted.into())
}
