//! One request to a handler, and what came back.

use std::{io::ErrorKind, sync::Arc, time::Duration};

use bytes::Bytes;
use reqwest::{Client, Response};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{request::Prepared, target};
use crate::{
    Clock, Error, ErrorCode, Headers, Result, RouteSettings, Signer, Timestamp,
    error::{causes, root_cause},
    http::{self, MOST_HEADERS},
    model::words,
    text::span,
};

const CONNECT: Duration = Duration::from_secs(5);
const RECORDED_REPLY_BYTES: usize = 64 * 1024;
/// Shorter than any server's keep-alive, and an idle Creel holds no connection that could keep a
/// development server from restarting.
const IDLE_CONNECTION: Duration = Duration::from_secs(1);

words! {
    /// What went wrong with a request that reached the handler's port.
    pub(crate) enum Fault {
        Reset = "reset",
        Timeout = "timeout",
        Tls = "tls",
        NotHttp = "not_http",
        Interrupted = "interrupted",
    }
}

impl Fault {
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::Reset => "Handler closed the connection",
            Self::Timeout => "Handler did not answer in time",
            Self::Tls => "TLS with the handler failed",
            Self::NotHttp => "Handler did not answer in HTTP",
            Self::Interrupted => "The request was cut off",
        }
    }
}

#[derive(Debug)]
pub(crate) struct Exchange {
    pub(crate) url: String,
    pub(crate) started_at: Timestamp,
    pub(crate) ended_at: Timestamp,
    pub(crate) request_headers: Headers,
    pub(crate) signer: Option<Signer>,
    pub(crate) status: Option<u16>,
    /// Beside a status, it is about the reply's body.
    pub(crate) fault: Option<(Fault, String)>,
    pub(crate) response_headers: Headers,
    pub(crate) response_body: Vec<u8>,
    pub(crate) response_truncated: bool,
}

/// The way to one route's handler.
#[derive(Clone)]
pub(super) struct Handler {
    pub(super) url: Url,
    client: Client,
    timeout: Option<Duration>,
    clock: Arc<dyn Clock>,
}

impl Handler {
    pub(super) fn new(settings: &RouteSettings, clock: Arc<dyn Clock>) -> Result<Self> {
        let url = target::parse(&settings.target)?;
        let timeout = settings.timeout_ms.map(Duration::from_millis);
        // Ends first, so that a connection which never opens is a handler that is away.
        let connect_timeout = timeout.map_or(CONNECT, |timeout| CONNECT.min(timeout / 2));
        let client = http::client_for(&url, |builder| {
            builder
                .no_proxy()
                .http1_only()
                .connect_timeout(connect_timeout)
                .pool_idle_timeout(IDLE_CONNECTION)
                .tls_danger_accept_invalid_certs(settings.skip_verify)
        })?;
        Ok(Self { url, client, timeout, clock })
    }

    /// An error means that the handler is not there: nothing was sent, so it is no attempt.
    pub(super) async fn send(
        &self,
        headers: Prepared,
        body: Bytes,
        interrupt: &CancellationToken,
    ) -> Result<Exchange> {
        let started_at = self.clock.now();
        let mut exchange = Exchange {
            url: self.url.to_string(),
            started_at,
            ended_at: started_at,
            request_headers: headers.recorded,
            signer: headers.signer,
            status: None,
            fault: None,
            response_headers: Headers::default(),
            response_body: Vec::new(),
            response_truncated: false,
        };
        let request = self.client.post(self.url.clone()).headers(headers.wire).body(body);
        let talk = async { read_reply(request.send().await?, &mut exchange).await };
        let talk = interrupt.run_until_cancelled(talk);
        let result = match self.timeout {
            Some(limit) => self.clock.within(limit, talk).await.ok_or(limit),
            None => Ok(talk.await),
        };
        exchange.fault = match result {
            Ok(Some(Ok(()))) => None,
            Ok(Some(Err(error))) => Some(self.explain(&error)?),
            Ok(None) => Some((
                Fault::Interrupted,
                "It was cancelled, or Creel stopped, before a whole answer came.".into(),
            )),
            Err(limit) => {
                Some((Fault::Timeout, format!("No whole answer within {}.", span(limit))))
            }
        };
        exchange.ended_at = self.clock.now();
        Ok(exchange)
    }

    fn explain(&self, error: &reqwest::Error) -> Result<(Fault, String)> {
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
                Ok((Fault::Tls, format!("TLS failed ({why}). Does the handler speak plain http?")))
            }
            _ if http.is_some_and(hyper::Error::is_parse_too_large) => Ok((
                Fault::NotHttp,
                format!("The answer has over {MOST_HEADERS} headers, or they are too long."),
            )),
            _ if http.is_some_and(hyper::Error::is_parse) => {
                Ok((Fault::NotHttp, format!("The answer was not HTTP: {cause}.")))
            }
            (_, Some(ErrorKind::ConnectionReset | ErrorKind::UnexpectedEof)) => Ok(reset(&cause)),
            _ if error.is_connect() => Err(self.away(error, &cause)),
            _ => Ok(reset(&cause)),
        }
    }

    fn away(&self, error: &reqwest::Error, cause: &str) -> Error {
        let message = match self.url.port_or_known_default() {
            _ if error.is_timeout() => {
                format!("{} takes no connection.", target::authority(&self.url))
            }
            Some(port) if http::is_loopback(&self.url) => {
                format!("Nothing listens on port {port}.")
            }
            _ => format!("Creel cannot connect to {}: {cause}.", target::authority(&self.url)),
        };
        let next_step =
            "Start the handler: its events are kept, and go out in order when it is up.";
        Error::new(ErrorCode::HandlerAway, message, next_step)
    }
}

fn reset(cause: &str) -> (Fault, String) {
    (Fault::Reset, format!("The connection ended before a whole answer: {cause}."))
}

/// Fills in `exchange` as the reply comes, so that a timeout keeps what there was.
async fn read_reply(mut response: Response, exchange: &mut Exchange) -> reqwest::Result<()> {
    exchange.status = Some(response.status().as_u16());
    exchange.response_headers = response.headers().into();
    while let Some(chunk) = response.chunk().await? {
        let room = RECORDED_REPLY_BYTES - exchange.response_body.len();
        exchange.response_body.extend_from_slice(&chunk[..chunk.len().min(room)]);
        if chunk.len() > room {
            exchange.response_truncated = true;
            break;
        }
    }
    Ok(())
}
