//! One request to a handler, and what came back.

use std::{io::ErrorKind, sync::Arc, time::Duration};

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::{Request, Response, body::Body};
use tokio_util::sync::CancellationToken;
use url::{Position, Url};

use super::request::Prepared;
use crate::{
    domain::{
        Error, ErrorCode, Exchange, Fault, Headers, RECORDED_REPLY_BYTES, Result, RouteSettings,
        is_loopback, millis, span, target,
    },
    support::{
        Clock,
        http::{self, Failure, MAX_HEADERS, PlainClient, Stage, causes, root_cause},
    },
};

const CONNECT: Duration = Duration::from_secs(5);
/// This is shorter than any server's keep-alive. An idle Creel also holds no connection that could
/// keep a development server from restarting.
const IDLE_CONNECTION: Duration = Duration::from_secs(1);

/// The connection to one route's handler.
pub(super) struct Handler {
    pub(super) url: Url,
    client: Client,
    timeout: Option<Duration>,
    clock: Arc<dyn Clock>,
}

enum Client {
    Plain(PlainClient),
    General(reqwest::Client),
}

impl Handler {
    pub(super) fn new(settings: &RouteSettings, clock: Arc<dyn Clock>) -> Result<Arc<Self>> {
        let url = target::parse(&settings.target)?;
        let timeout = settings.timeout_ms.map(Duration::from_millis);
        // This ends before the request's timeout, so that a connection that never opens counts as a
        // handler that is not running.
        let connect_timeout = timeout.map_or(CONNECT, |timeout| CONNECT.min(timeout / 2));
        let client = match url.scheme() {
            "http" if is_loopback(&url) => {
                Client::Plain(PlainClient::new(url.clone(), connect_timeout, IDLE_CONNECTION))
            }
            _ => Client::General(http::client_for(&url, |builder| {
                builder
                    .no_proxy()
                    .http1_only()
                    .connect_timeout(connect_timeout)
                    .pool_idle_timeout(IDLE_CONNECTION)
                    .tls_danger_accept_invalid_certs(settings.skip_verify)
            })?),
        };
        Ok(Arc::new(Self { url, client, timeout, clock }))
    }

    /// An error means that the handler is not running. Nothing was sent, so it does not count as an
    /// attempt.
    pub(super) async fn send(
        &self,
        request: Prepared,
        body: Bytes,
        interrupt: &CancellationToken,
    ) -> Result<Exchange> {
        self.send_and_read(request, body, RECORDED_REPLY_BYTES, interrupt).await
    }

    /// As [`Self::send`], but reads up to `reply_limit` bytes of the reply.
    pub(super) async fn send_and_read(
        &self,
        mut request: Prepared,
        body: Bytes,
        reply_limit: usize,
        interrupt: &CancellationToken,
    ) -> Result<Exchange> {
        let started_at = self.clock.now();
        let mut exchange = Exchange {
            url: self.url.to_string(),
            method: request.method.to_string(),
            request_url: request.url.to_string(),
            started_at,
            ended_at: started_at,
            request_headers: std::mem::take(&mut request.recorded),
            signer: request.signer,
            status: None,
            fault: None,
            response_headers: Headers::default(),
            response_body: Vec::new(),
            response_truncated: false,
        };
        let talk =
            interrupt.run_until_cancelled(self.talk(request, body, reply_limit, &mut exchange));
        let result = match self.timeout {
            Some(limit) => self.clock.within(limit, talk).await.ok_or(limit),
            None => Ok(talk.await),
        };
        exchange.fault = match result {
            Ok(Some(Ok(()))) => None,
            Ok(Some(Err(error))) => Some(self.explain(&error)?),
            Ok(None) => Some((
                Fault::Interrupted,
                "The request was cancelled, or Creel stopped, before the answer was complete."
                    .into(),
            )),
            Err(limit) => {
                Some((Fault::Timeout, format!("No complete answer came within {}.", span(limit))))
            }
        };
        exchange.ended_at = self.clock.now();
        tracing::debug!(
            status = exchange.status,
            fault = exchange.fault.as_ref().map(|(fault, _)| fault.as_str()),
            ms = millis(exchange.ended_at.since(started_at)),
            "The request to the handler has ended."
        );
        Ok(exchange)
    }

