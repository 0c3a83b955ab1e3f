use std::time::Duration;

use bytes::Bytes;
use chrono::{DateTime, Utc};
use serde::de::DeserializeOwned;

use super::{Failure, Remedy};
use crate::domain::{
    Error, ErrorCode, Headers, Secret, Timestamp, capital, excerpt, signature::Arrival,
};

/// The limit keeps an extreme `Retry-After` from stopping an endpoint permanently.
const MAX_WAIT: Duration = Duration::from_secs(3600);
/// A longer reply is not parsed for an error message, because that could take gigabytes of memory.
const MAX_ERROR_REPLY_BYTES: usize = 1 << 20;
/// Where APIs put the text of an error.
const WORDS: [&str; 5] = ["/error/message", "/message", "/detail", "/detail/0/msg", "/error"];
/// Where APIs put the code of an error.
const CODE: [&str; 4] = ["/error/code", "/error/type", "/code", "/error"];

/// A provider's whole answer to one request.
pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) body: Bytes,
    pub(crate) arrival: Arrival,
    provider: &'static str,
    headers: Headers,
    /// Kept to remove it from messages, in case the provider echoes it.
    token: Secret,
}

impl Reply {
    pub(crate) fn new(
        provider: &'static str,
        status: u16,
        headers: Headers,
        body: Bytes,
        received_at: Timestamp,
        token: Secret,
    ) -> Self {
        let arrival =
            Arrival { received_at, provider_time: headers.get("date").and_then(http_date) };
        Self { status, body, arrival, provider, headers, token }
    }

    pub(crate) fn retry_after(&self) -> Option<Duration> {
        let value = self.headers.get("retry-after")?.trim();
        let wait = match value.parse() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok()?,
            // A date is on the provider's clock.
            Err(_) => {
                let now = self.arrival.provider_time.unwrap_or(self.arrival.received_at);
                http_date(value)?.since(now)
            }
        };
        Some(wait.min(MAX_WAIT))
    }

    /// The status, and the provider's own words if it gave any: "401: Invalid poll token".
    pub(crate) fn status_and_message(&self) -> String {
        let words = self.texts_at(&WORDS).into_iter().next();
        match words.or_else(|| self.texts_at(&CODE).into_iter().next()) {
            Some(words) => format!("{}: {}", self.status, self.quote(&words)),
            None => self.status.to_string(),
        }
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)
    }

    pub(crate) fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Reads the answer to a request for a list of `what` to pick from.
    pub(crate) fn list_of<T: DeserializeOwned>(
        &self,
        what: &str,
        next_step: &str,
    ) -> Result<T, Error> {
        let list = serde_json::from_slice(&self.body).ok().filter(|_| self.is_success());
        list.ok_or_else(|| self.gave_none(&format!("list of {what}"), next_step))
    }

    /// For a request of the user's that did not get `what` it asked for.
    pub(crate) fn gave_none(&self, what: &str, next_step: &str) -> Error {
        let code = match self.status {
            401 | 403 => ErrorCode::TokenRefused,
            _ => ErrorCode::ProviderAway,
        };
        let (provider, answer) = (capital(self.provider), self.status_and_message());
        Error::new(code, format!("{provider} gave no {what} ({answer})."), next_step)
    }

    pub(crate) fn is_json(&self) -> bool {
        serde_json::from_slice::<serde::de::IgnoredAny>(&self.body).is_ok()
    }

    pub(crate) fn has_code(&self, code: &str) -> bool {
        self.texts_at(&CODE).iter().any(|text| text == code)
    }

    fn texts_at(&self, pointers: &[&str]) -> Vec<String> {
        if self.body.len() > MAX_ERROR_REPLY_BYTES {
            return Vec::new();
        }
        let refusal: serde_json::Value = serde_json::from_slice(&self.body).unwrap_or_default();
        pointers.iter().filter_map(|at| Some(refusal.pointer(at)?.as_str()?.to_owned())).collect()
    }

    pub(crate) fn is_web_page(&self) -> bool {
        self.headers.get("content-type").is_some_and(|kind| kind.starts_with("text/html"))
    }

    /// For a body that is not what the protocol says.
    pub(crate) fn invalid_page(&self, why: &str) -> Failure {
        let kind = self.headers.get("content-type").map(|kind| self.quote(kind));
        let kind = kind.map(|kind| format!(" ({kind})")).unwrap_or_default();
        let error = Error::new(
            ErrorCode::ProviderAway,
            format!("The reply from {} is not a list of events: {why}{kind}.", self.provider),
            "Check the URL, and whether this network wants you to sign in.",
        );
        Failure { error, remedy: Remedy::BackOff }
    }

    /// For a status that has no meaning of its own in the provider's protocol.
    pub(crate) fn unexpected_status(&self) -> Failure {
        let (provider, answer) = (capital(self.provider), self.status_and_message());
        let remedy = match (self.status, self.retry_after()) {
            (429 | 500.., Some(wait)) => Remedy::Wait(wait),
            (408 | 413 | 504 | 524, _) => Remedy::SmallerPage,
            _ => Remedy::BackOff,
        };
        let error = match (self.status, self.headers.get("location")) {
            (429, _) => Error::new(
                ErrorCode::RateLimited,
                format!("{provider} asked Creel to slow down ({answer})."),
                "If this happens again, check whether another consumer polls this endpoint.",
            ),
            (300..400, Some(to)) => Error::new(
                ErrorCode::ProviderAway,
                format!(
                    "The poll was redirected to {}. Creel did not send the token there.",
                    self.quote(to)
                ),
                "If the endpoint has moved, edit it and correct its URL. Otherwise check whether \
                 this network wants you to sign in.",
            ),
            _ => Error::new(
                ErrorCode::ProviderAway,
                format!("{provider} gave no page ({answer})."),
                "Messages wait at the provider. If this continues, check its status page.",
            ),
        };
        Failure { error, remedy }
    }

    fn quote(&self, text: &str) -> String {
        match self.token.expose() {
            "" => excerpt(text),
            token => excerpt(&text.replace(token, "[token]")),
        }
    }
}

fn http_date(text: &str) -> Option<Timestamp> {
    httpdate::parse_http_date(text).ok().map(|time| DateTime::<Utc>::from(time).into())
}
