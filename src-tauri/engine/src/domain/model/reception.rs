//! How a local endpoint receives requests, and what it answers.

use std::{fmt, net::IpAddr, str::FromStr};

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use url::{Position, Url};
use wildmatch::WildMatch;

use crate::domain::{
    basics::{Error, Headers, Result, Secret, excerpt, is_loopback, string_enum, target, unquote},
    schemes::Scheme,
};

/// The settings of a local endpoint. A mailbox has only `unverified`. They are stored as JSON, so
/// fields can only be added.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Reception {
    pub reply: ReplyWith,
    /// An address to listen on besides loopback.
    pub bind: Option<IpAddr>,
    /// The URL that vendors send to, for when a request's own headers do not give it.
    pub public_url: Option<String>,
    /// The requests that pass although Creel cannot verify them. Each entry is a scheme's name, or
    /// a path, in which `*` stands for any text.
    pub unverified: Vec<String>,
}

/// What the sender of a request gets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ReplyWith {
    /// 200 and a short JSON text, as soon as the event is stored.
    #[default]
    Receipt,
    /// The answer of the first route that takes the event.
    Handler,
    /// This status, as soon as the event is stored.
    Status(u16),
}

impl fmt::Display for ReplyWith {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Receipt => f.pad("receipt"),
            Self::Handler => f.pad("handler"),
            Self::Status(status) => status.fmt(f),
        }
    }
}

impl FromStr for ReplyWith {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match (text, text.parse()) {
            ("receipt", _) => Ok(Self::Receipt),
            ("handler", _) => Ok(Self::Handler),
            (_, Ok(status @ 200..600)) => Ok(Self::Status(status)),
            _ => Err(Error::invalid(
                "That is not a reply.",
                "Write receipt, handler, or a status from 200 to 599.",
            )),
        }
    }
}

/// Changes to a local endpoint or a mailbox.
#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct LocalEdit {
    /// `None` leaves the settings as they are.
    pub reception: Option<Reception>,
    pub secrets: Vec<SchemeSecret>,
}

#[derive(Debug, Clone, Deserialize, TS)]
pub struct SchemeSecret {
    /// The scheme's name.
    pub scheme: String,
    /// `None` removes the saved one.
    pub secret: Option<Secret>,
}

impl Reception {
    /// What to tell the user of an endpoint that listens on more than loopback.
    pub const BIND_WARNING: &str = "Anyone who can reach this address can send requests to Creel, \
        and through it to your handler. Use an address that only your containers can reach, and \
        give the endpoint each vendor's secret.";

    /// Refuses settings that cannot work, and normalises those that can.
    pub(crate) fn checked(mut self, own_schemes: &[Scheme]) -> Result<Self> {
        if matches!(self.reply, ReplyWith::Status(status) if !(200..600).contains(&status)) {
            return Err(Error::invalid(
                "That is not a status to reply with.",
                "Choose from 200 to 599.",
            ));
        }
        let public_url = self.public_url.as_deref().map(unquote).filter(|text| !text.is_empty());
        self.public_url = public_url.map(read_public_url).transpose()?;
        let mut unverified = Vec::new();
        for entry in self.unverified.iter().map(|it| it.trim()).filter(|it| !it.is_empty()) {
            let entry = match entry.starts_with('/') {
                true => entry,
                false => Scheme::named(entry, own_schemes)
                    .map_err(|error| Error {
                        next_step: format!("{} A path starts with /.", error.next_step),
                        ..error
                    })?
                    .as_str(),
            };
            if !unverified.iter().any(|known| known == entry) {
                unverified.push(entry.to_owned());
            }
        }
        Ok(Self { unverified, ..self })
    }

    /// Whether it has any setting that needs a port of this computer.
    pub(crate) fn needs_a_port(&self) -> bool {
        *self != Self { unverified: self.unverified.clone(), ..Self::default() }
    }

    pub(crate) fn lets_through(&self, scheme: Option<Scheme>, path: Option<&str>) -> bool {
        // Otherwise `/open/../admin` would pass as `/open/*`.
        let path = path.filter(|path| !target::may_leave_its_folder(path));
        self.unverified.iter().any(|entry| match entry.starts_with('/') {
            true => path.is_some_and(|path| WildMatch::new(entry).matches(path)),
            false => scheme.is_some_and(|scheme| scheme.as_str() == entry),
        })
    }

    /// Returns the URL that the vendor sent a request to, which is the one that it signed.
    pub(crate) fn url_of(&self, path: &str, query: Option<&str>, headers: &Headers) -> String {
        let query = query.map_or(String::new(), |query| format!("?{query}"));
        let Some(public) = self.public_url.as_deref().and_then(|text| Url::parse(text).ok()) else {
            return format!("{}{path}{query}", origin_in(headers));
        };
        let (origin, base) = (&public[..Position::BeforePath], public.path());
        // The setting may be the tunnel's address alone, or the whole URL that the vendor has.
        match path {
            "/" => format!("{origin}{base}{query}"),
            _ if path.starts_with(base) => format!("{origin}{path}{query}"),
            _ => format!("{origin}{}{path}{query}", base.trim_end_matches('/')),
        }
    }
}