    async fn talk(
        &self,
        Prepared { method, url, wire, .. }: Prepared,
        body: Bytes,
        reply_limit: usize,
        exchange: &mut Exchange,
    ) -> Result<(), Failure> {
        match &self.client {
            Client::Plain(client) => {
                let mut request = Request::new(Full::new(body));
                let path = url[Position::BeforePath..Position::AfterQuery].parse();
                *request.uri_mut() = path.map_err(|error| Failure::new(Stage::Talking, error))?;
                (*request.method_mut(), *request.headers_mut()) = (method, wire);
                let (response, connection) = client.send(request).await?;
                read_reply(response, reply_limit, exchange).await?;
                if !exchange.response_truncated {
                    client.keep(connection);
                }
                Ok(())
            }
            Client::General(client) => {
                let response = client.request(method, url).headers(wire).body(body).send().await?;
                read_reply(Response::<reqwest::Body>::from(response), reply_limit, exchange).await
            }
        }
    }

    /// Opens a connection and closes it again. The error is the one that a request would get.
    pub(super) async fn try_to_connect(&self) -> Result<()> {
        match self.clock.within(CONNECT, http::connect(&self.url)).await {
            Some(Ok(_)) => Ok(()),
            Some(Err(error)) => Err(self.unreachable_error(false, &error.to_string())),
            None => Err(self.unreachable_error(true, "")),
        }
    }

    fn explain(&self, Failure { stage, error }: &Failure) -> Result<(Fault, String)> {
        let error = &**error;
        let cause = root_cause(error);
        let io_kind = causes(error).find_map(|e| e.downcast_ref().map(std::io::Error::kind));
        let tls = causes(error).find_map(|e| e.downcast_ref::<rustls::Error>());
        let http = causes(error).find_map(|e| e.downcast_ref::<hyper::Error>());

        match (tls, io_kind) {
            (Some(rustls::Error::InvalidCertificate(_)), _) => Ok((
                Fault::Tls,
                format!(
                    "The handler is not trusted, because {cause}. To accept it anyway, let this \
                     route skip certificate checks (--skip-verify)."
                ),
            )),
            (Some(why), _) => {
                Ok((Fault::Tls, format!("TLS failed ({why}). Does the handler use plain http?")))
            }
            _ if http.is_some_and(hyper::Error::is_parse_too_large) => Ok((
                Fault::NotHttp,
                format!("The answer has over {MAX_HEADERS} headers, or they are too long."),
            )),
            _ if http.is_some_and(hyper::Error::is_parse) => {
                Ok((Fault::NotHttp, format!("The answer was not HTTP: {cause}.")))
            }
            (_, Some(ErrorKind::ConnectionReset | ErrorKind::UnexpectedEof)) => Ok(reset(&cause)),
            _ if *stage == Stage::Talking => Ok(reset(&cause)),
            _ => Err(self.unreachable_error(*stage == Stage::ConnectTimeout, &cause)),
        }
    }

    fn unreachable_error(&self, is_timeout: bool, cause: &str) -> Error {
        let message = match self.url.port_or_known_default() {
            _ if is_timeout => {
                format!("{} takes no connection.", target::authority(&self.url))
            }
            Some(port) if is_loopback(&self.url) => {
                format!("Nothing listens on port {port}.")
            }
            _ => format!("Creel cannot connect to {}: {cause}.", target::authority(&self.url)),
        };
        let next_step =
            "Start the handler. Its events are kept, and are sent in order when it is running.";
        Error::new(ErrorCode::HandlerAway, message, next_step)
    }
}

fn reset(cause: &str) -> (Fault, String) {
    (Fault::Reset, format!("The connection closed before the answer was complete: {cause}."))
}

/// Fills in `exchange` as the reply arrives, so that a timeout keeps the part that was received.
async fn read_reply(
    response: Response<impl Body<Data = Bytes, Error: Into<Failure>> + Unpin>,
    limit: usize,
    exchange: &mut Exchange,
) -> Result<(), Failure> {
    exchange.status = Some(response.status().as_u16());
    exchange.response_headers = response.headers().into();
    let mut body = response.into_body();
    while let Some(frame) = body.frame().await {
        let Ok(chunk) = frame.map_err(Into::into)?.into_data() else { continue };
        let room = limit - exchange.response_body.len();
        exchange.response_body.extend_from_slice(&chunk[..chunk.len().min(room)]);
        if chunk.len() > room {
            exchange.response_truncated = true;
            break;
        }
    }
    Ok(())
}
