//! HTTP Archive, which browsers and proxies save.

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use serde::Deserialize;
use url::form_urlencoded;

use super::{
    entry::{self, Entries, Fault, Parsed},
    json,
    notes::Notes,
};
use crate::domain::{Headers, body::is_form};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HarEntry {
    started_date_time: Option<String>,
    request: HarRequest,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HarRequest {
    method: String,
    url: String,
    headers: Option<Vec<Field>>,
    post_data: Option<PostData>,
    body_size: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PostData {
    mime_type: Option<String>,
    text: Option<String>,
    /// The standard has this only for a response, and some tools use it for a request too.
    #[serde(alias = "_encoding")]
    encoding: Option<String>,
    params: Option<Vec<Field>>,
}

/// A header, or a field of a form.
#[derive(Deserialize)]
struct Field {
    name: String,
    value: Option<String>,
}

pub(super) fn read(text: Bytes, notes: &mut Notes) -> Result<Entries, Fault> {
    json::requests(&text, &["log", "entries"], |value| parse(value, notes))
}

fn parse(value: &[u8], notes: &mut Notes) -> Parsed {
    let HarEntry { started_date_time, request } = json::parse(value, "an entry of a HAR file")?;
    let Some(line) = entry::request_line(&request.method, &request.url)? else { return Ok(None) };
    let headers = headers(request.headers.unwrap_or_default());
    let mut data = request.post_data.unwrap_or_default();
    let listed_type = data.mime_type.take().filter(|it| !it.is_empty());
    let content_type = headers.get("content-type").map(Into::into).or(listed_type);
    let body = body(data, content_type.as_deref(), notes)?;
    let mut message = entry::message(line, headers, body, entry::time(started_date_time));
    message.content_type = content_type;
    let listed_size = request.body_size.and_then(|size| size.try_into().ok());
    entry::check_length(&message, listed_size, notes)?;
    Ok(Some(message))
}

/// HTTP/2 lists the parts of the request line as headers whose names start with a colon.
fn headers(fields: Vec<Field>) -> Headers {
    let pairs = fields.into_iter().map(|field| (field.name, field.value.unwrap_or_default()));
    let mut headers = Headers(pairs.collect());
    if let (Some(host), None) = (headers.get(":authority"), headers.get("host")) {
        headers.0.insert(0, ("host".into(), host.into()));
    }
    headers.0.retain(|(name, _)| !name.starts_with(':'));
    headers
}

fn body(data: PostData, content_type: Option<&str>, notes: &mut Notes) -> Result<Vec<u8>, String> {
    let fields = data.params.unwrap_or_default();
    match data.text.filter(|text| !text.is_empty()) {
        Some(text) if data.encoding.as_deref() == Some("base64") => {
            BASE64_STANDARD.decode(text).or(Err("Its postData.text is not base64.".into()))
        }
        Some(text) => Ok(text.into()),
        None if fields.is_empty() => Ok(Vec::new()),
        None if is_form(content_type) => {
            notes.remark(
                "The file has only the fields of a form, so Creel encodes them again. The bytes \
                 may differ from those that were sent.",
            );
            let pairs = fields.iter().map(|it| (&it.name, it.value.as_deref().unwrap_or_default()));
            Ok(form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish().into())
        }
        None => Err("The file lists the parts of its body, but does not hold the body's bytes. \
                     Capture it again, for example with a local endpoint."
            .into()),
    }
}
