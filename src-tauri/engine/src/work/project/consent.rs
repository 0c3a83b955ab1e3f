//! What a project file may do only after the user has agreed, because it may be someone else's:
//! run a command, reach another host, or let another host in.

use std::{collections::BTreeSet, net::SocketAddr, path::PathBuf};

use serde::Serialize;
use ts_rs::TS;
use url::{Position, Url};

use super::{
    agreements::{self, Term},
    endpoint::EndpointEntry,
    file::Project,
    route::{RouteEntry, RouteTemplate},
    test::ProjectTest,
    variables::{STAND_IN, names_in},
};
use crate::domain::{RouteSettings, Stream, is_loopback, port_of, target};

/// What the user has not agreed to yet.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Consent {
    /// One for each command, host or address. Text from the file is quoted, with its control
    /// characters written as escapes.
    pub sentences: Vec<String>,
    /// It changes whenever the file's path or one of the sentences does.
    pub fingerprint: String,
    #[serde(skip)]
    path: PathBuf,
    #[serde(skip)]
    terms: Vec<Term>,
}

impl Consent {
    pub fn is_needed(&self) -> bool {
        !self.terms.is_empty()
    }

    /// Records that the user has agreed. If that cannot be stored, they are asked again next time.
    pub fn record(&self) {
        for term in &self.terms {
            if let Err(cause) = agreements::record(&self.path, term) {
                tracing::warn!("Creel could not remember an agreement: {cause}");
            }
        }
    }
}

impl Project {
    /// The consent that running `tests` needs. They may be changed copies of [`Self::tests`]: take
    /// out a command that will not run, and the user is not asked about it.
    pub fn consent_to_tests<'a>(
        &self,
        tests: impl IntoIterator<Item = &'a ProjectTest>,
    ) -> Consent {
        self.consent_to(tests.into_iter().flat_map(|test| {
            let name = &test.name;
            let run = |key: &str, command: &Option<String>| {
                let command = command.as_ref()?;
                let sentence =
                    format!("Run the command {command:?} ({key}, in the test {name:?}).");
                Some(Term { subject: format!("{key} of test {name}"), sentence })
            };
            let send = self.way_out(&test.route, "Creel's secret for each event").map(|way| Term {
                subject: format!("target of test {name}"),
                sentence: format!("Send the events of the test {name:?} {way}."),
            });
            [run("reset", &test.reset), run("state", &test.state), send].into_iter().flatten()
        }))
    }

    /// Whether the route's requests stay on this computer.
    pub(crate) fn stays_local(&self, route: &RouteTemplate) -> bool {
        self.way_out(route, "").is_none()
    }

    pub(super) fn consent_to_set_up(&self) -> Consent {
        let of_routes = self.routes.iter().filter_map(|route| self.route_term(route));
        self.consent_to(self.endpoints.iter().filter_map(endpoint_term).chain(of_routes))
    }

    fn consent_to(&self, terms: impl Iterator<Item = Term>) -> Consent {
        let terms: Vec<_> = terms.filter(|term| !agreements::has(&self.path, term)).collect();
        let sentences: Vec<_> = terms.iter().map(|term| term.sentence.clone()).collect();
        let fingerprint = agreements::hash(format!("{:?} {sentences:?}", self.path));
        Consent { sentences, fingerprint, path: self.path.clone(), terms }
    }

    fn route_term(&self, route: &RouteEntry) -> Option<Term> {
        let way = self.way_out(&route.template, "each endpoint's secret")?;
        let name_at = |&at: &usize| format!("{:?}", self.endpoints[at].name.get_ref());
        let sources = match &route.endpoints {
            Some(positions) => Vec::from_iter(positions.iter().map(name_at)).join(", "),
            None => "all your endpoints, also those that are not in this file,".into(),
        };
        let RouteSettings { event_types, query, streams, .. } = &route.template.settings;
        let mut sentence = format!("Send the events of {sources} {way}.");
        if streams[..] != [Stream::Own] {
            sentence += &format!(" They are from the streams {}.", Stream::list(streams, ", "));
        }
        if !event_types.is_empty() {
            sentence += &format!(" Only the types {:?} are sent.", event_types.join(", "));
        }
        if !query.is_empty() {
            sentence += &format!(" Only those that match {query:?} are sent.");
        }
        Some(Term { subject: format!("route {}", route.name.get_ref()), sentence })
    }

    /// Says where a route's requests go and what goes with them, or returns `None` if they stay on
    /// this computer.
    fn way_out(&self, route: &RouteTemplate, usual_secret: &str) -> Option<String> {
        // Nothing is sent to a target that cannot be read.
        let url = route.url().ok()?;
        let mut way = format!("to {}", shown(&url));
        way += &match other_host(route) {
            Some(host) => format!(" for the host {host:?}, where a proxy could pass them on"),
            None if !is_loopback(&url) => String::new(),
            None if self.passes_on(&url) => ", from where a route passes them on".into(),
            None => return None,
        };
        way += &match &route.secret_env {
            Some(name) => format!(", signed with the secret in {name}"),
            None => format!(", signed with {usual_secret}"),
        };
        way += &with_values(route.variables().skip(route.secret_env.iter().len()));
        if route.settings.skip_verify {
            way += ", and accept any TLS certificate";
        }
        Some(way)
    }

    /// Whether `url` is a local endpoint of this file, while some route of it leaves this computer.
    fn passes_on(&self, url: &Url) -> bool {
        let leaves = |route: &RouteTemplate| {
            other_host(route).is_some() || route.url().is_ok_and(|url| !is_loopback(&url))
        };
        let local = self.endpoints.iter().filter(|endpoint| endpoint.is_local());
        let mut urls = local.filter_map(EndpointEntry::sample_url);
        urls.any(|own| port_of(own.as_str()) == port_of(url.as_str()))
            && self.routes.iter().any(|route| leaves(&route.template))
    }
}

