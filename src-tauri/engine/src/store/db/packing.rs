//! Compresses the headers of an attempt. Most of them repeat those of its event, or are common to
//! all requests, so both serve as the dictionary. An event's headers never change.

use lz4_flex::block::{
    DecompressError, compress_prepend_size_with_dict, decompress_size_prepended_with_dict,
};

/// Stored attempts refer to this text, so it must never change.
const COMMON: &str = r#"["content-type","text/plain; charset=utf-8"],["content-type","text/html; charset=utf-8"],["content-type","application/json; charset=utf-8"],["x-powered-by","Express"],["etag","W/\""],["server","["vary","["cache-control","[[["user-agent","creel/0.1.0"],["accept","*/*"],["host","localhost:"],["host","127.0.0.1:"],["content-length",""]],[["date"," GMT"],["connection","keep-alive"],["keep-alive","timeout=5"],["transfer-encoding","chunked"]]]"#;

pub(crate) fn pack(json: &[u8], event_headers: &[u8]) -> Vec<u8> {
    compress_prepend_size_with_dict(json, &dictionary(event_headers))
}

pub(super) fn unpack(packed: &[u8], event_headers: &[u8]) -> Result<Vec<u8>, DecompressError> {
    decompress_size_prepended_with_dict(packed, &dictionary(event_headers))
}

fn dictionary(event_headers: &[u8]) -> Vec<u8> {
    [COMMON.as_bytes(), event_headers].concat()
}
