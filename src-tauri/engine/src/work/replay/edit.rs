//! Makes a new event from what the user typed, and from an original if there is one.

use reqwest::Method;
use url::{Position, Url};

use super::never_queued;
use crate::{
    domain::{
        Base, Error, Headers, Message, Request, RequestEdit, Result, Timestamp,
        body::{Unpacked, is_compressed},
        event_type_of, excerpt, signature, unmasked_query,
    },
    store::queue::Webhook,
    support::http::check_header,
};

const MAX_BODY_MB: usize = 64;

pub(crate) struct Draft {
    pub(crate) base: Base,
    pub(crate) event_type: Option<String>,
    pub(crate) headers: Headers,
    pub(crate) body: Option<String>,
    pub(crate) request: RequestEdit,
}

pub(crate) struct Made {
    pub(crate) message: Message,
    /// These two are as in [`Composed`](crate::Composed).
    pub(crate) kept_id: bool,
    pub(crate) replaced_headers: bool,
}

impl Draft {
    /// For a new event, `original` has only the scheme.
    pub(crate) fn apply_to(self, original: Webhook, now: Timestamp) -> Result<Made> {
        let Self { base, event_type, headers: mut typed, body, request } = self;
        if body.as_ref().is_some_and(|body| body.len() > MAX_BODY_MB << 20) {
            let message = format!("The body is larger than {MAX_BODY_MB} MB.");
            return Err(Error::invalid(message, "Shorten it."));
        }
        typed.unmask(&original.headers);
        for (name, value) in &mut typed.0 {
            (*name, *value) = (name.trim().into(), value.trim().into());
            check_header(name, value)?;
        }
        let (scheme, mut headers) = (original.scheme, typed.clone());
        scheme.unsign(&mut headers);
        // A typed body is plain text, whatever the original's was.
        if body.is_some() && is_compressed(&original.body, headers.get("content-encoding")) {
            headers.remove("content-encoding");
        }
        let is_new = matches!(base, Base::New { .. });
        if is_new {
            scheme.add_missing_headers(&mut headers, None);
        }
        let mut body = body.map_or(original.body.clone(), Into::into);
        if request.fresh_time {
            body = scheme.with_time_in_body(&body, now).ok_or_else(no_time_in_body)?.into();
        }

        let wants_same_id = matches!(base, Base::Edit { same_id: true, .. });
        let original_id = (!is_new).then(|| original.id().to_owned());
        // An id in the body is the event's id, whatever was asked for.
        let in_body = scheme.id_in_body(&Unpacked::of_request(&body, &headers).body());
        let same_id = original_id.clone().filter(|_| wants_same_id);
        let id = in_body.or(same_id).unwrap_or_else(signature::make_id);
        scheme.set_id(&mut headers, &id);
        let kept_id = !wants_same_id && Some(&id) == original_id.as_ref();
        let replaced_headers = typed.iter().any(|(name, value)| {
            let is_among = |others: &Headers| {
                others.iter().any(|other| other.0.eq_ignore_ascii_case(name) && other.1 == value)
            };
            !is_among(&headers) && !is_among(&original.headers)
        });

        let event_type = event_type.map(|text| text.trim().to_owned()).filter(|it| !it.is_empty());
        if let Some(event_type) = &event_type {
            scheme.set_event_type(&mut headers, event_type);
        }
        let event_type = event_type
            .or_else(|| event_type_of(&headers, &Unpacked::of_request(&body, &headers).body()));
        let message = Message {
            id: Some(id),
            event_type,
            scheme,
            occurred_at: Some(now),
            content_type: headers.get("content-type").map(Into::into),
            stream: original.stream,
            request: edited_request(original, request)?,
            headers,
            body,
            ..Message::default()
        };
        Ok(Made { message, kept_id, replaced_headers })
    }
}

/// An edit of a stranger's request is still mostly the stranger's, so it is not signed either.
fn edited_request(original: Webhook, edit: RequestEdit) -> Result<Request> {
    let mut request = Request { is_guarded: original.is_unverified, ..original.request };
    if let Some(method) = edit.method {
        let method = method.trim().to_ascii_uppercase();
        if Method::from_bytes(method.as_bytes()).is_err() || method == "CONNECT" {
            let message = format!("\"{}\" is not a method that Creel sends.", excerpt(&method));
            return Err(Error::invalid(message, "Use one such as POST or PUT."));
        }
        request.method = Some(method);
    }
    if request.only_reads() {
        return Err(never_queued());
    }
    let Some(typed) = edit.path.as_deref().map(str::trim) else { return Ok(request) };
    if !typed.starts_with('/') || typed.contains(|c: char| c.is_control() || c == '#') {
        return Err(Error::invalid(
            "A path must start with /, and cannot have # or a line break in it.",
            "Write it as /hooks/orders, or with a query as /hooks/orders?shop=1.",
        ));
    }
    let (path, query) =
        typed.split_once('?').map_or((typed, None), |(path, query)| (path, Some(query)));
    let query = query.map(|query| unmasked_query(query, request.query.as_deref().unwrap_or("")));
    if (Some(path), &query) != (request.path.as_deref(), &request.query) {
        let public = request.public_url.as_deref().and_then(|text| Url::parse(text).ok());
        let end = query.as_ref().map_or(String::new(), |query| format!("?{query}"));
        let old_path = request.path.as_deref().unwrap_or("").trim_end_matches('/');
        request.public_url = public.map(|url| {
            // A mailbox's own path comes before the event's.
            let base = url.path().trim_end_matches('/').strip_suffix(old_path).unwrap_or("");
            format!("{}{base}{path}{end}", &url[..Position::BeforePath])
        });
    }
    let method = Some(request.method().into());
    Ok(Request { method, path: Some(path.into()), query, ..request })
}

fn no_time_in_body() -> Error {
    Error::invalid(
        "This event has no time in its body for Creel to renew.",
        "Send it without that option. A time in the headers is renewed anyway.",
    )
}
