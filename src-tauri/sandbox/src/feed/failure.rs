use axum::http::{HeaderName, HeaderValue, StatusCode};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    Error,
    desk::{Reply, json_reply},
};

pub(crate) type Outcome = Result<Reply, Failure>;

/// An error in a vendor's own words.
pub(crate) struct Failure(Box<Reply>);

impl Failure {
    pub(crate) fn new(status: StatusCode, body: &Value) -> Self {
        let mut reply = json_reply(format!("{body:#}"));
        *reply.status_mut() = status;
        Self(Box::new(reply))
    }

    pub(crate) fn with_header(mut self, name: &'static str, value: impl ToString) -> Self {
        let value = HeaderValue::try_from(value.to_string()).ok();
        self.0.headers_mut().extend(value.map(|value| (HeaderName::from_static(name), value)));
        self
    }

    pub(super) fn into_reply(self) -> Reply {
        *self.0
    }

    fn internal(error: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, &json!({ "error": error.to_string() }))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::internal(error)
    }
}

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Self {
        Self::internal(error)
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::internal(error)
    }
}

/// 200, with compact JSON.
pub(crate) fn ok(body: &impl Serialize) -> Outcome {
    Ok(json_reply(serde_json::to_string(body)?))
}
