//! What all of Creel's requests have in common.

mod failure;
mod plain;

use std::{
    collections::HashMap,
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Mutex,
    time::Duration,
};

pub(crate) use failure::{Failure, Stage};
use futures_util::{FutureExt, future::select_ok};
pub(crate) use plain::PlainClient;
use reqwest::{
    Client, ClientBuilder,
    header::{HeaderMap, HeaderName, HeaderValue},
    redirect,
};
use tokio::net::TcpStream;
use url::{Origin, Url};

use super::tasks::lock;
use crate::domain::{Error, Headers, Result, excerpt, is_loopback, to_text};

pub(crate) const USER_AGENT: &str = concat!("creel/", env!("CARGO_PKG_VERSION"));

/// The limit for the headers of a reply.
pub(crate) const MAX_HEADERS: usize = 1000;

/// Builds a client for `url`'s origin only. It follows no redirect, and uses neither a proxy nor
/// DNS for loopback.
pub(crate) fn client_for(
    url: &Url,
    customise: impl FnOnce(ClientBuilder) -> ClientBuilder,
) -> Result<Client> {
    let mut builder =
        Client::builder().redirect(redirect::Policy::none()).http1_max_headers(MAX_HEADERS);
    if url.scheme() == "http" {
        // This avoids reading the system's root certificates.
        builder = builder.tls_certs_only([]);
    }
    if is_loopback(url) {
        builder = builder.no_proxy();
        if let Some(name) = url.domain() {
            builder = builder.resolve_to_addrs(name, &both_loopbacks(0));
        }
    }
    customise(builder).build().map_err(|error| {
        Error::invalid(
            format!("Creel could not set up a connection: {}.", root_cause(&error)),
            "Check the proxy settings, and that the system's root certificates are installed.",
        )
    })
}

/// Connects to the address that a client for `url` would use, without a proxy.
pub(crate) async fn connect(url: &Url) -> io::Result<TcpStream> {
    let port = url.port_or_known_default().unwrap_or_default();
    match url.domain() {
        Some(_) if is_loopback(url) => connect_to_loopback(port).await,
        _ => TcpStream::connect(format!("{}:{port}", url.host_str().unwrap_or_default())).await,
    }
}

/// Windows takes two seconds to refuse a connection, so the second address does not wait for that.
async fn connect_to_loopback(port: u16) -> io::Result<TcpStream> {
    const HEAD_START: Duration = Duration::from_millis(300);
    let [mut first, second] = both_loopbacks(port).map(|it| TcpStream::connect(it).boxed());
    match tokio::time::timeout(HEAD_START, &mut first).await {
        Ok(Ok(stream)) => Ok(stream),
        // The second error may only say that this computer has no IPv6.
        Ok(Err(error)) => second.await.or(Err(error)),
        Err(_) => select_ok([first, second]).await.map(|(stream, _)| stream),
    }
}

/// A handler may listen on either, whatever /etc/hosts says.
fn both_loopbacks(port: u16) -> [SocketAddr; 2] {
    [(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()]
}

/// One client for each of the providers' origins.
pub(crate) struct Clients {
    idle_connections: usize,
    by_origin: Mutex<HashMap<Origin, Client>>,
}

impl Clients {
    pub(crate) fn pooled() -> Self {
        Self { idle_connections: usize::MAX, by_origin: Mutex::default() }
    }

    /// A reused connection may have died unnoticed, and then a request's outcome is unknown. A new
    /// connection fails before anything is sent.
    pub(crate) fn unpooled() -> Self {
        Self { idle_connections: 0, ..Self::pooled() }
    }

    pub(crate) fn forget_connections(&self) {
        lock(&self.by_origin).clear();
    }

    pub(crate) fn for_url(&self, url: &Url) -> Result<Client> {
        if let Some(client) = lock(&self.by_origin).get(&url.origin()) {
            return Ok(client.clone());
        }
        let client = client_for(url, |builder| {
            builder.user_agent(USER_AGENT).pool_max_idle_per_host(self.idle_connections)
        })?;
        lock(&self.by_origin).insert(url.origin(), client.clone());
        Ok(client)
    }
}

impl From<&HeaderMap> for Headers {
    fn from(map: &HeaderMap) -> Self {
        Self(
            map.iter().map(|(name, value)| (name.to_string(), to_text(value.as_bytes()))).collect(),
        )
    }
}

/// The innermost cause, which is the one that says what happened: "Connection reset by peer".
pub(crate) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    match causes(error).find_map(|cause| cause.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(fault)) => certificate_fault(fault).into(),
        _ => causes(error).last().map(ToString::to_string).unwrap_or_default(),
    }
}

/// The library's own text for these is the name of a Rust value.
fn certificate_fault(fault: &rustls::CertificateError) -> &'static str {
    use rustls::CertificateError::*;
    match fault {
        Expired | ExpiredContext { .. } => "its certificate has expired",
        NotValidYet | NotValidYetContext { .. } => "its certificate is not valid yet",
        NotValidForName | NotValidForNameContext { .. } => "its certificate is for another host",
        Revoked => "its certificate was revoked",
        _ => {
            "its certificate is self-signed, or from an authority that this computer does not trust"
        }
    }
}

/// Returns an error and all its causes, outermost first.
pub(crate) fn causes<'a>(
    error: &'a (dyn std::error::Error + 'static),
) -> impl Iterator<Item = &'a (dyn std::error::Error + 'static)> {
    std::iter::successors(Some(error), |error| {
        // `io::Error::source` skips the error that it wraps.
        match error.downcast_ref::<std::io::Error>().and_then(|io| io.get_ref()) {
            Some(wrapped) => Some(wrapped),
            None => error.source(),
        }
    })
}

/// Refuses a header that HTTP cannot carry.
pub(crate) fn check_header(name: &str, value: &str) -> Result<HeaderName> {
    let Ok(name) = HeaderName::try_from(name) else {
        return Err(Error::invalid(
            format!("\"{}\" is not a header name.", excerpt(name)),
            "Write a header as Name: value.",
        ));
    };
    if HeaderValue::from_bytes(value.as_bytes()).is_err() {
        return Err(Error::invalid(
            format!("The value of {name} has a line break or a control character in it."),
            "Take that out.",
        ));
    }
    Ok(name)
}