pub(crate) fn read_public_url(text: &str) -> Result<String> {
    let whole = if text.contains("://") { text.into() } else { format!("https://{text}") };
    match Url::parse(&whole) {
        Ok(url) if matches!(url.scheme(), "http" | "https") && url.password().is_none() => {
            Ok(url[..Position::AfterPath].into())
        }
        _ => Err(Error::invalid(
            format!("\"{}\" is not a public URL.", excerpt(text.rsplit('@').next().unwrap_or(""))),
            "Give the address that the vendor sends to, such as https://hooks.example.com, with \
             no password in it.",
        )),
    }
}

/// A tunnel passes the public host on in one of two headers. Each proxy adds to the end of a list.
fn origin_in(headers: &Headers) -> String {
    let first = |name| headers.get(name).and_then(|list| list.split(',').next()).map(str::trim);
    let host = first("x-forwarded-host").or(first("host")).unwrap_or("localhost");
    let is_local = Url::parse(&format!("http://{host}")).is_ok_and(|url| is_loopback(&url));
    let protocol = first("x-forwarded-proto").unwrap_or(if is_local { "http" } else { "https" });
    format!("{protocol}://{host}")
}

string_enum! {
    /// Who answered the sender of a request, and why.
    pub enum AnsweredBy {
        Handler = "handler",
        /// The endpoint's settings ask for a receipt or a fixed status.
        Settings = "settings",
        Handshake = "handshake",
        Held = "held",
        Repeat = "repeat",
        NoRoute = "no_route",
        HandlerAway = "handler_away",
        RoutePaused = "route_paused",
        Backlog = "backlog",
        Cancelled = "cancelled",
        HandlerFailed = "handler_failed",
        /// The sender had closed the connection, and got no answer.
        Nobody = "nobody",
    }
}

/// What the sender of a request to a local endpoint was answered.
#[derive(Debug, Clone, Copy, Serialize, TS)]
#[non_exhaustive]
pub struct SenderAnswer {
    /// `None` if it got no answer.
    pub status: Option<u16>,
    pub by: AnsweredBy,
    /// A sentence that says who answered, and why.
    pub explanation: &'static str,
}

impl SenderAnswer {
    pub(crate) fn new(status: Option<u16>, by: AnsweredBy) -> Self {
        let explanation = match by {
            AnsweredBy::Handler => "That was the handler's own answer.",
            AnsweredBy::Settings => "Creel answered as soon as it had stored the event.",
            AnsweredBy::Handshake => "Creel answered the vendor's test of the URL itself.",
            AnsweredBy::Held => "Creel answered, because the event was held.",
            AnsweredBy::Repeat => "Creel answered, because it already had this event.",
            AnsweredBy::NoRoute => "Creel answered, because no route took the request.",
            AnsweredBy::HandlerAway => "Creel answered, because the handler was not running.",
            AnsweredBy::RoutePaused => "Creel answered, because the route was paused.",
            AnsweredBy::Backlog => "Creel answered, because earlier events were still waiting.",
            AnsweredBy::Cancelled => {
                "Creel answered, because the request to the handler was cancelled."
            }
            AnsweredBy::HandlerFailed => {
                "Creel answered, because the handler gave no complete answer."
            }
            AnsweredBy::Nobody => "The sender closed the connection before the answer was ready.",
        };
        Self { status, by, explanation }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_public_url_comes_from_the_setting_or_else_from_the_headers() {
        let headers = |pairs: &[(&str, &str)]| {
            Headers(pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect())
        };
        let local = headers(&[("host", "localhost:8787")]);
        let proxied =
            headers(&[("host", "localhost:8787"), ("x-forwarded-host", "a.test, b.test")]);
        for (setting, path, headers, expected) in [
            (None, "/sms", &local, "http://localhost:8787/sms?a=1"),
            (None, "/sms", &proxied, "https://a.test/sms?a=1"),
            (Some("hooks.test"), "/sms", &local, "https://hooks.test/sms?a=1"),
            (Some("https://hooks.test/sms"), "/sms", &local, "https://hooks.test/sms?a=1"),
            (Some("https://hooks.test/sms"), "/", &local, "https://hooks.test/sms?a=1"),
            (Some("https://hooks.test/dev/"), "/sms", &local, "https://hooks.test/dev/sms?a=1"),
        ] {
            let reception =
                Reception { public_url: setting.map(Into::into), ..Reception::default() };
            assert_eq!(
                reception.checked(&[]).unwrap().url_of(path, Some("a=1"), headers),
                expected
            );
        }
    }
}
