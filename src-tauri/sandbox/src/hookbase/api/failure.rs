use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde::Serialize;
use serde_json::{Value, json};

use crate::Error;

/// An error in the management API's form.
#[derive(Serialize)]
pub(super) struct Failure {
    #[serde(skip)]
    status: StatusCode,
    error: String,
    code: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<Value>,
}

impl Failure {
    pub(super) fn new(status: StatusCode, code: &'static str, error: impl Into<String>) -> Self {
        Self { status, error: error.into(), code, details: None }
    }

    pub(super) fn forbidden(error: &str) -> Self {
        Self::new(StatusCode::FORBIDDEN, "FORBIDDEN", error)
    }

    pub(super) fn not_found(what: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, "NOT_FOUND", format!("{what} not found"))
    }

    pub(super) fn invalid_field(field: &str, reason: impl Into<String>) -> Self {
        Self::invalid(json!({ "fieldErrors": { field: [reason.into()] }, "formErrors": [] }))
    }

    pub(super) fn invalid_form(reason: impl Into<String>) -> Self {
        Self::invalid(json!({ "fieldErrors": {}, "formErrors": [reason.into()] }))
    }

    fn invalid(details: Value) -> Self {
        let failure = Self::new(StatusCode::BAD_REQUEST, "VALIDATION_ERROR", "Invalid input");
        Self { details: Some(details), ..failure }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "INTERNAL_ERROR", error.to_string())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}