fn endpoint_term(endpoint: &EndpointEntry) -> Option<Term> {
    let (name, url) = (endpoint.name.get_ref(), endpoint.sample_url());
    let sentence = if let Some(address) = endpoint.reception.bind {
        let port = url.and_then(|url| url.port_or_known_default())?;
        let socket = SocketAddr::new(address, port);
        (!address.is_loopback()).then(|| {
            format!("Listen on {socket} for the endpoint {name:?}, where other hosts can reach it.")
        })?
    } else if url.as_ref().is_some_and(is_loopback) {
        return None;
    } else {
        let place = url.as_ref().map_or("the URL that its token holds".into(), shown);
        let token = endpoint.provider.descriptor().token.as_ref().zip(endpoint.token_env.as_ref());
        let token =
            token.map(|(token, name)| format!(", and send it the {} in {name}", token.noun));
        let values = with_values(endpoint.url.iter().flat_map(|url| names_in(url)));
        format!("Poll {place} for the endpoint {name:?}{}{values}.", token.unwrap_or_default())
    };
    Some(Term { subject: format!("endpoint {name}"), sentence })
}

/// The route's `Host` header, if it names another host.
fn other_host(route: &RouteTemplate) -> Option<&str> {
    route.headers.get("host").filter(|host| host.contains('$') || !target::is_own_host(host))
}

/// A parsed URL is printable ASCII, and shows its real host. Each variable becomes an ellipsis.
pub(super) fn shown(url: &Url) -> String {
    let (origin, rest) = (&url[..Position::BeforePath], &url[Position::BeforePath..]);
    format!("{origin}{}", rest.replace(STAND_IN, "…"))
}

fn with_values<'a>(names: impl Iterator<Item = &'a str>) -> String {
    match Vec::from_iter(BTreeSet::from_iter(names)).as_slice() {
        [] => String::new(),
        [name] => format!(", with the value of {name}"),
        names => format!(", with the values of {}", names.join(", ")),
    }
}
