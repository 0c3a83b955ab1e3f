//! The errors that the provider lists.

use axum::http::{self, StatusCode, header::RETRY_AFTER};
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Error, desk::json_reply};

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Code {
    InvalidQueryParam,
    AuthenticationError,
    ResourceMissing,
    RateLimitExceeded,
    TooManyAuthFailures,
    ApiError,
}

pub(super) struct Failure {
    code: Code,
    message: String,
    retry_after: Option<i64>,
}

impl Code {
    pub(super) fn because(self, message: impl Into<String>) -> Failure {
        Failure { code: self, message: message.into(), retry_after: None }
    }

    fn status(self) -> StatusCode {
        match self {
            Self::InvalidQueryParam => StatusCode::BAD_REQUEST,
            Self::AuthenticationError => StatusCode::UNAUTHORIZED,
            Self::ResourceMissing => StatusCode::NOT_FOUND,
            Self::RateLimitExceeded | Self::TooManyAuthFailures => StatusCode::TOO_MANY_REQUESTS,
            Self::ApiError => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }
}

impl Failure {
    pub(super) fn retry_after(self, seconds: i64) -> Self {
        Self { retry_after: Some(seconds), ..self }
    }

    pub(super) fn into_reply(self) -> http::Response<Bytes> {
        let body = json!({ "error": { "code": self.code, "message": self.message } });
        let mut reply = json_reply(body.to_string());
        *reply.status_mut() = self.code.status();
        reply.headers_mut().extend(self.retry_after.map(|seconds| (RETRY_AFTER, seconds.into())));
        reply
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Code::ApiError.because(error.to_string())
    }
}
