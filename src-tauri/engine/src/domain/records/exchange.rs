use crate::domain::{
    basics::{Headers, Timestamp, string_enum},
    model::Signer,
};

string_enum! {
    /// What went wrong with a request that reached the handler's port.
    pub(crate) enum Fault {
        Reset = "reset",
        Timeout = "timeout",
        Tls = "tls",
        NotHttp = "not_http",
        Interrupted = "interrupted",
        TooLarge = "too_large",
    }
}

impl Fault {
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::Reset => "Handler closed the connection",
            Self::Timeout => "Handler did not answer in time",
            Self::Tls => "TLS with the handler failed",
            Self::NotHttp => "Handler did not answer in HTTP",
            Self::TooLarge => "Handler's answer was too large",
            Self::Interrupted => "The request was cut off",
        }
    }
}

/// How much of a reply is recorded.
pub(crate) const RECORDED_REPLY_BYTES: usize = 64 * 1024;

#[derive(Debug)]
pub(crate) struct Exchange {
    /// The route's target.
    pub(crate) url: String,
    pub(crate) method: String,
    pub(crate) request_url: String,
    pub(crate) started_at: Timestamp,
    pub(crate) ended_at: Timestamp,
    pub(crate) request_headers: Headers,
    pub(crate) signer: Option<Signer>,
    pub(crate) status: Option<u16>,
    /// If there is also a status, the fault is in the reply's body.
    pub(crate) fault: Option<(Fault, String)>,
    pub(crate) response_headers: Headers,
    pub(crate) response_body: Vec<u8>,
    pub(crate) response_truncated: bool,
}
