//! Writes the parts of a multipart body as one JSON object, so that they can be read and searched
//! like any other.

use std::convert::Infallible;

use bytes::Bytes;
use futures_util::{FutureExt, stream};
use multer::{Field, Multipart};
use serde_json::{Value, json};

use super::{holds_json, unpack::in_utf8};

/// Returns `None` if it is not well formed.
pub(super) fn as_json(bytes: &[u8], boundary: &str) -> Option<Vec<u8>> {
    let whole = stream::iter([Ok::<_, Infallible>(Bytes::copy_from_slice(bytes))]);
    let (mut parts, mut members) = (Multipart::new(whole, boundary), Vec::new());
    // All of the body is there, so nothing has to be waited for.
    while let Some(field) = parts.next_field().now_or_never()?.ok()? {
        let name = field.name().map_or_else(|| format!("part {}", field.index() + 1), Into::into);
        members.push(format!("{}:{}", Value::from(name), value_of(field)?));
    }
    Some(format!("{{{}}}", members.join(",")).into())
}

/// JSON in a part is kept as it was written, so that its numbers keep their digits.
fn value_of(field: Field) -> Option<String> {
    let file_name = field.file_name().map(str::to_owned);
    let content_type = field.content_type().map(ToString::to_string);
    let bytes = field.bytes().now_or_never()?.ok()?;
    let converted = in_utf8(&bytes, content_type.as_deref()).map(|(text, _)| text);
    let text = converted.as_deref().or(str::from_utf8(&bytes).ok());
    Some(match (file_name, text.filter(|text| !text.contains('\0'))) {
        (None, Some(json)) if holds_json(json) => json.into(),
        (None, Some(text)) => Value::from(text).to_string(),
        (name, text) => {
            json!({ "filename": name, "content_type": content_type, "size": bytes.len(), "text": text })
                .to_string()
        }
    })
}
