//! Ways for a request to go wrong, whichever provider it was meant for.

use std::{collections::VecDeque, io};

use axum::{
    Extension,
    body::Body,
    http::{
        self,
        header::{CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER},
    },
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use serde::{Deserialize, Deserializer};

use crate::server::HangUp;

/// What happens to a request instead of its proper reply.
///
/// `Stall` and `Cut` spoil a real reply, so the poll's cursor is acknowledged. With the others the
/// poll has no effect. A call to the management API has none with any of them.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Fault {
    /// This status, with a JSON error.
    Status { status: u16, retry_after: Option<String> },
    /// The connection is dropped unanswered.
    Reset,
    /// The headers and half the page, then silence.
    Stall,
    /// The headers and half the page, then the connection closes.
    Cut,
    /// Exactly this reply.
    Reply {
        status: u16,
        #[serde(default)]
        headers: Vec<(String, String)>,
        #[serde(default, deserialize_with = "text_or_bytes")]
        body: Vec<u8>,
    },
}

fn text_or_bytes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a body must be a string or an array of bytes")]
    enum Written {
        Text(String),
        Bytes(Vec<u8>),
    }
    Ok(match Written::deserialize(deserializer)? {
        Written::Text(text) => text.into_bytes(),
        Written::Bytes(bytes) => bytes,
    })
}

/// A fault that is known to be expressible in HTTP.
#[derive(Clone)]
pub(crate) enum InjectedFault {
    Reply(Box<http::Response<Bytes>>),
    HangUp,
    HalfReply(Ending),
}

#[derive(Clone, Copy)]
pub(crate) enum Ending {
    Silence,
    Close,
}

impl TryFrom<Fault> for InjectedFault {
    type Error = http::Error;

    fn try_from(fault: Fault) -> Result<Self, http::Error> {
        let (status, headers, body) = match fault {
            Fault::Reset => return Ok(Self::HangUp),
            Fault::Stall => return Ok(Self::HalfReply(Ending::Silence)),
            Fault::Cut => return Ok(Self::HalfReply(Ending::Close)),
            Fault::Reply { status, headers, body } => (status, headers, body),
            Fault::Status { status, retry_after } => {
                let mut headers = vec![(CONTENT_TYPE.to_string(), "application/json".to_owned())];
                headers.extend(retry_after.map(|value| (RETRY_AFTER.to_string(), value)));
                (status, headers, br#"{"error":"A fault injected into the sandbox"}"#.to_vec())
            }
        };
        let mut reply = Response::builder().status(status);
        for (name, value) in headers {
            reply = reply.header(name, value);
        }
        Ok(Self::Reply(Box::new(reply.body(body.into())?)))
    }
}

/// The waiting faults. Each has a count, so that repeating one forever takes no memory.
#[derive(Default)]
pub(crate) struct InjectedFaults(VecDeque<(InjectedFault, usize)>);

impl InjectedFaults {
    pub(crate) fn push(&mut self, mishap: InjectedFault, times: usize) {
        if times > 0 {
            self.0.push_back((mishap, times));
        }
    }

    pub(crate) fn pop(&mut self) -> Option<InjectedFault> {
        let (mishap, times) = self.0.pop_front()?;
        if times > 1 {
            self.0.push_front((mishap.clone(), times - 1));
        }
        Some(mishap)
    }
}

pub(crate) fn hang_up() -> Response {
    Extension(HangUp).into_response()
}

/// Promises the whole of a reply and sends half of it.
pub(crate) fn halve(reply: http::Response<Bytes>, ending: Ending) -> Response {
    let (mut head, whole) = reply.into_parts();
    head.headers.insert(CONTENT_LENGTH, whole.len().into());
    let half = stream::iter([Ok(whole.slice(..whole.len() / 2))]);
    let rest = stream::once(async move {
        match ending {
            Ending::Silence => std::future::pending().await,
            // hyper discards what it has buffered when a body fails, so let it flush first.
            Ending::Close => tokio::task::yield_now().await,
        }
        Err(io::Error::from(io::ErrorKind::ConnectionAborted))
    });
    Response::from_parts(head, Body::from_stream(half.chain(rest)))
}
