//! What the window hands over for an import.

use std::{io::Cursor, path::PathBuf};

use creel_engine::{ImportOptions, ImportSource};
use serde::Deserialize;
use ts_rs::TS;

use crate::bytes::Upload;

/// A drop gives the window paths, and a paste or its file picker gives it bytes to upload.
#[derive(Deserialize, TS)]
pub(crate) struct ImportRequest {
    paths: Vec<PathBuf>,
    options: ImportOptions,
}

impl Upload<ImportRequest> {
    pub(crate) fn into_parts(self) -> (Vec<ImportSource>, ImportOptions) {
        let ImportRequest { paths, options } = self.details;
        let uploaded = self.files.into_iter().map(|(name, bytes)| ImportSource::Stream {
            name,
            input: Box::new(Cursor::new(bytes)),
        });
        (paths.into_iter().map(ImportSource::Path).chain(uploaded).collect(), options)
    }
}
