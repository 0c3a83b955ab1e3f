//! What the sender of a stored request is answered.

use axum::{
    Json,
    body::Body,
    http::{
        HeaderName, HeaderValue, StatusCode,
        header::{CONTENT_LENGTH, X_CONTENT_TYPE_OPTIONS},
    },
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use crate::{
    domain::{
        AnsweredBy, Exchange, Fault, ReplyWith, SenderAnswer, to_bytes, without_connection_headers,
    },
    work::ingest::Pushed,
};

/// What decides the answer, besides what became of the event.
pub(super) struct Facts {
    pub(super) reply: ReplyWith,
    /// It failed its check, and is held.
    pub(super) has_failed: bool,
    pub(super) only_reads: bool,
    /// Creel's own answer, if it is a vendor's test of the URL.
    pub(super) handshake: Option<Value>,
}

pub(super) struct Answer {
    pub(super) response: Response,
    pub(super) by: AnsweredBy,
}

impl Facts {
    /// Creel's own answer, for a request that no handler has answered.
    pub(super) fn answer(&self, pushed: Pushed, why: AnsweredBy) -> Answer {
        let receipt = Json(receipt(pushed, self.has_failed && self.reply != ReplyWith::Receipt));
        let (response, by) = match (&self.handshake, self.reply) {
            (_, ReplyWith::Receipt) if self.has_failed => (receipt.into_response(), why),
            _ if self.has_failed => {
                ((StatusCode::UNAUTHORIZED, receipt).into_response(), AnsweredBy::Held)
            }
            _ if self.only_reads => (error(StatusCode::SERVICE_UNAVAILABLE, why), why),
            (Some(Value::String(text)), _) => {
                let inert = [(X_CONTENT_TYPE_OPTIONS, "nosniff")];
                ((inert, text.clone()).into_response(), AnsweredBy::Handshake)
            }
            (Some(json), _) => (Json(json).into_response(), AnsweredBy::Handshake),
            (None, ReplyWith::Status(status)) => {
                let status = StatusCode::from_u16(status).unwrap_or(StatusCode::OK);
                (status.into_response(), why)
            }
            (None, _) => (receipt.into_response(), why),
        };
        Answer { response, by }
    }

    /// The answer after a live request. The error in `exchange` says why nothing was sent.
    pub(super) fn answer_after(
        &self,
        pushed: Pushed,
        exchange: Result<&Exchange, AnsweredBy>,
        whole_reply: Option<Vec<u8>>,
    ) -> Answer {
        let exchange = match exchange {
            Ok(exchange) => exchange,
            Err(why) => return self.answer(pushed, why),
        };
        let status = match (whole_reply, exchange.status, &exchange.fault) {
            (Some(body), Some(status), _) => {
                return Answer {
                    response: relayed(status, exchange, body),
                    by: AnsweredBy::Handler,
                };
            }
            (_, None, Some((Fault::Interrupted, _))) => {
                return self.answer(pushed, AnsweredBy::Cancelled);
            }
            (.., Some((Fault::Timeout, _))) => StatusCode::GATEWAY_TIMEOUT,
            _ => StatusCode::BAD_GATEWAY,
        };
        Answer { response: error(status, AnsweredBy::HandlerFailed), by: AnsweredBy::HandlerFailed }
    }
}

fn receipt(pushed: Pushed, is_refused: bool) -> Value {
    match pushed {
        Pushed::New { is_held, .. } => {
            json!({ "stored": true, "duplicate": false, "held": is_held })
        }
        Pushed::Duplicate(_) => json!({ "stored": true, "duplicate": true, "held": is_refused }),
        Pushed::Deleted => json!({
            "stored": false, "duplicate": true, "held": false,
            "error": "An event with this id was deleted, and stays deleted. Use a new id.",
        }),
    }
}

fn error(status: StatusCode, why: AnsweredBy) -> Response {
    let error = SenderAnswer::new(None, why).explanation;
    (status, Json(json!({ "stored": true, "error": error }))).into_response()
}

fn relayed(status: u16, exchange: &Exchange, body: Vec<u8>) -> Response {
    let mut response = Response::new(Body::from(body));
    *response.status_mut() = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_GATEWAY);
    let mut headers = without_connection_headers(&exchange.response_headers);
    // The answer to a HEAD gives the length of a body that it does not have.
    if let Some(length) = exchange.response_headers.get(CONTENT_LENGTH.as_str())
        && exchange.method == "HEAD"
    {
        headers.set(CONTENT_LENGTH.as_str(), length);
    }
    for (name, value) in headers.iter() {
        if let (Ok(name), Ok(value)) =
            (HeaderName::try_from(name), HeaderValue::from_bytes(&to_bytes(value)))
        {
            response.headers_mut().append(name, value);
        }
    }
    response
}
