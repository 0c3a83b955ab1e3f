//! Creel's own SQL functions. Those that look inside a body take it and its content type first.
//! Migrations call them too, so they can only be added.

use rusqlite::{
    Connection, Result,
    functions::{Context, FunctionFlags},
};
use serde::de::IgnoredAny;
use sha2::{Digest, Sha256};

use super::packing;
use crate::domain::{
    Headers, RECORDED_REPLY_BYTES,
    body::{Body, Phrase, Unpacked, reply_text, summary, words},
    difference,
    query::BodyTest,
};

pub(super) const PAGE_BYTES: u64 = 4096;

pub(super) fn register(db: &Connection) -> Result<()> {
    let pure = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    db.create_scalar_function("body_text", 2, pure, |call| Ok(body(call)?.text()))?;
    db.create_scalar_function("words", 1, pure, |call| {
        Ok(text(call, 0)?.map(|text| words(text).into_owned()))
    })?;
    db.create_scalar_function("body_words", 4, pure, |call| {
        let (body, is_held) = (call.get_raw(0).as_bytes()?, call.get(3)?);
        let text = Unpacked::for_index(body, text(call, 1)?, text(call, 2)?, is_held).body().text();
        Ok(words(&text).into_owned())
    })?;
    db.create_scalar_function("has_phrase", 4, pure, |call| {
        let phrase = call.get_or_create_aux(0, |text| Phrase::new(text.as_str().unwrap_or("")))?;
        let texts = [text(call, 1)?, text(call, 2)?, text(call, 3)?];
        Ok(texts.into_iter().flatten().any(|text| phrase.is_in(text)))
    })?;
    db.create_scalar_function("unpack_headers", 2, pure, |call| {
        packing::unpack(call.get_raw(0).as_bytes()?, call.get_raw(1).as_bytes()?)
            .map_err(|error| rusqlite::Error::UserFunctionError(error.into()))
    })?;
    db.create_scalar_function("body_summary", 4, pure, |call| {
        Ok(summary(&body(call)?, text(call, 2)?, text(call, 3)?))
    })?;
    db.create_scalar_function("body_digest", 2, pure, |call| {
        Ok(digest(call.get_raw(0).as_bytes()?, text(call, 1)?))
    })?;
    db.create_scalar_function("reply_text", 2, pure, |call| {
        let (_, headers): (IgnoredAny, Headers) =
            serde_json::from_slice(call.get_raw(1).as_bytes()?)
                .map_err(|error| rusqlite::Error::UserFunctionError(error.into()))?;
        Ok(reply_text(call.get_raw(0).as_bytes()?, &headers, RECORDED_REPLY_BYTES).0)
    })?;
    db.create_scalar_function("has_text", 2, pure, |call| {
        let (text, wanted) = (call.get_raw(0).as_str()?, call.get_raw(1).as_str()?);
        // JSON may have the same text with escapes.
        let decoded = || Body::new(text.as_bytes(), None).text().to_lowercase();
        Ok(text.to_lowercase().contains(wanted)
            || (text.contains('\\') && decoded().contains(wanted)))
    })?;
    db.create_scalar_function("texts_differ", 2, pure, |call| {
        let (one, other) = (call.get_raw(0).as_bytes()?, call.get_raw(1).as_bytes()?);
        Ok(!difference::in_full(one, other, &[], 1).is_empty())
    })?;
    db.create_scalar_function("stored_size", 1, pure, |call| Ok(stored_size(call.get(0)?)))?;
    db.create_scalar_function("body_test", 4, pure, |call| {
        let test = call.get_or_create_aux(3, |json| {
            serde_json::from_slice::<BodyTest>(json.as_bytes().unwrap_or_default())
        })?;
        let unpacked = Unpacked::new(call.get_raw(0).as_bytes()?, text(call, 1)?, text(call, 2)?);
        Ok(test.holds_for(&unpacked.body()))
    })
}

fn body<'a>(call: &'a Context) -> Result<Body<'a>> {
    Ok(Body::new(call.get_raw(0).as_bytes()?, text(call, 1)?))
}

fn text<'a>(call: &'a Context, argument: usize) -> Result<Option<&'a str>> {
    Ok(call.get_raw(argument).as_str_or_null()?)
}

/// Its results are stored, so it must never change.
pub(crate) fn digest(body: &[u8], event_type: Option<&str>) -> i32 {
    let hash = Sha256::new().chain_update(body).chain_update(event_type.unwrap_or("")).finalize();
    i32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])
}

/// Returns the space that a row of `bytes` takes among rows of that size, by SQLite's file format.
/// A row of just over half a page takes a whole page.
fn stored_size(bytes: u64) -> u64 {
    const MAX_ON_LEAF: u64 = PAGE_BYTES - 35;
    const MIN_ON_LEAF: u64 = (PAGE_BYTES - 12) * 32 / 255 - 23;
    const ON_OVERFLOW_PAGE: u64 = PAGE_BYTES - 4;
    let on_leaf = match bytes {
        ..=MAX_ON_LEAF => bytes,
        _ => Some(MIN_ON_LEAF + (bytes - MIN_ON_LEAF) % ON_OVERFLOW_PAGE)
            .filter(|&rest| rest <= MAX_ON_LEAF)
            .unwrap_or(MIN_ON_LEAF),
    };
    let rows_on_leaf = ((PAGE_BYTES - 8) / (on_leaf + 8)).max(1);
    PAGE_BYTES / rows_on_leaf + (bytes - on_leaf).div_ceil(ON_OVERFLOW_PAGE) * PAGE_BYTES
}
