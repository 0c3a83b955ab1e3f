use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    body::Bytes,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use tokio::{
    net::{TcpSocket, TcpStream},
    sync::{Notify, mpsc},
};
use tokio_util::task::AbortOnDropHandle;

use super::{TestClock, until};

#[derive(Clone)]
pub enum Answer {
    Status(u16),
    Full(u16, &'static [(&'static str, &'static str)], String),
    /// 200, once the test says so.
    After(Arc<Notify>),
}

#[derive(Debug, Clone)]
pub struct Request {
    pub headers: HeaderMap,
    pub body: Bytes,
    pub at: creel_engine::Timestamp,
}

impl Request {
    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    /// What a handler checks, written apart from the engine's own code.
    pub fn verifies_with(&self, secret: &str) -> bool {
        self.verifies_with_key(&BASE64_STANDARD.decode(&secret["whsec_".len()..]).unwrap())
    }

    pub fn verifies_with_key(&self, key: &[u8]) -> bool {
        let (id, timestamp) = (self.header("webhook-id"), self.header("webhook-timestamp"));
        let mac = Hmac::<sha2::Sha256>::new_from_slice(key).unwrap();
        let tag =
            mac.chain_update(format!("{id}.{timestamp}.")).chain_update(&self.body).finalize();
        let expected = format!("v1,{}", BASE64_STANDARD.encode(tag.into_bytes()));
        let age = self.at.to_utc().timestamp() - timestamp.parse::<i64>().unwrap();
        age.abs() <= 300
            && self.header("webhook-signature").split(' ').any(|entry| entry == expected)
    }
}

struct Shared {
    clock: Arc<TestClock>,
    requests: Mutex<Vec<Request>>,
    /// The last one stays.
    answers: Mutex<VecDeque<Answer>>,
    resets: Mutex<usize>,
    open_connections: Arc<()>,
}

/// Records what it gets, and answers as the test says.
pub struct Handler {
    pub port: u16,
    shared: Arc<Shared>,
    /// Bound but not listening: connections are refused, and no other test can take the port.
    socket: Option<TcpSocket>,
    tasks: Vec<AbortOnDropHandle<()>>,
}

impl Handler {
    pub fn stopped(clock: Arc<TestClock>) -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let shared = Shared {
            clock,
            requests: Mutex::default(),
            answers: Mutex::new([Answer::Status(200)].into()),
            resets: Mutex::default(),
            open_connections: Arc::default(),
        };
        let port = socket.local_addr().unwrap().port();
        Self { port, shared: shared.into(), socket: Some(socket), tasks: Vec::new() }
    }

    pub fn start(&mut self) {
        let listener = self.socket.take().unwrap().listen(128).unwrap();
        let app = Router::new().fallback(answer).layer(DefaultBodyLimit::disable());
        let app = app.with_state(self.shared.clone());
        let (accepted, mut to_serve) = mpsc::unbounded_channel::<TcpStream>();
        let shared = self.shared.clone();
        self.tasks.push(AbortOnDropHandle::new(tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let mut resets = shared.resets.lock().unwrap();
                match resets.checked_sub(1) {
                    Some(left) => *resets = left,
                    None => accepted.send(stream).unwrap(),
                }
            }
        })));
        let open = Arc::downgrade(&self.shared.open_connections);
        self.tasks.push(AbortOnDropHandle::new(tokio::spawn(async move {
            while let Some(stream) = to_serve.recv().await {
                let service = hyper_util::service::TowerToHyperService::new(app.clone());
                let counted = open.upgrade();
                tokio::spawn(async move {
                    let io = hyper_util::rt::TokioIo::new(stream);
                    hyper::server::conn::http1::Builder::new()
                        .serve_connection(io, service)
                        .await
                        .ok();
                    drop(counted);
                });
            }
        })));
    }

    pub fn target(&self) -> String {
        format!("127.0.0.1:{}/hook", self.port)
    }

    pub fn answer(&self, answers: impl IntoIterator<Item = Answer>) {
        *self.shared.answers.lock().unwrap() = answers.into_iter().collect();
    }

    pub fn answer_with(&self, statuses: impl IntoIterator<Item = u16>) {
        self.answer(statuses.into_iter().map(Answer::Status));
    }

    /// Closes the next connections unanswered.
    pub fn reset(&self, times: usize) {
        *self.shared.resets.lock().unwrap() = times;
    }

    pub fn open_connections(&self) -> usize {
        Arc::strong_count(&self.shared.open_connections) - 1
    }

    pub fn requests(&self) -> Vec<Request> {
        self.shared.requests.lock().unwrap().clone()
    }

    pub fn bodies(&self) -> Vec<String> {
        self.requests()
            .iter()
            .map(|request| String::from_utf8_lossy(&request.body).into())
            .collect()
    }

    pub async fn gets(&self, count: usize) -> Vec<Request> {
        until("the handler's requests", async || Some(self.requests()).filter(|r| r.len() >= count))
            .await
    }
}

async fn answer(State(shared): State<Arc<Shared>>, headers: HeaderMap, body: Bytes) -> Response {
    let answer = {
        let mut answers = shared.answers.lock().unwrap();
        if answers.len() > 1 { answers.pop_front().unwrap() } else { answers[0].clone() }
    };
    shared.requests.lock().unwrap().push(Request { headers, body, at: shared.clock.time() });
    let status = |code| StatusCode::from_u16(code).unwrap();
    match answer {
        Answer::Status(code) => status(code).into_response(),
        Answer::Full(code, headers, body) => {
            (status(code), axum::response::AppendHeaders(headers.iter().copied()), body)
                .into_response()
        }
        Answer::After(signal) => {
            signal.notified().await;
            StatusCode::OK.into_response()
        }
    }
}
