//! What a handler answered to one request of a scenario.

use crate::{
    domain::{
        Exchange, Scenario, SentRequest,
        body::{Unpacked, reply_text},
        excerpt,
    },
    work::forward::Standalone,
};

const REPORTED_REPLY_BYTES: usize = 4096;

pub(super) struct Answer {
    pub(super) request: SentRequest,
    /// The whole body, decompressed. `None` if it is incomplete or over the limit.
    pub(super) body: Option<Vec<u8>>,
}

impl Answer {
    pub(super) async fn get(handler: &Standalone, scenario: &Scenario, index: usize) -> Self {
        let message = &scenario.fixtures[index].message;
        let mut request = SentRequest {
            index,
            id: message.id.clone().unwrap_or_default(),
            event_type: message.event_type.clone(),
            is_retry: false,
            status: None,
            fault: None,
            reply: String::new(),
            duration_ms: 0,
        };
        let exchange = match handler.send(message).await {
            Ok(exchange) => exchange,
            Err(away) => {
                request.fault = Some(away.message);
                return Self { request, body: None };
            }
        };
        let Exchange { response_body: bytes, response_headers: headers, .. } = &exchange;
        let unpacked = Unpacked::new(bytes, None, headers.get("content-encoding"));
        let is_whole =
            exchange.fault.is_none() && !exchange.response_truncated && !unpacked.is_partial;
        request.status = exchange.status;
        request.fault = exchange.fault.as_ref().map(|(_, words)| words.clone());
        request.reply = reply_text(bytes, headers, REPORTED_REPLY_BYTES).0;
        request.duration_ms = exchange.ended_at.since(exchange.started_at).as_millis() as u64;
        Self { request, body: is_whole.then(|| unpacked.bytes.into_owned()) }
    }
}

impl SentRequest {
    pub(super) fn is_2xx(&self) -> bool {
        matches!(self.status, Some(200..300))
    }

    /// Its type, or else its id, as a report names it.
    pub fn label(&self) -> String {
        excerpt(self.event_type.as_deref().unwrap_or(&self.id))
    }
}
