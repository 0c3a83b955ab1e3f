//! What all of Creel's requests have in common.

use std::{
    collections::HashMap,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Mutex,
};

use reqwest::{Client, ClientBuilder, redirect};
use url::{Host, Origin, Url};

use crate::{Error, Result, error::root_cause, store::lock};

pub(crate) const USER_AGENT: &str = concat!("creel/", env!("CARGO_PKG_VERSION"));

/// Of a reply.
pub(crate) const MOST_HEADERS: usize = 1000;

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// A client for `url`'s origin alone: it follows no redirect, and reaches loopback with neither
/// proxy nor DNS.
pub(crate) fn client_for(
    url: &Url,
    customise: impl FnOnce(ClientBuilder) -> ClientBuilder,
) -> Result<Client> {
    let mut builder =
        Client::builder().redirect(redirect::Policy::none()).http1_max_headers(MOST_HEADERS);
    if url.scheme() == "http" {
        // Spares reading the system's root certificates.
        builder = builder.tls_certs_only([]);
    }
    if is_loopback(url) {
        builder = builder.no_proxy();
        if let Some(name) = url.domain() {
            // A handler may listen on either, whatever /etc/hosts says.
            let both: [SocketAddr; 2] =
                [(Ipv4Addr::LOCALHOST, 0).into(), (Ipv6Addr::LOCALHOST, 0).into()];
            builder = builder.resolve_to_addrs(name, &both);
        }
    }
    customise(builder).build().map_err(|error| {
        Error::invalid(
            format!("Creel could not set up a connection: {}.", root_cause(&error)),
            "Check the proxy settings, and that the system's root certificates are installed.",
        )
    })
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

    /// A kept connection can have died unnoticed, which leaves a request's outcome unknown. A new
    /// one fails before anything is sent.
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
