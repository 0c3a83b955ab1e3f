//! The requests of a handler check: a correct one, and those that are each wrong in one way.

use std::time::Duration;

use bytes::Bytes;
use reqwest::header::HeaderValue;

use super::{
    Direct,
    request::{self, Prepared},
};
use crate::{
    domain::{
        Caveat, EndpointId, Error, ErrorCode, Headers, Part, Probe, Result, Scheme, Signer,
        Timestamp,
        signature::{self, Keys},
    },
    store::queue::{Basis, Webhook},
};

/// Well past the usual tolerance of five minutes.
const STALE_PROBE_AGE: Duration = Duration::from_hours(1);
const SAMPLE_MEMBERS: &str =
    r#""id":"evt_creel","object":"event","type":"creel.check","data":{"object":{}}"#;
const SAMPLE_FORM: &str = "MessageSid=SMcreel&MessageStatus=creel.check";

/// Whether the vendor's own verifier could tell this probe from a correct request.
pub(super) fn applies(probe: Probe, scheme: Scheme) -> bool {
    match probe {
        Probe::StaleTimestamp => scheme.time_limit().is_some(),
        Probe::AlteredBody => !scheme.rules().signed.is_empty(),
        Probe::Correct | Probe::Repeat | Probe::WrongSignature | Probe::NoSignature => true,
    }
}

/// A small event to check a handler with, when none is stored.
pub(crate) fn sample(endpoint: Option<EndpointId>, scheme: Scheme) -> Result<Webhook> {
    let rules = scheme.rules();
    if scheme.only_vendor_signs() {
        return Err(Error::new(
            ErrorCode::NotFound,
            format!(
                "Only {} can sign its requests, and none that is verified is stored.",
                rules.name
            ),
            "Give the endpoint the vendor's public key and receive one request. Then check again.",
        ));
    }
    let mut headers = Headers::default();
    scheme.set_event_type(&mut headers, "ping");
    rules.sample_headers.iter().for_each(|&(name, value)| headers.set(name, value));
    let time = scheme.time_in_body().map_or(String::new(), |key| format!(r#","{key}":0"#));
    let (content_type, body) = match rules.signed.last() {
        Some(Part::FormOrHashInUrl(_)) => ("application/x-www-form-urlencoded", SAMPLE_FORM.into()),
        _ => ("application/json", format!("{{{SAMPLE_MEMBERS}{time}}}")),
    };
    let content_type = Some(content_type.into());
    Ok(Webhook { endpoint, scheme, content_type, headers, body: body.into(), ..Webhook::default() })
}

impl Direct {
    pub(super) fn probe_request(
        &self,
        probe: Probe,
        id: &str,
        now: Timestamp,
    ) -> Result<(Prepared, Bytes)> {
        let (dispatch, scheme) = (&self.dispatch, self.webhook.scheme);
        let at = if probe == Probe::StaleTimestamp { now - STALE_PROBE_AGE } else { now };
        let mut webhook =
            Webhook { basis: Basis::Made, ..self.webhook.clone() }.under(Some(id.into()));
        if let Some(body) = scheme.with_time_in_body(&webhook.body, at) {
            webhook.body = body.into();
        }
        let mut request = dispatch.prepare(&webhook, at)?;
        if webhook.is_unverified {
            let message = "Creel cannot check a handler with that event.";
            return Err(Error::new(ErrorCode::Held, message, Caveat::Unverified.explanation()));
        }
        if request.signer.is_none() && !scheme.only_vendor_signs() {
            return Err(Error::new(
                ErrorCode::NoSigningKey,
                "Creel has no secret to sign with, so it cannot check a handler.",
                "Give Creel the handler's secret, either for this check or in the endpoint or the \
                 route.",
            ));
        }

        let mut body = webhook.body.clone();
        match probe {
            Probe::Correct | Probe::Repeat | Probe::StaleTimestamp => {}
            Probe::WrongSignature if scheme.only_vendor_signs() => {
                spoil_signature(&webhook, &mut request)
            }
            Probe::WrongSignature => {
                let key = (&Keys::parse([&signature::make_secret()])?, Signer::Given);
                request = request::prepare(&webhook, dispatch.destination(), key, now);
            }
            Probe::NoSignature => {
                scheme.signature_headers().for_each(|name| drop(request.wire.remove(name)))
            }
            Probe::AlteredBody => {
                body = altered(scheme, &body).into();
                request.wire.insert("content-length", body.len().into());
            }
        }
        Ok((request, body))
    }
}

/// Changes one bit in a place where the signature stays well formed.
fn spoil_signature(webhook: &Webhook, request: &mut Prepared) {
    let header = webhook.scheme.signature();
    let signature = header.value(&webhook.headers).and_then(|text| header.encoding.decode(text));
    let mut bytes = signature.unwrap_or_default();
    bytes.iter_mut().rev().skip(8).take(1).for_each(|byte| *byte ^= 1);
    if let Ok(value) = HeaderValue::from_str(&header.encoding.encode(&bytes)) {
        request.wire.insert(header.name, value);
    }
}

/// The body still means the same, so only the signature check can detect the change. A verifier
/// that prints the JSON again would not see a space, so it gets a new member.
fn altered(scheme: Scheme, body: &[u8]) -> Vec<u8> {
    match body.trim_ascii_start().strip_prefix(b"{") {
        Some(rest) if scheme.rules().signed.contains(&Part::ReprintedBody) => {
            [br#"{"creel":"altered","#, rest].concat()
        }
        _ => [body, b" "].concat(),
    }
}
