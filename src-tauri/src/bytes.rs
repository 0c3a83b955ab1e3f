//! What crosses between the window and the shell as bytes, and not as JSON.

use serde::de::DeserializeOwned;
use tauri::{
    Runtime,
    ipc::{
        CommandArg, CommandItem, InvokeBody, InvokeError, InvokeResponseBody, IpcResponse, Response,
    },
};
use ts_rs::TS;

/// An event's body.
#[derive(TS)]
#[ts(type = "ArrayBuffer")]
pub(crate) struct Body(Response);

impl From<Vec<u8>> for Body {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Response::new(bytes))
    }
}

impl IpcResponse for Body {
    fn body(self) -> tauri::Result<InvokeResponseBody> {
        self.0.body()
    }
}

/// Files, and what their command needs besides. They are the whole of their request, so the command
/// has no other argument.
#[derive(TS)]
pub(crate) struct Upload<T> {
    pub(crate) details: T,
    /// Each file's name and bytes.
    #[ts(type = "File[]")]
    pub(crate) files: Vec<(String, Vec<u8>)>,
}

impl<'de, R: Runtime, T: DeserializeOwned> CommandArg<'de, R> for Upload<T> {
    fn from_command(command: CommandItem<'de, R>) -> Result<Self, InvokeError> {
        let upload = match command.message.payload() {
            InvokeBody::Raw(bytes) => Self::unpack(bytes),
            InvokeBody::Json(_) => None,
        };
        upload.ok_or("the files did not arrive as bytes".into())
    }
}

impl<T: DeserializeOwned> Upload<T> {
    /// One line of JSON has the details, and each file's name and size. The files follow it.
    fn unpack(mut bytes: &[u8]) -> Option<Self> {
        let line_end = bytes.iter().position(|byte| *byte == b'\n')?;
        let head = bytes.split_off(..=line_end)?;
        let (details, sizes): (T, Vec<(String, usize)>) = serde_json::from_slice(head).ok()?;
        let files =
            sizes.into_iter().map(|(name, size)| Some((name, bytes.split_off(..size)?.into())));
        Some(Self { details, files: files.collect::<Option<_>>()? })
    }
}
